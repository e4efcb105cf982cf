"""The export that is being filled, and the folder beside it where parts wait to be merged."""

import contextlib
import os
import sqlite3
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .. import exports
from ..driver import driver, new_connection
from ..errors import Error
from ..files import replace_file
from ..native import run_program
from ..rows import select_first
from .parts import Problem, Task, fingerprints, storable


@dataclass(frozen=True)
class Plan:
    """How one run gets into the export."""

    tasks: Sequence[Task]  # One for each host.
    name: str | None  # As the user gave it.
    stored_as: str | None  # The run in the export, if it has some of the hosts.
    stored: frozenset[Task]  # Those hosts.
    missing: Sequence[Task]  # The hosts that are neither there nor in a part.

    @property
    def is_done(self) -> bool:
        return len(self.stored) == len(self.tasks)


def _read_only(file: Path) -> contextlib.closing[sqlite3.Connection]:
    return contextlib.closing(new_connection(f"{file.resolve().as_uri()}?mode=ro", uri=True))


def _note_lost_hosts(part: Path, problems: Mapping[Task, Problem]) -> None:
    """Replaces what the part says about hosts that it lacks. Merging draws the conclusions."""
    with contextlib.closing(new_connection(str(part))) as db, db:
        db.execute("DELETE FROM xprof_diagnostics WHERE host NOT IN (SELECT host FROM xprof_hosts)")
        db.executemany(
            """INSERT INTO xprof_diagnostics(run, host, severity, code, message, advice)
               SELECT run, ?, 'warning', ?, ?, ? FROM xprof_runs""",
            [
                (storable(task.host.name), problem.code, storable(problem.message), problem.advice)
                for task, problem in problems.items()
            ],
        )


class Target:
    def __init__(self, file: Path) -> None:
        """Refuses a file that cannot take the runs now, before any work is done for it."""
        self.file = file
        self.folder = file.with_name(f"{file.name}.parts")
        if not file.parent.is_dir() or not os.access(file.parent, os.W_OK):
            raise Error(f"cannot write {file}: {file.parent} is not a folder that you can write to")
        if self._has_contents():
            if not exports.is_database(str(file)):
                raise Error(f"{file} is not an export, and was left as it is; name another file")
            exports.check(str(file))

    def _has_contents(self) -> bool:
        return self.file.exists() and self.file.stat().st_size > 0

    def _part(self, task: Task) -> Path:
        return self.folder / f"{task.name}.db"

    def _has_part(self, task: Task) -> bool:
        with contextlib.suppress(driver().DatabaseError), _read_only(self._part(task)) as db:
            return task.fingerprint in fingerprints(db, storable(task.run))
        return False

    def _stored_hosts(self, task: Task, name: str | None) -> tuple[str | None, set[str]]:
        """The run that this one would replace, and its fingerprints."""
        if not self._has_contents():
            return None, set()
        query = """
            SELECT run FROM xprof_runs
            WHERE coalesce(run = :name, path = :path AND instr(run || '~', :run || '~') = 1)"""
        with _read_only(self.file) as db:
            found = select_first(
                db, query, name=name, path=storable(task.run_path), run=storable(task.run)
            )
            return (found.run, fingerprints(db, found.run)) if found else (None, set())

    def plan(self, tasks: Sequence[Task], name: str | None) -> Plan:
        waiting = set(filter(self._has_part, tasks))
        run, known = self._stored_hosts(tasks[0], name)
        stored = frozenset(task for task in tasks if task.fingerprint in known)
        # A host that changed or went cannot be taken out: the run's programs may be its own.
        if len(stored) < len(known) or stored <= waiting:
            run, stored = None, frozenset()
        missing = [task for task in tasks if task not in stored and task not in waiting]
        return Plan(tasks, name, run, stored, missing)

    def keep(self, task: Task, part: bytes) -> None:
        self.folder.mkdir(exist_ok=True)
        replace_file(self._part(task), part)

    def merge(self, plan: Plan, problems: Mapping[Task, Problem]) -> None:
        """Stores the hosts that have no problem, of which there must be one."""
        new = [task for task in plan.tasks if task not in plan.stored and task not in problems]
        parts = [self._part(task) for task in new]
        self.folder.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            if plan.stored:  # An export cannot be merged into itself.
                parts.insert(0, Path(scratch, "stored.db"))
                stored = f"{self.file}#{plan.stored_as}"
                run_program("export", "--no-views", "-o", parts[0], "--", stored)
            name = plan.name or (plan.stored_as if plan.stored else None)
            naming = [f"--name={name}"] if name else []
            _note_lost_hosts(parts[0], problems)
            try:
                run_program("export", "--merge", *naming, "-o", self.file, "--", *parts)
            finally:
                _note_lost_hosts(parts[0], {})

    def discard_parts(self, plan: Plan) -> None:
        for task in plan.tasks:
            self._part(task).unlink(missing_ok=True)
        with contextlib.suppress(OSError):  # Another run's parts may be waiting there.
            self.folder.rmdir()
