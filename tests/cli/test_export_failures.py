"""However an export fails, the file keeps its old contents."""

import contextlib
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import time

import pytest

from support import Command, write_run
from support.paths import BUILD, environment
from support.samples import tpu_training


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    Command(folder)("export", tpu_training(), "-o", "history.db")
    return folder


@pytest.fixture
def history(exported, tmp_path):
    """An export of one run, with a copy of its profile in run/."""
    shutil.copytree(exported, tmp_path, dirs_exist_ok=True)
    return tmp_path / "history.db"


def start_export(history, *paths, **options):
    command = [BUILD / "xprof-sql", "export", *paths, "--events", "--no-views", "-o", history]
    return subprocess.Popen(command, env=environment(), stderr=subprocess.PIPE, **options)


def files(history):
    return {path.name: path.read_bytes() for path in history.parent.glob("history.db*")}


def test_a_bad_path_undoes_the_good_ones_before_it(cli, history, tmp_path):
    before = files(history)
    cli("export", tpu_training(steps=4), "no/such", "-o", history, status=2)
    assert files(history) == before
    cli("export", "run", "no/such", "-o", "new.db", status=2)
    assert not (tmp_path / "new.db").exists()


def test_a_full_disk(history):
    before = files(history)
    run = write_run(history.parent / "run", tpu_training(steps=20))
    limit = history.stat().st_size + 8192
    with start_export(
        history, run, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    ) as process:
        assert b"history.db" in process.stderr.read()
        assert process.wait() == 2
    assert files(history) == before


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_in_the_middle(cli, history, stop):
    before, rows = history.read_bytes(), cli("hlo_stats", history).stdout
    run = write_run(history.parent / "run", tpu_training(steps=4))
    # Waiting for its second input, the export has written the first run and not yet committed.
    with start_export(history, run, "-", stdin=subprocess.PIPE) as process:
        os.write(process.stdin.fileno(), tpu_training(steps=1).encode())
        while process.poll() is None and len(files(history)) == 1:
            time.sleep(0.01)
        process.send_signal(stop)
        process.stdin.close()
        assert process.wait() == -stop
    assert cli("hlo_stats", history).stdout == rows
    assert history.read_bytes() == before
    cli("export", run, "-o", history)


def test_a_writer_killed_after_it_changed_the_file(cli, history):
    rows = cli("hlo_stats", history).stdout
    with contextlib.closing(sqlite3.connect(history)) as writer:
        writer.executescript("""PRAGMA cache_size = 1; BEGIN; DELETE FROM xprof_runs;
                                CREATE TABLE filler AS SELECT zeroblob(1000000)""")
        wreck = files(history)
    assert len(wreck) == 2
    for name, content in wreck.items():
        history.with_name(name).write_bytes(content)
    assert cli("hlo_stats", history).stdout == rows


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_a_foreign_database_is_refused_untouched(cli, tmp_path, journal):
    foreign = tmp_path / "history.db"
    with contextlib.closing(sqlite3.connect(foreign)) as db:
        db.executescript(f"PRAGMA journal_mode = {journal}; CREATE TABLE xprof_runs(x)")
    before = files(foreign)
    assert "is not an export" in cli("export", tpu_training(), "-o", foreign, status=2).stderr
    assert "not an export" in cli("hlo_stats", foreign, status=2).stderr
    assert files(foreign) == before


def test_other_files_are_refused_too(cli, history, tmp_path):
    profile = tmp_path / "run" / "host0.xplane.pb"
    before = profile.read_bytes()
    assert "is not an export" in cli("export", "run", "-o", profile, status=2).stderr
    assert profile.read_bytes() == before
    assert "into itself" in cli("export", history, "-o", history, status=2).stderr
    assert "-o FILE.db" in cli("export", "run", status=2).stderr


def test_a_later_format_is_neither_read_nor_written(cli, history):
    with contextlib.closing(sqlite3.connect(history)) as db:
        db.execute("PRAGMA user_version = 2")
    before = files(history)
    assert "format 2" in cli("hlo_stats", history, status=2).stderr
    assert "format 2" in cli("export", "run", "-o", history, status=2).stderr
    assert files(history) == before


def test_a_damaged_export_is_named(cli, history):
    history.write_bytes(history.read_bytes()[:10000])
    assert "history.db" in cli("hlo_stats", history, status=2).stderr


def test_writers_that_start_together_take_turns(cli, tmp_path):
    history = tmp_path / "history.db"
    runs = [write_run(tmp_path / name, tpu_training()) for name in "abc"]
    for process in [start_export(history, run) for run in runs]:
        assert b"stored run" in process.communicate()[1]
    assert sorted(row["run"] for row in cli("runs", history, "-f", "json").json()) == list("abc")
