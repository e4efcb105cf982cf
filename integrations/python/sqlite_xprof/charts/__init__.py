"""The figures of the report, as Plotly figures for a notebook.

>>> db = sqlite_xprof.connect("logs/")
>>> charts.roofline(db).show()

Each takes a connection and the name of a run, by default the last one opened. It returns None if
the profile does not have the data.
"""

import sqlite3

from plotly.graph_objects import Figure

from .allocators import memory
from .changes import diff
from .device_time import device_breakdown, step_times
from .ops import roofline, scopes, top_ops

__all__ = [
    "device_breakdown",
    "diff",
    "figures",
    "memory",
    "roofline",
    "scopes",
    "step_times",
    "top_ops",
]


def figures(db: sqlite3.Connection, run: str | None = None) -> dict[str, Figure]:
    """All the figures that a run has, by the name of their function."""
    charts = (step_times, device_breakdown, roofline, top_ops, scopes, memory)
    drawn = {chart.__name__: chart(db, run) for chart in charts}
    return {name: figure for name, figure in drawn.items() if figure is not None}
