"""What an export holds, how it grows, and that the command line takes it for a profile."""

import contextlib
import gzip
import sqlite3
from pathlib import Path

import pytest

from support import SANITIZED, US, Profile, write_run
from support.samples import START_UNIX_NS, gpu_training, tpu_training

VERSION_1 = Path(__file__).with_name("export-version-1.db.gz")


def one_op(duration_us, start_unix_ns=None):
    profile = Profile(start_unix_ns=start_unix_ns)
    profile.tpu().step(0, 0, duration_us * US)
    profile.tpu().op("fusion.1", 0, duration_us * US)
    return profile


def times(cli, *paths):
    rows = cli("hlo_stats", *paths, "-f", "json").json()
    return [(row["run"], row["total_time"]) for row in rows]


def names(db, kind):
    return db.column("SELECT name FROM sqlite_master WHERE type = ? AND name GLOB 'xprof_*'", kind)


def test_every_view_gives_the_same_rows_with_no_extension(cli, db, connect, sample):
    cli("export", sample, "-o", "runs.db")
    db.open(sample)
    export = connect("runs.db", load=False)
    assert export.rows("SELECT * FROM pragma_application_id, pragma_user_version") == [
        (int.from_bytes(b"XPrf", "big"), 1)
    ]
    for view in names(export, "view"):
        export.query(f"EXPLAIN SELECT * FROM {view}")
    views = [name for name in names(export, "view") if not name.startswith("xprof__")]
    for view in views:
        assert export.query(f"SELECT * FROM {view}") == db.query(f"SELECT * FROM {view}"), view
    promised = "hlo_stats kernel_stats framework_op_stats roofline_model op_stats step_stats"
    assert {f"xprof_{name}" for name in promised.split()} <= set(views)
    assert export.rows("SELECT * FROM hlo_stats") == db.rows("SELECT * FROM hlo_stats") != []


def work(file, sql):
    """Thousands of SQLite's instructions, which unlike time do not vary."""
    with contextlib.closing(sqlite3.connect(file)) as db:
        ticks = []
        db.set_progress_handler(lambda: ticks.append(1), 1000)
        assert db.execute(sql, ["r0"]).fetchall()
        return len(ticks)


@pytest.mark.parametrize("hosts", [1, 2])
def test_one_run_of_many_takes_no_more_work_than_alone(cli, tmp_path, hosts):
    profile = tpu_training(layers=20).encode()
    runs = [write_run(tmp_path / f"r{n}", *[profile] * hosts) for n in range(12)]
    for name, count in (("one.db", 1), ("two.db", 2), ("many.db", 12)):
        cli("export", *runs[:count], "-o", name)
    for view in ("hlo_stats", "op_stats", "source_stats", "step_summary", "device_breakdown"):
        sql = f"SELECT * FROM {view} WHERE run = ?"
        # A lone host skips a sort.
        few = "two.db" if (view, hosts) == ("hlo_stats", 1) else "one.db"
        assert work(tmp_path / "many.db", sql) <= work(tmp_path / few, sql) + 1, view


def test_columns_are_typed_as_the_extensions_are(cli, db, connect):
    cli("export", one_op(1), "-o", "runs.db")
    export = connect("runs.db", load=False)
    facts = db.column("SELECT DISTINCT name FROM xprof_schema WHERE name GLOB 'xprof_fact_*'")
    for table in ["xprof_runs", "xprof_hosts", "xprof_diagnostics", *facts]:
        sql = f"SELECT name, type FROM pragma_table_info('{table}')"
        assert export.rows(sql) == db.rows(sql), table


def test_events_come_on_request_and_their_ids_stay_unique(cli, connect):
    cli("export", one_op(1), "-o", "runs.db")
    assert "--events" in cli("events", "runs.db", status=2).stderr
    for name, duration in (("a", 1), ("b", 2), ("a", 3)):
        cli("export", one_op(duration), "-o", "runs.db", "--events", "--no-views", "--name", name)
    cli("export", "runs.db#a", "runs.db#b", "-o", "copy.db", "--no-views")
    connect("copy.db", load=False).check(
        """SELECT e.run, e.duration_ps, l.name AS line, s.value
           FROM xprof_events AS e JOIN xprof_lines AS l USING (line_id)
           JOIN xprof_stats AS s USING (event_id)
           WHERE s.name = 'device_duration_ps' AND e.line = 'XLA Ops' ORDER BY 1""",
        """
        run | duration_ps | line    | value
        a   | 3000000     | XLA Ops | 3000000
        b   | 2000000     | XLA Ops | 2000000
        """,
    )


def test_the_same_path_or_name_replaces_a_run_and_another_adds_one(cli, tmp_path):
    def export(folder, duration, *options):
        run = write_run(tmp_path / folder, one_op(duration))
        return cli("export", run, "-o", "history.db", *options).stderr

    assert "stored run train " in export("a/train", 1)
    assert "stored run train~2 " in export("b/train", 2)
    assert "replaced run train~2 " in export("b/train", 3)
    export("a/train", 4, "--name", "nightly")
    export("c/other", 5, "--name", "nightly")
    assert times(cli, "history.db") == [("nightly", 5), ("train", 1), ("train~2", 3)]


def test_all_takes_every_run_of_a_folder(cli, tmp_path):
    for day in (1, 2):
        write_run(tmp_path / "logs" / f"2025_01_0{day}_00_00_00", one_op(day))
    cli("export", "logs", "-o", "newest.db", "--no-views")
    cli("export", "logs", "-o", "all.db", "--all")
    assert [time for _, time in times(cli, "newest.db")] == [2]
    assert [time for _, time in times(cli, "all.db")] == [1, 2]
    assert "is for one run" in cli("export", "all.db", "-o", "x.db", "--name", "x", status=2).stderr


def test_exports_and_profiles_mix(cli):
    cli("export", one_op(2, START_UNIX_NS + 1), "-o", "history.db", "--name", "new")
    cli("export", one_op(1, START_UNIX_NS), "-o", "history.db")
    assert times(cli, "history.db#new") == [("new", 2)]
    assert times(cli, "history.db", one_op(3)) == [("new", 2), ("run", 1), ("run~2", 3)]
    assert "Did you mean new?" in cli("hlo_stats", "history.db#nwe", status=2).stderr
    assert "fusion.1" in cli("history.db").stdout

    # Of an export, diff takes the run that started last.
    for base, delta in (("history.db", 1), ("history.db#run", 2)):
        assert f'"delta_us":{delta}.0' in cli("diff", base, "run", "-f", "json").stdout
    cli("diff", "history.db#run", "history.db#new", "--fail-above", 50, status=1)


def test_query_cannot_change_an_export(cli):
    cli("export", one_op(1), "-o", "runs.db")
    assert "readonly" in cli("query", "runs.db", "DELETE FROM xprof_runs", status=2).stderr


@pytest.mark.skipif(SANITIZED, reason="the stock shell is not built for it")
def test_shell_opens_exports(cli):
    cli("export", one_op(1), "-o", "runs.db")
    sql = b"SELECT sum(total_time) FROM hlo_stats;"
    assert cli("shell", "runs.db", stdin=sql).stdout == "1.0\n"
    assert cli("shell", "runs.db", one_op(2), stdin=sql).stdout == "3.0\n"


def test_the_extension_leaves_an_export_to_itself(cli, connect, tmp_path):
    cli("export", one_op(1), "-o", "runs.db")
    db = connect("runs.db")
    assert db.rows("SELECT name FROM temp.sqlite_master") == []
    assert db.column("SELECT total_time FROM hlo_stats") == [1]
    assert "runs.db' is an export" in db.error("SELECT xprof_open(?)", tmp_path / "run")


def contents(db):
    tables = set(names(db, "table")) - {"xprof_exported_runs", "xprof__views_checksum"}
    return {table: sorted(db.rows(f"SELECT * FROM {table}"), key=repr) for table in tables}


def test_merged_hosts_equal_a_direct_export_and_one_host_equals_its_part(cli, connect, tmp_path):
    late = gpu_training(steps=2)
    late.plane("Task Environment").stats["profile_start_time"] = START_UNIX_NS + 5000
    write_run(
        tmp_path / "pod",
        Profile(hostname="coordinator", start_unix_ns=START_UNIX_NS - 7),
        gpu_training(),
        late,
    )
    hosts = ["host0", "host1", "host2"]
    for host in hosts:
        cli("export", "pod", "--host", host, "--no-views", "-o", host)
    cli("export", *hosts, "--merge", "-o", "merged.db")
    cli("export", "pod", "-o", "direct.db")
    cli("export", "direct.db", "--host", "host2", "--no-views", "-o", "filtered.db")

    merged, direct, filtered, part = (
        contents(connect(file, load=False))
        for file in ("merged.db", "direct.db", "filtered.db", "host2")
    )
    assert merged == direct
    del filtered["xprof_hlo_modules"], part["xprof_hlo_modules"]  # It names the first host.
    assert filtered == part
    twice = cli("export", "host1", "host1", "--merge", "-o", "merged.db", status=2)
    assert "host called 'host1'" in twice.stderr


def test_an_older_export_gains_what_it_lacks_and_keeps_the_users_own(cli, tmp_path):
    cli("export", one_op(1), "-o", "old.db", "--no-views")
    old = sqlite3.connect(tmp_path / "old.db")
    old.executescript("""
        DROP TABLE xprof_fact_contents; ALTER TABLE xprof_hosts DROP COLUMN hostname;
        CREATE VIEW xprof_hlo_stats AS SELECT 'outdated'; CREATE TABLE kernel_stats AS SELECT 7;
    """)
    cli("export", tpu_training(), "-o", "old.db", "--name", "new")
    assert old.execute("SELECT run FROM xprof_fact_contents").fetchall() == [("new",)]
    assert len(old.execute("SELECT hostname FROM xprof_hosts").fetchall()) == 2
    assert old.execute("SELECT * FROM kernel_stats").fetchall() == [(7,)]
    old.close()
    assert times(cli, "old.db#run") == [("run", 1)]


def test_version_1_opens_for_ever(cli, tmp_path):
    """The file is one_op(5) exported as "first" by version 0.1.0. Never make it again."""
    (tmp_path / "v1.db").write_bytes(gzip.decompress(VERSION_1.read_bytes()))
    assert times(cli, "v1.db") == [("first", 5)]
    assert "fusion.1" in cli("v1.db").stdout
    cli("diff", "v1.db", one_op(6), "--fail-above", 10, status=1)
    cli("export", "run", "-o", "v1.db")
    assert times(cli, "v1.db") == [("first", 5), ("run", 6)]
