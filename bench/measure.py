"""Runs commands and takes their wall time and peak memory."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

# A child's peak memory starts from its parent's, so a tiny parent has to do the measuring.
GNU_TIME = shutil.which("gtime") or "/usr/bin/time"

# A command is not run again once it has taken this long in all.
PATIENCE_SECONDS = 20


class CommandError(Exception):
    pass


@dataclass(frozen=True)
class Command:
    """Runs in a fresh folder in which `run/` holds the profiles, so that no cache can help."""

    arguments: tuple[str | Path, ...]
    profiles: tuple[Path, ...]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def _link_or_copy(source: Path, target: Path) -> None:
    try:
        os.link(source.resolve(), target)
    except OSError:
        shutil.copyfile(source, target)


def _cache(file: Path) -> None:
    """The system may have dropped it while something else ran."""
    with file.open("rb", buffering=0) as stream:
        block = bytearray(1 << 20)
        while stream.readinto(block):
            pass


def _run(command: Command, stdout: int) -> tuple[Cost, str]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "run").mkdir()
        for profile in command.profiles:
            _link_or_copy(profile, folder / "run" / profile.name)
            _cache(folder / "run" / profile.name)
        started = time.perf_counter()
        process = subprocess.run(
            [GNU_TIME, "--format=%M", "--output=kibibytes", *command.arguments],
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            cwd=folder,
            env={**os.environ, "XPROF_CACHE_DIR": str(folder / "cache")},  # For xprof-rs.
            errors="replace",
        )
        seconds = time.perf_counter() - started
        if process.returncode:
            program = Path(command.arguments[0]).name
            complaint = " ".join(process.stderr.split())[-200:]
            raise CommandError(f"{program} ended with status {process.returncode}: {complaint}")
        return Cost(seconds, int((folder / "kibibytes").read_text()) * 1024 / 1e6), process.stdout


def output_of(command: Command) -> str:
    return _run(command, subprocess.PIPE)[1]


def measure(runs: int, *commands: Command) -> list[Cost]:
    """The median cost of each command. They take turns, so that noise falls on all alike."""
    samples: list[list[Cost]] = [[] for _ in commands]
    for _ in range(runs):
        for command, costs in zip(commands, samples, strict=True):
            if sum(cost.seconds for cost in costs) < PATIENCE_SECONDS:
                costs.append(_run(command, subprocess.DEVNULL)[0])
    return [
        Cost(
            statistics.median(cost.seconds for cost in costs),
            statistics.median(cost.megabytes for cost in costs),
        )
        for costs in samples
    ]


def progress(message: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{message}", end="", file=sys.stderr, flush=True)
