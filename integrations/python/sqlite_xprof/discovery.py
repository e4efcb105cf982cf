"""Finds a run's hosts without reading them, by the rules of `xprof_open`."""

import contextlib
import os
from dataclasses import dataclass

from .driver import driver, new_connection
from .errors import Error


@dataclass(frozen=True)
class HostFile:
    name: str
    path: str
    size: int | None  # A web server may not tell.
    version: str  # Changes when its contents do.


@dataclass(frozen=True)
class RunFiles:
    name: str
    path: str
    hosts: tuple[HostFile, ...]  # By name.


def discover_run(path: str) -> RunFiles:
    """The run that a local file, folder or pattern stands for."""
    from .connection import load  # That module needs this one, by way of `paths`.

    query = """
        SELECT run, run_path, host, path, bytes, modified_unix_ns
        FROM xprof_discover_hosts(CAST(? AS TEXT))"""
    with contextlib.closing(new_connection(":memory:")) as db:
        load(db)
        db.text_factory = os.fsdecode  # A file's name need not be valid UTF-8.
        try:
            rows = db.execute(query, [os.fsencode(path)]).fetchall()
        except driver().DatabaseError as error:
            raise Error(str(error).removeprefix("xprof: ")) from None
    hosts = (HostFile(name, file, size, str(modified)) for *_, name, file, size, modified in rows)
    return RunFiles(rows[0][0], rows[0][1], tuple(hosts))
