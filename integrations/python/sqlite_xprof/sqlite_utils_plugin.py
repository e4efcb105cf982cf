"""Loads the extension into every connection of sqlite-utils."""

import sqlite3
import sys

from sqlite_utils import hookimpl

from .connection import can_load, load


@hookimpl
def prepare_connection(conn: sqlite3.Connection) -> None:
    # Datasette lends sqlite-utils the connections of its visitors, who must not get xprof_open.
    if "datasette.app" not in sys.modules and can_load(conn):
        load(conn)
