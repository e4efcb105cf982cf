"""The stand-in for XProf's xspace_to_tool_data. Types and content types are XProf 2.24.4's."""

import csv
import io
import json

import pytest

from sqlite_xprof import (
    json_to_csv_string,
    xspace_to_tool_data,
    xspace_to_tool_names,
    xspace_to_tools_data_from_byte_string,
)
from support import write_run
from support.charted import charted_profile
from support.samples import gpu_training


@pytest.fixture
def paths(tmp_path):
    return [str(charted_profile().write(tmp_path / "a.xplane.pb"))]


@pytest.fixture
def gpu(tmp_path):
    return [gpu_training().write(tmp_path / "gpu.xplane.pb")]


def matmul_time(data):
    table = json.loads(data)
    ids = [column["id"] for column in table["cols"]]
    return table["rows"][0]["c"][ids.index("total_self_time")]["v"]


@pytest.mark.parametrize("tool", ["hlo_stats", "hlo_stats^", "hlo_op_stats"])
def test_a_table_is_json_in_bytes(paths, tool):
    data, content_type = xspace_to_tool_data(paths, tool, {})
    assert (type(data), content_type, matmul_time(data)) == (bytes, "application/json", 120)


def test_every_tool_that_is_offered_answers(gpu):
    names = xspace_to_tool_names(gpu)
    assert {"trace_viewer@", "kernel_stats", "memory_viewer", "graph_viewer"} <= set(names)
    for tool in sorted(set(names) - {"graph_viewer", "memory_viewer"}):
        assert json.loads(xspace_to_tool_data(gpu, tool, {})[0]) is not None, tool


def test_paths_and_bytes_are_the_hosts_of_one_run(paths, tmp_path):
    pod = write_run(tmp_path / "pod", *(charted_profile(time) for time in (50, 60, 65)))
    chosen = [*paths, pod / "host0.xplane.pb", (pod / "host1.xplane.pb").read_bytes()]
    assert matmul_time(xspace_to_tool_data(chosen, "hlo_stats", {})[0]) == 3 * (40 + 50 + 60)


def test_bytes_take_their_hosts_name_from_a_file_name():
    profiles, files = [charted_profile().encode()] * 2, ["x/w7.xplane.pb", "w8"]
    data, _ = xspace_to_tools_data_from_byte_string(profiles, files, "trace_viewer@", {})
    events = json.loads(data)["traceEvents"]
    processes = [event["args"]["name"] for event in events if event["name"] == "process_name"]
    assert {name.split()[0] for name in processes} == {"w7", "w8"}


@pytest.mark.parametrize(
    ("params", "key"), [({}, "byProgram"), ({"group_by": "category"}, "byCategory")]
)
def test_op_profile_groups(paths, params, key):
    assert key in json.loads(xspace_to_tool_data(paths, "op_profile", params)[0])


def starts_of_ops(paths, **options):
    data, _ = xspace_to_tool_data(paths, "trace_viewer@", {"trace_viewer_options": options})
    events = json.loads(data)["traceEvents"]
    return [(e["name"], e["ts"]) for e in events if e["name"] == "softmax"]


def test_traces(paths):
    assert isinstance(xspace_to_tool_data(paths, "trace_viewer", {})[0], str)
    assert starts_of_ops(paths, start_time_ms="0.175", end_time_ms="0.18") == [("softmax", 170)]
    assert starts_of_ops(paths, search_prefix="soft") == [("softmax", t) for t in (70, 170, 270)]
    assert starts_of_ops(paths, event_name="softmax", start_time_ms="0.17") == [("softmax", 170)]


@pytest.mark.parametrize(
    ("options", "content_type", "part"),
    [
        ({"type": "long_txt"}, "application/octet-stream", b"%dot.0 = f32[128,128]"),
        ({"type": "short_txt", "show_metadata": 1}, "application/octet-stream", b"op_name="),
        (
            {"type": "adj_nodes", "node_name": "dot.0"},
            "text/plain",
            b'"consumer_names":["fusion.0"]',
        ),
        ({"type": "graph", "format": "dot", "node_name": "dot.0"}, "text/html", b"digraph"),
    ],
)
def test_graph_viewer(gpu, options, content_type, part):
    options = {"module_name": "jit_train_step(1)", **options}
    data, found_type = xspace_to_tool_data(gpu, "graph_viewer", {"graph_viewer_options": options})
    assert found_type == content_type
    assert part in data


def test_failures_are_none_except_where_xprof_raises(paths, tmp_path, caplog):
    assert xspace_to_tool_data(paths, "export", {}) == (None, "application/json")
    assert xspace_to_tool_data([tmp_path / "gone.xplane.pb"], "hlo_stats", {})[0] is None
    assert "gone.xplane.pb" in caplog.text
    assert xspace_to_tool_names([b"not a profile"]) == []
    with pytest.raises(ValueError, match="module"):
        xspace_to_tool_data(paths, "graph_viewer", {"graph_viewer_options": {"type": "pb"}})


def test_csv(paths):
    table = {
        "cols": [{"id": "a", "label": 'say "a"'}, {"id": "b"}, {"id": "c"}],
        "rows": [{"c": [{"v": 1.0}, None, {"v": True}]}, {"c": []}],
    }
    assert json_to_csv_string([table, {}]) == '"say ""a""","b","c"\n"1.0","","True"\n'
    assert json_to_csv_string(b"[]") == ""
    with pytest.raises(ValueError, match="not a table"):
        json_to_csv_string("{}")
    text, _ = xspace_to_tool_data(paths, "hlo_stats", {"tqx": "out:csv;"})
    assert next(csv.DictReader(io.StringIO(text)))["HLO op name"] == "matmul"
