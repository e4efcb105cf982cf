"""Runs of more hosts than are exported at once."""

import os
import subprocess
import sys
import threading
import time

import pytest

from support import BUILD, SANITIZED, US, Profile, write_run
from support.paths import environment
from support.pods import assert_same_rows, write_hosts
from support.samples import tpu_training
from support.terminal import on_terminal

# Prints the peak memory of a command, in a unit that depends on the system.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def test_hosts_are_listed_without_being_read(db, tmp_path):
    write_run(tmp_path / "logs" / "2024_01_01_00_00_00", b"old")
    newest = write_run(tmp_path / "logs" / "2024_01_02_00_00_00", b"a", b"bc")
    file = newest / "host1.xplane.pb"
    assert db.rows("SELECT * FROM xprof_discover_hosts(?)", str(tmp_path / "logs"))[1:] == [
        (newest.name, str(newest), "host1", str(file), 2, file.stat().st_mtime_ns)
    ]


def test_batches_add_up_to_the_run(cli, db, connect, tmp_path):
    run = write_hosts(tmp_path / "run", set(range(36)) - {7})
    cli("export", run, "--events", "-o", "pod.db")
    db.open(run)
    export = connect("pod.db", load=False)
    ids = "SELECT host, sum(event_id) FROM xprof_events GROUP BY host"
    assert export.rows(ids) == db.rows(ids)
    cli("export", run, "-o", "facts.db")
    assert_same_rows(connect("facts.db", load=False), db)
    assert "no file for host7" in export.column("SELECT message FROM xprof_diagnostics")[0]


def test_merged_parts_miss_the_devices_that_no_part_has(cli, db, connect, tmp_path):
    profile = Profile()
    module = profile.module("jit_step")
    x = module.entry.parameter("x", "f32[8]")
    module.entry.add("sum", "all-reduce", "f32[8]", x, replica_groups=[{1: [0, 1, 2, 3]}])
    profile.gpu().kernel("ncclAllReduce", 0, US, op="sum", module=module)
    run = write_run(tmp_path / "run", profile, profile)
    for host in ("host0", "host1"):
        cli("export", run, "--host", host, "--no-views", "-o", f"{host}.db")
    cli("export", "host0.db", "host1.db", "--merge", "-o", "pod.db")
    sql = "SELECT message FROM xprof_diagnostics WHERE code = 'missing_hosts'"
    assert connect("pod.db", load=False).column(sql) == [
        "only 2 of the 4 devices that take part in the collectives were captured"
    ]


@pytest.mark.parametrize("damaged", [range(3), range(32), range(30, 36)], ids=str)
def test_salvage_names_the_lost_hosts_of_every_batch(cli, db, connect, tmp_path, damaged):
    whole = tpu_training().encode()
    run = tmp_path / "run"
    run.mkdir()
    for index in range(36):
        (run / f"host{index:02}.xplane.pb").write_bytes(whole[:50] if index in damaged else whole)
    assert "[truncated]" in cli("export", run, "-o", "pod.db", status=2).stderr
    assert not (tmp_path / "pod.db").exists()

    cli("export", run, "--salvage", "-o", "pod.db")
    db.value("""SELECT xprof_open(?, NULL, '{"salvage": true}')""", str(run))
    export = connect("pod.db", load=False)
    assert export.value("SELECT hosts FROM xprof_runs") == 36 - len(damaged)
    sql = "SELECT * FROM xprof_diagnostics"
    assert export.rows(sql) == db.rows(sql)


def test_256_hosts_are_exported_with_64_handles(cli, tmp_path):
    write_run(tmp_path / "run", *[tpu_training().encode()] * 256)
    command = ["sh", "-c", 'ulimit -n 64; "$@"', "-", BUILD / "xprof-sql", "export", "run"]
    variables = environment(XPROF_THREADS="32")
    subprocess.run([*command, "-o", "pod.db"], cwd=tmp_path, env=variables, check=True)
    rows = cli("query", "pod.db", "SELECT count(*) AS n FROM step_stats", "-f", "json").json()
    assert rows == [{"n": 256 * 2 * 3}]


@pytest.mark.skipif(SANITIZED, reason="a sanitizer holds on to freed memory")
def test_the_memory_of_an_export_does_not_grow_with_the_hosts(tmp_path):
    profile = Profile()
    profile.tpu().op("fusion.1", 0, US, text="x" * 2**20)
    first = write_run(tmp_path / "one", profile) / "host0.xplane.pb"

    def peak(hosts, *arguments):
        run = tmp_path / f"run{hosts}"
        run.mkdir(exist_ok=True)
        for index in range(hosts):
            (run / f"host{index}.xplane.pb").write_bytes(first.read_bytes())
        command = [sys.executable, "-c", MEASURE, BUILD / "xprof-sql", "export", run, *arguments]
        return int(subprocess.check_output(command, cwd=tmp_path, env=environment()))

    # Both fill SQLite's cache, which is most of it. Holding every host would add 128 MB or more.
    assert peak(192, "-o", "more.db") < 1.25 * peak(64, "-o", "fewer.db")


def test_a_slow_command_shows_its_progress_on_a_terminal(tmp_path):
    profile = tpu_training().encode()
    write_run(tmp_path / "first", profile, profile)
    write_run(tmp_path / "last", *[profile] * 40)
    os.mkfifo(tmp_path / "slow")

    def write_slowly():
        with (tmp_path / "slow").open("wb") as pipe:
            time.sleep(0.4)  # Progress is held back for 0.3 s.
            pipe.write(profile)

    threading.Thread(target=write_slowly, daemon=True).start()
    shown = "".join(on_terminal(tmp_path, "hlo_stats", "first", "slow", "last", XPROF_THREADS="1"))
    assert "reading: 0 of 40 hosts" in shown
