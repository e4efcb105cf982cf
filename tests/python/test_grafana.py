"""Every query of the dashboards, on a plain SQLite, against what the data source needs of it."""

import contextlib
import json
import re
import runpy
import sqlite3

import pytest
import yaml

from support import ROOT, Command, Profile, write_run
from support.charted import MIB, START_UNIX_S, charted_profile
from support.samples import gpu_training

GRAFANA = ROOT / "integrations" / "grafana"
PROVISIONING = GRAFANA / "provisioning"
BOARDS = [json.loads(file.read_text()) for file in sorted(PROVISIONING.glob("dashboards/*/*.json"))]
PANELS = {(board["uid"], panel["title"]): panel for board in BOARDS for panel in board["panels"]}

NEWEST = "it's $slow"
DAY = 86400


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grafana")
    undated = Profile()
    undated.host().line("main").event("sleep", 0, 1)
    runs = {NEWEST: charted_profile(55, day=2), "base": charted_profile(day=1)}
    for name, profile in {**runs, "gpu": gpu_training(), "undated": undated}.items():
        write_run(folder / name, profile)
    Command(folder)("export", *runs, "gpu", "undated", "-o", "history.db")
    with contextlib.closing(sqlite3.connect(f"file:{folder}/history.db?mode=ro", uri=True)) as db:
        yield db


def ask(db, sql, run=NEWEST, base="base", days=(1, 2)):
    """Fills in the variables as Grafana does, and returns the columns by name."""
    values = {
        "${run:sqlstring}": "'" + run.replace("'", "''") + "'",
        "${base:sqlstring}": f"'{base}'",
        "$__from": str((START_UNIX_S + days[0] * DAY) * 1000),
        "$__to": str((START_UNIX_S + days[1] * DAY) * 1000),
    }
    cursor = db.execute(re.sub(r"\$\{.*?\}|\$\w+", lambda found: values[found[0]], sql))
    rows = cursor.fetchall()
    return {column[0]: [row[n] for row in rows] for n, column in enumerate(cursor.description)}


def panel(db, uid, title, **variables):
    return ask(db, PANELS[uid, title]["targets"][0]["rawQueryText"], **variables)


def type_of(values):
    """The plugin takes a column's type from its first value, and would cut 0.5 after a 0."""
    types = {type(value) for value in values if value is not None}
    assert len(types) <= 1
    assert bytes not in types
    return next(iter(types), None)


def check_frame(kind, columns):
    first, *others = map(type_of, columns.values())
    leading = next(iter(columns.values()))
    if "time" in columns:
        assert all(START_UNIX_S <= time < 2 * START_UNIX_S for time in columns["time"])
    if kind in ("timeseries", "trend"):
        assert first is float
        assert leading == sorted(leading)
    if kind == "barchart":
        assert (first, set(others)) == (str, {float})
    if kind == "xychart":
        assert min(min(values) for values in columns.values()) > 0
    if kind == "stat":
        assert first is not str
        assert (len(leading), others) == (1, [])


@pytest.mark.parametrize("key", PANELS, ids=": ".join)
def test_a_panel_gets_the_frame_that_it_needs(export, key):
    [target] = PANELS[key]["targets"]
    assert (target["queryText"], target["timeColumns"]) == (target["rawQueryText"], ["time"])
    frames = [panel(export, *key, run=run, days=(0, 9999)) for run in (NEWEST, "gpu", "undated")]
    filled = [columns for columns in frames if any(columns.values())]
    assert filled
    for columns in filled:
        check_frame(PANELS[key]["type"], columns)


def test_one_run(export):
    assert panel(export, "xprof-run", "Median step") == {"median_us": [100]}
    assert panel(export, "xprof-run", "Idle") == {"percent": [15]}
    assert panel(export, "xprof-run", "Top ops")["per_step_us"] == [55, 20, 10]
    memory = panel(export, "xprof-run", "Memory in use, in the fullest allocator")
    assert (memory["time_ms"][:2], memory["bytes"][:2]) == ([0.01, 0.05], [4 * MIB, MIB])


def test_history_is_in_unix_seconds_and_within_the_range(export):
    times = [START_UNIX_S + DAY, START_UNIX_S + 2 * DAY]
    assert panel(export, "xprof-history", "Step time")["time"] == times
    assert panel(export, "xprof-history", "Device time")["compute"] == [60, 75]
    ops = panel(export, "xprof-history", "The top ops of the chosen run, per step and device")
    rows = zip(*ops.values(), strict=True)
    assert [(time, us) for time, op, us in rows if op == "matmul"] == [
        (times[0], 40),
        (times[1], 55),
    ]
    assert panel(export, "xprof-history", "Change by op")["delta_us"] == [15]


def test_pickers_offer_the_newest_run_and_then_the_one_before(export):
    [history] = [board for board in BOARDS if board["uid"] == "xprof-history"]
    run, base = history["templating"]["list"]
    assert ask(export, run["query"]) == {"run": ["undated", NEWEST, "base", "gpu"]}
    assert ask(export, base["query"])["run"][0] == "base"


def test_panels_use_the_provisioned_data_source():
    [source] = yaml.safe_load((PROVISIONING / "datasources/xprof.yaml").read_text())["datasources"]
    wanted = {"type": "frser-sqlite-datasource", "uid": source["uid"]}
    assert all(panel["datasource"] == wanted for panel in PANELS.values())
    assert source["type"] == wanted["type"]


def test_the_json_is_what_dashboards_py_writes(monkeypatch):
    monkeypatch.syspath_prepend(GRAFANA)
    for file, text in runpy.run_path(str(GRAFANA / "dashboards.py"))["files"]().items():
        assert file.read_text(encoding="utf-8") == text
