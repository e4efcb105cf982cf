"""The chart of what changed between two runs."""

import sqlite3
from typing import Literal

from plotly.graph_objects import Figure

from ..errors import Error
from ..rows import choose_run, run_names, select
from ..units import change, duration, time_unit
from .style import GREEN, RED, new_figure, row_axis, tooltip

LARGEST_CHANGES = 12

_KEYS = {
    "op": "op",
    "scope": "coalesce(scope, '(no scope)')",
    "source": "coalesce(file || ':' || line, '(no source)')",
}


def diff(
    db: sqlite3.Connection,
    base_run: str | None = None,
    run: str | None = None,
    by: Literal["op", "scope", "source"] = "op",
) -> Figure | None:
    """The largest changes in time from `base_run`, by default the first one opened, to `run`."""
    if by not in _KEYS:
        raise Error(f"runs are compared by {', '.join(_KEYS)}; not by '{by}'")
    run = choose_run(db, run)
    changes = select(
        db,
        f"""SELECT {_KEYS[by]} AS name, status, base_us, run_us, delta_us, per
        FROM xprof_{by}_diff WHERE base_run = :base_run AND run = :run AND delta_us <> 0
        LIMIT {LARGEST_CHANGES}""",
        base_run=run_names(db)[0] if base_run is None else choose_run(db, base_run),
        run=run,
    )
    if not changes:
        return None
    unit = time_unit(changes[0].delta_us)
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": [row.delta_us / unit.size for row in changes],
        "y": list(range(len(changes))),
        "marker_color": [RED if row.delta_us > 0 else GREEN for row in changes],
        "hovertext": [
            tooltip(
                row.name,
                f"{row.status}: {change(row.delta_us)}",
                f"from {duration(row.base_us)} to {duration(row.run_us)}",
            )
            for row in changes
        ],
    }
    return new_figure(
        f"Change by {by}",
        [trace],
        height=360,
        xaxis_title_text=f"change in self time, {unit.name} per {changes[0].per} and device",
        yaxis=row_axis([row.name for row in changes], least_rows=LARGEST_CHANGES),
    )
