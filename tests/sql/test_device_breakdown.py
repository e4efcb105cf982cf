"""What a device's time is classed as, and that the parts add up."""

import random
from collections import Counter

import pytest

from support import CORPUS_RUNS, NS, US, Profile

PARTS = "compute_us, exposed_comm_us, exposed_memcpy_us, idle_us, total_us"


def parts(db):
    [row] = db.rows(f"SELECT {PARTS} FROM device_breakdown")
    return row


def test_compute_hides_communication_and_both_hide_copies(db):
    profile = Profile()
    gpu = profile.gpu()
    gpu.kernel("gemm", 100 * US, 30 * US)
    gpu.kernel("ncclDevKernel_AllReduce", 120 * US, 30 * US, stream=3)
    gpu.memcpy("H2D", 140 * US, 15 * US)
    gpu.kernel("gemm", 195 * US, 5 * US)
    db.open(profile)
    assert parts(db) == (35, 20, 5, 40, 100)
    hidden = "SELECT hidden_comm_us, hidden_memcpy_us, idle_percent FROM device_breakdown"
    assert db.rows(hidden) == [(10, 10, 40)]
    assert db.rows("SELECT start_ps, comm_ps FROM xprof_fact_device_time") == [(100 * US, 30 * US)]


@pytest.mark.parametrize(
    ("kernel", "opcode", "column"),
    [
        ("copy_fusion", "fusion", "compute_us"),
        ("memcpy_like_fusion", "fusion", "compute_us"),
        ("AllReduceOneShotKernel", "all-reduce-start", "exposed_comm_us"),
        ("ncclDevKernel_SendRecv", "custom-call", "exposed_comm_us"),
        ("wrapped", "copy", "exposed_memcpy_us"),
        ("copy_fusion", None, "compute_us"),
        ("__amd_rocclr_copyBuffer.kd", None, "exposed_memcpy_us"),
        ("rccl_main_kernel", None, "exposed_comm_us"),
    ],
)
def test_a_kernel_is_classed_by_what_it_is_and_then_by_name(db, kernel, opcode, column):
    profile = Profile()
    if opcode:
        module = profile.module()
        fused = module.computation("fused")
        fused.parameter("p", "f32[8]")
        x = module.entry.parameter("x", "f32[8]")
        module.entry.add("op.1", opcode, "f32[8]", x, calls=[fused] * (opcode == "fusion"))
        profile.gpu().kernel(kernel, 0, 5 * US, op="op.1", module=module)
    else:
        profile.gpu().kernel(kernel, 0, 5 * US)
    db.open(profile)
    assert db.value(f"SELECT {column} FROM device_breakdown") == 5


def test_waits_inside_a_tpu_loop_are_exposed(db):
    profile = Profile()
    tpu = profile.tpu()
    tpu.op("while.1", 0, 100 * US, category="while")
    tpu.op("fusion.1", US, 20 * US)
    tpu.op("copy-done.1", 21 * US, 30 * US, category="copy-done")
    tpu.line("XLA TraceMe").event("barrier-cores", 51 * US, 9 * US)
    tpu.line("XLA TraceMe").event("dependency-wait", 60 * US, US)
    tpu.op("all-gather-done.1", 60 * US, 39 * US, category="all-gather-done")
    db.open(profile)
    assert parts(db) == (22, 48, 30, 0, 100)


@pytest.mark.parametrize(
    ("category", "text", "column"),
    [
        ("all-reduce-scatter fusion", "fusion(f32[8] %x), kind=kCustom", "exposed_comm_us"),
        ("async-done", "async-done(f32[8] %slice-start)", "exposed_memcpy_us"),
        ("infeed", "infeed(token[] %t)", "exposed_memcpy_us"),
        ("host recv-done", "recv-done(f32[8] %r), is_host_transfer=true", "exposed_memcpy_us"),
        (
            "host recv-done",
            'recv-done(f32[8] %r), a={b="xla_megascale_runtime"}',
            "exposed_comm_us",
        ),
        ("loop fusion", "fusion(f32[8] %all-reduce.1, f32[8] %copy-done)", "compute_us"),
    ],
)
def test_classes_of_tpu_ops(db, category, text, column):
    profile = Profile()
    profile.tpu().op("op.1", 0, 5 * US, category=category, text=f"%op.1 = f32[8]{{0}} {text}")
    db.open(profile)
    assert db.value(f"SELECT {column} FROM device_breakdown") == 5


def test_waiting_for_a_tensorflow_iterator_is_not_compute(db):
    profile = Profile()
    thread = profile.host().line("tf_Compute/1")
    thread.event("dense/MatMul:MatMul", 0, 10 * US)
    thread.event("IteratorGetNext:IteratorGetNext", 10 * US, 80 * US)
    thread.event("dense/MatMul:MatMul", 90 * US, 10 * US)
    db.open(profile)
    assert parts(db) == (20, 0, 0, 80, 100)
    assert db.column("SELECT cause FROM idle_gaps") == ["input"]


def test_host_offload_on_a_real_tpu(db, corpus):
    db.open(corpus / "tpu-v6e-jax-4-chips")
    # Compute is 2.405 s of fusions and a broadcast of 0.004 s. Communication is 0.365 s of
    # all-reduce and 0.025 s at the barriers before it.
    db.check(
        """SELECT compute_us / 1e6 AS compute, exposed_comm_us / 1e6 AS comm,
           exposed_memcpy_us / 1e6 AS copies FROM device_breakdown WHERE device = 'TPU:0'""",
        """
        compute | comm   | copies
        ~2.409  | ~0.390 | ~76.010
        """,
    )


@pytest.mark.parametrize("run", CORPUS_RUNS)
def test_the_books_of_real_profiles(db, corpus, run):
    db.open(corpus / run)
    rows = db.rows(
        f"""SELECT {PARTS}, (SELECT total(duration_us) FROM idle_gaps AS gap
                             WHERE gap.host = device.host AND gap.device = device.device)
            FROM device_breakdown AS device"""
    )
    assert rows
    for *split, total, gaps in rows:
        assert min(split) >= 0
        assert sum(split) == pytest.approx(total, rel=1e-12)
        assert gaps == pytest.approx(split[-1], rel=1e-9)


def random_gpu(generator):
    """Returns a profile, and what the GPU does in each busy nanosecond."""
    profile = Profile()
    busy = {}
    for _ in range(generator.randint(1, 150)):
        start, length = generator.randrange(2000), generator.randint(1, 30)
        kind = generator.choice(["compute", "comm", "memcpy"])
        stream = generator.randint(1, 3)
        if kind == "memcpy":
            profile.gpu().memcpy("D2D", start * NS, length * NS, stream=3 + stream)
        else:
            name = {"compute": "kernel", "comm": "ncclKernel"}[kind]
            profile.gpu().kernel(name, start * NS, length * NS, stream=stream)
        for time in range(start, start + length):
            busy[time] = min(busy.get(time, kind), kind, key=["compute", "comm", "memcpy"].index)
    return profile, busy


def split_of(busy, start, end):
    counts = Counter(busy.get(time, "idle") for time in range(start, end))
    return tuple(counts[kind] * NS for kind in ("compute", "comm", "memcpy", "idle"))


@pytest.mark.parametrize("seed", range(20))
def test_random_streams_match_a_count_of_nanoseconds(db, seed):
    generator = random.Random(seed)
    profile, busy = random_gpu(generator)
    steps = [(start, start + generator.randint(1, 900)) for start in range(0, 2000, 250)]
    for number, (start, end) in enumerate(steps):
        profile.gpu().line("Steps", id=-559038737).event(
            str(number), start * NS, (end - start) * NS
        )
    db.open(profile)

    columns = "compute_ps, exposed_comm_ps, exposed_memcpy_ps, idle_ps"
    whole = split_of(busy, min(busy), max(busy) + 1)
    assert db.rows(f"SELECT {columns} FROM xprof_fact_device_time") == [whole]
    assert db.rows(f"SELECT {columns} FROM xprof_fact_gpu_timelines") == [whole]
    assert db.rows(f"SELECT {columns} FROM xprof_fact_step_time") == [
        split_of(busy, *step) for step in steps
    ]
    gaps = db.rows("SELECT start_ps / 1000, duration_ps / 1000 FROM xprof_fact_idle_gaps")
    idle = [time for start, length in gaps for time in range(start, start + length)]
    assert idle == [time for time in range(min(busy), max(busy)) if time not in busy]
    assert db.value("SELECT total(duration_ps) FROM xprof_fact_idle_totals") == whole[-1]
