"""What holds for every function, table and public view."""

import re
from pathlib import Path

from support import ROOT, SqlError


def test_the_schema_table_lists_all_that_is_registered(db):
    registered = db.column("""
        SELECT name FROM (
          SELECT name FROM pragma_function_list
          UNION SELECT name FROM pragma_module_list
          UNION SELECT name FROM sqlite_temp_master
        )
        WHERE name GLOB 'xprof_[^_]*' ORDER BY name
    """)
    assert "xprof_events" in registered
    assert registered == db.column("SELECT DISTINCT name FROM xprof_schema ORDER BY name")


def test_everything_is_documented(db):
    undocumented = db.rows("""
        SELECT name, "column" FROM xprof_schema
        WHERE coalesce(description, '') = ''
          OR coalesce(iif(kind = 'function', signature, column_description), '') = ''
    """)
    assert not undocumented, str(undocumented)


def test_the_documented_columns_are_the_real_ones(db):
    for name in db.column("SELECT DISTINCT name FROM xprof_schema WHERE kind != 'function'"):
        documented = 'SELECT "column" FROM xprof_schema WHERE name = ? ORDER BY position'
        real = "SELECT name FROM pragma_table_info(?)"
        assert db.column(documented, name) == db.column(real, name), name


def test_every_table_and_view_can_be_read(db, sample):
    """Arguments other than a path mean something that only the table's own tests know."""
    db.open(sample)
    failures = []
    for name, signature in db.rows("""
        SELECT DISTINCT name, signature FROM xprof_schema
        WHERE kind != 'function' AND (signature IS NULL OR signature GLOB '*(path*')
    """):
        try:
            db.rows(f"SELECT * FROM {name}{'(?)' if signature else ''}", sample)
        except SqlError as error:
            failures.append(f"{name}: {error}")
    assert not failures, "\n".join(failures)


def test_every_name_appears_in_a_test(db):
    words = set()
    for file in ROOT.glob("tests/**/*.py"):
        if file != Path(__file__) and file.parent.name != "support":
            text = file.read_text()
            found = set(re.findall(r"\w+", text))
            # `xprof-sql TOOL --format xprof` reads the view TOOL_json.
            words |= found | {f"{word}_json" for word in found if '"xprof"' in text}
    names = db.rows("SELECT DISTINCT name, alias FROM xprof_schema WHERE name != 'xprof_schema'")
    untested = [name for name, alias in names if name not in words and alias not in words]
    assert not untested, " ".join(untested)
