"""Computes the facts of runs before a visitor, whose queries get one second, asks for them."""

import contextlib
import queue
import threading

from ..connection import load, open_run
from ..errors import Error
from ..rows import select
from .compat import driver, new_connection

MOST_RUNS = 16  # Facts stay in memory, and few visitors look at older runs.

_TABLES = """SELECT DISTINCT name FROM xprof_schema
WHERE name GLOB 'xprof_fact_*' OR name = 'xprof_diagnostics'"""


class Warmer:
    def __init__(self) -> None:
        self._is_closed = False
        self._waiting: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def add(self, paths: list[str]) -> None:
        """Returns when the first run is warm. The next ones follow in the background."""
        for path in paths[:1]:
            self._warm(path)
        for path in paths[1:MOST_RUNS]:
            self._waiting.put(path)

    def _work(self) -> None:
        while (path := self._waiting.get()) and not self._is_closed:
            self._warm(path)

    def _warm(self, path: str) -> None:
        # Whatever fails here fails again for the visitor, who is then told why.
        with contextlib.closing(new_connection()) as db, contextlib.suppress(Error, driver.Error):
            load(db)
            open_run(db, path)
            for table in select(db, _TABLES):
                if not self._is_closed:
                    select(db, f"SELECT count(*) FROM {table.name}")

    def close(self) -> None:
        self._is_closed = True
        self._waiting.put(None)
        self._thread.join()
