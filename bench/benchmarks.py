"""What is measured, and the targets. Each benchmark turns a case and a workload into one row."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from . import workloads
from .measure import CommandError, measure, output_of
from .report import at_least, at_most, cost, duration, ratio
from .workloads import Workload

# Our view, the command of xprof-rs, and how many times as fast we mean to be.
PEERS = {
    "hlo_stats": ("get_hlo_stats", 4),
    "roofline_model": ("get_roofline_model", 2),
    "overview_page": ("get_overview", 2),
    "event_stats": ("aggregate_xplane_events", 1.5),
}

POD_SIZES = (16, 64, 256)

FULL_SCAN = "SELECT sum(duration_ps) FROM xprof_events"

REPETITIONS = 5
RESOLUTION = 0.001  # Of a difference between two processes, in seconds.

# Each query writes the condition of a narrow query: a middling name or line, or 1% of the time.
NARROW = {
    "one name": """
        SELECT 'name = ' || quote(name) FROM xprof_events GROUP BY name ORDER BY count(*), name
        LIMIT 1 OFFSET (SELECT count(DISTINCT name) / 2 FROM xprof_events)""",
    "one line": """
        SELECT 'line_id = ' || line_id FROM xprof_events GROUP BY line_id ORDER BY count(*), line_id
        LIMIT 1 OFFSET (SELECT count(DISTINCT line_id) / 2 FROM xprof_events)""",
    "1% of the time": """
        SELECT printf('start_ps BETWEEN %d AND %d', low + span / 2, low + span / 2 + span / 100)
        FROM (SELECT min(start_ps) AS low, max(start_ps) - min(start_ps) AS span
              FROM xprof_events)""",
}


def against_xprof_rs(view: str, workload: Workload, runs: int) -> list[str]:
    tool, target = PEERS[view]
    ours, theirs = measure(runs, workload.view(view), workload.xprof_rs(tool))
    speed, memory = theirs.seconds / ours.seconds, ours.megabytes / theirs.megabytes
    return [cost(ours), cost(theirs), at_least(speed, target), at_most(memory, 0.25)]


def against_xprof(tool: str, workload: Workload, runs: int) -> list[str]:
    command, target = (
        (workload.trace(), 10) if tool == "trace_viewer" else (workload.view(tool), 100)
    )
    ours, theirs = measure(runs, command, workload.xprof(tool))
    speed, memory = theirs.seconds / ours.seconds, ours.megabytes / theirs.megabytes
    return [cost(ours), cost(theirs), at_least(speed, target), ratio(memory)]


def against_reading(view: str, workload: Workload, runs: int) -> list[str]:
    ours, reading = measure(runs, workload.view(view), workload.read())
    return [
        duration(ours.seconds),
        duration(reading.seconds),
        ratio(ours.seconds / reading.seconds),
    ]


def against_series(_: str, workload: Workload, runs: int) -> list[str]:
    [events] = workload.ask("SELECT count(*) FROM xprof_events")
    series = workload.command(
        "sqlite3", ":memory:", f"SELECT sum(value) FROM generate_series(1, {events})"
    )
    ours, theirs = measure(runs, workload.shell(FULL_SCAN), series)
    return [f"{int(events):,}", cost(ours), cost(theirs), at_most(ours.seconds / theirs.seconds, 2)]


def first_and_later(query: str, workload: Workload, runs: int) -> tuple[float, float]:
    """The seconds that a query adds to opening the run, and that each repetition adds to that."""
    opening, once, often = measure(
        runs, *(workload.shell(*[query] * times) for times in (0, 1, 1 + REPETITIONS))
    )
    later = (often.seconds - once.seconds) / REPETITIONS
    return max(once.seconds - opening.seconds, RESOLUTION), max(later, RESOLUTION)


def narrow_query(kind: str, workload: Workload, runs: int) -> list[str]:
    query = f"{FULL_SCAN} WHERE " + "\n".join(workload.ask(NARROW[kind]))
    narrow, full = (first_and_later(sql, workload, runs) for sql in (query, FULL_SCAN))
    return [
        cell
        for part, whole in zip(narrow, full, strict=True)
        for cell in (duration(part), ratio(whole / part))
    ]


def one_view(view: str, workload: Workload, runs: int) -> list[str]:
    [ours] = measure(runs, workload.view(view))
    return [at_most(ours.seconds, 2), f"{ours.megabytes:.0f}"]


def second_query(view: str, workload: Workload, _: int) -> list[str]:
    """The shell's `.stats` has the bytes that the process read so far, on Linux."""
    query = f"SELECT * FROM {view} LIMIT 20"
    # Sorts must not spill to files, or reading those back would count.
    steps = (
        "PRAGMA temp_store = MEMORY",
        "SELECT xprof_create_views()",
        query,
        ".stats",
        query,
        ".stats",
    )
    printed = output_of(workload.shell(*steps))
    totals = [
        int(n) / 1e6 for n in re.findall(r"^Bytes received by read\(\): +(\d+)", printed, re.M)
    ]
    if len(totals) != 2:
        raise CommandError("sqlite3 does not count bytes read on this system")
    return [ratio(totals[0]), at_most(totals[1] - totals[0], 0.01)]


def ten_times_the_size(view: str, workload: Workload, runs: int) -> list[str]:
    if not workload.is_made:
        return ["only for the benchmark's own workloads"]
    sizes = (workload, workloads.made(workload.name, 10))
    small, large = measure(
        runs, *(w.shell(FULL_SCAN) if view == "full scan" else w.view(view) for w in sizes)
    )
    flat = view in ("full scan", "hlo_stats")
    allowed = min(12, max(2, 100 / small.megabytes)) if flat else 12
    time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
    return [cost(small), cost(large), at_most(time, 12), at_most(memory, allowed)]


def large_trace(_: str, workload: Workload, runs: int) -> list[str]:
    [ours] = measure(runs, workload.trace())
    return [duration(ours.seconds), at_most(ours.megabytes, 400)]


def more_hosts(case: str, _: Workload, runs: int) -> list[str]:
    pods = [workloads.pod(hosts) for hosts in POD_SIZES]
    commands = (pod.export() if case == "export" else pod.view(case) for pod in pods)
    costs = measure(min(runs, 3), *commands)
    # The first step and the last, in time per added host, so that the cost of starting cancels.
    first, last = (
        (costs[i + 1].seconds - costs[i].seconds) / (POD_SIZES[i + 1] - POD_SIZES[i])
        for i in (0, 1)
    )
    growth = costs[-1].seconds / costs[0].seconds
    linear = POD_SIZES[-1] / POD_SIZES[0]
    return [
        *map(cost, costs),
        f"{first * 1000:.1f}, {last * 1000:.1f}",
        at_most(growth, 1.25 * linear),
    ]


def views(workload: Workload) -> list[str]:
    """Trace views are as long as the profile; the benchmark `trace` covers them."""
    return workload.ask(
        "SELECT DISTINCT alias FROM xprof_schema WHERE alias NOT GLOB 'trace*' ORDER BY 1"
    )


@dataclass(frozen=True)
class Benchmark:
    title: str
    columns: tuple[str, ...]
    row: Callable[[str, Workload, int], list[str]]
    cases: Callable[[Workload], Sequence[str]]
    by_default: bool = True
    own_workload: Callable[[], Workload] | None = None


BESIDE_XPROF = ("Ours", "XProf", "Times as fast", "Share of its memory")

BENCHMARKS = {
    "xprof-rs": Benchmark(
        "Beside xprof-rs",
        ("Ours", "xprof-rs", "Times as fast", "Share of its memory"),
        against_xprof_rs,
        lambda _: list(PEERS),
    ),
    "xprof": Benchmark("Beside XProf", BESIDE_XPROF, against_xprof, lambda _: ["hlo_stats"]),
    "trace": Benchmark(
        "`xprof-sql trace` beside XProf", BESIDE_XPROF, against_xprof, lambda _: ["trace_viewer"]
    ),
    "read": Benchmark(
        "Beside merely reading the file",
        ("Ours", "`cat`", "Times as long"),
        against_reading,
        lambda _: list(PEERS),
    ),
    "scan": Benchmark(
        "A sum over `xprof_events` beside one over `generate_series`",
        ("Events", "Ours", "`generate_series`", "Times as long"),
        against_series,
        lambda _: ["full scan"],
    ),
    "narrow": Benchmark(
        "Narrow queries on `xprof_events` beside a full scan",
        ("First query", "Times as fast", "Later ones", "Times as fast"),
        narrow_query,
        lambda _: list(NARROW),
    ),
    "repeat": Benchmark(
        "The same query twice",
        ("MB read by the first", "MB read by the second"),
        second_query,
        lambda _: list(PEERS),
    ),
    "hosts": Benchmark(
        "From 16 to 256 hosts",
        (*(f"{hosts} hosts" for hosts in POD_SIZES), "ms per added host", "Times the time"),
        more_hosts,
        lambda _: ["hlo_stats", "op_stats", "stragglers", "export"],
        own_workload=lambda: replace(workloads.pod(POD_SIZES[0]), name="small hosts"),
    ),
    "views": Benchmark("Every view", ("Seconds", "MB"), one_view, views, by_default=False),
    "scale": Benchmark(
        "At ten times the size",
        ("Base size", "Ten times", "Times the time", "Times the memory"),
        ten_times_the_size,
        lambda workload: ["full scan", *views(workload)],
        by_default=False,
    ),
    "large-trace": Benchmark(
        "A trace of five million events",
        ("Time", "MB"),
        large_trace,
        lambda _: ["trace"],
        by_default=False,
        own_workload=lambda: workloads.many_events(5_000_001),
    ),
}
