"""Runs tasks on Dask."""

import contextlib
import logging
import os
import sys
import tempfile
from collections.abc import Generator, Iterator, Sequence
from typing import Any

import dask
from dask.system import CPU_COUNT
from distributed import Client, KilledWorker, LocalCluster, as_completed, get_worker

from ..errors import Error, print_note
from .parts import Problem, Task, make_part

RETRIES = 2
CONNECT_TIMEOUT_S = 10


def dask_setup(_worker: Any) -> None:
    """Takes a local worker out of reach of Ctrl-C, so that the cluster can close it quietly."""
    if sys.platform != "win32":
        os.setpgrp()


@contextlib.contextmanager
def _local_cluster(workers: int) -> Iterator[Any]:
    threads = os.environ.get("XPROF_THREADS", str(max(1, CPU_COUNT // workers)))
    with (
        tempfile.TemporaryDirectory(prefix="xprof-", ignore_cleanup_errors=True) as scratch,
        dask.config.set(temporary_directory=scratch),
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            memory_limit=0,  # Dask cannot see what xprof-sql uses, which is most of it.
            silence_logs=logging.CRITICAL,
            preload=[__name__],
            env={"XPROF_THREADS": threads},
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def _remote_cluster(scheduler: str) -> Any:
    try:
        client = Client(scheduler, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Error(
            f"cannot reach a Dask scheduler at {scheduler}: {error}\n"
            "Check the address, or use --workers N for a cluster on this machine."
        ) from None
    if not client.nthreads():
        print_note(f"waiting for {scheduler} to get a worker")
    return client


def _work(task: Task) -> bytes | Problem:
    # Dask clears this folder, even after a worker that was killed.
    return make_part(task, get_worker().local_directory)


def _outcome(task: Task, future: Any) -> bytes | Problem:
    try:
        outcome: bytes | Problem = future.result()
    except KilledWorker:
        cause = "every worker that took it died"
        advice = "give the workers more memory, or use fewer on a machine"
    except Exception as error:  # Whatever the task raised, or Dask on its behalf.
        cause = str(error) or type(error).__name__
        advice = "the scheduler and each worker need this version of sqlite-xprof, and room in /tmp"
    else:
        return outcome
    return Problem("failed", f"{task.host.path}: {cause}", advice)


def run_tasks(
    tasks: Sequence[Task], scheduler: str | None, workers: int | None
) -> Generator[tuple[Task, bytes | Problem], None, None]:
    """Yields each outcome as it comes, and keeps none. Dask repeats the work of a lost worker."""
    with (
        _remote_cluster(scheduler)
        if scheduler
        else _local_cluster(min(workers or CPU_COUNT, len(tasks)))
    ) as client:
        futures = client.map(_work, tasks, pure=False, retries=RETRIES)
        tasks_by_key = {future.key: task for future, task in zip(futures, tasks, strict=True)}
        for future in as_completed(futures, loop=client.loop):
            task = tasks_by_key[future.key]
            outcome = _outcome(task, future)
            future.release()
            yield task, outcome
