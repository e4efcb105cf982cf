"""Facts are kept, so a second query on them reads nothing of the file."""

import os
import re

import pytest

from support import SqlError, write_run
from support.fault_profiles import cpu_training, tpu_with_counters
from support.samples import gpu_training
from support.serving import batching_server, slice_host

# These list the events themselves, which are never kept.
SCANS = re.compile(r"xprof_(events|stats|timeline|timeline_stats|trace_.*)$")


@pytest.mark.parametrize(
    "make", [cpu_training, gpu_training, tpu_with_counters, batching_server, slice_host]
)
def test_a_second_query_needs_no_file(db, tmp_path, make):
    """Any read of the emptied file would fail."""
    run = write_run(tmp_path / "run", make())
    db.open(run)
    names = db.column(
        "SELECT DISTINCT name FROM xprof_schema WHERE kind != 'function' AND signature IS NULL"
    )
    first = {name: db.rows(f"SELECT * FROM {name}") for name in names if not SCANS.match(name)}
    os.truncate(run / "host0.xplane.pb", 0)
    assert "cut short" in db.error("SELECT * FROM xprof_events")
    readers = []
    for name, rows in first.items():
        try:
            assert db.rows(f"SELECT * FROM {name}") == rows, name
        except SqlError:
            readers.append(name)
    assert readers == []
