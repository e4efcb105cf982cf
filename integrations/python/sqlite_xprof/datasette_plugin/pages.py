"""Our own pages: the list of runs, the report and the trace download."""

import asyncio
import functools
import re
import sqlite3
import tempfile
from collections.abc import Awaitable, Callable
from datetime import datetime, timezone
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from datasette.utils.asgi import BadRequest, NotFound, Request, Response, asgi_send_file

from ..errors import Error
from ..native import run_program
from ..rows import select
from ..units import duration
from .compat import ensure_may_query, query_url
from .database import NAME, XprofDatabase
from .sources import Run

MOST_RUNS_IN_A_REPORT = 8
TRACE_OPTIONS = ("start_ms", "end_ms", "resolution", "host")
CHUNK_BYTES = 1 << 18

_VIEWS_OF_A_RUN = ("op_stats", "hlo_stats", "scope_stats", "step_stats")
_ASSET_TYPES = {
    "plotly.js": "text/javascript",
    "report.js": "text/javascript",
    "report.css": "text/css",
}


async def _database(datasette: Any, request: Request) -> XprofDatabase:
    await ensure_may_query(datasette, request.actor, NAME)
    database: XprofDatabase = datasette.get_database(NAME)
    return database


def _chosen_runs(database: XprofDatabase, request: Request) -> list[Run]:
    """Those of the `run` parameters, oldest first; without any, the newest."""
    runs = database.listing.runs
    names = request.args.getlist("run") or [run.name for run in runs[:1]]
    chosen = [run for run in reversed(runs) if run.name in names]
    if not names or len(chosen) < len(set(names)):
        raise NotFound("There is no such run")
    return chosen


def _describe_runs(db: sqlite3.Connection) -> dict[str, dict[str, Any]]:
    def started(unix_ns: int | None) -> str:
        if not unix_ns or unix_ns < 0:
            return ""
        return f"{datetime.fromtimestamp(unix_ns // 10**9, timezone.utc):%Y-%m-%d %H:%M}"

    return {
        row.run: {
            **vars(row),
            "started": started(row.start_unix_ns),
            "length": duration(row.duration_ps and row.duration_ps / 1e6),
        }
        for row in select(db, "SELECT * FROM xprof_runs")
    }


async def runs_page(datasette: Any, request: Request) -> Response:
    database = await _database(datasette, request)
    listing = database.listing
    described = await database.execute_fn(_describe_runs)
    context = {
        "runs": [described[run.name] for run in listing.runs if run.name in described],
        "problems": listing.problems,
        "views": _VIEWS_OF_A_RUN,
        "has_traces": "trace_events" in database.tables,
        "queries": database.queries,
        "view_count": len(database.tables),
    }
    return Response.html(await datasette.render_template("xprof_runs.html", context, request))


async def report_page(datasette: Any, request: Request) -> Response:
    from ..report import body  # Plotly is slow to import, and other Datasettes need not have it.

    database = await _database(datasette, request)
    names = [run.name for run in _chosen_runs(database, request)]
    if len(names) > MOST_RUNS_IN_A_REPORT:
        raise BadRequest(f"A report has at most {MOST_RUNS_IN_A_REPORT} runs")

    def link(sql: str) -> str:
        return f"{query_url(datasette, NAME)}?{urlencode({'sql': sql})}"

    context = {
        "names": names,
        "report": await database.execute_fn(lambda db: body(db, names, link)),
    }
    return Response.html(await datasette.render_template("xprof_report.html", context, request))


async def trace_download(
    datasette: Any, request: Request, send: Callable[[Any], Awaitable[None]]
) -> None:
    database = await _database(datasette, request)
    run = _chosen_runs(database, request)[-1]
    options = [
        f"--{name.replace('_', '-')}={value}"
        for name in TRACE_OPTIONS
        if (value := request.args.get(name))
    ]
    with tempfile.TemporaryDirectory(dir=database.folder) as folder:
        file = Path(folder, "trace.json.gz")
        try:
            async with database.writing_trace:
                await asyncio.to_thread(run_program, "trace", *options, "-o", file, "--", run.path)
        except (Error, ValueError) as error:
            raise BadRequest(str(error)) from None
        name = re.sub(r"[^\w.-]", "_", run.name, flags=re.ASCII) + ".trace.json.gz"
        await asgi_send_file(send, file, name, "application/gzip", CHUNK_BYTES)


async def too_slow_page(datasette: Any, request: Request) -> Response:
    advice = "Choose one run by adding ?run=NAME, or raise the setting sql_time_limit_ms."
    if not request.path.endswith(".json"):
        context = {"title": "The query took too long", "error": advice, "status": 400}
        return Response.html(await datasette.render_template("error.html", context, request), 400)
    return Response.json({"ok": False, "error": f"The query took too long. {advice}"}, 400)


@functools.cache
def _asset(name: str) -> bytes:
    from ..report import asset

    return asset(name).encode()


async def asset_file(request: Request) -> Response:
    name = request.url_vars["name"]
    if name not in _ASSET_TYPES:
        raise NotFound("There is no such file")
    content_type = f"{_ASSET_TYPES[name]}; charset=utf-8"
    return Response(
        _asset(name), headers={"cache-control": "max-age=3600"}, content_type=content_type
    )


async def redirect_to_short_name(datasette: Any, request: Request) -> Response:
    """xprof_events is listed as events, since a stored view of its own name would hide it."""
    url = f"{datasette.urls.database(NAME)}/{request.url_vars['rest']}"
    return Response.redirect(f"{url}?{request.query_string}" if request.query_string else url)
