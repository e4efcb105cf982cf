"""Describes the tables, views and canned queries to Datasette."""

import contextlib
import html
import itertools
import re
from importlib import resources
from typing import Any

from ..connection import load
from ..rows import select
from .compat import new_connection

PREFIX = "xprof_"

# Columns with few values that people filter by. Each facet runs its view again, so few are shown.
_FACETS = (
    *("category", "phase", "cause", "kind", "severity", "status"),
    *("allocator", "memory_id", "host_or_device", "device", "plane", "dtype"),
)
_MOST_FACETS = 2
_WITHOUT_FACETS = re.compile(r"runs|events|stats|timeline|trace_.*|fact_.*|.*_json")


def _description_html(text: str) -> str:
    def block(paragraph: str) -> str:
        escaped = html.escape(paragraph)
        if paragraph.startswith("Example"):
            return f"<pre>{escaped}</pre>"
        return "<p>" + re.sub("`(.*?)`", r"<code>\1</code>", escaped) + "</p>"

    return "".join(map(block, text.split("\n\n")))


def choose_facets(tables: dict[str, dict[str, Any]], run_count: int) -> None:
    """Fills the lists in place, since Datasette 1.0 keeps them."""
    for name, table in tables.items():
        if not _WITHOUT_FACETS.fullmatch(name):
            facets = [column for column in _FACETS if column in table["columns"]][:_MOST_FACETS]
            table["facets"][:] = ["run"] * (run_count > 1 and "run" in table["columns"]) + facets


def describe_tables() -> dict[str, dict[str, Any]]:
    """Every table and view that takes no argument, by its name without the prefix."""
    with contextlib.closing(new_connection()) as db:
        load(db)
        rows = select(
            db,
            """SELECT * FROM xprof_schema WHERE kind <> 'function' AND signature IS NULL
            ORDER BY name, position""",
        )
    tables: dict[str, dict[str, Any]] = {}
    for full_name, group in itertools.groupby(rows, key=lambda row: row.name):
        name, rows = full_name.removeprefix(PREFIX), list(group)
        columns = {row.column: " ".join(row.column_description.split()) for row in rows}
        tables[name] = {
            "description_html": _description_html(rows[0].description),
            "columns": columns,
            "facets": [],
            "size": 1 if name.endswith("_json") else None,  # Each row is a whole document.
        }
    return tables


def canned_queries() -> dict[str, dict[str, str]]:
    text = (resources.files(__package__) / "queries.sql").read_text(encoding="utf-8")
    return {
        name: {
            "title": title,
            "description": "An empty run stands for the newest.",
            "sql": sql,
        }
        for name, title, sql in re.findall(r"^-- (\w+): (.*?)\n(.*?);$", text, re.M | re.S)
    }
