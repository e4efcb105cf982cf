import argparse
import fnmatch
import sys
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from . import report, workloads
from .benchmarks import BENCHMARKS, Benchmark
from .measure import CommandError, progress
from .workloads import Workload

FAILED = "failed: "


def names_among(known: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = list(known) if text == "all" else text.split(",")
        if not set(names) <= set(known):
            raise argparse.ArgumentTypeError(f"choose from all, {', '.join(known)}")
        return names

    return parse


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench")
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH")
    usual = [name for name, benchmark in BENCHMARKS.items() if benchmark.by_default]
    parser.add_argument("--only", type=names_among(BENCHMARKS), default=usual)
    parser.add_argument("--workloads", type=names_among(workloads.SYNTHETIC), default="all")
    parser.add_argument("--case", default="*")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--list", action="store_true")
    arguments = parser.parse_args()
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    return arguments


def rows(
    benchmark: Benchmark, chosen: list[Workload], pattern: str, runs: int
) -> Iterator[list[str]]:
    for workload in [benchmark.own_workload()] if benchmark.own_workload else chosen:
        for case in fnmatch.filter(benchmark.cases(workload), pattern):
            progress(f"{workload.name}: {case}")
            try:
                cells = benchmark.row(case, workload, runs)
            except CommandError as error:
                cells = [f"{FAILED}{error}"]
            yield [workload.name, case, *cells]
    progress("")


def main() -> int:
    """A missed target is marked in its table; only a command that fails makes the status 1."""
    arguments = parse_arguments()
    if arguments.list:
        for name, benchmark in BENCHMARKS.items():
            print(f"{name:12} {benchmark.title}{'' if benchmark.by_default else ' (on request)'}")
        return 0

    chosen = [*map(workloads.given, arguments.paths)] or [*map(workloads.made, arguments.workloads)]
    print(report.setting(arguments.runs))
    print("Workloads:", ", ".join(f"{w.name} ({w.megabytes:.1f} MB)" for w in chosen) + ".")
    status = 0
    for benchmark in map(BENCHMARKS.__getitem__, arguments.only):
        results = list(rows(benchmark, chosen, arguments.case, arguments.runs))
        status |= any(row[-1].startswith(FAILED) for row in results)
        print(f"\n### {benchmark.title}\n")
        print(report.table(("Workload", "Case", *benchmark.columns), results), flush=True)
    return status


try:
    sys.exit(main())
except CommandError as error:
    sys.exit(str(error))
