"""The chart of memory in use."""

import sqlite3
from typing import Any

from plotly.graph_objects import Figure

from ..rows import Row, choose_run, select
from ..units import byte_unit, size, time_unit
from .style import PALETTE, RED, label, new_figure

STRETCHES = 500

# Of each stretch of time, the fullest moment and the last one: no peak is lost, and none lingers.
_OUTLINE = """
WITH events AS (
  SELECT seq, start_ps, heap_bytes + stack_bytes AS bytes
  FROM xprof_fact_memory_events WHERE run = :run AND host = :host AND allocator = :allocator
), span AS (
  SELECT min(start_ps) AS first_ps, (max(start_ps) - min(start_ps)) / :stretches + 1 AS width_ps
  FROM events
)
SELECT seq, start_ps, max(bytes) AS bytes
FROM span, events GROUP BY (start_ps - first_ps) / width_ps
UNION
SELECT max(seq), start_ps, bytes
FROM span, events GROUP BY (start_ps - first_ps) / width_ps
ORDER BY 1
"""


def _name(allocator: Row, has_hosts: bool) -> str:
    name = f"device {allocator.allocator}" if allocator.allocator.isdigit() else allocator.allocator
    return label(f"{allocator.host} {name}" if has_hosts else name, 40)


def _capacity_line(fullest: Row, height: float) -> dict[str, Any]:
    text = f"capacity: {size(fullest.capacity_bytes)}"
    return {
        "type": "line",
        "xref": "paper",
        "x0": 0,
        "x1": 1,
        "y0": height,
        "y1": height,
        "line": {"color": RED, "width": 1, "dash": "dash"},
        "label": {"text": text, "textposition": "end", "font": {"color": RED, "size": 11}},
    }


def memory(db: sqlite3.Connection, run: str | None = None) -> Figure | None:
    """The bytes in use over time, for the allocators that got fullest."""
    run = choose_run(db, run)
    everyone = select(db, "SELECT * FROM xprof_memory_peaks WHERE run = :run", run=run)
    allocators = everyone[: len(PALETTE)]
    outlines = [
        select(db, _OUTLINE, run=run, host=row.host, allocator=row.allocator, stretches=STRETCHES)
        for row in allocators
    ]
    if not any(outlines):
        return None
    has_hosts = len({row.host for row in everyone}) > 1
    highest = max(row.peak_bytes for row in allocators)
    space = byte_unit(highest)
    end_ps = max(points[-1].start_ps for points in outlines if points)
    for points in filter(None, outlines):  # What is in use stays so.
        points.append(Row(start_ps=end_ps, bytes=points[-1].bytes))
    time = time_unit(end_ps / 1e6)
    traces = [
        {
            "type": "scatter",
            "mode": "lines" if len(points) > 2 else "lines+markers",
            "name": _name(allocator, has_hosts),
            "x": [point.start_ps / 1e6 / time.size for point in points],
            "y": [point.bytes / space.size for point in points],
            "line": {"shape": "hv", "width": 1.5},
            "fill": "tozeroy" if len(allocators) == 1 else "none",
            "hovertemplate": f"%{{y:.4~g}} {space.name} at %{{x:.6~g}} {time.name}",
        }
        for allocator, points in zip(allocators, outlines, strict=True)
    ]
    capacity = allocators[0].capacity_bytes
    shows_capacity = 0 < capacity <= 3 * highest
    some = f": the fullest {len(allocators)} of {len(everyone)} allocators"
    return new_figure(
        "Memory in use" + some * (len(everyone) > len(allocators)),
        traces,
        showlegend=True,
        shapes=[_capacity_line(allocators[0], capacity / space.size)] * shows_capacity,
        xaxis_title_text=f"time, {time.name}",
        yaxis_title_text=space.name,
        yaxis_range=[0, 1.12 * max(highest, capacity * shows_capacity, 1) / space.size],
    )
