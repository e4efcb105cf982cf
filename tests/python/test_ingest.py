"""`ingest` on real Dask workers."""

import os
import shlex
import signal
import subprocess
import time

import pytest

from support import BUILD, ROOT, write_run
from support.paths import environment
from support.pods import assert_same_rows, pod_host, write_hosts

distributed = pytest.importorskip("distributed", reason="./dev test installs Dask")


class Spy:
    """A build whose xprof-sql notes each host that it reads, and can fail when it gets to one."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        for library in BUILD.glob("xprof.*"):
            (folder / library.name).symlink_to(library)
        self.before("", "")

    def before(self, host, command):
        program = self.folder / "xprof-sql"
        program.write_text(f"""#!/bin/sh
            for last; do :; done
            case $last in *.xplane.pb) basename "$last" .xplane.pb >>"$0.log" ;; esac
            case $last in */{host}.xplane.pb) {command} ;; esac
            exec {shlex.quote(str(BUILD / "xprof-sql"))} "$@"
            """)
        program.chmod(0o755)

    def once_before(self, host, command):
        self.before(host, f'if mkdir "$0.once" 2>/dev/null; then {command}; fi')

    def take_hosts(self):
        log = self.folder / "xprof-sql.log"
        hosts = sorted(log.read_text().split()) if log.exists() else []
        log.unlink(missing_ok=True)
        return hosts


@pytest.fixture
def spy(tmp_path):
    return Spy(tmp_path / "spy")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler with two worker processes, and the spy that they run."""
    folder = tmp_path_factory.mktemp("cluster")
    spy = Spy(folder / "spy")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=str(folder),
        env={"XPROF_BUILD": str(spy.folder), "PYTHONPATH": str(ROOT / "integrations" / "python")},
    ) as started:
        yield started.scheduler_address, spy


@pytest.fixture
def ingest(cli, cluster):
    """Runs on that cluster. Returns stderr, and the hosts that were read."""
    address, spy = cluster

    def run(*arguments, status=0):
        output = cli("ingest", *arguments, "-o", "pod.db", "--scheduler", address, status=status)
        return output.stderr, spy.take_hosts()

    yield run
    spy.before("", "")


@pytest.fixture
def check_export(connect):
    def check(*paths, options="{}"):
        live = connect()
        for path in paths:
            live.value("SELECT xprof_open(?, NULL, ?)", str(path), options)
        assert_same_rows(connect("pod.db", load=False), live)

    return check


def test_two_workers_give_the_rows_of_the_folder(cli, check_export, tmp_path):
    write_hosts(tmp_path / "logs" / "2024_01_01_00_00_00", [0])
    write_hosts(tmp_path / "logs" / "2024_01_02_00_00_00", [0, 1, 2, 4, 10])
    output = cli("ingest", "logs", "-o", "pod.db", "--workers", 2)
    assert output.stderr == "xprof-sql: stored run 2024_01_02_00_00_00 in pod.db: 5 hosts\n"
    check_export(tmp_path / "logs")
    assert not (tmp_path / "pod.db.parts").exists()


def test_the_work_of_a_killed_worker_is_done_again(cli, spy, check_export, tmp_path):
    run = write_hosts(tmp_path / "run", range(6))
    spy.once_before("host3", "kill -9 $PPID; exit")
    cli("ingest", run, "-o", "pod.db", "--workers", 2, XPROF_BUILD=str(spy.folder))
    assert spy.take_hosts().count("host3") >= 2
    check_export(run)


def test_ctrl_c_stops_quietly_and_a_rerun_goes_on(cli, spy, check_export, tmp_path):
    run = write_hosts(tmp_path / "run", range(2))
    # The first host that is taken gets through, and the second waits for as long as the worker.
    spy.before("host[01]", 'mkdir "$0.first" || { while kill -0 $PPID; do sleep 0.1; done; exit; }')
    with subprocess.Popen(
        [BUILD / "xprof-sql", "ingest", run, "-o", tmp_path / "pod.db", "--workers=1"],
        stderr=subprocess.PIPE,
        env=environment(XPROF_BUILD=str(spy.folder)),
        start_new_session=True,
    ) as process:
        while not any(tmp_path.glob("pod.db.parts/*.db")):
            assert process.poll() is None
            time.sleep(0.1)
        os.killpg(process.pid, signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == (b"", 130)
    assert not (tmp_path / "pod.db").exists()
    output = cli("ingest", run, "-o", "pod.db", "--workers=1")
    assert "2 hosts, 1 of them from an earlier ingest" in output.stderr
    check_export(run)


def test_a_host_that_always_fails_is_named_after_three_attempts(ingest, cluster, tmp_path):
    cluster[1].before("host1", "kill -9 $$")
    stderr, hosts = ingest(write_hosts(tmp_path / "run", range(2)), "--salvage", status=2)
    assert hosts == ["host0", "host1", "host1", "host1"]
    assert "host1.xplane.pb: xprof-sql ended with status -9" in stderr


def test_a_damaged_host_is_named_and_a_rerun_reads_only_it(ingest, cli, check_export, tmp_path):
    run = write_hosts(tmp_path / "run", range(4))
    (run / "host1.xplane.pb").write_bytes(pod_host(1).encode()[:50])
    stderr, _ = ingest(run, status=2)
    assert f"{run}/host1.xplane.pb: byte 0: the file is cut short" in stderr
    assert "3 of 4 hosts" in stderr
    assert (
        "1 of 4 hosts could not be read: host1" in cli("diagnostics", "pod.db", "-f", "csv").stdout
    )

    write_hosts(run, [1])
    assert ingest(run)[1] == ["host1"]
    check_export(run)
    assert not (tmp_path / "pod.db.parts").exists()


def test_salvage_accepts_damage_as_opening_does(ingest, check_export, tmp_path):
    whole = pod_host(0).encode()
    run = write_run(tmp_path / "run", whole[:50], whole, whole[:-20])
    ingest(run, "--salvage")
    check_export(run, options='{"salvage": true}')


def test_a_rerun_follows_the_folder(ingest, check_export, tmp_path):
    run = write_hosts(tmp_path / "run", [0, 1])
    ingest(run)
    assert ingest(run) == ("xprof-sql: pod.db has all of run run already\n", [])
    write_hosts(run, [2])
    assert ingest(run)[1] == ["host2"]
    check_export(run)
    (run / "host0.xplane.pb").write_bytes(pod_host(3).encode())
    (run / "host2.xplane.pb").unlink()
    ingest(run)
    check_export(run)


def test_each_path_is_a_run_and_a_pattern_joins_folders(ingest, check_export, tmp_path):
    for folder, index in (("a/train", 0), ("b/train", 1)):
        write_run(tmp_path / folder, pod_host(index))
    paths = (tmp_path / "a", tmp_path / "b", tmp_path / "*" / "train")
    ingest(*paths)
    check_export(*paths)
    assert ingest(*paths)[1] == []


def test_a_name_replaces_its_run_and_leaves_the_others(ingest, cli, tmp_path):
    cli("export", pod_host(0), "--name", "monday", "-o", "pod.db")
    cli("export", pod_host(0), "--name", "tuesday", "-o", "pod.db")
    ingest(write_hosts(tmp_path / "new", range(2)), "--name", "tuesday")
    rows = cli("query", "pod.db", "SELECT run, hosts FROM xprof_runs", "-f", "json").json()
    assert rows == [{"run": "monday", "hosts": 1}, {"run": "tuesday", "hosts": 2}]


def test_mistakes_are_refused_before_any_work(ingest, tmp_path):
    run = write_hosts(tmp_path / "run", [0])
    assert "[not_found]" in ingest("absent", status=2)[0]
    assert "--name is for one run" in ingest(run, run, "--name", "x", status=2)[0]
    (tmp_path / "pod.db").write_text("notes")
    assert ingest(run, status=2) == (
        "xprof-sql: pod.db is not an export, and was left as it is; name another file\n",
        [],
    )
    assert (tmp_path / "pod.db").read_text() == "notes"
