"""Names from a profile cannot drive a terminal, run as a formula or break out of a format."""

import csv
import io
import re

import pytest

from support import SANITIZED, US, Profile, write_run

CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
NASTY = "a\x1b]0;title\x07\x1b[2J\r\x00\x7f\x9b31m\u202eb'\"\\|\n\t;--</script>"


def events_named(*names):
    profile = Profile()
    for index, name in enumerate(names):
        profile.host().line("main").event(name, index * US, US)
    return profile


def cells(output, **dialect):
    return [cell for (cell,) in list(csv.reader(io.StringIO(output.stdout), **dialect))[1:]]


def nasty_everywhere(folder):
    profile = Profile(hostname=NASTY)
    profile.errors.append(NASTY)
    profile.host().step(0, 0, 20 * US, name=NASTY, thread=NASTY)
    tpu = profile.tpu(device_type_string=NASTY)
    tpu.step(0, 0, 20 * US)
    tpu.module(NASTY, 0, 20 * US)
    tpu.op(NASTY, 0, 5 * US, category=NASTY, tf_op=NASTY, source=NASTY)
    return write_run(folder / NASTY.replace("\x00", "").replace("/", ""), profile)


@pytest.mark.parametrize("form", ["table", "csv", "tsv", "json", "markdown", "xprof", "xprof-csv"])
def test_no_format_lets_a_control_character_through(cli, tmp_path, form):
    stdout = cli("hlo_stats", nasty_everywhere(tmp_path), "--format", form).stdout
    assert "title" in stdout
    assert not CONTROLS.search(stdout)


def test_a_table_spells_them_out(cli):
    output = cli("events", events_named("a\x1b[2J\n\x9b\u202e"), "--columns", "name")
    assert output.stdout.splitlines()[-1] == r"a\x1b[2J\n\u009b\u202e"


def test_errors_and_notes_are_safe_too(cli):
    for output in (
        cli("events", "no/\x1b[2J\x9b\u202e", status=2),
        cli("\x1b[2J", status=2),
        cli("events", events_named(NASTY), "--name", "other"),
    ):
        assert "[2J" in output.stderr
        assert not CONTROLS.search(output.stderr)


def test_json_gives_back_exactly_the_name(cli):
    assert cli("events", events_named(NASTY), "-f", "json").json()[0]["name"] == NASTY


def test_invalid_utf8_is_replaced(cli):
    sql = "SELECT CAST(x'619be2807aff' AS TEXT) AS x"
    assert cli("query", sql, "-f", "json").json() == [{"x": "a\ufffd\ufffd\ufffdz\ufffd"}]


@pytest.mark.parametrize(
    ("form", "dialect"), [("csv", {}), ("tsv", {"delimiter": "\t", "quoting": csv.QUOTE_NONE})]
)
def test_formulas_get_an_apostrophe_and_numbers_do_not(cli, form, dialect):
    formulas = ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", "  =1", '"=1"', "-", "--1", "-inf"]
    harmless = ["-5", "+1.5e3", "a=b", "5-3", "a;=1"]
    output = cli("events", events_named(*formulas, *harmless), "--columns", "name", "-f", form)
    assert cells(output, **dialect) == ["'" + formula for formula in formulas] + harmless


def test_headers_and_other_locales_separators_are_guarded(cli):
    assert cli("query", "SELECT 'a;=1' AS \"=x\"", "-f", "csv").stdout == '\'=x\n"a;=1"\n'


def test_markdown_shows_markup_as_it_is(cli):
    profile = events_named("<img src=x>|[a](b)\n`*_c_d&amp;\\")
    output = cli("events", profile, "--columns", "name", "-f", "markdown")
    assert output.stdout.splitlines()[2] == r"| \<img src=x\>\|\[a\](b)\n\`\*\_c_d\&amp;\\ |"


def test_option_values_are_not_sql(cli):
    attack = "x') OR ('1'='1"
    rows = cli("events", events_named("plain", attack), "--name", attack, "-f", "json").json()
    assert [row["name"] for row in rows] == [attack]


@pytest.mark.skipif(SANITIZED, reason="the stock shell cannot load a sanitized extension")
def test_a_path_cannot_break_out_of_the_shells_command_line(cli, tmp_path):
    name = "-x'); SELECT writefile('pwned', 1); --\n.shell touch pwned\n\"$(touch pwned)\\"
    write_run(tmp_path / name, events_named("a", "b"))
    output = cli("shell", "--", name, stdin=b"SELECT count(*) FROM xprof_events;")
    assert (output.stdout, output.stderr) == ("2\n", "")
    assert not (tmp_path / "pwned").exists()
