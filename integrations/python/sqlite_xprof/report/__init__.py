"""The report: one page of findings and charts for some runs."""

import sqlite3
from collections.abc import Sequence
from importlib import resources

from plotly.offline import get_plotlyjs

from ..rows import choose_run, run_names
from .markup import Html, join, tag
from .sections import QueryLink, diff_section, run_section

__all__ = ["asset", "body", "document"]

_HEAD = Html(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<link rel="icon" href="data:,">'
)


def asset(name: str) -> Html:
    """plotly.js, report.js or report.css."""
    if name == "plotly.js":
        return Html(get_plotlyjs())
    return Html((resources.files("sqlite_xprof") / "static" / name).read_text(encoding="utf-8"))


def body(db: sqlite3.Connection, runs: Sequence[str], link: QueryLink | None = None) -> Html:
    """How each later run differs from the first, and then each run."""
    runs = [choose_run(db, run) for run in runs]
    diffs = [diff_section(db, runs[0], run) for run in runs[1:]]
    return tag("div", *diffs, *(run_section(db, run, link) for run in runs), class_="xprof")


def document(db: sqlite3.Connection, runs: Sequence[str] | None = None) -> str:
    """The report as one HTML file that needs no network; by default of all the open runs."""
    runs = runs or run_names(db) or [choose_run(db, None)]
    title = tag("title", f"{', '.join(runs)} \N{MIDDLE DOT} xprof-sql")
    head = tag("head", _HEAD, title, tag("style", asset("report.css")))
    scripts = join(tag("script", asset(name)) for name in ("plotly.js", "report.js"))
    page = tag("html", head, tag("body", body(db, runs), scripts, class_="report"), lang="en")
    return f"<!doctype html>\n{page}\n"
