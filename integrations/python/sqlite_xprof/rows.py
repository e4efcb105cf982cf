"""Runs queries, whatever the connection's driver and row factory."""

import sqlite3
from types import SimpleNamespace
from typing import Any

from .errors import Error

Row = SimpleNamespace


def select(db: sqlite3.Connection, sql: str, /, **parameters: Any) -> list[Row]:
    """The rows of a query with `:name` parameters, with their columns as attributes."""
    cursor = db.cursor()
    cursor.row_factory = None
    rows = cursor.execute(sql, parameters).fetchall()
    names = [column[0] for column in cursor.description]
    return [Row(**dict(zip(names, row, strict=True))) for row in rows]


def select_first(db: sqlite3.Connection, sql: str, /, **parameters: Any) -> Row | None:
    return next(iter(select(db, sql, **parameters)), None)


def run_names(db: sqlite3.Connection) -> list[str]:
    """The runs in the order in which they were opened or exported."""
    # Asking for `hosts` keeps an export from answering out of its index of names.
    return [row.run for row in select(db, "SELECT run, hosts FROM xprof_runs")]


def choose_run(db: sqlite3.Connection, run: str | None) -> str:
    """Checks a run's name. None stands for the last run."""
    names = run_names(db)
    if not names:
        raise Error("no run is open; name a profile, as in sqlite_xprof.connect('logs/')")
    if run is not None and run not in names:
        raise Error(f"there is no run called '{run}'; the last ones are {', '.join(names[-5:])}")
    return names[-1] if run is None else run
