"""A part is the export of one host. Workers make them; this is all that they run."""

import contextlib
import hashlib
import re
import sqlite3
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ..buckets import Store
from ..discovery import HostFile
from ..driver import new_connection
from ..errors import Error
from ..native import run_program
from ..paths import is_url

# Being a table with a column `run`, it is merged, copied and replaced along with the facts.
LEDGER = "xprof_ingested_hosts"

_COMPLAINT = re.compile(r"(?P<message>.*) \[(?P<code>[a-z_]+)\]\s*(?P<advice>.*)", re.DOTALL)
_PASSING_CODES = ("no_memory", "interrupted", "changed")


def program_version() -> str:
    return run_program("--version").decode().split()[1]


def _digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Task:
    source: str  # The path or URL as the user gave it.
    run: str
    run_path: str
    host: HostFile
    salvage: bool
    version: str  # Of the program that asks.

    @property
    def name(self) -> str:
        return _digest(self.run_path, self.host.path)

    @property
    def fingerprint(self) -> str:
        """Equal for tasks that give the same part."""
        return _digest(self.run, self.run_path, self.host, self.salvage, self.version)


@dataclass(frozen=True)
class Problem:
    """Why a host has no part, in the terms of xprof_diagnostics."""

    code: str
    message: str
    advice: str

    @property
    def is_damage(self) -> bool:
        """As opposed to a failure to get at the file, which --salvage does not excuse."""
        return self.code not in ("failed", "unreadable", "not_found")


def _fetch(task: Task, folder: Path) -> Path:
    """A local file that gives the host its name."""
    host = task.host
    # Hosts of one name in several folders are told apart by a number, which no file has.
    name = host.path.replace("\\", "/").rpartition("/")[2]
    is_renamed = not name.startswith(host.name)
    file = folder / "host" / (f"{host.name}.xplane.pb" if is_renamed else name)
    if is_url(task.source):
        store = Store(task.source)
        store.download(store.key_of(host.path), host.size, file)
    elif is_renamed:
        file.parent.mkdir()
        file.symlink_to(host.path)
    else:
        return Path(host.path)
    return file


def _label(part: Path, task: Task, file: Path) -> None:
    """Says where the host really is, and records which task made the part."""
    with contextlib.closing(new_connection(str(part))) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        db.execute("UPDATE xprof_runs SET path = ?", [storable(task.run_path)])
        db.execute("UPDATE xprof_hosts SET path = ?", [storable(task.host.path)])
        db.execute(
            "UPDATE xprof_diagnostics SET message = replace(message, ?, ?)",
            [storable(str(file)), storable(task.host.path)],
        )
        db.execute(f"CREATE TABLE {LEDGER}(run TEXT, host TEXT, fingerprint TEXT)")
        db.execute(f"INSERT INTO {LEDGER} SELECT run, host, ? FROM xprof_hosts", [task.fingerprint])


def storable(name: str) -> str:
    """A file's name need not be valid UTF-8."""
    return name.encode(errors="surrogateescape").decode(errors="replace")


def make_part(task: Task, scratch: str | None = None) -> bytes | Problem:
    """Raises only where another attempt, or another worker, may do better."""
    if program_version() != task.version:
        raise Error(f"a worker has sqlite-xprof {program_version()}, and not {task.version}")
    with tempfile.TemporaryDirectory(prefix="xprof-", dir=scratch) as folder:
        part, file = Path(folder, "part.db"), Path(task.host.path)
        flags = ["--no-views", f"--name={task.run}", *["--salvage"] * task.salvage]
        try:
            file = _fetch(task, Path(folder))
            run_program("export", *flags, "-o", part, "--", file)
        except Error as error:
            complaint = _COMPLAINT.match(str(error).replace(str(file), task.host.path))
            if not complaint or complaint["code"] in _PASSING_CODES:
                raise
            return Problem(**complaint.groupdict())
        _label(part, task, file)
        return part.read_bytes()


def fingerprints(db: sqlite3.Connection, run: str) -> set[str]:
    """Those of the tasks that made a run's hosts; none if `ingest` did not make the run."""
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [LEDGER]).fetchall():
        return set()
    return {row[0] for row in db.execute(f"SELECT fingerprint FROM {LEDGER} WHERE run = ?", [run])}
