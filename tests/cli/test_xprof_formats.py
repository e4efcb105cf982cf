"""XProf's JSON and CSV, its list of tools and its other names for them."""

import csv
import io

import pytest

from support import US, Profile, Uint
from support.samples import gpu_training, tpu_training

ALWAYS = [
    "trace_viewer@",
    "overview_page",
    "input_pipeline_analyzer",
    "framework_op_stats",
    "memory_profile",
    "op_profile",
    "hlo_stats",
    "roofline_model",
]


@pytest.mark.parametrize("tool", ["hlo_stats", "framework_op_stats", "kernel_stats"])
@pytest.mark.parametrize("separator", [",", ";"])
def test_csv_is_the_first_table_of_the_json_as_python_writes_it(cli, tool, separator):
    document = cli(tool, gpu_training(), "--format", "xprof").json()
    table = document[0] if isinstance(document, list) else document
    expected = io.StringIO()
    writer = csv.writer(expected, quoting=csv.QUOTE_ALL, lineterminator="\n", delimiter=separator)
    writer.writerow(column["label"] for column in table["cols"])
    writer.writerows([cell["v"] for cell in row["c"]] for row in table["rows"])
    assert table["rows"]
    assert (
        cli(tool, "run", "-f", "xprof-csv", "--separator", separator).stdout == expected.getvalue()
    )


def test_what_is_no_table_has_no_csv_and_a_document_no_limit(cli):
    assert "not a table" in cli("pod_viewer", tpu_training(), "-f", "xprof-csv", status=2).stderr
    assert "no --limit" in cli("hlo_stats", "run", "-f", "xprof", "-n", 1, status=2).stderr


def test_each_run_has_a_document_on_a_line(cli):
    lines = cli(
        "tool_names", Profile(hostname="a"), gpu_training(), "-f", "xprof"
    ).stdout.splitlines()
    assert ["kernel_stats" in line for line in lines] == [False, True]


@pytest.mark.parametrize(
    ("old", "current"),
    [
        ("tensorflow_stats", "framework_op_stats"),
        ("hlo_op_stats", "hlo_stats"),
        ("hlo_op_profile^", "op_profile"),
        ("input_pipeline", "input_pipeline_analyzer"),
        ("kernel_stats^", "kernel_stats"),
        ("trace_viewer@", "trace_viewer"),
    ],
)
def test_legacy_names(cli, old, current):
    assert (
        cli(old, gpu_training(), "-f", "xprof").json() == cli(current, "run", "-f", "xprof").json()
    )


def test_tool_names_follow_what_the_first_host_holds(cli, db):
    assert cli("tool_names", Profile(hostname="a"), "-f", "xprof").json() == ALWAYS
    db.open(gpu_training(), name="gpu")
    pod = Profile()
    pod.host().line("main").event("MegaScale: Communication Transport Receive", 0, US)
    pod.tpu().line("counters").event("cycles", 0, US, counter_value=Uint(1))
    db.open(pod, gpu_training(), name="pod")
    db.check(
        "SELECT run, tool FROM tool_names WHERE position > 8",
        """
        run | tool
        gpu | kernel_stats
        gpu | memory_viewer
        gpu | graph_viewer
        pod | megascale_stats
        pod | perf_counters
        pod | utilization_viewer
        pod | kernel_utilization
        """,
    )
    assert db.column("SELECT json_array_length(json) FROM xprof_tool_names_json") == [11, 12]
    db.check(
        "SELECT first_start_ps, last_end_ps FROM xprof_fact_captures WHERE run = 'pod' LIMIT 1",
        """
        first_start_ps | last_end_ps
        0              | 1000000
        """,
    )
