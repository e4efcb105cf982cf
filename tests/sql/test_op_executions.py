"""What counts as one execution of an op, and as its time, on each kind of device."""

import random

import pytest

from support import CORPUS_RUNS, US, Profile, Ref, Uint

OPS = "SELECT op, executions, events, self_us FROM op_stats"


@pytest.mark.parametrize("order", [1, -1], ids=["sorted", "unsorted"])
def test_tpu_ops_nest_on_the_device_clock(db, order):
    profile = Profile()
    tpu = profile.tpu()
    spans = [("while", 0, 100), ("call", 10, 50), ("fusion", 10, 20), ("fusion", 70, 30)]
    for name, start, duration in spans[::order]:
        clock = {"device_offset_ps": Uint(start * US), "device_duration_ps": Uint(duration * US)}
        tpu.op(name, 900 * US, 1, clock, category=name, flops=10)
    tpu.line("Async XLA Ops").event(tpu.op_type("copy-start"), 0, 500 * US)
    db.open(profile)
    db.check(
        "SELECT op, executions, self_us, flops FROM op_stats",
        """
        op     | executions | self_us | flops
        fusion | 2          | 50      | 10
        call   | 1          | 30      | NULL
        while  | 1          | 20      | NULL
        """,
    )


def test_a_tpu_op_may_be_stored_after_ops_that_it_precedes_or_contains(db):
    profile = Profile()
    for name, start, duration in [("a", 0, 9), ("b", 20, 5), ("while", 10, 30), ("c", 30, 8)]:
        profile.tpu().op(name, start * US, duration * US, category=name)
    db.open(profile)
    assert db.rows("SELECT op, self_us FROM op_stats") == [
        ("while", 17),
        ("a", 9),
        ("c", 8),
        ("b", 5),
    ]
    assert db.value("SELECT total_us FROM device_breakdown") == 40


def test_sparse_core_ops_have_rows_but_are_no_further_device(db):
    profile = Profile()
    tpu, core = profile.tpu(), profile.plane("/device:TPU:0 SparseCore 0")
    for step in range(2):
        tpu.step(step, step * 50 * US, 50 * US)
        tpu.op("fusion", step * 50 * US, 30 * US)
        gather = core.event_type("%fusion = f32[] fusion()", program_id=Uint(1))
        core.line("Sparse Core Ops").event(gather, step * 50 * US, 10 * US)
    db.open(profile)
    db.check(
        "SELECT op, on_sparse_core, per_step_us FROM op_stats",
        """
        op     | on_sparse_core | per_step_us
        fusion | 0              | 30
        fusion | 1              | 10
        """,
    )
    assert db.rows("SELECT device, events FROM xprof_fact_active_devices") == [
        ("TPU:0", 2),
        ("TPU:0 SparseCore 0", 2),
    ]


def run_kernels(profile, kernels, launch_thread="main"):
    """Launches and runs (kernel, op) pairs, one every 10 us."""
    for index, (kernel, op) in enumerate(kernels):
        start = index * 10 * US
        profile.host().launch(index + 1, start + US, US, thread=launch_thread)
        module = profile.module()
        profile.gpu().kernel(kernel, start, 4 * US, op=op, module=module, correlation_id=index + 1)


def test_without_annotations_an_execution_ends_when_its_first_kernel_recurs(db):
    profile = Profile()
    convolution = [("im2col", "conv"), ("gemm", "conv")]
    # The capture begins in the middle of an execution, and two others are adjacent.
    run_kernels(profile, [("gemm", "conv"), ("add", "add"), *convolution, *convolution])
    db.open(profile)
    assert db.rows(OPS) == [("conv", 3, 5, 20), ("add", 1, 1, 4)]


@pytest.mark.parametrize("launch_thread", ["main", "Host Threads/7"], ids=["cuda", "rocm"])
def test_kernels_launched_under_one_annotation_are_one_execution(db, launch_thread):
    profile = Profile()
    run_kernels(profile, [("radix_pass", "sort")] * 5, launch_thread)
    profile.host().line("main").event("sort", 0, 29 * US).event("sort", 30 * US, 19 * US)
    db.open(profile)
    assert db.rows(OPS) == [("sort", 2, 5, 20)]


def test_the_annotation_of_another_thread_does_not_join_executions(db):
    profile = Profile()
    run_kernels(profile, [("add", "add")] * 2)
    profile.host().line("main").event("add", 0, 5 * US).event("add", 10 * US, 5 * US)
    profile.host().line("other").event("add", 0, 50 * US)
    db.open(profile)
    assert db.rows(OPS) == [("add", 2, 2, 8)]


def test_every_gpu_event_has_a_row_and_derived_lines_have_none(db):
    profile = Profile()
    gpu = profile.gpu()
    gpu.kernel("k", 0, 7 * US, op="while::dot.1", module=profile.module("f", 1))
    gpu.kernel("k", 10 * US, 6 * US, op="dot.1", module=profile.module("g", 2))
    gpu.kernel("k", 20 * US, 5 * US, tf_op="dense/MatMul:MatMul")
    gpu.kernel("k", 30 * US, 4 * US, **{"level 0": Ref("dense/Relu:Relu")})
    gpu.kernel("plain", 40 * US, 3 * US, tf_op="XlaModule:")
    gpu.memcpy("H2D", 0, 2 * US)
    gpu.line("TensorFlow Ops", id=-559038734).event("dense/MatMul:MatMul", 20 * US, 5 * US)
    db.open(profile)
    db.check(
        "SELECT program_id, module, op, origin, category, scope, self_us FROM op_stats",
        """
        program_id | module | op           | origin    | category | scope | self_us
        '1'        | f      | dot.1        | hlo       | NULL     | NULL  | 7
        '2'        | g      | dot.1        | hlo       | NULL     | NULL  | 6
        NULL       | NULL   | dense/MatMul | framework | MatMul   | dense | 5
        NULL       | NULL   | dense/Relu   | framework | Relu     | dense | 4
        NULL       | NULL   | plain        | kernel    | kernel   | NULL  | 3
        NULL       | NULL   | MemcpyH2D    | kernel    | memcpy   | NULL  | 2
        """,
    )


def test_xla_cpu_ops_belong_to_their_ordinal_and_nest_on_their_thread(db):
    profile = Profile()
    host, module = profile.host(), profile.module()
    host.op("while", 0, 50 * US, module=module, thread="a", device_ordinal=0)
    host.op("dot", 10 * US, 20 * US, module=module, thread="a", device_ordinal=0)
    host.line("a").event("end: dot", 29 * US, US).event("data:Load", 60 * US, US)
    host.op("dot", 10 * US, 15 * US, module=module, thread="b", device_ordinal=10)
    host.op("dot", 30 * US, 5 * US, module=module, thread="b", device_ordinal=2)
    host.op("a_gpu_launch", 0, 99 * US, module=module, thread="c")
    db.open(profile)
    assert db.rows(OPS) == [("dot", 3, 3, 40), ("while", 1, 1, 30)]
    assert db.column("SELECT device FROM xprof_fact_active_devices") == ["CPU:0", "CPU:2", "CPU:10"]


def test_a_tensorflow_op_may_end_with_its_parent(db):
    profile = Profile()
    line = profile.host().line("tf_Compute")
    line.event("ExecutorState::Process", 0, 60 * US).event("loop:While", 0, 50 * US)
    line.event("loop/add:AddV2", 20 * US, 30 * US).event("Iterator::Batch", 70 * US, US)
    db.open(profile)
    assert db.rows(OPS) == [("loop/add", 1, 1, 30), ("loop", 1, 1, 20)]


def test_host_ops_that_launch_kernels_are_not_device_time(db):
    profile = Profile()
    profile.host().line("main").event("dense/MatMul:MatMul", 0, 50 * US)
    profile.gpu().kernel("gemm", 10 * US, 5 * US, tf_op="dense/MatMul:MatMul")
    db.open(profile)
    assert db.rows(OPS) == [("dense/MatMul", 1, 1, 5)]


def nested_spans(draw, start, end, depth=0):
    """Disjoint spans within [start, end), each followed by the spans nested in it."""
    edges = sorted(draw.randrange(start, end + 1) for _ in range(6))
    for first, last in zip(edges[::2], edges[1::2], strict=True):
        yield first, last - first, depth
        if depth < 3:
            yield from nested_spans(draw, first, last, depth + 1)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", ["tpu", "gpu", "cpu"])
def test_self_times_add_up_to_device_time_and_a_scope_covers_its_children(db, kind, seed):
    draw = random.Random(seed)
    profile = Profile()
    module = profile.module()
    stacks = ["/".join(["jit(f)", *draw.choices("abc", k=n % 4), "add"]) for n in range(12)]
    for number, stack in enumerate(stacks):
        module.entry.add(
            f"op.{number}", "iota", "f32[4]", op_name=stack, source=("m.py", number % 3)
        )
    busy = 0
    for device in range(3):
        spans = list(nested_spans(draw, 0, 1000 * US))
        if seed % 2:
            draw.shuffle(spans)
        for start, duration, depth in spans:
            number = draw.randrange(len(stacks))
            op = f"op.{number}"
            busy += duration if depth == 0 or kind == "gpu" else 0
            if kind == "tpu":
                profile.tpu(device).op(op, start, duration, tf_op=f"{stacks[number]}:")
            elif kind == "gpu":
                profile.gpu(device).kernel("k", start, duration, op=op, module=module, stream=depth)
            else:
                where = {"thread": f"{device}", "device_ordinal": device}
                profile.host().op(op, start, duration, module=module, **where)
    db.open(profile)
    assert db.value("SELECT sum(self_ps) FROM xprof_fact_executed_ops") == busy
    check_the_books(db, busy / US)


def check_the_books(db, device_us):
    for view in ("op_stats", "scope_stats", "source_stats"):
        assert db.value(f"SELECT sum(self_us) FROM {view}") == pytest.approx(device_us)
    scopes = db.rows("SELECT scope, self_us, total_us FROM scope_stats WHERE depth > 0")
    children = dict.fromkeys((scope for scope, _, _ in scopes), 0.0)
    for scope, _, total_us in scopes:
        if "/" in scope:
            children[scope.rpartition("/")[0]] += total_us
    for scope, self_us, total_us in scopes:
        assert total_us == pytest.approx(self_us + children[scope])


@pytest.mark.parametrize("run", [run for run in CORPUS_RUNS if run.startswith("gpu")])
def test_the_ops_of_real_gpus_hold_all_the_time_of_their_streams(db, corpus, run):
    db.open(corpus / run)
    streams = "SELECT sum(duration_ps) / 1e6 FROM xprof_events WHERE line LIKE 'Stream #%'"
    check_the_books(db, db.value(streams))


def test_a_real_convolution_of_two_kernels_counts_once(db, corpus):
    db.open(corpus / "gpu-mi300-jax-conv")
    db.check(
        OPS,
        """
        op                       | executions | events | self_us
        input_transpose_fusion   | 5          | 5      | 1950.960
        cudnn-conv.1.0           | 5          | 10     | 1539.832
        CopyDeviceToDevice       | 53         | 53     | 889.028
        input_transpose_fusion.1 | 5          | 5      | 69.261
        loop_transpose_fusion    | 5          | 5      | 26.440
        """,
    )


def test_a_real_tpu_waits_for_its_host_offload(db, corpus):
    first_chip = (corpus / "tpu-v6e-jax-4-chips" / "host0.xplane.pb").read_bytes()
    for chip in b"123":
        first_chip = first_chip.replace(b"/device:TPU:%c" % chip, b"/device:XYZ:%c" % chip)
    db.open(first_chip)
    db.check(
        """SELECT category, sum(self_us) / 1e6 AS seconds FROM op_stats
           GROUP BY category ORDER BY seconds DESC LIMIT 3""",
        """
        category    | seconds
        copy-done   | ~76.010
        loop fusion | ~2.405
        all-reduce  | ~0.365
        """,
    )
