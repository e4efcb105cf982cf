"""The dashboards and their queries. Run this file to write them as JSON for Grafana."""

import json
from pathlib import Path

from grafana_json import (
    Json,
    bars,
    dashboard,
    link_runs,
    log_scatter,
    over_time,
    picker,
    stat,
    table,
    trend,
)

FOLDER = Path(__file__).parent / "provisioning" / "dashboards" / "xprof"
MICROSECONDS = "\N{MICRO SIGN}s"

THIS_RUN = "run = ${run:sqlstring}"
THIS_PAIR = f"{THIS_RUN} AND base_run = ${{base:sqlstring}}"

# Each run with its time in Unix seconds: when it started, or else when it was exported.
RUNS = """(SELECT *, coalesce(start_unix_ns / 1e9, 1.0 * exported_unix_s) AS time
            FROM xprof_runs JOIN xprof_exported_runs USING (run))"""
IN_RANGE = "time BETWEEN $__from / 1000.0 AND $__to / 1000.0"

SHARES = """100 * total(compute_us) / sum(total_us) AS compute,
              100 * total(exposed_comm_us) / sum(total_us) AS communication,
              100 * total(exposed_memcpy_us) / sum(total_us) AS copies,
              100 * total(idle_us) / sum(total_us) AS idle"""

RUN_PICKER = picker("run", "Run", f"SELECT run FROM {RUNS} ORDER BY time DESC")


def share_of(column: str) -> str:
    share = f"100 * sum({column}) / sum(total_us)"
    return f"SELECT {share} AS percent FROM device_breakdown WHERE {THIS_RUN}"


def headline_panels() -> list[Json]:
    return [
        stat("Median step", f"SELECT median_us FROM step_summary WHERE {THIS_RUN}"),
        stat("Steps", f"SELECT steps FROM step_summary WHERE {THIS_RUN}"),
        stat("Compute", share_of("compute_us")),
        stat("Exposed communication", share_of("exposed_comm_us")),
        stat("Idle", share_of("idle_us")),
        stat("Peak memory", f"SELECT max(peak_bytes) AS bytes FROM memory_peaks WHERE {THIS_RUN}"),
        table(
            "Findings", f"SELECT percent, finding, advice FROM findings WHERE {THIS_RUN}", height=6
        ),
    ]


def time_panels() -> list[Json]:
    return [
        bars(
            "Step time, as a mean over devices (the first 200 steps)",
            f"""
            SELECT CAST(step AS TEXT) AS step, avg(compute_us) AS compute,
              avg(exposed_comm_us) AS communication, avg(exposed_memcpy_us) AS copies,
              avg(idle_us) AS idle
            FROM step_breakdown AS steps WHERE {THIS_RUN}
            GROUP BY steps.step ORDER BY steps.step LIMIT 200""",
            MICROSECONDS,
            orientation="vertical",
        ),
        bars(
            "Device time (the 32 devices that compute least)",
            f"""
            SELECT host || ' ' || device AS device,
              {SHARES}
            FROM device_breakdown WHERE {THIS_RUN} AND total_us > 0
            GROUP BY 1 ORDER BY compute LIMIT 32""",
            "percent",
        ),
        table(
            "Why devices were idle",
            f"SELECT cause, idle_us, percent, gaps, evidence FROM idle_causes WHERE {THIS_RUN}",
            width=12,
        ),
        table(
            "Collectives",
            f"""
            SELECT op, kind, bytes, executions, avg_us, exposed_us, bus_gbps
            FROM collective_stats WHERE {THIS_RUN} LIMIT 50""",
            width=12,
        ),
    ]


def op_panels() -> list[Json]:
    return [
        table(
            "Top ops",
            f"""
            SELECT op, category, scope, self_percent, per_step_us, executions, tflops, gbps,
              bound_by
            FROM op_stats WHERE {THIS_RUN} LIMIT 100""",
            height=11,
        ),
        bars(
            "Time by category",
            f"""
            SELECT coalesce(category, 'unknown') AS category, total(self_percent) AS share
            FROM op_stats WHERE {THIS_RUN} GROUP BY 1 ORDER BY share DESC LIMIT 12""",
            "percent",
        ),
        bars(
            "Time by scope, two levels deep",
            f"""
            SELECT coalesce(scope, '(no scope)') AS scope, total_percent AS share
            FROM scope_stats WHERE {THIS_RUN} AND depth <= 2 ORDER BY share DESC LIMIT 12""",
            "percent",
        ),
        log_scatter(
            "Roofline: TFLOP/s over FLOPs per byte",
            f"""
            SELECT 1.0 * flops / bytes AS flops_per_byte, tflops
            FROM op_stats WHERE {THIS_RUN} AND flops > 0 AND bytes > 0 AND tflops > 0 LIMIT 500""",
        ),
        table(
            "Matmuls and convolutions",
            f"""
            SELECT op, m, n, k, dtype, avg_us, tflops, peak_percent
            FROM gemm_stats WHERE {THIS_RUN} LIMIT 50""",
            width=12,
            height=9,
        ),
    ]


def memory_panels() -> list[Json]:
    return [
        trend(
            "Memory in use, in the fullest allocator",
            f"""
            WITH events AS (
              SELECT start_ps, heap_bytes + stack_bytes AS bytes FROM xprof_fact_memory_events
              WHERE {THIS_RUN} AND (host, allocator) = (
                SELECT host, allocator FROM memory_peaks WHERE {THIS_RUN} ORDER BY peak_bytes DESC
              )
            )
            SELECT start_ps / 1e9 AS time_ms, max(bytes) AS bytes FROM events
            GROUP BY start_ps / (SELECT (max(start_ps) - min(start_ps)) / 1000 + 1 FROM events)
            ORDER BY time_ms""",
        ),
        table(
            "Who holds memory at the peak",
            f"""
            SELECT host, allocator, holder, sum(bytes) AS bytes FROM memory_holders WHERE {THIS_RUN}
            GROUP BY host, allocator, holder ORDER BY 4 DESC LIMIT 50""",
            width=12,
            height=9,
        ),
    ]


def one_run() -> Json:
    diagnostics = table(
        "About this profile",
        f"SELECT severity, host, message, advice FROM xprof_diagnostics WHERE {THIS_RUN}",
        height=6,
    )
    panels = [*headline_panels(), *time_panels(), *op_panels(), *memory_panels(), diagnostics]
    return dashboard("xprof-run", "XProf: one run", [RUN_PICKER], panels)


def trend_panels() -> list[Json]:
    return [
        over_time(
            "Step time",
            f"""
            SELECT time, median_us AS median, min_us AS fastest, max_us AS slowest
            FROM step_summary JOIN {RUNS} USING (run)
            WHERE {IN_RANGE} ORDER BY time""",
            MICROSECONDS,
        ),
        over_time(
            "Device time",
            f"""
            SELECT time,
              {SHARES}
            FROM device_breakdown JOIN {RUNS} USING (run)
            WHERE {IN_RANGE} GROUP BY run ORDER BY time""",
            "percent",
        ),
        over_time(
            "The top ops of the chosen run, per step and device",
            f"""
            SELECT time, op, total(per_step_us) AS per_step
            FROM op_stats JOIN {RUNS} USING (run)
            WHERE {IN_RANGE} AND per_step_us IS NOT NULL
              AND op IN (SELECT op FROM op_stats WHERE {THIS_RUN} ORDER BY self_us DESC LIMIT 8)
            GROUP BY run, op ORDER BY time""",
            MICROSECONDS,
            series="op",
        ),
        over_time(
            "Peak memory of the fullest allocator",
            f"""
            SELECT time, max(peak_bytes) AS peak, capacity_bytes AS capacity
            FROM memory_peaks JOIN {RUNS} USING (run)
            WHERE {IN_RANGE} GROUP BY run ORDER BY time""",
            "bytes",
        ),
    ]


def history() -> Json:
    base_picker = picker(
        "base",
        "Compared with",
        f"""SELECT run FROM {RUNS}
        ORDER BY time >= (SELECT time FROM {RUNS} WHERE {THIS_RUN}), time DESC""",
    )
    comparisons = [
        table(
            f"Change by {key}",
            f"""
            SELECT {key}, status, delta_us, base_us, run_us
            FROM {key}_diff WHERE {THIS_PAIR} AND status <> 'same' LIMIT 50""",
            width=12,
        )
        for key in ("scope", "op")
    ]
    runs = table(
        "All runs",
        f"""
        SELECT time, run, device_type, hosts, steps, median_us
        FROM {RUNS} LEFT JOIN step_summary USING (run)
        ORDER BY time DESC""",
        height=10,
    )
    panels = [*trend_panels(), *comparisons, link_runs(runs, "xprof-run")]
    return dashboard("xprof-history", "XProf: across runs", [RUN_PICKER, base_picker], panels)


def files() -> dict[Path, str]:
    return {
        FOLDER / f"{board['uid']}.json": json.dumps(board, indent=2) + "\n"
        for board in (one_run(), history())
    }


if __name__ == "__main__":
    for file, text in files().items():
        file.write_text(text, encoding="utf-8")
