"""Exports runs of many hosts on Dask. Each task reads one host and returns only its facts.
A host that cannot be read is named, and the others are stored. Run the command again after
a failure or Ctrl-C, and it does only what is missing.

examples:
  xprof-sql ingest logs/ -o pod.db --workers 8
  xprof-sql ingest gs://bucket/logs -o pod.db --scheduler tcp://10.0.0.2:8786
"""

import argparse
import contextlib
import signal
from collections.abc import Mapping, Sequence
from pathlib import Path

from .. import exports
from ..buckets import discover_remote_run
from ..discovery import discover_run
from ..errors import EXIT_ERROR, Error, print_note
from ..ingest.parts import Problem, Task, program_version
from ..ingest.target import Plan, Target
from ..paths import is_url
from ..progress import progress_line
from ..units import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", help="a folder, a profile, a pattern or a URL"
    )
    parser.add_argument(
        "-o", "--output", required=True, metavar="FILE.db", help="the export to create or add to"
    )
    cluster = parser.add_mutually_exclusive_group()
    cluster.add_argument(
        "--workers", type=int, metavar="N", help="processes on this machine; default: one per core"
    )
    cluster.add_argument("--scheduler", metavar="ADDRESS", help="a Dask cluster that is running")
    parser.add_argument("--name", help="what to call the run, in place of its folder's name")
    parser.add_argument(
        "--salvage",
        action="store_true",
        help="read what is whole in a file that was cut short, and accept damaged hosts",
    )


def _check(arguments: argparse.Namespace) -> None:
    if arguments.workers is not None and arguments.workers < 1:
        raise Error("--workers must be at least 1")
    if arguments.name and len(arguments.paths) > 1:
        raise Error("--name is for one run; name the folder of its hosts, or a quoted pattern")
    if arguments.output in ("", "-") or is_url(arguments.output):
        raise Error("ingest needs a local file to write: -o FILE.db")
    for path in arguments.paths:
        if path == "-" or exports.names_export(path):
            raise Error(f"{path}: ingest reads the files of profiles; use `xprof-sql export`")


def _tasks(path: str, salvage: bool, version: str) -> tuple[Task, ...]:
    run = discover_remote_run(path) if is_url(path) else discover_run(path)
    return tuple(Task(path, run.name, run.path, host, salvage, version) for host in run.hosts)


def _reduce(
    tasks: Sequence[Task], target: Target, arguments: argparse.Namespace
) -> dict[Task, Problem]:
    from ..ingest.cluster import run_tasks

    problems = {}
    outcomes = run_tasks(tasks, arguments.scheduler, arguments.workers)
    with progress_line() as show, contextlib.closing(outcomes):
        for done, (task, outcome) in enumerate(outcomes, 1):
            if isinstance(outcome, Problem):
                problems[task] = outcome
                show("")
                print_note(f"{outcome.message} [{outcome.code}]\n{outcome.advice}".rstrip())
            else:
                target.keep(task, outcome)
            show(f"{done} of {len(tasks)} hosts")
    return problems


def _store(plan: Plan, target: Target, all_problems: Mapping[Task, Problem]) -> bool:
    """Returns whether the run is as complete as was asked for."""
    problems = {task: all_problems[task] for task in plan.missing if task in all_problems}
    run, total = plan.name or plan.tasks[0].run, len(plan.tasks)
    if plan.is_done:
        print_note(f"{target.file} has all of run {plan.stored_as} already")
    elif len(problems) == total:
        print_note(f"no host of run {run} could be read")
        return False
    else:
        with progress_line() as show:
            show(f"merging {counted(total - len(problems), 'host')}")
            target.merge(plan, problems)
        earlier = total - len(plan.missing)
        print_note(
            f"stored run {run} in {target.file}: "
            + (f"{total - len(problems)} of " if problems else "")
            + counted(total, "host")
            + (f", {earlier} of them from an earlier ingest" if earlier else "")
        )
    if problems:
        names = ", ".join(task.host.name for task in problems)
        print_note(f"left out: {names}; the same command will try only those again")
    else:
        target.discard_parts(plan)
    return all(task.salvage and problem.is_damage for task, problem in problems.items())


def run(arguments: argparse.Namespace) -> int:
    _check(arguments)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that local workers are stopped.
    target = Target(Path(arguments.output))
    version = program_version()
    runs = (_tasks(path, arguments.salvage, version) for path in arguments.paths)
    distinct = {tasks[0].run_path: tasks for tasks in runs}
    plans = [target.plan(tasks, arguments.name) for tasks in distinct.values()]
    missing = [task for plan in plans for task in plan.missing]
    problems = _reduce(missing, target, arguments) if missing else {}
    complete = [_store(plan, target, problems) for plan in plans]
    return 0 if all(complete) else EXIT_ERROR
