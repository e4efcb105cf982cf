"""Charts of ops and of the scopes that hold them."""

import math
import sqlite3
from collections import Counter
from typing import Any

from plotly.graph_objects import Figure

from ..rows import Row, choose_run, select
from ..units import duration, number, percent, time_unit
from .style import GRAY, INK, PALE_PALETTE, PALETTE, label, new_figure, row_axis, tooltip

TOP_OPS = 15
MOST_ROOFLINE_OPS = 1500
MOST_SCOPES = 1500
NEGLIGIBLE = 1e-3  # Of the longest op's time. Such ops would only stretch the roofline's axes.
LEAST_INTENSITY = 1e-3  # Below it an op is a copy that works out an index.

_OP_COLUMNS = """op, coalesce(category, 'unknown') AS category, scope, file, line, executions,
  self_us, self_percent, per_step_us, tflops, 1.0 * flops / bytes AS intensity"""


def _op_tooltip(op: Row) -> str:
    return tooltip(
        op.op,
        op.category,
        op.scope,
        op.file and f"{op.file}:{op.line}",
        f"{duration(op.self_us)} in {op.executions:,} executions, {percent(op.self_percent)}",
        f"{number(op.tflops)} TFLOP/s" if op.tflops else None,
    )


def _by_category(
    db: sqlite3.Connection, run: str, ops: list[Row]
) -> list[tuple[str, str, list[Row]]]:
    """Groups ops under a name and a color, which a category keeps in all charts of its run."""
    ranked = select(
        db,
        """SELECT coalesce(category, 'unknown') AS category FROM xprof_op_stats WHERE run = :run
        GROUP BY 1 ORDER BY total(self_us) DESC, 1 LIMIT :colors""",
        run=run,
        colors=len(PALETTE),
    )
    colors = {row.category: color for row, color in zip(ranked, PALETTE, strict=False)}
    groups = [
        (label(category, 24), color, [op for op in ops if op.category == category])
        for category, color in colors.items()
    ]
    groups.append(("others", GRAY, [op for op in ops if op.category not in colors]))
    return [group for group in groups if group[2]]


def top_ops(db: sqlite3.Connection, run: str | None = None) -> Figure | None:
    """The ops with most self time, colored by category."""
    run = choose_run(db, run)
    ops = select(
        db, f"SELECT {_OP_COLUMNS} FROM xprof_op_stats WHERE run = :run LIMIT {TOP_OPS}", run=run
    )
    if not ops:
        return None
    has_steps = ops[0].per_step_us is not None
    for place, op in enumerate(ops):
        op.place, op.time_us = place, op.per_step_us if has_steps else op.self_us
    unit = time_unit(ops[0].time_us)
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "x": [op.time_us / unit.size for op in group],
            "y": [op.place for op in group],
            "hovertext": list(map(_op_tooltip, group)),
            "marker_color": color,
            "width": 0.8,
        }
        for name, color, group in _by_category(db, run, ops)
    ]
    return new_figure(
        "Top ops",
        traces,
        height=420,
        barmode="overlay",
        showlegend=True,
        xaxis_title_text=f"self time, {unit.name}" + " per step and device" * has_steps,
        yaxis=row_axis([op.op for op in ops]),
    )


def _peak(db: sqlite3.Connection, run: str) -> Row | None:
    """The rates for the type that the matrix products spend most time in."""
    products = select(db, "SELECT dtype, self_us FROM xprof_gemm_stats WHERE run = :run", run=run)
    time: Counter[str] = Counter()
    for product in products:
        time[product.dtype] += product.self_us
    peaks = select(
        db, "SELECT * FROM xprof_peak_rates WHERE run = :run AND tflops > 0 AND gbps > 0", run=run
    )
    return max(
        peaks,
        key=lambda peak: (time[peak.dtype], peak.dtype == "bf16", peak.dtype == "f32"),
        default=None,
    )


def _roof(peak: Row, ops: list[Row]) -> dict[str, Any]:
    ridge = 1000 * peak.tflops / peak.gbps
    intensities = [ridge, *(op.intensity for op in ops)]
    corners = [min(intensities) / 2, ridge, max(intensities) * 3]
    name = f"{peak.dtype} peak: {number(peak.tflops)} TFLOP/s, {number(peak.gbps)} GB/s"
    return {
        "type": "scatter",
        "mode": "lines",
        "name": name,
        "hovertext": name,
        "x": corners,
        "y": [peak.tflops * min(1, intensity / ridge) for intensity in corners],
        "line": {"color": INK, "width": 1.5},
    }


def _log_axis(title: str, values: list[float]) -> dict[str, Any]:
    """Has a tick at each power of ten, and at least two of those."""
    low, high = math.log10(min(values) / 1.3), math.log10(max(values) * 1.3)
    ends = [math.floor(low), math.ceil(high)] if high - low < 2 else [low, high]
    return {"type": "log", "title_text": title, "tickformat": ",~g", "dtick": 1, "range": ends}


def roofline(db: sqlite3.Connection, run: str | None = None) -> Figure | None:
    """Each op's true FLOP rate against its FLOPs per byte. A marker's area is the op's time."""
    run = choose_run(db, run)
    ops = select(
        db,
        f"""SELECT {_OP_COLUMNS} FROM xprof_op_stats
        WHERE run = :run AND flops > 0 AND bytes > 0 AND tflops > 0 LIMIT {MOST_ROOFLINE_OPS}""",
        run=run,
    )
    if not ops:
        return None
    ops = [op for op in ops if op.intensity >= LEAST_INTENSITY] or ops
    longest = max(op.self_us for op in ops) or 1
    ops = [op for op in ops if op.self_us >= NEGLIGIBLE * longest] or ops
    traces: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": [op.intensity for op in group],
            "y": [op.tflops for op in group],
            "hovertext": list(map(_op_tooltip, group)),
            "marker": {
                "color": color,
                "opacity": 0.75,
                "size": [max(5, 22 * math.sqrt(max(op.self_us, 0) / longest)) for op in group],
                "line": {"color": "white", "width": 0.5},
            },
        }
        for name, color, group in _by_category(db, run, ops)
    ]
    peak = _peak(db, run)
    if peak:
        traces.append(_roof(peak, ops))
    return new_figure(
        "Roofline" if peak else "Roofline (the device's peak rates are unknown)",
        traces,
        height=420,
        showlegend=True,
        xaxis=_log_axis("FLOPs per byte", [x for trace in traces for x in trace["x"]]),
        yaxis=_log_axis("TFLOP/s", [y for trace in traces for y in trace["y"]]),
    )


def _scope_tree(rows: list[Row]) -> list[Row]:
    """Gives each scope its parent's position, and its time outside its children as a weight."""
    root = Row(scope="all ops", name="all ops", parent=None, weight=0.0, total_percent=100)
    root.total_us = sum(row.total_us for row in rows if row.depth <= 1)
    nodes, positions = [root], {"": 0}
    for row in sorted(rows, key=lambda row: row.depth):
        if row.scope is None:
            row.scope, row.name, row.parent = "(no scope)", "(no scope)", 0
        else:
            outer, _, row.name = row.scope.rpartition("/")
            if outer not in positions:
                continue
            row.parent, positions[row.scope] = positions[outer], len(nodes)
        row.weight = row.total_us
        nodes[row.parent].weight = max(0, nodes[row.parent].weight - row.total_us)
        nodes.append(row)
    return nodes


def scopes(db: sqlite3.Connection, run: str | None = None) -> Figure | None:
    """An icicle of time by scope. Click a scope to zoom in."""
    run = choose_run(db, run)
    rows = select(
        db,
        f"""SELECT scope, depth, total_us, total_percent FROM xprof_scope_stats
        WHERE run = :run AND total_us > 0 ORDER BY total_us DESC, depth LIMIT {MOST_SCOPES}""",
        run=run,
    )
    if not any(row.scope for row in rows):
        return None
    nodes = _scope_tree(rows)
    levels = min(6, 1 + max(row.depth for row in rows))
    trace = {
        "type": "icicle",
        "ids": list(map(str, range(len(nodes)))),
        "parents": ["" if node.parent is None else str(node.parent) for node in nodes],
        "labels": [label(node.name, 40) for node in nodes],
        "values": [node.weight for node in nodes],
        "text": [percent(node.total_percent) for node in nodes],
        "hovertext": [
            tooltip(node.scope, f"{duration(node.total_us)}, {percent(node.total_percent)}")
            for node in nodes
        ],
        "textinfo": "label+text",
        "maxdepth": levels,
        "root": {"color": "#eceff4"},
        "tiling": {"orientation": "v"},
        "marker": {"line": {"color": "white", "width": 1}},
    }
    return new_figure(
        "Time by scope",
        [trace],
        height=90 + 55 * levels,
        iciclecolorway=PALE_PALETTE,
        uniformtext={"minsize": 9, "mode": "hide"},
    )
