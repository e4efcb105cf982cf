"""Chooses a SQLite driver that can run the extension."""

import functools
import importlib
import sqlite3
from types import ModuleType
from typing import Any

from .errors import Error

OLDEST_SQLITE = (3, 37)


def _can_run_extension(module: ModuleType) -> bool:
    can_load = hasattr(module.Connection, "enable_load_extension")
    return can_load and module.sqlite_version_info >= OLDEST_SQLITE


@functools.cache
def driver() -> ModuleType:
    """Python's own sqlite3 if it will do, which pyenv's and macOS's do not, or else pysqlite3."""
    for name in ("sqlite3", "pysqlite3.dbapi2"):
        try:
            module = importlib.import_module(name)
        except ImportError:
            continue
        if _can_run_extension(module):
            return module
    too_old = sqlite3.sqlite_version_info < OLDEST_SQLITE
    problem = "is older than SQLite 3.37" if too_old else "cannot load extensions"
    raise Error(f"this Python's sqlite3 module {problem}; run: pip install --upgrade pysqlite3")


@functools.cache
def _connection_class() -> Any:
    if driver() is sqlite3:
        return sqlite3.Connection
    # pandas and others ask isinstance(db, sqlite3.Connection), which also believes __class__.
    return type("Connection", (driver().Connection,), {"__class__": sqlite3.Connection})


def new_connection(database: str, **options: Any) -> sqlite3.Connection:
    """As sqlite3.connect, with the chosen driver."""
    options.setdefault("factory", _connection_class())
    connection: sqlite3.Connection = driver().connect(database, **options)
    return connection
