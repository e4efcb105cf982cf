"""Charts of where the devices' time went."""

import sqlite3
from typing import Any

from plotly.graph_objects import Figure

from ..rows import Row, choose_run, select
from ..units import duration, percent, time_unit
from .style import BLUE, GRAY, GREEN, INK, ORANGE, new_figure, row_axis, tooltip

MOST_STEP_BARS = 200
MOST_DEVICES = 16

_PARTS = (
    ("compute_us", "compute", BLUE),
    ("exposed_comm_us", "communication", ORANGE),
    ("exposed_memcpy_us", "copies", GREEN),
    ("idle_us", "idle", GRAY),
)
_MEAN_PARTS = ", ".join(f"avg({column}) AS {column}" for column, _, _ in _PARTS)


def _parts_of(row: Row) -> list[str]:
    times = {name: getattr(row, column, 0) for column, name, _ in _PARTS}
    return [
        f"{name}: {duration(time)}, {percent(100 * time / row.total_us)}"
        for name, time in times.items()
        if time and row.total_us
    ]


def _present_parts(rows: list[Row]) -> list[tuple[str, str, str]]:
    return [part for part in _PARTS if any(getattr(row, part[0], 0) for row in rows)]


def _centered(bars: int, least: int) -> list[float]:
    """The range of an axis on which few bars do not grow to fill the chart."""
    margin = max(0, least - bars) / 2 + 0.5
    return [-margin, bars - 1 + margin]


def _step_bars(db: sqlite3.Connection, run: str, source: str, means: str) -> list[Row]:
    """One row per step, or in a long run per stretch of steps."""
    return select(
        db,
        f"""
        SELECT min(step) AS first, max(step) AS last, max(slowest_us) AS slowest_us, {means}
        FROM (
          SELECT step, max(total_us) AS slowest_us, {means},
            ntile(:bars) OVER (ORDER BY step) AS bar
          FROM {source} WHERE run = :run AND step IS NOT NULL GROUP BY step
        )
        GROUP BY bar ORDER BY bar
        """,
        run=run,
        bars=MOST_STEP_BARS,
    )


def _step_tooltip(bar: Row) -> str:
    steps = f"step {bar.first}" if bar.first == bar.last else f"steps {bar.first} to {bar.last}"
    slowest = f"slowest: {duration(bar.slowest_us)}" if bar.slowest_us > bar.total_us else None
    return tooltip(f"{steps}: {duration(bar.total_us)}", *_parts_of(bar), slowest)


def step_times(db: sqlite3.Connection, run: str | None = None) -> Figure | None:
    """Each step's time and its parts, as a mean over devices, with the slowest device marked."""
    run = choose_run(db, run)
    mean = "avg(total_us) AS total_us"
    bars = _step_bars(db, run, "xprof_step_breakdown", f"{mean}, {_MEAN_PARTS}") or _step_bars(
        db, run, "(SELECT *, duration_us AS total_us FROM xprof_step_stats)", mean
    )
    if not bars:
        return None
    unit = time_unit(max(bar.slowest_us for bar in bars))
    places = {"x": [str(bar.first) for bar in bars], "hovertext": list(map(_step_tooltip, bars))}

    def heights(column: str) -> list[float]:
        return [getattr(bar, column) / unit.size for bar in bars]

    traces: list[dict[str, Any]] = [
        {"type": "bar", "name": name, "y": heights(column), "marker_color": color, **places}
        for column, name, color in _present_parts(bars) or [("total_us", "step", BLUE)]
    ]
    if any(bar.slowest_us > 1.01 * bar.total_us for bar in bars):
        marker = {"color": INK, "symbol": "diamond", "size": 6}
        slowest = {"name": "slowest", "y": heights("slowest_us"), "marker": marker}
        traces.append({"type": "scatter", "mode": "markers", **slowest, **places})
    return new_figure(
        "Step time",
        traces,
        barmode="stack",
        bargap=0.2 if len(bars) < 80 else 0,
        showlegend=True,
        xaxis={"type": "category", "nticks": 16, "range": _centered(len(bars), 6)},
        xaxis_title_text="step",
        yaxis_title_text=unit.name,
    )


def device_breakdown(db: sqlite3.Connection, run: str | None = None) -> Figure | None:
    """Each device's compute, exposed communication, exposed copies and idle time."""
    devices = select(
        db,
        "SELECT * FROM xprof_device_breakdown WHERE run = :run AND total_us > 0",
        run=choose_run(db, run),
    )
    if not devices:
        return None
    title = "Device time"
    has_hosts = len({device.host for device in devices}) > 1
    if len(devices) > MOST_DEVICES:
        title += f": {MOST_DEVICES} of {len(devices)}, from the most compute to the least"
        devices.sort(key=lambda device: -device.compute_percent)
        last = len(devices) - 1
        devices = [devices[n * last // (MOST_DEVICES - 1)] for n in range(MOST_DEVICES)]
    names = [f"{row.host} {row.device}" if has_hosts else row.device for row in devices]
    tooltips = [tooltip(name, *_parts_of(row)) for name, row in zip(names, devices, strict=True)]
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "x": [100 * getattr(device, column) / device.total_us for device in devices],
            "y": list(range(len(devices))),
            "hovertext": tooltips,
            "marker_color": color,
        }
        for column, name, color in _present_parts(devices)
    ]
    return new_figure(
        title,
        traces,
        barmode="stack",
        bargap=0.3,
        showlegend=True,
        xaxis={"range": [0, 100.5], "ticksuffix": "%"},
        xaxis_title_text="share of the time from its first event to its last",
        yaxis={**row_axis(names), "range": _centered(len(names), 3)[::-1]},
    )
