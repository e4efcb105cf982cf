"""URLs, against a real S3 server."""

import gzip
import json
import re
import subprocess
import time
import urllib.request
from pathlib import Path

import pytest

from sqlite_xprof import Error
from sqlite_xprof.paths import local_path
from support import BUILD
from support.paths import environment
from support.pods import pod_host, write_hosts
from support.s3 import KEY, MINIO, SECRET, s3_server

s3fs = pytest.importorskip("s3fs", reason="./dev test installs s3fs")
fsspec = pytest.importorskip("fsspec")
pytestmark = pytest.mark.skipif(
    not MINIO.exists(), reason=f"./dev test installs {MINIO} where there is micromamba or conda"
)

OLD, NEW = "2024_01_01_00_00_00", "2024_01_02_00_00_00"
RUN = f"pods/logs/plugins/profile/{NEW}"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with (
        s3_server(tmp_path_factory.mktemp("minio")) as relay,
        pytest.MonkeyPatch.context() as patch,
    ):
        for name, value in relay.client_variables().items():
            patch.setenv(name, value)
        patch.setitem(fsspec.config.conf, "s3", {"endpoint_url": relay.endpoint})
        yield relay


@pytest.fixture(scope="module")
def bucket(server):
    """Writes past the relay. A page of a listing has 1,000 keys, so the hosts are on the second."""
    store = s3fs.S3FileSystem(
        key=KEY, secret=SECRET, endpoint_url=f"http://127.0.0.1:{server.port}"
    )
    store.mkdir("pods")
    store.pipe({f"{RUN}/cache{index}": b"x" for index in range(1000)}, batch_size=16)
    store.pipe({f"{RUN}/host{index}.xplane.pb": pod_host(index).encode() for index in range(3)})
    store.pipe(
        f"pods/logs/plugins/profile/{OLD}/old.xplane.pb.gz", gzip.compress(pod_host(0).encode())
    )
    return store


@pytest.fixture
def s3(server, bucket):
    server.requests.clear()
    server.breaks.clear()
    return server


def hosts_read(s3):
    found = (re.fullmatch(r"GET /.*/(\w+)\.xplane\.pb(\.gz)?", line) for line in s3.requests)
    hosts = sorted(match[1] for match in found if match)
    s3.requests.clear()
    return hosts


def op_stats(db):
    return db.execute("SELECT * FROM op_stats").fetchall()


def test_connect_reads_the_newest_run_of_a_paged_listing_once(s3, opened, tmp_path):
    expected = op_stats(opened(write_hosts(tmp_path / NEW, range(3))))
    assert op_stats(opened("s3://pods/logs/")) == expected != []
    assert any("continuation-token" in request for request in s3.requests)
    assert hosts_read(s3) == ["host0", "host1", "host2"]
    opened("s3://pods/logs/")
    assert hosts_read(s3) == []


@pytest.mark.parametrize(
    ("url", "hosts"),
    [
        (f"s3://{RUN}", ["host0", "host1", "host2"]),
        (f"s3://{RUN}/host1.xplane.pb", ["host1"]),
        (f"s3://{RUN}/host[02]*", ["host0", "host2"]),
        (f"s3://pods/logs/plugins/profile/{OLD}", ["old"]),
    ],
)
def test_a_url_means_what_a_path_does(s3, opened, url, hosts):
    assert [row[0] for row in opened(url).execute("SELECT host FROM xprof_hosts")] == hosts
    assert hosts_read(s3) == hosts


def test_a_run_of_an_export_in_a_bucket(s3, bucket, cli, opened, tmp_path):
    for name in ("a", "b"):
        cli("export", pod_host(0), "--name", name, "-o", "runs.db")
    bucket.put_file(tmp_path / "runs.db", "pods/runs.db")
    assert opened("s3://pods/runs.db#a").execute("SELECT run FROM xprof_runs").fetchall() == [
        ("a",)
    ]


def test_errors_name_the_url(s3, bucket, cli, opened):
    bucket.pipe("pods/notes/todo.txt", b"x")
    for url, cause in (
        ("s3://pods/absent", "no such file"),
        ("s3://absent/logs", "no such file"),
        ("s3://pods/notes", "no profile in this folder"),
        ("s3://pods/notes/*.pb", "no match"),
        ("nonsense://pods", "Protocol not known"),
    ):
        with pytest.raises(Error, match=f"^{re.escape(url)}: .*{cause}"):
            opened(url)
    refusal = cli("report", "s3://pods/logs", AWS_SECRET_ACCESS_KEY="wrong", status=2).stderr
    assert "s3://pods/logs: cannot read it" in refusal


def test_a_key_cannot_place_its_copy_outside_the_mirror():
    store = fsspec.filesystem("memory")
    store.pipe({"/keys/a.xplane.pb": b"a", "/keys/../../b.xplane.pb": b"b"})
    copy = local_path("memory://keys", every_run=True)
    assert [file.name for file in Path(copy).parents[1].rglob("[ab].xplane.pb")] == ["a.xplane.pb"]


def test_workers_read_from_the_store_and_outlast_broken_reads(s3, cli, opened, tmp_path):
    pytest.importorskip("distributed")
    command = ("ingest", "s3://pods/logs", "-o", "pod.db", "--workers", 2)
    s3.breaks = {f"/{RUN}/host0.xplane.pb": 1, f"/{RUN}/host1.xplane.pb": 10**6}
    stderr = cli(*command, status=2).stderr
    assert f"s3://{RUN}/host1.xplane.pb: cannot read it" in stderr
    assert "2 of 3 hosts" in stderr
    assert hosts_read(s3).count("host0") == 2

    s3.breaks.clear()
    cli(*command)
    assert hosts_read(s3) == ["host1"]
    export = opened(tmp_path / "pod.db")
    assert op_stats(export) == op_stats(opened(write_hosts(tmp_path / NEW, range(3))))
    paths = "SELECT r.path, min(h.path) FROM xprof_runs AS r JOIN xprof_hosts AS h USING (run)"
    assert export.execute(paths).fetchall() == [(f"s3://{RUN}", f"s3://{RUN}/host0.xplane.pb")]


def test_report(s3, cli):
    pytest.importorskip("plotly")
    assert NEW in cli("report", "s3://pods/logs", "-o", "-").stdout


def test_serve_follows_the_bucket(s3, bucket, tmp_path):
    pytest.importorskip("datasette")
    bucket.pipe("pods/live/first/host.xplane.pb", pod_host(0).encode())
    with subprocess.Popen(
        [BUILD / "xprof-sql", "serve", "s3://pods/live", "--port=0"],
        stderr=subprocess.PIPE,
        env=environment(TMPDIR=str(tmp_path)),
        text=True,
    ) as process:
        try:
            address = re.search(r"http://\S+", process.stderr.readline())[0]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

            def runs():
                query = "xprof.json?_shape=arrayfirst&sql=SELECT+run+FROM+xprof_runs"
                with direct.open(address + query) as reply:
                    return json.load(reply)

            assert runs() == ["first"]
            bucket.pipe("pods/live/second/host.xplane.pb", pod_host(1).encode())
            bucket.rm_file("pods/live/first/host.xplane.pb")
            deadline = time.monotonic() + 60
            while runs() != ["second"]:
                assert time.monotonic() < deadline
                time.sleep(0.2)
        finally:
            process.terminate()
    assert hosts_read(s3) == ["host", "host"]
    assert list(tmp_path.iterdir()) == []
