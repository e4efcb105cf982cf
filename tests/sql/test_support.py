"""The tests' own tools fail when they should."""

import subprocess

import pytest

from support.paths import OTHER_SQLITE, environment


@pytest.mark.parametrize(
    ("value", "right", "wrong"),
    [
        ("9007199254740993", "9007199254740993", "9007199254740992"),
        ("2.0 / 3", "0.6666667", "0.6666"),
        ("2.0 / 3", "~0.67", "~0.66"),
        ("NULL", "NULL", "0"),
        ("'NULL'", "'NULL'", "NULL"),
        ("'42'", "'42'", "42"),
        ("'a | b'", "'a | b'", "a"),
        ("x'00'", "x'00'", "''"),
    ],
)
def test_cells_are_compared_by_type_and_value(db, value, right, wrong):
    db.check(f"SELECT {value} AS a", f"a\n{right}")
    with pytest.raises(AssertionError, match="row 1, a: expected"):
        db.check(f"SELECT {value} AS a", f"a\n{wrong}")


@pytest.mark.parametrize("wrong", ["b\n1", "a", "a\n1\n1"])
def test_names_and_row_counts_are_compared(db, wrong):
    with pytest.raises(AssertionError):
        db.check("SELECT 1 AS a", wrong)


@pytest.mark.skipif(not OTHER_SQLITE, reason="only for ./dev test --sqlite")
def test_queries_run_on_the_chosen_sqlite(db):
    shell = [f"{OTHER_SQLITE}/bin/sqlite3", "--version"]
    version = subprocess.check_output(shell, env=environment(), text=True).split()[0]
    assert db.value("SELECT sqlite_version()") == version
