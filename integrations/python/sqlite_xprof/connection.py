"""Loads the extension and opens runs."""

import atexit
import json
import os
import shutil
import sqlite3
import tempfile
import threading
from collections.abc import Sequence
from typing import Any

from . import exports
from .driver import OLDEST_SQLITE, new_connection
from .errors import Error
from .native import loadable_path
from .paths import UserPath, local_path
from .rows import select

Source = UserPath | bytes | bytearray | memoryview
_BYTES = (bytes, bytearray, memoryview)

_extension_by_driver: dict[type, str] = {}
_extension_lock = threading.Lock()


def _extension_for(connection: sqlite3.Connection) -> str:
    """A loaded extension calls into one SQLite library, so a second driver gets its own copy."""
    with _extension_lock:
        driver = connection.Error
        if driver not in _extension_by_driver:
            file = loadable_path()
            if _extension_by_driver:
                folder = tempfile.mkdtemp(prefix="xprof-")
                atexit.register(shutil.rmtree, folder, ignore_errors=True)
                file = shutil.copy(file, folder)
            _extension_by_driver[driver] = file
        return _extension_by_driver[driver]


def can_load(connection: sqlite3.Connection) -> bool:
    if not hasattr(connection, "enable_load_extension"):
        return False
    version = select(connection, "SELECT sqlite_version() AS text")[0].text
    return tuple(map(int, version.split("."))) >= OLDEST_SQLITE


def load(connection: sqlite3.Connection) -> None:
    """Adds the extension's functions, tables and views to a connection of your own."""
    if not can_load(connection):
        raise Error(
            "this connection's SQLite cannot load extensions, or is older than 3.37; "
            "use sqlite_xprof.connect(), or make the connection with pysqlite3"
        )
    connection.enable_load_extension(True)
    try:
        connection.load_extension(_extension_for(connection))
    finally:
        connection.enable_load_extension(False)


def open_run(
    connection: sqlite3.Connection,
    source: Source,
    name: str | None = None,
    *,
    salvage: bool = False,
    hosts: Sequence[str] | None = None,
) -> str:
    """Calls `xprof_open` on a path or on a profile's bytes, and returns the run's name."""
    options = json.dumps({"salvage": salvage, "hosts": hosts})
    if isinstance(source, _BYTES):
        query, value = "SELECT xprof_open(?, ?, ?)", source
    else:  # Bound as bytes, since a file's name need not be valid UTF-8.
        query, value = "SELECT xprof_open(CAST(? AS TEXT), ?, ?)", os.fsencode(local_path(source))
    cursor = connection.cursor()
    cursor.row_factory = None
    try:
        run: str = cursor.execute(query, (value, name, options)).fetchall()[0][0]
    except connection.DatabaseError as error:
        raise Error(str(error).removeprefix("xprof: ")) from None
    return run


def _connect_to_exports(
    sources: Sequence[Source], salvage: bool, hosts: Sequence[str] | None, **options: Any
) -> sqlite3.Connection:
    paths = [source for source in sources if isinstance(source, str)]
    if len(paths) < len(sources):
        raise Error("a profile's bytes cannot be opened beside an export; save them to a file")
    if len(paths) == 1 and exports.is_database(paths[0]) and not hosts:
        return exports.connect_to_export(paths[0], **options)
    flags = [f"--host={host}" for host in hosts or ()] + ["--salvage"] * salvage
    return exports.connect_to_gathered(paths, flags, **options)


def connect(
    *paths: Source, salvage: bool = False, hosts: Sequence[str] | None = None, **options: Any
) -> sqlite3.Connection:
    """A connection on which each path is an open run.

    A path is whatever xprof-sql takes, exports included, or a profile's bytes. `salvage` and
    `hosts` are the options of `xprof_open`; any others go to `sqlite3.connect`.
    """
    sources = [path if isinstance(path, _BYTES) else local_path(path) for path in paths]
    hosts = [hosts] if isinstance(hosts, str) else hosts
    if any(isinstance(source, str) and exports.names_export(source) for source in sources):
        return _connect_to_exports(sources, salvage, hosts, **options)
    connection = new_connection(":memory:", **options)
    try:
        load(connection)
        for source in sources:
            open_run(connection, source, salvage=salvage, hosts=hosts)
    except BaseException:
        connection.close()
        raise
    return connection
