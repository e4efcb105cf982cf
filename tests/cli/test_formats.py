"""Each format, on rows that SQL spells out."""

import csv
import gzip
import io
import json
import re
import textwrap
import unicodedata

import pytest

from support import US, Profile, write_run
from support.paths import ROOT
from support.terminal import on_terminal

MIXED = """
    SELECT 'dot.1' AS op, 12 AS n, 1234.56789 AS time_us, NULL AS note, x'00ff' AS raw
    UNION ALL SELECT 'a, "b"', -3, 0.1 + 0.2, '', x''
"""


def numbers(count):
    return f"WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {count})"


def text(block):
    return textwrap.dedent(block).lstrip("\n")


def width(line):
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in line)


def test_table_aligns_numbers_right_and_rounds_a_column_alike(cli):
    assert cli("query", MIXED).stdout == text("""
        op       n  time_us  note  raw
        ------  --  -------  ----  ----
        dot.1   12  1234.57        00ff
        a, "b"  -3     0.30
    """)


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ("(2.0), (30.0)", ["2", "30"]),
        ("(0.5), (0.25)", ["0.50", "0.25"]),
        ("(98765.4321), (12345.6)", ["98765", "12346"]),
        ("(1e9), (1e8), (0.000123), (0.0)", ["1000000000", "100000000", "0.00012", "0"]),
        ("(1.23456e20), (1e999)", ["1.235e+20", "inf"]),
        ("(9007199254740993), (1)", ["9007199254740993", "1"]),
    ],
)
def test_table_rounding(cli, values, shown):
    assert cli("query", f"VALUES {values}").stdout.split()[2:] == shown


def test_csv_keeps_every_digit_and_tells_null_from_empty(cli):
    assert cli("query", MIXED, "--format", "csv").stdout == text('''
        op,n,time_us,note,raw
        dot.1,12,1234.56789,,00ff
        "a, ""b""",-3,0.30000000000000004,"",
    ''')


def test_csv_separator(cli):
    output = cli("query", "SELECT 'a|b' AS x, 1.5 AS y", "-f", "csv", "--separator", "|")
    assert output.stdout == 'x|y\n"a|b"|1.5\n'


def test_tsv_has_one_line_per_row(cli):
    output = cli("query", r"SELECT 'a' || char(9, 10) || '\' AS x, 2.0 AS y", "--format=tsv")
    assert output.stdout == "x\ty\n" + r"a\t\n\\" + "\t2.0\n"


def test_json_is_an_array_of_objects(cli):
    assert cli("query", MIXED, "--format", "json").json() == [
        {"op": "dot.1", "n": 12, "time_us": 1234.56789, "note": None, "raw": "00ff"},
        {"op": 'a, "b"', "n": -3, "time_us": 0.1 + 0.2, "note": "", "raw": ""},
    ]


def test_json_keeps_types_infinities_and_columns_of_one_name(cli):
    output = cli("query", "SELECT 1.0 AS x, -1e999 AS x, 1e-7 AS y", "-f", "json")
    assert output.stdout == '[{"x":1.0,"x:2":-1e999,"y":1e-07}]\n'


def test_markdown(cli):
    assert cli("query", MIXED, "--format", "markdown").stdout == text("""
        | op | n | time_us | note | raw |
        | --- | --: | --: | --- | --- |
        | dot.1 | 12 | 1234.57 |  | 00ff |
        | a, "b" | -3 | 0.30 |  |  |
    """)


@pytest.mark.parametrize(
    ("form", "stdout"),
    [("table", ""), ("csv", "x\n"), ("json", "[]\n"), ("markdown", "| x |\n| --- |\n")],
)
def test_no_rows(cli, form, stdout):
    output = cli("query", "SELECT 1 AS x WHERE 0", "--format", form)
    assert (output.stdout, output.stderr) == (stdout, "xprof-sql: no rows\n")


@pytest.mark.parametrize(
    ("form", "header"), [("table", 2), ("markdown", 2), ("csv", 1), ("json", 0)]
)
def test_long_results_are_whole_unless_limited(cli, form, header):
    sql = f"{numbers(12345)} SELECT i FROM n"
    lines = cli("query", sql, "-f", form).stdout.splitlines()
    assert len(lines) == header + 12345
    assert "12345" in lines[-1]
    assert len(cli("query", sql, "-f", form, "--limit", 7).stdout.splitlines()) == header + 7


def test_a_table_that_goes_to_a_pipe_loses_nothing(cli):
    assert "x" * 5000 in cli("query", f"SELECT '{'x' * 5000}', 1", COLUMNS="").stdout


def test_a_narrow_table_cuts_text_and_breaks_names(cli):
    sql = """SELECT 'a_long_name_of_some_op' AS op, '/home/me/project/model.py:12' AS source,
                    7 AS total_self_time UNION ALL SELECT 'b', '', 1234"""
    assert cli("query", sql, "--width", 44).stdout == text("""
                                              total_
        op                source           self_time
        ----------------  ---------------  ---------
        a_long_name_of_…  …ct/model.py:12          7
        b                                       1234
    """)


def test_a_query_too_wide_for_lines_is_printed_as_records(cli):
    sql = "SELECT 1111111111 AS first, 2222222222 AS second UNION ALL SELECT 3, NULL"
    assert cli("query", sql, COLUMNS="20").stdout == text("""
        first   1111111111
        second  2222222222

        first   3
        second
    """)


def test_a_single_row_is_wrapped_and_not_cut(cli):
    assert cli(
        "query", "SELECT 'one two three fourfivesixseven' AS x", "--width", 12
    ).stdout == text("""
        x  one two
           three
           fourfives
           ixseven
    """)


def test_wide_characters_line_up_and_fit(cli):
    sql = f"SELECT '{'行列' * 20}' AS op, 1 AS n UNION ALL SELECT 'dot', 22"
    lines = cli("query", sql, "--width", 30).stdout.splitlines()
    assert [width(line) for line in lines] == [30] * 4


@pytest.mark.parametrize("columns", [50, 80, 132])
def test_a_wide_view_shows_its_main_columns_on_a_terminal(tmp_path, columns):
    profile = Profile()
    for i in range(40):
        profile.tpu().op(
            f"fusion.{i}", i * 100 * US, (i + 1) * US, text=f"%fusion.{i} = " + "f32 " * 99
        )
    *table, hidden, more = on_terminal(
        tmp_path, "hlo_stats", write_run(tmp_path, profile), width=columns
    )
    assert max(map(width, table)) <= columns
    assert {"fusion.39", "40"} <= set(table[-30].split())
    assert "columns fit" in hidden
    assert "the first 30 rows" in more


def test_the_output_file_gives_the_format(cli, tmp_path):
    assert cli("query", "SELECT 1 AS x", "-o", "rows.csv").stdout == ""
    assert list(csv.reader(io.StringIO((tmp_path / "rows.csv").read_text()))) == [["x"], ["1"]]
    cli("query", f"{numbers(50000)} SELECT i FROM n", "-o", "rows.json.gz")
    rows = json.loads(gzip.decompress((tmp_path / "rows.json.gz").read_bytes()))
    assert rows == [{"i": i} for i in range(1, 50001)]


def test_the_main_columns_exist(cli):
    source = (ROOT / "cli" / "main_columns.c").read_text()
    listed = re.findall(r'{"(\w+)",\s*"([\w,]+)"}', re.sub(r'"\s+"', "", source))
    schema = cli("schema", "-f", "json").json()
    known = {(row["name"], row["column"]) for row in schema}
    assert len(listed) > 20
    assert {(name, column) for name, columns in listed for column in columns.split(",")} <= known


@pytest.mark.parametrize("lead", ["", "x", "xx", "xxx"])
def test_a_long_json_cell_is_not_cut_inside_a_character(cli, lead):
    sql = f"""SELECT '{lead}' || replace(hex(zeroblob(50000)), '00', '😀') || '"' AS long, 1 AS n"""
    assert cli("query", sql, "-f", "json").json() == [{"long": lead + 50000 * "😀" + '"', "n": 1}]
