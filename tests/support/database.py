"""A SQLite connection in a child process (sql_host.c), with the extension loaded.

A crash, a leak or a sanitizer's report there fails one test and leaves pytest standing, and the
same tests run on any build and any libsqlite3.
"""

import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .paths import BUILD, EXTENSION, environment
from .profile import Profile, write_run
from .rows import Row, Value, assert_rows

DECODERS: dict[str, Callable[[bytes], Value]] = {
    "n": lambda _: None,
    "i": int,
    "f": float,
    "t": lambda text: text.decode(errors="surrogateescape"),
    "b": bytes,
}


class SqlError(Exception):
    """A statement failed."""


def _item(kind: str, payload: bytes) -> bytes:
    return f"{kind}{len(payload)}\n".encode() + payload


def _parameter(value: Value | Path) -> bytes:
    if value is None:
        return _item("n", b"")
    if isinstance(value, bytes):
        return _item("b", value)
    kind = "i" if isinstance(value, int) else "f" if isinstance(value, float) else "t"
    return _item(kind, str(value).encode(errors="surrogateescape"))


class Database:
    """Each query method takes one or more statements, then the values of their `?` marks."""

    def __init__(
        self, folder: Path, file: Path | str = ":memory:", *, load: bool = True, **variables: str
    ) -> None:
        """Runs in `folder`, where open() writes profiles, with `variables` in its environment."""
        self.folder = folder
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115 (close() closes it)
        self._process = subprocess.Popen(
            [BUILD / "tests" / "sql-host", file, *([EXTENSION] if load else [])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            cwd=folder,
            env=environment(**variables),
        )

    def load(self) -> None:
        """Loads the extension into a connection that was made without it."""
        self.query("SELECT load_extension(?)", EXTENSION)

    def open(self, *hosts: Profile | bytes | Path, name: str | None = None) -> str:
        """Opens a path, or profiles as the hosts host0, host1... of a run called "run"."""
        contents = [host for host in hosts if not isinstance(host, Path)]
        path = write_run(self.folder / (name or "run"), *contents) if contents else str(*hosts)
        if name is None:
            return str(self.value("SELECT xprof_open(?)", path))
        return str(self.value("SELECT xprof_open(?, ?)", path, name))

    def query(self, sql: str, *parameters: Value | Path) -> tuple[list[str], list[Row]]:
        """The column names and rows of the last statement."""
        assert self._process.stdin
        self._process.stdin.write(b"".join(map(_parameter, parameters)) + _item("q", sql.encode()))
        self._process.stdin.flush()
        columns: list[str] = []
        values: list[Value] = []
        while True:
            kind, payload = self._receive()
            if kind == "s":
                columns, values = [], []
            elif kind == "c":
                columns.append(payload.decode())
            elif kind == "e":
                raise SqlError(payload.decode(errors="surrogateescape"))
            elif kind == "d":
                return columns, list(zip(*[iter(values)] * len(columns), strict=True))
            else:
                values.append(DECODERS[kind](payload))

    def rows(self, sql: str, *parameters: Value | Path) -> list[Row]:
        return self.query(sql, *parameters)[1]

    def records(self, sql: str, *parameters: Value | Path) -> list[dict[str, Any]]:
        columns, rows = self.query(sql, *parameters)
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def column(self, sql: str, *parameters: Value | Path) -> list[Any]:
        return [value for (value,) in self.rows(sql, *parameters)]

    def value(self, sql: str, *parameters: Value | Path) -> Any:
        [value] = self.column(sql, *parameters)
        return value

    def check(self, sql: str, expected: str) -> None:
        """Asserts that the result is the table `expected`, written as rows.py describes."""
        __tracebackhide__ = True
        assert_rows(*self.query(sql), expected)

    def error(self, sql: str, *parameters: Value | Path) -> str:
        """The message of a statement that must fail."""
        __tracebackhide__ = True
        try:
            rows = self.rows(sql, *parameters)
        except SqlError as error:
            return str(error)
        raise AssertionError(f"expected an error, found {rows[:5]}")

    def close(self) -> None:
        """Asserts that the process ends well and that nothing in it printed."""
        if self._stderr.closed:
            return
        printed, _ = self._process.communicate(timeout=60)
        with self._stderr:
            self._stderr.seek(0)
            output = (printed + self._stderr.read()).decode(errors="replace")
        status = self._process.returncode
        if status or output:
            raise AssertionError(f"sql-host ended with status {status}\n{output}")

    def _receive(self) -> tuple[str, bytes]:
        assert self._process.stdout
        header = self._process.stdout.readline()
        if not header:
            self.close()
            raise AssertionError("sql-host ended without an answer")
        return chr(header[0]), self._process.stdout.read(int(header[1:]))
