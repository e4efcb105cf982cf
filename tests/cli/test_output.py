"""A failed or interrupted write loses nothing and leaves nothing behind."""

import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import Profile
from support.paths import BUILD, environment

ENDLESS = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"


def start(folder, *arguments, **options):
    options = {"stderr": subprocess.PIPE, "text": True} | options
    return subprocess.Popen(
        [BUILD / "xprof-sql", *arguments], cwd=folder, env=environment(), **options
    )


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_rows_stream_and_a_closed_pipe_ends_it_quietly(tmp_path):
    with start(tmp_path, "query", ENDLESS, "-f", "csv", stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == "i\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", -signal.SIGPIPE)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_standard_output_is_an_error(tmp_path):
    with (
        Path("/dev/full").open("w") as full,
        start(tmp_path, "query", "SELECT 1", stdout=full) as process,
    ):
        assert "No space left on device" in process.stderr.read()
        assert process.wait() == 2


def test_a_file_that_cannot_grow_keeps_its_old_contents(tmp_path):
    (tmp_path / "rows.csv").write_text("old")
    with start(
        tmp_path,
        *("query", ENDLESS, "-o", "rows.csv"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    ) as process:
        assert "cannot write rows.csv" in process.stderr.read()
        assert process.wait() == 2
    assert contents(tmp_path) == {"rows.csv": "old"}


def test_a_terminated_program_removes_its_partial_file(tmp_path):
    with start(tmp_path, "query", ENDLESS, "-o", "rows.csv") as process:
        while process.poll() is None and not any(p.stat().st_size for p in tmp_path.iterdir()):
            time.sleep(0.01)
        process.terminate()
        assert process.wait() == -signal.SIGTERM
    assert contents(tmp_path) == {}


def test_a_failed_query_writes_no_file(cli, tmp_path):
    cli("query", "SELECT 1; SELECT nope", "-o", "rows.csv", status=2)
    assert contents(tmp_path) == {}
    assert (
        "cannot write no/rows.csv" in cli("query", "SELECT 1", "-o", "no/rows.csv", status=2).stderr
    )


def test_replacing_a_file_keeps_its_links_and_permissions(cli, tmp_path):
    target = tmp_path / "target"
    target.touch(0o600)
    (tmp_path / "link.csv").symlink_to(target)
    cli("query", "SELECT 1 AS x", "-o", "link.csv")
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("x\n1\n", 0o600)


def test_the_output_never_replaces_an_input(cli):
    cli("export", Profile(hostname="a"), "-o", "runs.db")
    for path, output in (("runs.db", "./runs.db"), ("run", "run/host0.xplane.pb")):
        assert "would overwrite" in cli("hosts", path, "-o", output, status=2).stderr
