"""The Windows build, under wine. `./dev cross` builds it and runs these."""

import gzip
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support import EXAMPLE, write_run
from support.riegeli import riegeli
from support.samples import tpu_training

pytestmark = pytest.mark.skipif("XPROF_CROSS" not in os.environ, reason="run ./dev cross")

CROSS = Path(os.environ.get("XPROF_CROSS", ""))
PROGRAMS = CROSS / "windows"
SHELL = CROSS / "windows-tools" / "usr" / "bin" / "sqlite3.exe"
PROFILE = tpu_training().encode()
TOTALS = "SELECT count(*) AS events, sum(duration_ps) AS ps FROM xprof_events"
ODD_NAME = "résumé 日本語, 50% [a]"


def wine(*command, status=0, stdin=b"", **variables):
    environment = {"WINEPREFIX": str(CROSS / "wine"), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}
    done = subprocess.run(
        ["wine", *command],
        input=stdin,
        capture_output=True,
        env={**os.environ, **environment, **variables},
        timeout=300,
        check=False,
    )
    assert done.returncode == status, done.stderr.decode(errors="replace")
    return (done.stderr if status else done.stdout).decode()


def xprof_sql(*arguments, **options):
    return wine(PROGRAMS / "xprof-sql.exe", *arguments, **options)


def query(path, sql, **options):
    return json.loads(xprof_sql("query", path, sql, "--format", "json", **options))


@pytest.fixture
def logs():
    """An empty C:\\logs."""
    folder = CROSS / "wine" / "drive_c" / "logs"
    if not folder.parent.exists():
        wine("wineboot")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


@pytest.fixture
def totals(cli, tmp_path):
    """What the native build counts in PROFILE."""
    return cli("query", write_run(tmp_path / "native", PROFILE), TOTALS, "-f", "json").json()


@pytest.mark.parametrize(
    "path",
    [
        "C:\\logs",
        "c:/logs/",
        f"C:\\logs\\{ODD_NAME}\\",
        f"\\\\?\\C:\\logs\\{ODD_NAME}\\host0.xplane.pb",
        "C:\\logs\\r*\\..\\r?sum*\\*.pb",
    ],
)
def test_spellings_of_a_path(logs, path):
    write_run(logs / ODD_NAME, PROFILE)
    assert query(path, "SELECT run, host, path FROM xprof_hosts") == [
        {"run": ODD_NAME, "host": "host0", "path": f"C:/logs/{ODD_NAME}/host0.xplane.pb"}
    ]


def test_a_path_of_over_260_characters(logs, totals):
    write_run(logs.joinpath(*["folder-with-a-long-name"] * 15), PROFILE)
    assert query("C:\\logs", TOTALS) == totals


def test_the_dll_loads_in_the_sqlite_shell(logs, totals):
    write_run(logs / ODD_NAME, PROFILE)
    shutil.copy(PROGRAMS / "xprof.dll", logs)
    script = f".load C:/logs/xprof\nSELECT xprof_open('C:\\logs\\{ODD_NAME}');\n{TOTALS};\n"
    assert wine(SHELL, stdin=script.encode()).splitlines() == [
        ODD_NAME,
        "{events}|{ps}".format(**totals[0]),
    ]


def test_the_shell_command_starts_sqlite_with_the_run_open(logs):
    write_run(logs / ODD_NAME, PROFILE)
    shutil.copy(SHELL, logs)
    output = xprof_sql(
        "shell", "C:\\logs", stdin=b"SELECT run FROM xprof_runs;", WINEPATH="C:\\logs"
    )
    assert output.splitlines() == [ODD_NAME]


@pytest.mark.parametrize("codec", ["gzip", "brotli", "zstd"])
def test_containers_on_standard_input(totals, codec):
    packed = gzip.compress(PROFILE) if codec == "gzip" else riegeli([[PROFILE]], codec)
    assert query("-", TOTALS, stdin=packed) == totals


@pytest.mark.parametrize("view", ["hlo_stats", "op_stats", "step_stats", "trace_events"])
def test_views_say_what_the_native_build_says(logs, cli, view):
    shutil.copytree(EXAMPLE, logs / EXAMPLE.name)
    assert xprof_sql(view, "C:\\logs", "-f", "json") == cli(view, EXAMPLE, "-f", "json").stdout


def test_output_replaces_a_file_with_any_name(logs, totals):
    write_run(logs / "run", PROFILE)
    (logs / f"{ODD_NAME}.json").write_text("old")
    xprof_sql("query", "C:\\logs", TOTALS, "-f", "json", "-o", f"C:\\logs\\{ODD_NAME}.json")
    assert json.loads((logs / f"{ODD_NAME}.json").read_text()) == totals
    assert len(list(logs.iterdir())) == 2


def test_an_export_is_written_and_read(logs, totals):
    write_run(logs / "run", PROFILE)
    xprof_sql("export", "C:\\logs", "--events", "-o", f"C:\\logs\\{ODD_NAME}.db")
    assert query(f"C:\\logs\\{ODD_NAME}.db", TOTALS) == totals


def test_a_missing_path_names_the_nearest_folder(logs):
    message = xprof_sql("hlo_stats", f"C:\\{logs.name}\\日本\\run", status=2)
    assert "C:\\logs\\日本\\run" in message
    assert "nearest folder that exists is C:/logs" in message
