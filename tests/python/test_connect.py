"""connect, load and their drivers."""

import contextlib
import os
import sqlite3
import subprocess
import sys
import textwrap

import pytest

import sqlite_xprof
from support import US, Profile, write_run
from support.charted import charted_profile
from support.paths import environment

TOP_OP = "SELECT op, self_us FROM op_stats LIMIT 1"

# What pyenv's Python looks like from the package.
CRIPPLE_SQLITE3 = "import sqlite3; sqlite3.sqlite_version_info = (3, 34, 0)\n"


@pytest.fixture
def run(tmp_path):
    return write_run(tmp_path / "a", charted_profile())


def python(code, *arguments):
    done = subprocess.run(
        [sys.executable, "-W", "error::UserWarning", "-c", code, *arguments],
        env=environment(),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_each_path_is_a_run(opened, run):
    db = opened(run, charted_profile(matmul_us=50).encode())
    rows = db.execute("SELECT run, self_us FROM op_stats WHERE op = 'matmul' ORDER BY run")
    assert rows.fetchall() == [("a", 3 * 40), ("blob", 3 * 50)]


def test_a_path_need_not_be_utf8_or_safe_in_sql(opened, tmp_path):
    folder = write_run(tmp_path / os.fsdecode(b"it's \xff"), charted_profile())
    assert opened(folder).execute(TOP_OP).fetchall() == [("matmul", 120)]


def test_names_that_are_not_utf8_can_be_read(opened):
    profile = Profile()
    profile.tpu().op("bad?name", 0, US)
    db = opened(profile.encode().replace(b"bad?name", b"bad\xffname"))
    assert db.execute(TOP_OP).fetchall() == [("bad\N{REPLACEMENT CHARACTER}name", 1)]


def test_options_reach_xprof_open_and_sqlite(opened, tmp_path):
    folder = write_run(tmp_path / "pod", charted_profile(), charted_profile())
    db = opened(folder, hosts=["host1"], isolation_level=None)
    assert db.execute("SELECT host FROM xprof_hosts").fetchall() == [("host1",)]
    assert db.isolation_level is None


def test_a_bad_path_is_named(tmp_path):
    with pytest.raises(sqlite3.OperationalError, match=r"nowhere.*not_found"):
        sqlite_xprof.connect(tmp_path / "nowhere")


def test_load_leaves_sql_unable_to_load_more(run):
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        db.row_factory = sqlite3.Row
        sqlite_xprof.load(db)
        assert sqlite_xprof.open_run(db, run, "mine") == "mine"
        assert tuple(db.execute(TOP_OP).fetchone()) == ("matmul", 120)
        with pytest.raises(sqlite3.OperationalError, match="not authorized"):
            db.execute("SELECT load_extension(?)", [sqlite_xprof.loadable_path()])


def test_exports_open_alone_in_part_and_beside_profiles(opened, cli, run, tmp_path):
    cli("export", "a", charted_profile(matmul_us=50), "-o", "it's#1.db")
    export = tmp_path / "it's#1.db"
    query = "SELECT run, self_us FROM op_stats WHERE op = 'matmul' ORDER BY run"
    assert opened(export).execute(query).fetchall() == [("a", 120), ("run", 150)]
    assert opened(f"{export}#run").execute(query).fetchall() == [("run", 150)]
    assert opened(f"{export}#run", run).execute(query).fetchall() == [("a", 120), ("run", 150)]
    with pytest.raises(sqlite3.OperationalError, match="readonly"):
        opened(export).execute("DELETE FROM xprof_runs")


def test_a_foreign_database_is_refused(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "other.db")) as db:
        db.execute("CREATE TABLE t(x)")
    with pytest.raises(sqlite_xprof.Error, match="not an export"):
        sqlite_xprof.connect(tmp_path / "other.db")


@pytest.mark.parametrize(("setup", "driver"), [("", "sqlite3"), (CRIPPLE_SQLITE3, "pysqlite3")])
def test_pandas_reads_with_either_driver_and_no_warning(run, setup, driver):
    code = f"""
        import sys, pandas, sqlite_xprof
        db = sqlite_xprof.connect(sys.argv[1])
        print(db.Error.__module__.split(".")[0], pandas.read_sql({TOP_OP!r}, db).values.tolist())
    """
    assert python(setup + textwrap.dedent(code), run) == f"{driver} [['matmul', 120.0]]"


def test_without_any_driver_it_says_what_to_install():
    code = """
        import sys, sqlite_xprof
        sys.modules["pysqlite3"] = None
        try:
            sqlite_xprof.connect()
        except sqlite_xprof.Error as error:
            print(error)
    """
    assert python(CRIPPLE_SQLITE3 + textwrap.dedent(code)).endswith("--upgrade pysqlite3")


def test_two_drivers_share_a_process(run):
    code = f"""
        import sys, pysqlite3, sqlite_xprof
        first, second = sqlite_xprof.connect(sys.argv[1]), pysqlite3.connect(":memory:")
        sqlite_xprof.load(second)
        sqlite_xprof.open_run(second, sys.argv[1])
        print([db.execute({TOP_OP!r}).fetchone() for db in (first, second)])
    """
    assert python(textwrap.dedent(code), run) == "[('matmul', 120.0), ('matmul', 120.0)]"


@pytest.mark.parametrize(("setup", "loads"), [("", True), ("import datasette.app\n", False)])
def test_the_sqlite_utils_plugin_stays_out_of_datasette(setup, loads):
    code = """
        import sqlite_utils
        from sqlite_xprof import sqlite_utils_plugin
        sqlite_utils.plugins.pm.register(sqlite_utils_plugin)
        db = sqlite_utils.Database(memory=True)
        print(any(row["name"] == "xprof_open" for row in db.query("PRAGMA function_list")))
    """
    assert python(setup + textwrap.dedent(code)) == str(loads)
