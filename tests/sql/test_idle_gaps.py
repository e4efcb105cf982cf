"""Why a device was idle."""

import pytest

from support import NS, US, Profile

VERDICTS = "SELECT cause, evidence FROM idle_gaps"


def gpu_with_gap(launch_us=1095):
    """A GPU that is idle from 100 to 1100 µs."""
    profile = Profile()
    profile.host().launch(1, 0, US)
    profile.gpu().kernel("a", 10 * US, 90 * US, correlation_id=1)
    profile.host().launch(2, launch_us * US, 2 * US)
    profile.gpu().kernel("b", 1100 * US, 100 * US, correlation_id=2)
    return profile


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ("IteratorGetNextOp::DoCompute", "input"),
        ("$dataloader.py:720 __next__", "input"),
        ("backend_compile", "compile"),
        ("$pxla.py:1209 compile", "compile"),
        ("cuMemcpyHtoDAsync_v2", "transfer"),
        ("cuMemcpyDtoDAsync_v2", "launch"),
        ("cuStreamSynchronize", "sync"),
        ("PjitFunction(train_step)", "launch"),
        ("save_checkpoint", "host"),
        ("$train.py:12 execute_callbacks", "host"),
    ],
)
def test_the_host_event_that_fills_a_gap_is_its_cause(db, event, cause):
    profile = gpu_with_gap()
    profile.host().line("main").event("$train_compile.py:1 main", 0, 1300 * US)
    profile.host().line("main").event(event, 200 * US, 800 * US)
    db.open(profile)
    assert db.rows("SELECT device, start_ps, duration_us, cause, evidence FROM idle_gaps") == [
        ("GPU:0", 100 * US, 1000, cause, event)
    ]


@pytest.mark.parametrize(
    ("event", "cause"),
    [("command_buffer::update", "launch"), ("custom-call.2", "launch"), ("CpuCallback", "host")],
)
def test_what_xla_does_within_a_program_is_launching(db, event, cause):
    profile = gpu_with_gap()
    profile.host().line("worker").event("jit_f:XLA GPU module", 150 * US, 948 * US)
    profile.host().line("worker").event(event, 200 * US, 800 * US)
    db.open(profile)
    assert db.rows(VERDICTS) == [(cause, event)]


def test_samples_of_counters_are_no_work(db):
    profile = gpu_with_gap()
    for time_us in (0, 600, 5000):
        profile.gpu().line("_counters_").event("dram__bytes_read.sum", time_us * US, 0)
    db.open(profile)
    assert db.column("SELECT duration_us FROM idle_gaps") == [1000]
    assert db.column("SELECT op FROM op_stats ORDER BY op") == ["a", "b"]


def test_with_nothing_else_on_the_host_the_launch_was_late(db):
    profile = gpu_with_gap()
    profile.host().step(0, 0, 1099 * US)
    profile.host().line("callbacks").event("System::Execute=>Done", 100 * US, 900 * US)
    db.open(profile)
    assert db.rows(VERDICTS) == [("launch", "cuLaunchKernel")]


def test_the_host_is_not_blamed_for_work_that_was_queued(db):
    profile = gpu_with_gap(launch_us=5)
    profile.host().line("main").event("IteratorGetNext", 100 * US, 990 * US)
    db.open(profile)
    assert db.rows(VERDICTS) == [("unknown", None)]


@pytest.mark.parametrize(
    ("thread", "end_us"), [("reader", 9000), ("tf_data_iterator_resource/1", 1000)]
)
def test_input_that_runs_beside_the_device_is_not_blamed(db, thread, end_us):
    profile = gpu_with_gap()
    profile.host().line(thread).event("Iterator::Prefetch::Map", 0, end_us * US)
    db.open(profile)
    assert db.rows(VERDICTS) == [("launch", "cuLaunchKernel")]


def test_dispatch_after_a_wait_for_the_device_is_the_fault_of_the_wait(db):
    profile = gpu_with_gap()
    profile.host().line("main").event("$api.py:3105 block_until_ready", 5 * US, 110 * US)
    profile.host().line("main").event("PjitFunction(f)", 120 * US, 990 * US)
    db.open(profile)
    assert db.rows(VERDICTS) == [("sync", "$api.py:3105 block_until_ready")]


def test_many_short_transfers_add_up(db):
    profile = gpu_with_gap()
    for start in range(100, 1000, 10):
        profile.host().line("main").event("DevicePutWithSharding", start * US, 8 * US)
    db.open(profile)
    assert db.rows(VERDICTS) == [("transfer", "DevicePutWithSharding")]


def test_a_tpu_is_idle_for_the_host_only_between_programs(db):
    profile = Profile()
    tpu = profile.tpu()
    for start in (0, 1000):
        tpu.module("jit_step", start * US, 300 * US)
        tpu.op("fusion.1", start * US, 100 * US)
        tpu.op("fusion.2", (start + 200) * US, 100 * US)
    profile.host().line("main").event("next_batch", 50 * US, 150 * US)
    profile.host().line("main").event("next_batch", 250 * US, 700 * US)
    db.open(profile)
    db.check(
        "SELECT step, duration_us, cause FROM idle_gaps",
        """
        step | duration_us | cause
        0    | 700.0       | input
        0    | 100.0       | unknown
        1    | 100.0       | unknown
        """,
    )
    db.check(
        "SELECT cause, gaps, idle_us, percent, longest_us, evidence FROM idle_causes",
        """
        cause   | gaps | idle_us | percent | longest_us | evidence
        input   | 1    | 700.0   | ~77.8   | 700.0      | next_batch
        unknown | 2    | 200.0   | ~22.2   | 100.0      | NULL
        """,
    )


def test_ticks_between_tpu_ops_share_a_row_per_step(db):
    profile = Profile()
    for step in range(2):
        profile.tpu().step(step, step * 100 * US, 100 * US)
        for op in range(50):
            profile.tpu().op(f"fusion.{op}", step * 100 * US + op * US, US - NS)
    db.open(profile)
    assert db.rows("SELECT step, gaps, duration_us FROM idle_gaps") == [
        (0, 1, 50.001),
        (0, 49, 0.049),
        (1, 49, 0.049),
    ]


def test_input_is_not_what_holds_up_the_real_v100(db, corpus):
    db.open(corpus / "gpu-v100-tensorflow")
    db.check(
        """SELECT total(duration_us) AS idle_us, max(duration_us) AS longest_us,
                  count(*) FILTER (WHERE duration_us < 50) AS short,
                  total(duration_us) FILTER (WHERE duration_us < 50) AS short_us,
                  total(duration_us) FILTER (WHERE cause = 'input') < 3205 AS input_is_minor
           FROM idle_gaps WHERE device = 'GPU:6' AND step = 0""",
        """
        idle_us | longest_us | short | short_us | input_is_minor
        ~6410.4 | ~2382.8    | 663   | ~3715.3  | 1
        """,
    )
