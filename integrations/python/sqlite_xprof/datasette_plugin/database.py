"""The database `xprof`, whose connections follow the runs as they come and go."""

import asyncio
import atexit
import contextlib
import shutil
import sqlite3
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from datasette.database import Database

from ..rows import select, select_first
from .compat import new_connection
from .metadata import PREFIX, canned_queries, choose_facets, describe_tables
from .sources import Listing, choose_source

NAME = "xprof"
LONGEST_WAIT_FOR_SCAN_S = 3
REST_PER_SCAN = 10  # Looking for new runs takes at most about a tenth of the server's time.

_Result = TypeVar("_Result")


def _temporary_view(name: str) -> str:
    return f"CREATE TEMP VIEW IF NOT EXISTS {name} AS SELECT * FROM {PREFIX}{name};"


def _refuse_attaching(action: int, *_: str | None) -> int:
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_ATTACH else sqlite3.SQLITE_OK


class XprofDatabase(Database):  # type: ignore[misc]
    """Datasette lists only what is stored. So its file holds a placeholder for each name, which
    a temporary view hides on every connection."""

    def __init__(self, datasette: Any, paths: Sequence[str]) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="xprof-"))
        atexit.register(shutil.rmtree, self.folder, ignore_errors=True)
        super().__init__(datasette, path=str(self.folder / f"{NAME}.db"), is_mutable=True)
        self._source = choose_source(paths, self.folder)
        atexit.register(self._source.close)
        self.tables = self._available(describe_tables())
        self._publish(self._source.scan())
        self.queries = canned_queries()
        self._write_placeholders()
        self._local = threading.local()
        self._scan: asyncio.Future[None] | None = None
        self._next_scan = 0.0
        self.writing_trace = asyncio.Lock()  # Each uses all cores.

    def _available(self, tables: dict[str, Any]) -> dict[str, Any]:
        """An export may lack the events, or be older than some views."""
        with contextlib.closing(new_connection(uri=True)) as db:
            self._source.attach(db, Listing())
            exists = "SELECT 1 FROM pragma_table_info(:name)"
            return {name: tables[name] for name in tables if select(db, exists, name=PREFIX + name)}

    def _write_placeholders(self) -> None:
        views = "".join(
            f"CREATE VIEW {name} AS SELECT * FROM {PREFIX}{name};" for name in self.tables
        )
        with contextlib.closing(new_connection(self.path)) as db:
            db.executescript(f"PRAGMA synchronous = OFF; BEGIN; {views} COMMIT;")

    def _publish(self, listing: Listing) -> None:
        choose_facets(self.tables, len(listing.runs))
        self.listing = listing

    def _rescan(self) -> None:
        started = time.monotonic()
        listing = self._source.scan()
        is_same = listing == self.listing
        self._next_scan = time.monotonic() + is_same * REST_PER_SCAN * (time.monotonic() - started)
        if not is_same:
            self._publish(listing)

    async def refresh(self) -> None:
        """Looks for new runs. A slow scan goes on while the request is served from the old ones."""
        if self._scan is None or self._scan.done():
            if time.monotonic() < self._next_scan:
                return
            self._scan = asyncio.ensure_future(asyncio.to_thread(self._rescan))
            await asyncio.wait([self._scan], timeout=LONGEST_WAIT_FOR_SCAN_S)

    def _connect_to(self, listing: Listing) -> sqlite3.Connection:
        db = new_connection(f"{Path(self.path).as_uri()}?immutable=1", uri=True)
        self._source.attach(db, listing)
        db.executescript("".join(map(_temporary_view, self.tables)) + "PRAGMA query_only = ON;")
        names = dict(enumerate((run.name for run in listing.runs), start=1))
        db.create_function("served_run", 1, names.get, deterministic=True)
        db.set_authorizer(_refuse_attaching)
        return db

    def connect(self, write: bool = False) -> sqlite3.Connection:
        return self._connect_to(self.listing)

    def _current_connection(self) -> sqlite3.Connection:
        """A locked connection can open no new run, so it is replaced when there is one."""
        listing, local = self.listing, self._local
        if getattr(local, "listing", None) is not listing:
            db = self._connect_to(listing)
            self.ds._prepare_connection(db, self.name)
            if hasattr(local, "db"):
                local.db.close()
            local.listing, local.db = listing, db
        current: sqlite3.Connection = local.db
        return current

    async def execute_fn(self, fn: Callable[[sqlite3.Connection], _Result]) -> _Result:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self.ds.executor, lambda: fn(self._current_connection()))

    _execute_fn = execute_fn  # What Datasette 1.0 calls.

    async def get_view_definition(self, view: str) -> str | None:
        """The SQL of the real view, not of its placeholder. A table has only that."""

        def find(db: sqlite3.Connection) -> str | None:
            schema = select(db, "PRAGMA database_list")[-1].name
            query = f"SELECT sql FROM {schema}.sqlite_master WHERE name = :name"
            row = select_first(db, query, name=PREFIX + view)
            return f"{row.sql};" if row else None

        return await self.execute_fn(find) or await super().get_view_definition(view)
