"""The parts of the report: one section per run, and one per comparison."""

import sqlite3
from collections.abc import Callable, Iterator
from datetime import datetime, timezone

from .. import charts
from ..rows import Row, select, select_first
from ..units import change, counted, duration, number, percent, shorten, size
from .markup import Html, chart, join, table, tag, tiles

TABLE_ROWS = 20

# Turns a query into a link that runs it, where there is a server.
QueryLink = Callable[[str], str]

_ABSENCES = {
    "step_times": "Step time: the profile has no step markers and nothing that repeats.",
    "device_breakdown": "Device time and top ops: no device did anything.",
    "roofline": "Roofline: no op has known FLOPs and bytes.",
    "scopes": "Time by scope: no op ran in a named scope.",
    "memory": "Memory in use: the profile has no allocator events.",
}
_CHART_ROWS = (
    ("step_times", "device_breakdown"),
    ("roofline", "top_ops"),
    ("scopes",),
    ("memory",),
)


def _description(about: Row, devices: int) -> str:
    facts = [about.device_type, counted(devices, "device"), counted(about.hosts, "host")]
    if about.duration_ps:
        facts.append(f"{duration(about.duration_ps / 1e6)} captured")
    if about.start_unix_ns:
        start = datetime.fromtimestamp(max(about.start_unix_ns, 0) // 10**9, timezone.utc)
        facts.append(f"{start:%Y-%m-%d %H:%M} UTC")
    return " \N{MIDDLE DOT} ".join(filter(None, facts))


def _headlines(db: sqlite3.Connection, run: str, devices: Row) -> Iterator[tuple[str, str]]:
    if steps := select_first(db, "SELECT * FROM xprof_step_summary WHERE run = :run", run=run):
        inferred = " (inferred)" * (steps.origin == "inferred")
        yield f"Median step{inferred}", duration(steps.median_us)
    if devices.compute is not None:
        yield "Compute", percent(devices.compute)
        yield "Exposed communication", percent(devices.communication)
        yield "Exposed copies", percent(devices.copies)
        yield "Idle", percent(devices.idle)
    if fullest := select_first(db, "SELECT * FROM xprof_memory_peaks WHERE run = :run", run=run):
        share = f", {percent(fullest.peak_percent)} full" if fullest.peak_percent else ""
        yield f"Peak memory{share}", size(fullest.peak_bytes)


def _note(badge: str, kind: str, text: str, advice: str | None, more: Html | None = None) -> Html:
    body = tag("div", tag("p", text), advice and tag("p", advice, class_="advice"))
    return tag("li", tag("span", badge, class_=f"badge {kind}"), body, more)


def _query(sql: str, link: QueryLink | None) -> Html:
    if link:
        return tag("a", "Show the rows", href=link(sql))
    return tag("details", tag("summary", "Query"), tag("code", sql))


def _findings(db: sqlite3.Connection, run: str, link: QueryLink | None) -> Html:
    notes = [
        _note(
            "note" if row.percent is None else percent(row.percent),
            "finding",
            row.finding,
            row.advice,
            _query(row.query, link),
        )
        for row in select(db, "SELECT * FROM xprof_findings WHERE run = :run", run=run)
        if row.code != "partial_collectives"  # The warning missing_hosts says it too.
    ]
    warnings = select(
        db,
        """SELECT severity, min(message) AS message, advice, count(DISTINCT host) AS hosts
        FROM xprof_diagnostics WHERE run = :run AND severity IN ('error', 'warning')
        GROUP BY severity, code""",
        run=run,
    )
    for row in warnings:
        others = f" (on {row.hosts} hosts)" * (row.hosts > 1)
        notes.append(_note(row.severity, "warning", row.message + others, row.advice))
    body = tag("ul", *notes) if notes else tag("p", "Nothing stands out.", class_="advice")
    return tag("div", tag("h3", "Findings"), body, class_="card wide findings")


def _charts(db: sqlite3.Connection, run: str) -> Iterator[Html]:
    figures = charts.figures(db, run)
    for row in _CHART_ROWS:
        names = [name for name in row if name in figures]
        yield from (chart(name, figures[name], wide=len(names) == 1) for name in names)
    if absent := [tag("p", why) for name, why in _ABSENCES.items() if name not in figures]:
        yield tag("div", *absent, class_="wide absent")


def _name(name: str | None) -> Html | None:
    return tag("span", shorten(name, 44), title=name) if name else None


def _source(op: Row) -> Html | None:
    if not op.file:
        return None
    return tag("span", f"{op.file.rpartition('/')[2]}:{op.line}", title=op.file)


def _top_ops(db: sqlite3.Connection, run: str) -> Html | None:
    ops = select(db, f"SELECT * FROM xprof_op_stats WHERE run = :run LIMIT {TABLE_ROWS}", run=run)
    header = ["Op", "Category", "Scope", "Source"]
    header += ["Share", "Per step", "Executions", "TFLOP/s", "GB/s", "Bound by"]
    rows = [
        [
            *(_name(op.op), op.category, _name(op.scope), _source(op)),
            *(percent(op.self_percent), duration(op.per_step_us), f"{op.executions:,}"),
            *(number(op.tflops), number(op.gbps), op.bound_by),
        ]
        for op in ops
    ]
    return table(header, rows, numbers_from=4) if rows else None


def _section(title: str, subtitle: str, *cards: Html | None) -> Html:
    heading = tag("div", tag("h2", title), tag("p", subtitle), class_="heading")
    return tag("section", heading, tag("div", *cards, class_="cards"))


def run_section(db: sqlite3.Connection, run: str, link: QueryLink | None = None) -> Html:
    [about] = select(db, "SELECT * FROM xprof_runs WHERE run = :run", run=run)
    [devices] = select(
        db,
        """SELECT count(*) AS count,
          100 * sum(compute_us) / sum(total_us) AS compute,
          100 * sum(exposed_comm_us) / sum(total_us) AS communication,
          100 * sum(exposed_memcpy_us) / sum(total_us) AS copies,
          100 * sum(idle_us) / sum(total_us) AS idle
        FROM xprof_device_breakdown WHERE run = :run""",
        run=run,
    )
    return _section(
        run,
        _description(about, devices.count),
        tiles(_headlines(db, run, devices)),
        _findings(db, run, link),
        join(_charts(db, run)),
        _top_ops(db, run),
    )


def _step_change(db: sqlite3.Connection, pair: dict[str, str]) -> Iterator[tuple[str, str]]:
    query = "SELECT * FROM xprof_step_diff WHERE base_run = :base_run AND run = :run"
    if steps := select_first(db, query, **pair):
        yield "Median step before", duration(steps.base_us)
        yield "Median step after", duration(steps.run_us)
        yield "Change", change(steps.delta_us)
        noise = ", within noise" if steps.within_noise else ""
        yield f"Relative change{noise}", percent(steps.delta_percent, sign="+")


def _changed_ops(db: sqlite3.Connection, pair: dict[str, str]) -> Html | None:
    ops = select(
        db,
        f"""SELECT * FROM xprof_op_diff
        WHERE base_run = :base_run AND run = :run AND status <> 'same' LIMIT {TABLE_ROWS}""",
        **pair,
    )
    rows = [
        [
            *(_name(op.op), op.status, _name(op.scope), _source(op)),
            *(duration(op.base_us), duration(op.run_us), change(op.delta_us)),
        ]
        for op in ops
    ]
    header = ["Op", "Status", "Scope", "Source", "Before", "After", "Change"]
    return table(header, rows, numbers_from=4) if rows else None


def diff_section(db: sqlite3.Connection, base_run: str, run: str) -> Html:
    pair = {"base_run": base_run, "run": run}
    figures = {
        "scope_diff": charts.diff(db, base_run, run, "scope"),
        "op_diff": charts.diff(db, base_run, run, "op"),
    }
    drawn = [chart(name, figure) for name, figure in figures.items() if figure is not None]
    return _section(
        f"{base_run} \N{RIGHTWARDS ARROW} {run}",
        "What changed. Red is slower, green is faster." if drawn else "No op changed.",
        tiles(_step_change(db, pair)),
        *drawn,
        _changed_ops(db, pair),
    )
