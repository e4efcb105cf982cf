"""Runs of many hosts, and the check that an export of one is faithful."""

from collections.abc import Iterable
from pathlib import Path

from .database import Database
from .profile import Profile
from .samples import gpu_training, tpu_training


def pod_host(index: int) -> Profile:
    """Hosts differ in their steps, and every third has GPUs."""
    return (gpu_training if index % 3 == 2 else tpu_training)(steps=3 + index % 4)


def write_hosts(folder: Path, indexes: Iterable[int]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for index in indexes:
        (folder / f"host{index}.xplane.pb").write_bytes(pod_host(index).encode())
    return folder


def assert_same_rows(export: Database, live: Database) -> None:
    views = export.column(
        "SELECT name FROM sqlite_master WHERE type = 'view' AND name GLOB 'xprof_[a-z]*'"
    )
    assert {"xprof_hlo_stats", "xprof_stragglers", "xprof_findings"} <= set(views)
    for name in ["xprof_runs", "xprof_hosts", "xprof_diagnostics", *views]:
        assert export.rows(f"SELECT * FROM {name}") == live.rows(f"SELECT * FROM {name}"), name
