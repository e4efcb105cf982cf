"""The Datasette plugin. It adds the database `xprof` where it is configured, and else nothing:

plugins:
  sqlite-xprof:
    paths: [logs/]
    home: true  # The list of runs is also the front page.
"""

import math
from collections.abc import Awaitable, Callable
from typing import Any

from datasette import hookimpl
from datasette.database import QueryInterrupted
from datasette.utils import StartupError
from markupsafe import Markup

from ..errors import Error, printable
from ..units import number
from . import compat, pages
from .database import NAME, XprofDatabase

PLUGIN = "sqlite-xprof"
LONGEST_CELL = 80

_App = Callable[[Any, Any, Any], Awaitable[None]]


def _config(datasette: Any) -> dict[str, Any]:
    return datasette.plugin_config(PLUGIN) or {}


def _ours(datasette: Any, name: str | None = NAME) -> XprofDatabase | None:
    database = getattr(datasette, "databases", {}).get(name)
    return database if isinstance(database, XprofDatabase) else None


def _description(datasette: Any) -> Markup:
    text = 'The tables and views of all <a href="{}">runs</a>. Filter by <code>run</code> for one.'
    return Markup(text).format(datasette.urls.path("/-/xprof"))


@hookimpl
async def startup(datasette: Any) -> None:
    paths = _config(datasette).get("paths")
    if not paths or _ours(datasette):
        return
    try:
        database = XprofDatabase(datasette, [paths] if isinstance(paths, str) else paths)
    except Error as error:
        raise StartupError(str(error)) from error
    datasette.add_database(database, NAME)
    if compat.IS_VERSION_1:
        metadata = {"tables": database.tables, "queries": database.queries}
        await compat.store(
            datasette, NAME, {"description_html": _description(datasette), **metadata}
        )


@hookimpl(optionalhook=True)
def get_metadata(datasette: Any, key: str | None) -> dict[str, Any]:
    ours = _ours(datasette)
    if not ours or key not in (None, "databases"):  # 0.65 asks often, and copies the answer.
        return {}
    return {
        "databases": {NAME: {"description_html": _description(datasette), "tables": ours.tables}}
    }


@hookimpl(optionalhook=True)
def canned_queries(datasette: Any, database: str) -> dict[str, Any]:
    ours = _ours(datasette, database)
    return {name: dict(query) for name, query in ours.queries.items()} if ours else {}


@hookimpl
def asgi_wrapper(datasette: Any) -> Callable[[_App], _App]:
    def wrap(app: _App) -> _App:
        async def with_new_runs(scope: Any, receive: Any, send: Any) -> None:
            if scope["type"] == "http" and (ours := _ours(datasette)):
                await ours.refresh()
            await app(scope, receive, send)

        return with_new_runs

    return wrap


@hookimpl
def register_routes(datasette: Any) -> list[tuple[str, Callable[..., Any]]]:
    config = _config(datasette)
    if not config.get("paths"):
        return []
    return [
        (r"^/(-/xprof/?)?$" if config.get("home") else r"^/-/xprof/?$", pages.runs_page),
        (r"^/-/xprof/report$", pages.report_page),
        (r"^/-/xprof/trace$", pages.trace_download),
        (r"^/-/xprof/assets/(?P<name>[\w.]+)$", pages.asset_file),
        (rf"^/{NAME}/xprof_(?P<rest>[\w.]+)$", pages.redirect_to_short_name),
    ]


@hookimpl
def handle_exception(datasette: Any, request: Any, exception: Exception) -> Awaitable[Any] | None:
    """Datasette 1.0 takes a view that runs out of time for a crash."""
    is_ours = _ours(datasette) and request.path.startswith(datasette.urls.database(NAME) + "/")
    if is_ours and isinstance(exception, QueryInterrupted):
        return pages.too_slow_page(datasette, request)
    return None


@hookimpl
def menu_links(datasette: Any) -> list[dict[str, str]]:
    return [{"href": datasette.urls.path("/-/xprof"), "label": "Runs"}] if _ours(datasette) else []


@hookimpl
def extra_css_urls(datasette: Any, database: str | None, template: str) -> list[str]:
    if not (_ours(datasette, database) or template.startswith("xprof_")):
        return []
    return [datasette.urls.static_plugins(__name__, "xprof.css")]


@hookimpl
def render_cell(datasette: Any, database: str, value: Any) -> Markup | None:
    """Keeps rows one line high. A cell's title and the JSON have every digit."""
    if not _ours(datasette, database):
        return None
    if isinstance(value, float) and math.isfinite(value):
        return Markup('<span title="{!r}">{}</span>').format(value, number(value, digits=4))
    if isinstance(value, str) and len(value) > LONGEST_CELL:
        limit = datasette.setting("truncate_cells_html") or len(value)
        whole = printable(value[:limit]) + "\N{HORIZONTAL ELLIPSIS}" * (len(value) > limit)
        return Markup("<details><summary>{}</summary>{}</details>").format(
            whole[:LONGEST_CELL], whole
        )
    return None
