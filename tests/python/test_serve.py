"""`xprof-sql serve`, on Datasette 0.65 and on the 1.0 alpha."""

import asyncio
import concurrent.futures
import contextlib
import gzip
import json
import os
import re
import shutil
import subprocess
import time

import httpx
import pytest

from sqlite_xprof.commands.serve import new_datasette
from support import BUILD, ROOT, write_run
from support.charted import CHARTS, HOSTILE, charted_profile
from support.paths import environment

DATASETTE_1 = ROOT / "build-datasette-1"

# The machine that runs the tests may be busy.
PATIENCE = ["--setting", "sql_time_limit_ms", "60000", "--setting", "facet_time_limit_ms", "60000"]


@pytest.fixture(scope="module", params=["0.65", "1.0"])
def version(request):
    if request.param == "1.0" and not DATASETTE_1.exists():
        pytest.skip(f"./dev test installs {DATASETTE_1}")
    return request.param


@contextlib.contextmanager
def serving(version, path, temporary):
    variables = environment(TMPDIR=str(temporary))
    if version == "1.0":
        variables["PYTHONPATH"] += f"{os.pathsep}{DATASETTE_1}"
    command = [BUILD / "xprof-sql", "serve", path, "--port", "0", *PATIENCE]
    with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True) as server:
        try:
            line = server.stderr.readline()
            url = re.search(r"http://127\.0\.0\.1:\d+", line)
            assert url, line
            options = {"follow_redirects": True, "timeout": 60, "trust_env": False}
            with httpx.Client(base_url=url[0], **options) as client:
                assert (
                    client.get("/-/versions.json")
                    .json()["datasette"]["version"]
                    .startswith(version)
                )
                yield client
        finally:
            server.terminate()
            server.communicate(timeout=60)
    assert list(temporary.iterdir()) == []


@pytest.fixture(scope="module")
def logs(version, tmp_path_factory):
    folder = tmp_path_factory.mktemp("logs")
    write_run(folder / "job" / "2024_01_01_00_00_00", charted_profile(name=HOSTILE))
    write_run(folder / "job" / "2024_01_02_00_00_00", charted_profile(55, HOSTILE, day=1))
    return folder


@pytest.fixture(scope="module")
def client(version, logs, tmp_path_factory):
    with serving(version, logs, tmp_path_factory.mktemp("temporary")) as connected:
        yield connected


def query(client, sql):
    return client.get("/xprof.json", params={"sql": sql, "_shape": "array"})


def wait_for_runs(client, count):
    deadline = time.monotonic() + 60
    while len(runs := query(client, "SELECT run FROM xprof_runs").json()) != count:
        assert time.monotonic() < deadline, runs
        time.sleep(0.05)
    return [row["run"] for row in runs]


def test_every_table_and_view_can_be_browsed(client):
    wanted = "SELECT DISTINCT name FROM xprof_schema WHERE kind <> 'function' AND signature IS NULL"
    names = [row["name"].removeprefix("xprof_") for row in query(client, wanted).json()]
    assert {"events", "hlo_stats", "fact_kernels"} <= set(names)
    listing = client.get("/xprof").text
    for name in names:
        assert f'href="/xprof/{name}"' in listing
        assert client.get(f"/xprof/{name}.json?_shape=array&_size=1").status_code == 200, name
    assert client.get("/xprof/xprof_events?name=x").url.raw_path == b"/xprof/events?name=x"


def test_a_view_has_descriptions_facets_and_its_sql(client):
    page = client.get("/xprof/op_stats").text
    assert "What each op costs" in page
    assert "<dt>self_us</dt>" in page
    assert "category=loop+fusion" in page
    assert "CREATE VIEW xprof_op_stats(" in page


def test_canned_queries_default_to_the_newest_runs(client):
    names = re.findall(r'href="/xprof/(\w+)"', client.get("/").text)
    answers = {name: client.get(f"/xprof/{name}.json?_shape=array") for name in names}
    assert {answer.status_code for answer in answers.values()} == {200}
    assert answers["top_ops"].json()[0]["per_step_us"] == 55
    assert answers["what_changed"].json()[0]["delta_us"] == 15
    older = client.get("/xprof/top_ops.json?_shape=array&run=2024_01_01_00_00_00")
    assert older.json()[0]["per_step_us"] == 40


def test_pages_draw_and_names_stay_text(client, tab):
    tab.page.goto(str(client.base_url))
    for box in tab.page.get_by_role("checkbox").all():
        box.check()
    with tab.page.expect_navigation():
        tab.page.get_by_text("Compare the ticked runs").click()
    assert tab.drawn_charts() == ["scope_diff", "op_diff", *CHARTS, *CHARTS]
    assert not tab.was_hacked()
    with tab.page.expect_navigation():
        tab.page.get_by_text("Show the rows").first.click()
    assert tab.page.locator("tbody tr").count() > 0
    for path in ("/xprof/hlo_stats", "/xprof/top_ops"):
        tab.page.goto(f"{client.base_url}{path}")
        assert HOSTILE in tab.page.locator("tbody").text_content()
        assert not tab.was_hacked()
    assert all(url.startswith(str(client.base_url)) for url in tab.requests)


def test_a_trace_downloads(client):
    answer = client.get("/-/xprof/trace?run=2024_01_01_00_00_00&start_ms=0.175&end_ms=0.18")
    assert "2024_01_01_00_00_00.trace.json.gz" in answer.headers["content-disposition"]
    events = json.loads(gzip.decompress(answer.content))["traceEvents"]
    assert [event["ts"] for event in events if event["name"] == "softmax"] == [170]
    assert client.get("/-/xprof/trace?start_ms=soon").status_code == 400


def test_a_visitor_reaches_no_other_file(client, tmp_path):
    outside = write_run(tmp_path / "outside", charted_profile())
    for sql, reason in (
        (f"SELECT xprof_open('{outside}')", "xprof_lock"),
        (f"SELECT * FROM xprof_discover('{outside}')", "xprof_lock"),
        (f"SELECT * FROM xprof_doctor('{outside}')", "xprof_lock"),
        ("SELECT xprof_close('2024_01_01_00_00_00')", "xprof_lock"),
        ("SELECT xprof_create_views()", "readonly"),
        (f"SELECT load_extension('{BUILD}/xprof')", "not authorized"),
        (f"ATTACH '{tmp_path}/new.db' AS other", "must be a SELECT"),
    ):
        assert reason in query(client, sql).text, sql
    for page in ("trace", "report"):
        assert client.get(f"/-/xprof/{page}", params={"run": str(outside)}).status_code == 404


def test_runs_come_and_go_without_a_restart(client, logs):
    folder = logs / "other" / "2024_01_01_00_00_00"
    whole = charted_profile().encode()
    write_run(folder, whole[: len(whole) // 2])
    deadline = time.monotonic() + 60
    while "truncated" not in client.get("/").text:
        assert time.monotonic() < deadline
    write_run(folder, whole)
    assert "2024_01_01_00_00_00~2" in wait_for_runs(client, 3)
    assert "truncated" not in client.get("/").text
    shutil.rmtree(folder)
    assert "2024_01_01_00_00_00~2" not in wait_for_runs(client, 2)


def test_an_export_is_served_as_it_grows(version, cli, tmp_path, tmp_path_factory):
    cli("export", charted_profile(), "--name", "monday", "-o", "runs.db")
    with serving(version, tmp_path / "runs.db", tmp_path_factory.mktemp("temporary")) as client:
        assert client.get("/xprof/op_stats.json?_shape=array").json()[0]["per_step_us"] == 40
        assert client.get("/xprof/events").status_code == 404
        cli("export", "run", "--name", "tuesday", "-o", "runs.db")
        assert wait_for_runs(client, 2) == ["monday", "tuesday"]
        assert 'data-chart="roofline"' in client.get("/-/xprof/report?run=monday").text


def test_mistakes_are_explained(cli):
    assert "nowhere" in cli("serve", "nowhere", "--port", "0", status=2).stderr
    assert "no setting 'x'" in cli("serve", ".", "--setting", "x", "1", status=2).stderr


def test_our_pages_obey_datasettes_permissions(tmp_path):
    async def statuses():
        datasette = new_datasette([str(tmp_path)], {"default_allow_sql": False})
        await datasette.invoke_startup()
        pages = ("/-/xprof", "/-/xprof/report", "/-/xprof/trace")
        return {(await datasette.client.get(page)).status_code for page in pages}

    with concurrent.futures.ThreadPoolExecutor() as pool:  # Playwright's loop may hold this thread.
        assert pool.submit(asyncio.run, statuses()).result() == {403}
