"""Markdown for the results."""

import os
import platform
import re
import subprocess
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

from .measure import Cost

MISSED = "**missed**"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.2f} s"


def cost(cost: Cost) -> str:
    return f"{duration(cost.seconds)}, {cost.megabytes:.0f} MB"


def ratio(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.2f}"


def at_least(value: float, target: float) -> str:
    return f"{ratio(value)} (≥ {target:g}{'' if value >= target else f', {MISSED}'})"


def at_most(value: float, target: float) -> str:
    return f"{ratio(value)} (≤ {target:.3g}{'' if value <= target else f', {MISSED}'})"


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        padded = [*cells, *[""] * (len(columns) - len(cells))]
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in padded) + " |"

    return "\n".join(map(line, [columns, ["---"] * len(columns), *rows]))


def setting(runs: int) -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text() if cpuinfo.exists() else "")
    sqlite = subprocess.check_output(["sqlite3", "--version"], text=True).split()[0]
    processor = model[1] if model else platform.machine()
    return (
        f"{processor}, {os.cpu_count()} cores, {platform.system()}; "
        f"SQLite {sqlite}, xprof-rs {version('xprof-rs')}, XProf {version('xprof')}.\n"
        f"Wall time and peak memory of whole processes, with the files in the page cache: medians\n"
        f"of {runs} runs, or of fewer for slow commands. Targets are in parentheses."
    )
