"""memory_peaks, memory_holders and memory_profile."""

import json

import pytest

from support import NS, Profile


class Allocator:
    """Writes the events that a real allocator would, keeping its books."""

    def __init__(self, profile, heap=0, capacity=10_000, **identity):
        self.line = profile.host().line("main")
        self.identity = identity or {"allocator_name": "GPU_0_bfc"}
        self.heap, self.stack, self.capacity, self.sizes = heap, 0, capacity, {}

    def allocate(self, time, address, size, **stats):
        self.heap += size
        self.sizes[address] = size
        self._event("MemoryAllocation", time, address, size, stats)

    def release(self, time, address, size=None):
        size = size or self.sizes.pop(address)
        self.heap -= size
        self._event("MemoryDeallocation", time, address, size, {})

    def _event(self, name, time, address, size, stats):
        usage = {
            "bytes_reserved": self.stack,
            "bytes_allocated": self.heap,
            "bytes_available": self.capacity - self.heap - self.stack,
            "peak_bytes_in_use": 9000,
            "fragmentation": 0.25,
        }
        block = {"addr": address, "requested_bytes": size, "allocation_bytes": size}
        self.line.event(name, time, 0, {**self.identity, **usage, **block, **stats})


def two_steps():
    """1000 bytes from before the capture; the peak of 1900 comes in the second step."""
    profile = Profile()
    gpu = Allocator(profile, heap=1000)
    profile.host().step(0, 0, 100)
    gpu.allocate(10, 1, 200, tf_op="cache", data_type=1, shape="[50]", region_type="output")
    gpu.allocate(20, 2, 500, tf_op="scratch", data_type=119)
    gpu.release(30, 2)
    profile.host().step(1, 100, 100)
    gpu.allocate(110, 2, 300, tf_op="matmul", data_type=55)
    gpu.allocate(120, 3, 300, tf_op="matmul", data_type=55)
    gpu.line.event("PjitFunction(loss)", 125, 10)
    gpu.allocate(130, 4, 100, tf_op="(null)", data_type=0)
    gpu.release(140, 3)
    gpu.release(250, 99, size=400)
    return profile


def test_peak(db):
    db.open(two_steps())
    assert db.rows(
        "SELECT allocator, peak_bytes, capacity_bytes, start_ps, peak_percent, initial_bytes,"
        " lifetime_peak_bytes FROM memory_peaks"
    ) == [("GPU_0_bfc", 1900, 10_000, 130, 19, 1000, 9000)]


def test_holders_include_earlier_steps(db):
    db.open(two_steps())
    assert db.rows("SELECT holder, bytes, buffers, data_type, origin FROM memory_holders") == [
        ("(allocated before the capture)", 1000, None, None, "preexisting"),
        ("matmul", 600, 2, "unknown dtype enum (55)", "captured"),
        ("cache", 200, 1, "float", "captured"),
        ("PjitFunction(loss)", 100, 1, None, "captured"),
    ]


def test_xprof_lists_only_the_step_of_the_peak(db):
    db.open(two_steps())
    db.check(
        "SELECT tf_op_name, allocation_bytes, num_occurrences"
        " FROM memory_profile_active_allocations",
        """
        tf_op_name                        | allocation_bytes | num_occurrences
        unused preallocated device memory | 1200             | 1
        matmul                            | 300              | 2
        (null)                            | 100              | 1
        """,
    )
    assert db.rows(
        "SELECT peak_bytes_in_use, num_allocations, num_deallocations, peak_step_id"
        " FROM memory_profile"
    ) == [(1900, 5, 3, 1)]


def test_a_release_takes_its_owner_from_the_allocation(db):
    db.open(two_steps())
    assert db.rows(
        "SELECT time_offset_ps, step_id, tf_op_name, data_type FROM memory_profile_snapshots"
        " WHERE memory_activity = 'DEALLOCATION'"
    ) == [
        (30, 0, "scratch", "half_ref"),
        (140, 1, "matmul", "unknown dtype enum (55)"),
        (250, 2, "", ""),
    ]
    partners = db.column("SELECT partner_seq FROM xprof_fact_memory_events")
    assert partners == [None, 2, 1, None, 6, None, 4, None]


def test_threads_with_different_origins(db):
    profile = Profile()
    gpu = Allocator(profile)
    gpu.allocate(5 * NS, 1, 100)
    gpu.line = profile.host().line("other", timestamp_ns=10)
    gpu.release(1 * NS, 1)
    db.open(profile)
    assert db.column("SELECT start_ps FROM xprof_fact_memory_events") == [5 * NS, 11 * NS]
    assert db.column("SELECT offset_ps FROM xprof_fact_memory_snapshots") == [1 * NS, 5 * NS]


def test_a_tpu_reserves_a_stack(db):
    profile = Profile()
    profile.tpu().module("jit_step", 20, 30)
    tpu = Allocator(profile, heap=50, index_on_host=3)
    tpu.stack = 4000
    tpu.allocate(10, 1, 100)
    db.open(profile)
    assert db.rows("SELECT allocator, holder, bytes FROM memory_holders") == [
        ("3", "(reserved for program temporaries)", 4000),
        ("3", "(unknown)", 100),
        ("3", "(allocated before the capture)", 50),
    ]
    assert db.rows("SELECT name, end_time_ps, plane_name FROM memory_profile_modules") == [
        ("jit_step(1)", 50, "TPU:0")
    ]
    allocator = json.loads(db.value("SELECT json FROM memory_profile_json"))[
        "memoryProfilePerAllocator"
    ]["3"]
    assert [row["allocationBytes"] for row in allocator["specialAllocations"]] == ["50", "4000"]
    indexes = [
        (row["snapshotIndex"], row["specialIndex"]) for row in allocator["activeAllocations"]
    ]
    assert indexes == [("-2", "1"), ("0", "-1"), ("-1", "0")]


def test_an_unrecorded_release_leaks_nothing(db):
    profile = Profile()
    gpu = Allocator(profile)
    gpu.allocate(1, 7, 100, tf_op="first")
    gpu.heap -= 100
    gpu.allocate(2, 7, 300, tf_op="second")
    db.open(profile)
    assert db.rows("SELECT holder, bytes FROM memory_holders") == [("second", 300)]


def test_an_infinite_stat_leaves_the_json_valid(db):
    profile = Profile()
    profile.host(matrix_unit_utilization_percent=float("inf"))
    Allocator(profile).allocate(1, 7, 100, fragmentation=float("inf"))
    db.open(profile)
    assert db.value("SELECT json_valid(json) FROM memory_profile_json") == 1
    assert db.value("SELECT json_valid(json) FROM overview_page_json") == 1


def test_a_full_pool_has_no_fragmentation(db):
    """It reports 0 / 0, which XProf prints as "NaN"."""
    profile = Profile()
    Allocator(profile).allocate(1, 7, 100, fragmentation=float("nan"))
    db.open(profile)
    assert db.rows("SELECT fragmentation FROM memory_peaks") == [(None,)]
    document = json.loads(db.value("SELECT json FROM memory_profile_json"))
    allocator = document["memoryProfilePerAllocator"]["GPU_0_bfc"]
    assert allocator["profileSummary"]["peakStats"]["fragmentation"] == "NaN"
    assert allocator["sampledTimelineSnapshots"][0]["aggregationStats"]["fragmentation"] == "NaN"


def test_only_the_json_is_sampled(db):
    profile = Profile()
    gpu = Allocator(profile)
    for time in range(2500):
        gpu.allocate(time, time, 1)
    db.open(profile)
    assert db.value("SELECT count(*) FROM memory_profile_snapshots") == 2500
    document = json.loads(db.value("SELECT json FROM memory_profile_json"))
    samples = document["memoryProfilePerAllocator"]["GPU_0_bfc"]["sampledTimelineSnapshots"]
    # 500 boxes of two, then 500 of three; the last of each is the fullest.
    expected = [*range(1, 1000, 2), *range(1002, 2500, 3)]
    assert [int(sample["timeOffsetPs"]) for sample in samples] == expected


def test_hosts_without_allocator_events(db):
    db.open(Profile(hostname="idle"), two_steps())
    assert db.column("SELECT host FROM xprof_fact_allocators") == ["host1"]
    assert db.column("SELECT host FROM xprof_fact_memory_snapshot_peaks") == ["host1"]
    assert db.column("SELECT name FROM xprof_fact_module_events") == []
    assert json.loads(db.value("SELECT json FROM memory_profile_json WHERE host = 'host0'")) == {
        "memoryProfilePerAllocator": {},
        "numHosts": 1,
        "memoryIds": [],
        "version": 1,
        "hloModules": [],
    }


def test_bert_on_a_v100(db, corpus):
    db.open(corpus / "gpu-v100-tensorflow")
    assert db.rows(
        "SELECT allocator, peak_bytes, capacity_bytes, initial_bytes FROM memory_peaks LIMIT 1"
    ) == [("GPU_6_bfc", 6_210_111_488, 15_477_102_400, 4_013_337_088)]
    assert db.rows(
        "SELECT origin, bytes FROM memory_holders WHERE allocator = 'GPU_6_bfc' LIMIT 1"
    ) == [("preexisting", 4_013_337_088)]


@pytest.mark.parametrize(
    "run", ["gpu-v100-tensorflow", "gpu-mi300-jax-conv", "tpu-v6e-jax-4-chips", "tpu-v6e-torchxla"]
)
def test_holders_add_up_to_the_peak(db, corpus, run):
    db.open(corpus / run)
    held = db.rows("SELECT allocator, sum(bytes) FROM memory_holders GROUP BY 1 ORDER BY 1")
    assert held == db.rows("SELECT allocator, peak_bytes FROM memory_peaks ORDER BY 1")
    assert db.value("SELECT min(bytes) FROM memory_holders") > 0
