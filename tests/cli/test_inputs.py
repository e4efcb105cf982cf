"""Pipes, permissions, scarce handles and memory, and the doctor command."""

import gzip
import json
import os
import shutil
import subprocess

import pytest

from support import BUILD, SANITIZED, US, Profile, write_run
from support.bad_inputs import GOOD, bad_inputs
from support.paths import environment
from support.riegeli import riegeli

COUNT = "SELECT count(*) AS events, count(DISTINCT host) AS hosts FROM xprof_events"


def in_shell(folder, script, *arguments, **variables):
    """Runs a script in which "$@" is xprof-sql with the arguments."""
    return subprocess.run(
        ["bash", "-c", script, "bash", BUILD / "xprof-sql", *arguments],
        cwd=folder,
        env=environment(**variables),
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )


def one_event(name="work"):
    profile = Profile()
    profile.host().line("main").event(name, 0, US)
    return profile.encode()


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: riegeli([[data]], "zstd")])
def test_standard_input(cli, pack):
    sql = "SELECT run, host, name FROM xprof_events"
    rows = cli("query", "-", sql, "-f", "json", stdin=pack(one_event())).json()
    assert rows == [{"run": "stdin", "host": "stdin", "name": "work"}]


def test_a_pipe_with_a_path(tmp_path):
    write_run(tmp_path, one_event())
    done = in_shell(tmp_path, f'"$@" <(cat host0.xplane.pb) "{COUNT}" -f json', "query")
    assert json.loads(done.stdout) == [{"events": 1, "hosts": 1}]


def test_an_endless_stream_of_zeros_is_refused(cli):
    assert "appears to be zeros" in cli("hlo_stats", "/dev/zero", status=2).stderr


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: riegeli([[data, b"\x22\1h"]])])
def test_256_hosts_with_64_handles(tmp_path, pack):
    write_run(tmp_path / "run", *(pack(one_event(f"host{i}")) for i in range(256)))
    sql = f"{COUNT} WHERE name = host"
    done = in_shell(
        tmp_path, 'ulimit -n 64; "$@"', "query", "run", sql, "-f", "json", XPROF_THREADS="32"
    )
    assert (done.stderr, json.loads(done.stdout)) == ("", [{"events": 256, "hosts": 256}])


@pytest.mark.skipif(SANITIZED, reason="a sanitizer needs more address space")
def test_every_refusal_fits_512_mb_and_writes_little(tmp_path):
    for name, (data, code, _) in bad_inputs().items():
        write_run(tmp_path / "run", data)
        done = in_shell(tmp_path, 'ulimit -v 524288 -f 131072; "$@"', "hlo_stats", "run")
        assert (done.returncode, done.stdout) == (2, ""), name
        assert f"[{code}]" in done.stderr, name


@pytest.fixture
def unprivileged():
    """What to put before a command so that permissions bind it."""
    if os.geteuid():
        return ""
    prefix = "setpriv --bounding-set=-dac_override,-dac_read_search"
    if (
        not shutil.which("setpriv")
        or subprocess.run([*prefix.split(), "true"], check=False).returncode
    ):
        pytest.skip("root reads everything, and setpriv cannot change that")
    return prefix


def test_a_read_only_run_beside_an_unreadable_folder(tmp_path, unprivileged):
    run = write_run(tmp_path / "logs/run", gzip.compress(one_event()))
    private = write_run(tmp_path / "logs/private", GOOD)
    script = f'chmod 555 {run}; chmod 0 {private}; {unprivileged} "$@"; chmod 755 logs/*'
    done = in_shell(tmp_path, script, "query", "logs", COUNT, "-f", "json")
    assert json.loads(done.stdout) == [{"events": 1, "hosts": 1}]
    assert [file.name for file in run.iterdir()] == ["host0.xplane.pb"]
    assert (
        "Permission denied [unreadable]" in in_shell(tmp_path, script, "hlo_stats", private).stderr
    )


def test_an_unreadable_file(tmp_path, unprivileged):
    (write_run(tmp_path / "run", GOOD) / "host0.xplane.pb").chmod(0)
    done = in_shell(tmp_path, f'{unprivileged} "$@"', "hlo_stats", "run")
    assert done.returncode == 2
    assert "host0.xplane.pb: Permission denied [unreadable]" in done.stderr


def test_doctor_exits_with_1_on_an_error_and_still_examines_the_other_hosts(cli, tmp_path):
    write_run(tmp_path / "run", GOOD[:-1], one_event())
    rows = cli("doctor", "run", "--format", "json", status=1).json()
    assert list(rows[0]) == ["severity", "code", "message", "advice", "host"]
    assert (rows[0]["severity"], rows[0]["code"], rows[0]["host"]) == (
        "error",
        "truncated",
        "host0",
    )
    assert ("no_steps", "host1") in [(row["code"], row["host"]) for row in rows]


def test_doctor_on_a_missing_path_and_on_standard_input(cli):
    assert cli("doctor", "nowhere", status=1).stdout.startswith("error: not_found\n")
    assert cli("doctor", "-", stdin=b"<html>", status=1).stdout.startswith(
        "error: not_xspace on stdin\n"
    )


def test_doctor_says_once_what_hosts_share_and_keeps_text_inert(cli, tmp_path):
    profile = Profile()
    profile.warnings = ["\x1b[2Jdropped"]
    output = cli("doctor", write_run(tmp_path / "run", *[profile] * 5)).stdout
    assert output.startswith("warning: recorder_warning on 5 hosts\n  \\x1b[2Jdropped\n  Advice: ")
    assert output.endswith("\n0 errors, 10 warnings\n")


def test_doctor_lists_what_an_export_has_stored(cli, tmp_path):
    run = write_run(tmp_path / "run", one_event())
    cli("export", run, "-o", "run.db")
    assert cli("doctor", "run.db", "-f", "json").json() == cli("doctor", run, "-f", "json").json()


def test_an_empty_view_comes_with_its_diagnostic(cli, tmp_path):
    output = cli("step_stats", write_run(tmp_path / "run", one_event()), "-f", "json")
    assert output.json() == []
    assert "no step markers" in output.stderr
