"""Views and their options, query, shell, help, and what a mistake gets."""

import shutil
import subprocess
import sys

import pytest

from support import SANITIZED, US, Profile, write_run
from support.paths import BUILD, ROOT, environment


def host(*durations):
    profile = Profile()
    for index, duration in enumerate(durations):
        profile.tpu().op(f"op.{duration}", index * 100 * US, duration * US)
    return profile


@pytest.fixture
def logs(tmp_path):
    """Two hosts: ops of 1 and 2 us, and of 3 us."""
    return write_run(tmp_path / "logs", host(1, 2), host(3))


@pytest.mark.parametrize(
    ("options", "ops"),
    [
        ([], [3, 2, 1]),
        (["--limit", "2"], [3, 2]),
        (["-n0"], []),
        (["--limit=all"], [3, 2, 1]),
        (["--rank", "2"], [2]),
        (["--total-self-time", "3.0"], [3]),
        (["--hlo_op_name", "op.1", "--hlo-op-name", "op.3"], [3, 1]),
        (["--program-id", "1"], [3, 2, 1]),
        (["--where", "total_time < 3 -- us", "--order-by", "total_time"], [1, 2]),
        (["--host", "host0"], [2, 1]),
    ],
)
def test_options_of_a_view(cli, logs, options, ops):
    rows = cli("hlo_stats", logs, "--format", "json", *options).json()
    assert [row["hlo_op_name"] for row in rows] == [f"op.{op}" for op in ops]


def test_columns_several_paths_and_options_in_front(cli):
    output = cli("-f", "csv", "hlo-stats", host(1), host(2), "--columns", "hlo_op_name, run")
    assert output.stdout == "hlo_op_name,run\nop.1,run\nop.2,run2\n"


def test_the_view_may_follow_the_path(cli, logs):
    assert cli("logs", "hosts").stdout == cli("hosts", "logs").stdout


@pytest.mark.parametrize("module", ["jit_b", "jit_b(7)", "7"])
@pytest.mark.parametrize("view", ["op_stats", "hlo_stats"])
def test_a_module_goes_by_name_or_id(cli, view, module):
    profile = Profile()
    for start, name, program_id in ((0, "jit_a", 1), (10 * US, "jit_b", 7)):
        profile.tpu().module(name, start, US, program_id)
        profile.tpu().op("fusion", start, US, program_id=program_id)
    rows = cli(view, profile, "--module", module, "-f", "json").json()
    assert [row["program_id"] for row in rows] == ["7"]


def test_host_filters_rows_where_there_is_such_a_column(cli, logs):
    output = cli("hosts", logs, "--host", "host1", "--columns", "host,host_index", "-f", "csv")
    assert output.stdout == "host,host_index\nhost1,1\n"


def test_a_table_that_takes_a_path_gets_it(cli, logs):
    [run] = cli("discover", logs, "-f", "json").json()
    assert (run["run"], run["hosts"]) == ("logs", 2)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ([], "--help"),
        (["hlo_stat", "logs"], "Did you mean hlo_stats?"),
        (["roofline", "logs"], "Did you mean roofline_model?"),
        (["exprot", "logs"], "Did you mean export?"),
        (["zzzzzz"], "`xprof-sql views` lists"),
        (["hlo_stats"], "hlo_stats needs a path"),
        (["hlo_stats", "no/such"], "no/such"),
        (["hlo_stats", "logs", "--limt", "3"], "Did you mean --limit?"),
        (["hlo_stats", "logs", "--catgory", "x"], "Did you mean --category?"),
        (["hlo_stats", "logs", "--columns", "rnak"], "Did you mean rank?"),
        (["hlo_stats", "logs", "--order-by", "occurences"], "Did you mean occurrences?"),
        (["hlo_stats", "logs", "--format", "jsno"], "Did you mean json?"),
        (["hlo_stats", "logs", "--limit", "-1"], "whole number"),
        (["hlo_stats", "logs", "--limit"], "--limit needs a value"),
        (["hlo_stats", "logs", "--salvage=no"], "takes no value"),
        (["hlo_stats", "logs", "--separator", ";"], "needs --format csv"),
        (["hlo_stats", "logs", "--run", "log"], "Did you mean logs?"),
        (["hlo_stats", "logs", "--host", "nope"], "nope"),
        (["events", "logs", "--host", "nope"], "there are: host0, host1"),
        (["events", "logs", "--format", "xprof"], "not one of XProf's tools"),
        (["query", "SELECT 1", "logs"], "the SQL must come last"),
        (["query", "SELECT * FROM hlo_stats"], "needs a profile"),
        (["query"], "Usage: xprof-sql query PATH... SQL"),
        (["query", "logs", "SELECT 1", "--formt", "csv"], "Did you mean --format?"),
        (["query", "logs", "SELECT * FROM hlo_stat"], "Did you mean hlo_stats?"),
        (["query", "logs", "SELECT * FROM events"], "Did you mean xprof_events?"),
        (["query", "logs", "SELECT s.categry FROM hlo_stats s"], "Did you mean category?"),
        (["query", "logs", "SELEKT"], "syntax error"),
        (["query", "logs", " "], "no statement"),
        (["shell", "no/such"], "no/such"),
    ],
)
def test_mistakes(cli, logs, words, expected):
    output = cli(*words, status=2)
    assert output.stdout == ""
    assert expected in output.stderr


def test_an_empty_view_says_why(cli, logs):
    assert "no_memory_events" in cli("memory_peaks", logs).stderr
    assert "there are: loop fusion" in cli("hlo_stats", logs, "--category", "dot").stderr


def test_query_runs_several_statements_from_standard_input(cli, logs):
    sql = b"""-- The slowest.
        CREATE TABLE top AS SELECT * FROM hlo_stats LIMIT 1;
        SELECT hlo_op_name FROM top; SELECT count(*) AS n FROM "XPROF_HLO_STATS"; -- Done.
    """
    assert cli("query", logs, "-", "-f", "csv", stdin=sql).stdout == "hlo_op_name\nop.3\nn\n3\n"


def test_sql_that_starts_with_a_comment_is_no_option(cli):
    assert cli("query", "-- x = 1\nSELECT 1 AS x", "-f", "csv").stdout == "x\n1\n"


@pytest.mark.skipif(SANITIZED, reason="the stock shell cannot load a sanitized extension")
def test_shell_has_the_runs_and_views(cli, logs):
    assert cli("shell", logs, host(9), stdin=b"SELECT count(*) FROM hlo_stats;").stdout == "4\n"


def test_shell_says_what_to_install(cli, logs):
    assert "cannot run sqlite3" in cli("shell", logs, status=2, PATH="/nowhere").stderr


def test_help(cli):
    program = cli("--help").stdout
    assert "xprof-sql hlo_stats logs/" in program
    assert cli("help").stdout == program
    commands = [path.stem for path in (ROOT / "cli" / "commands").glob("*.c")]
    for name in [*commands, "hlo_stats", "xprof_events"]:
        page = cli(name, "--help").stdout
        assert page.startswith(f"Usage: xprof-sql {name}")
        assert cli("help", name).stdout == page
    assert "  total_self_time  " in cli("hlo_stats", "-h").stdout
    assert (ROOT / "VERSION").read_text().strip() in cli("--version").stdout


def test_views_lists_each_with_a_sentence(cli):
    rows = {row["name"]: row for row in cli("views", "-f", "json").json()}
    kinds = [rows[name]["kind"] for name in ("hlo_stats", "op_stats", "xprof_events")]
    assert kinds == ["tool", "analysis", "table"]
    assert [name for name, row in rows.items() if not row["description"].endswith(".")] == []


def test_python_commands_say_how_to_install_the_package(cli):
    assert (
        'pip install ".[all]"'
        in cli("report", "x", status=2, PATH="/nowhere", PYTHONPATH="").stderr
    )


def test_python_commands_go_to_the_interpreter_beside_the_program(tmp_path):
    for folder in ("bin", "site/sqlite_xprof", "sqlite_xprof"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "bin" / "python3").symlink_to(sys.executable)
    for place in ("site", "."):
        package = tmp_path / place / "sqlite_xprof"
        (package / "__init__.py").touch()
        (package / "__main__.py").write_text(f"import sys; print({place!r}, sys.argv[1:]); exit(7)")
    done = subprocess.run(
        [shutil.copy(BUILD / "xprof-sql", tmp_path / "bin"), "serve", "a b", "--help"],
        env=environment(PATH="/nowhere", PYTHONPATH=str(tmp_path / "site")),
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stdout) == (7, "site ['serve', 'a b', '--help']\n")
