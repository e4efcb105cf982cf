"""Opens exports, the plain SQLite files that `xprof-sql export` writes."""

import contextlib
import sqlite3
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .driver import new_connection
from .native import run_program

_SQLITE_SIGNATURE = b"SQLite format 3\0"


def is_database(path: str) -> bool:
    with contextlib.suppress(OSError, ValueError):
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                return file.read(len(_SQLITE_SIGNATURE)) == _SQLITE_SIGNATURE
    return False


def names_export(path: str) -> bool:
    """Whether the path is FILE or FILE#RUN, for a SQLite file."""
    files = [path[:end] for end, character in enumerate(path) if character == "#"]
    return any(map(is_database, [path, *files]))


def check(file: str) -> None:
    """Refuses a foreign or newer database, and rolls back what a killed writer left."""
    run_program("query", "--", file, "SELECT 1")


def connect_to_export(file: str, **options: Any) -> sqlite3.Connection:
    check(file)
    uri = Path(file).resolve().as_uri()
    return new_connection(f"{uri}?mode=ro", **{**options, "uri": True})


def gather(paths: Sequence[str], file: Path, flags: Sequence[str] = ()) -> None:
    """Writes the runs of profiles and exports into a new export, keeping runs that share a name."""
    quoted = str(file).replace("'", "''")
    run_program("query", *flags, "--", *paths, f"VACUUM INTO '{quoted}'")


def connect_to_gathered(
    paths: Sequence[str], flags: Sequence[str], **options: Any
) -> sqlite3.Connection:
    """Stored tables hide virtual ones, so exports and profiles can meet only in an export."""
    with tempfile.TemporaryDirectory(prefix="xprof-") as folder:
        file = Path(folder, "runs.db")
        gather(paths, file, flags)
        connection = new_connection("", **options)  # SQLite removes it when it is closed.
        with contextlib.closing(new_connection(str(file))) as gathered:
            gathered.backup(connection)
    return connection
