"""What is served: the runs under some folders, or those of an export."""

import contextlib
import os
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from .. import exports
from ..connection import load, open_run
from ..errors import Error
from ..paths import local_path
from ..rows import run_names, select
from .compat import driver, new_connection
from .warmer import Warmer


@dataclass(frozen=True)
class Run:
    name: str
    path: str  # As xprof-sql takes it.
    version: tuple[int, ...] = ()  # Changes when its files do.


@dataclass(frozen=True)
class Listing:
    runs: tuple[Run, ...] = ()  # The newest first.
    problems: tuple[str, ...] = ()  # Why the others are not served.


class Source(Protocol):
    def scan(self) -> Listing:
        """Looks for runs again. Called by one thread at a time."""

    def attach(self, db: sqlite3.Connection, listing: Listing) -> None:
        """Gives a connection the xprof_* tables and views of these runs, and no way to others."""

    def close(self) -> None: ...


class Profiles:
    """Holds every run open, so that all connections find it already parsed."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = paths
        self._db = new_connection()
        load(self._db)
        self._names: dict[str, str] = {}  # By path, for good: a link to a run keeps its meaning.
        self._outcomes: dict[str, tuple[Run, str | None]] = {}  # By path: the run and its problem.
        self._warmer = Warmer()
        for path in paths:  # A mistyped path is an error now, and a vanished one a problem later.
            self._discover(path)

    def _discover(self, path: str) -> list[Run]:
        query = "SELECT * FROM xprof_discover(CAST(:path AS TEXT))"
        try:
            found = select(self._db, query, path=os.fsencode(local_path(path, every_run=True)))
        except driver.Error as error:
            raise Error(str(error).removeprefix("xprof: ")) from None
        return [
            Run(self._name(row.path, row.run), row.path, (row.modified, row.hosts, row.bytes))
            for row in found
        ]

    def _name(self, path: str, default: str) -> str:
        if path not in self._names:
            taken = set(self._names.values())
            numbered = (f"{default}~{number}" for number in range(2, len(taken) + 2))
            self._names[path] = next(name for name in (default, *numbered) if name not in taken)
        return self._names[path]

    def _release(self, path: str) -> None:
        run, problem = self._outcomes.pop(path)
        if not problem:
            select(self._db, "SELECT xprof_close(:name)", name=run.name)

    def _open(self, run: Run) -> bool:
        problem = None
        try:
            open_run(self._db, run.path, run.name)
        except Error as error:  # Often a capture that is still being written.
            problem = str(error)
        self._outcomes[run.path] = (run, problem)
        return not problem

    def scan(self) -> Listing:
        found: dict[str, Run] = {}
        problems = []
        for path in self._paths:
            try:
                found.update((run.path, run) for run in self._discover(path))
            except (Error, OSError) as error:
                problems.append(str(error))
        for path, (run, _) in list(self._outcomes.items()):
            if found.get(path) != run:
                self._release(path)
        new = [run for path, run in found.items() if path not in self._outcomes]
        self._warmer.add([run.path for run in new if self._open(run)])
        outcomes = [self._outcomes[path] for path in found]
        problems += [problem for _, problem in outcomes if problem]
        return Listing(tuple(run for run, problem in outcomes if not problem), tuple(problems))

    def attach(self, db: sqlite3.Connection, listing: Listing) -> None:
        load(db)
        for run in listing.runs:
            with contextlib.suppress(Error):  # It changed since the scan, as the next will find.
                open_run(db, run.path, run.name)
        select(db, "SELECT xprof_lock()")

    def close(self) -> None:
        self._warmer.close()
        self._db.close()


class Export:
    def __init__(self, file: Path) -> None:
        self._file = file.resolve()

    def scan(self) -> Listing:
        try:
            version = (self._file.stat().st_mtime_ns,)
            with contextlib.closing(new_connection(self._uri(), uri=True)) as db:
                names = reversed(run_names(db))
        except (OSError, driver.Error) as error:
            return Listing(problems=(f"{self._file}: {error}",))
        return Listing(tuple(Run(name, f"{self._file}#{name}", version) for name in names))

    def _uri(self) -> str:
        return f"{self._file.as_uri()}?mode=ro"

    def attach(self, db: sqlite3.Connection, listing: Listing) -> None:
        db.execute("ATTACH ? AS export", [self._uri()])

    def close(self) -> None:
        """Nothing is held open."""


def choose_source(paths: Sequence[str], folder: Path) -> Source:
    """`folder` is for temporary files."""
    local = [local_path(path, every_run=True) for path in paths]
    if not any(map(exports.names_export, local)):
        return Profiles(paths)
    if len(local) == 1 and exports.is_database(local[0]):
        exports.check(local[0])
        return Export(Path(local[0]))
    exports.gather(local, folder / "runs.db")
    return Export(folder / "runs.db")
