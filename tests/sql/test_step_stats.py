"""Steps from markers, and steps inferred where there are none."""

import pytest

from support import US, Profile, Uint

STEPS = "SELECT device, step, start_ps / 1e6 AS start_us, duration_us, origin FROM step_stats"


def run_on_gpu(profile, name, program_id, start_us, ops, device=0):
    """Runs `ops`, each for 8 of 10 µs, and returns when the next one could start."""
    module = profile.module(name, program_id)
    for op in ops:
        profile.gpu(device).kernel(op, start_us * US, 8 * US, op=op, module=module)
        start_us += 10
    return start_us


@pytest.mark.parametrize(
    ("run", "devices", "steps", "origin"),
    [
        ("cpu-jax-base", 1, 12, "marker"),
        ("cpu-jax-slow-mlp", 1, 8, "marker"),
        ("cpu-jax-4-devices", 4, 4, "marker"),
        ("cpu-jax-no-markers", 1, 9, "inferred"),
        ("cpu-tensorflow", 1, 8, "marker"),
        ("gpu-amd-jax-fused-attention", 1, 5, "inferred"),
        ("gpu-mi300-jax-conv", 1, 5, "inferred"),
        ("tpu-steps-2-hosts", 8, 103, "marker"),
        ("tpu-v6e-jax-4-chips", 4, 100, "inferred"),
        ("tpu-v6e-torchxla", 1, 12, "inferred"),
    ],
)
def test_step_counts_of_real_profiles(db, corpus, run, devices, steps, origin):
    db.open(corpus / run)
    per_device = "SELECT count(*), min(origin), max(origin) FROM step_stats GROUP BY host, device"
    assert db.rows(per_device) == [(steps, origin, origin)] * devices


def test_a_stored_gpu_step(db, corpus):
    db.open(corpus / "gpu-v100-tensorflow")
    db.check(
        "SELECT total_us, idle_us FROM step_breakdown WHERE device = 'GPU:6'",
        """
        total_us | idle_us
        ~21310.4 | ~6410.4
        """,
    )


def test_a_cpu_step_is_its_marker_and_none_is_dropped(db):
    profile = Profile()
    for step in range(3):
        profile.host().step(40 + step, step * 100 * US, 90 * US)
        profile.host().op(
            "dot.1", (step * 100 + 20) * US, 50 * US, module=profile.module(), device_ordinal=0
        )
    db.open(profile)
    db.check(
        "SELECT device, step, duration_us, period_us, origin, name FROM step_stats",
        """
        device | step | duration_us | period_us | origin | name
        CPU:0  | 40   | 90.0        | 100.0     | marker | train
        CPU:0  | 41   | 90.0        | 100.0     | marker | train
        CPU:0  | 42   | 90.0        | NULL      | marker | train
        """,
    )


def test_a_cpu_step_outlasts_a_marker_that_only_dispatches(db):
    profile = Profile()
    for step in range(3):
        profile.host().step(step, step * 2 * US, 2 * US)
        start, module = (1 + step * 100) * US, profile.module()
        profile.host().op("dot.1", start, 100 * US, module=module, device_ordinal=0, run_id=step)
    db.open(profile)
    assert db.column("SELECT duration_us FROM step_stats") == [101, 100, 100]


def test_markers_without_device_work_are_steps(db):
    profile = Profile()
    profile.host().step(7, 0, 5 * US)
    profile.host().step(7, US, 6 * US, thread="worker")
    db.open(profile)
    assert db.rows(STEPS) == [(None, 7, 0, 7, "marker")]


def test_a_gpu_step_is_what_its_marker_launched(db):
    profile = Profile()
    host, gpu = profile.host(), profile.gpu()
    gpu.kernel("before_the_capture", 2 * US, 50 * US, correlation_id=99)
    for step in range(2):
        host.step(step + 10, step * 10 * US, 10 * US)
        for kernel in range(2):
            launch = 1 + 2 * step + kernel
            host.launch(launch, (step * 10 + kernel + 1) * US, US // 2)
            gpu.kernel("k", launch * 100 * US, 80 * US, correlation_id=launch)
    host.launch(5, 30 * US, US)
    gpu.kernel("evaluation", 900 * US, 80 * US, correlation_id=5)
    db.open(profile)
    assert db.rows(STEPS) == [("GPU:0", 10, 100, 180, "marker"), ("GPU:0", 11, 300, 180, "marker")]


def test_a_gpu_step_follows_links_to_a_thread_that_launches_later(db):
    profile = Profile()
    host = profile.host()
    for step in range(2):
        host.step(step, step * 10 * US, 10 * US)
        host.line("main").event("Schedule", (step * 10 + 1) * US, US, _pt=5, _p=step + 1)
        host.line("worker").event("Run", (step * 10 + 12) * US, 5 * US, _ct=5, _c=step + 1)
        host.launch(step + 1, (step * 10 + 13) * US, US, thread="worker")
        profile.gpu().kernel("k", (step + 1) * 100 * US, 80 * US, correlation_id=step + 1)
    db.open(profile)
    assert db.rows(STEPS) == [("GPU:0", 0, 100, 80, "marker"), ("GPU:0", 1, 200, 80, "marker")]


def enqueue_on_tpu(profile, run_id, start_us, duration_us, *, host_us=None, steps_line=True):
    """One execution of a program, linked to the host as the TPU runtime links it."""
    ids = {"queue_id": 0, "run_id": run_id}
    tpu = profile.tpu()
    if host_us is not None:
        line = profile.host().line("main")
        line.event("DoEnqueueProgram", host_us * US, US, device_ordinal=0, **ids)
    if steps_line:
        tpu.step(run_id, start_us * US, duration_us * US)
    tpu.module("jit_step", start_us * US, duration_us * US, **ids)
    tpu.op("fusion.1", start_us * US, duration_us * US)


def test_tpu_steps_take_their_annotations_number_and_span_its_programs(db):
    profile = Profile()
    enqueue_on_tpu(profile, 1, 0, 100)  # Queued before the capture began.
    for step in range(2):
        profile.host().step(500 + step, step * 10 * US, 8 * US)
        enqueue_on_tpu(profile, 2 + 3 * step, 100 + step * 110, 10, host_us=step * 10 + 1)
        enqueue_on_tpu(profile, 3 + 3 * step, 110 + step * 110, 90, host_us=step * 10 + 3)
        enqueue_on_tpu(profile, 4 + 3 * step, 201 + step * 110, 2)  # Metrics, say.
    db.open(profile)
    assert db.rows("SELECT step, start_ps / 1e6, duration_us FROM step_stats") == [
        (499, 0, 100),
        (500, 100, 100),
        (501, 210, 100),
    ]


def test_tpu_steps_without_a_steps_line_are_the_annotated_modules(db):
    profile = Profile()
    for step in range(2):
        profile.host().step(step + 3, step * 10 * US, 8 * US)
        enqueue_on_tpu(
            profile, step + 1, (step + 1) * 100, 70, host_us=step * 10 + 1, steps_line=False
        )
    db.open(profile)
    assert db.rows(STEPS) == [("TPU:0", 3, 100, 70, "marker"), ("TPU:0", 4, 200, 70, "marker")]


def test_inferred_tpu_steps_go_by_the_device_clock(db):
    profile = Profile()
    tpu = profile.tpu()
    for step, host_us in enumerate([1000, 1130, 1200]):
        tpu.line("XLA Modules").event("jit_f(1)", host_us * US, 60 * US)
        tpu.op("fusion.1", host_us * US, 60 * US, {"device_offset_ps": Uint(step * 100 * US)})
    db.open(profile)
    assert db.rows("SELECT start_ps / 1e6, duration_us, name FROM step_stats") == [
        (1000, 100, "jit_f"),
        (1130, 100, "jit_f"),
        (1200, 60, "jit_f"),
    ]


def test_modules_that_reach_far_beyond_the_recorded_ops_are_cut(db):
    profile = Profile()
    for start, end in [(0, 1000), (1000, 1100), (1100, 1200), (1200, 2000)]:
        profile.tpu().module("jit_f", start * US, (end - start) * US)
    for start in range(950, 1250, 50):
        profile.tpu().op("fusion.1", start * US, 50 * US)
    db.open(profile)
    assert db.column("SELECT duration_us FROM step_stats") == [50, 100, 100, 50]


def test_an_inferred_step_is_the_sequence_around_the_largest_module(db):
    profile = Profile()
    run_on_gpu(profile, "jit_init", 1, 0, [f"rng.{i}" for i in range(12)])
    for start in (200, 300, 400):
        start = run_on_gpu(profile, "jit_augment", 2, start, ["crop"])
        start = run_on_gpu(profile, "jit_grad", 3, start, ["a", "b", "c"])
        run_on_gpu(profile, "jit_update", 4, start, ["adam"])
    db.open(profile)
    db.check(
        "SELECT step, start_ps / 1e6 AS start_us, duration_us, origin, name FROM step_stats",
        """
        step | start_us | duration_us | origin   | name
        0    | 200.0    | 100.0       | inferred | jit_grad
        1    | 300.0    | 100.0       | inferred | jit_grad
        2    | 400.0    | 48.0        | inferred | jit_grad
        """,
    )


def test_a_loop_that_opens_the_module_is_not_a_step(db):
    profile = Profile()
    for start in (0, 200, 400):
        run_on_gpu(profile, "jit_step", 1, start, ["body.1", "body.2"] * 4 + ["loss", "update"])
    db.open(profile)
    assert db.column("SELECT start_ps / 1e6 FROM step_stats") == [0, 200, 400]


def test_a_capture_that_ends_within_an_execution(db):
    profile = Profile()
    for start, ops in ((0, "abcd"), (100, "abcd"), (200, "ab")):
        run_on_gpu(profile, "jit_step", 1, start, ops)
    db.open(profile)
    assert db.column("SELECT duration_us FROM step_stats") == [100, 100, 18]


def test_steps_of_cuda_graphs(db):
    profile = Profile()
    module = profile.module()
    for step in range(4):
        for i, name in enumerate(["nvjet_tst", "loop_add_fusion", "nvjet_tst"]):
            span = ((step * 100 + i * 10) * US, 8 * US)
            graph = {"correlation_id": step + 1, "cuda_graph_id": 1}
            profile.gpu().kernel(name, *span, op="command_buffer", module=module, **graph)
    db.open(profile)
    assert db.column("SELECT duration_us FROM step_stats") == [100, 100, 100, 28]


def test_kernels_outside_xla_give_steps_only_if_they_repeat(db):
    once, repeated = Profile(), Profile()
    for i, name in enumerate("abc"):
        once.gpu().kernel(name, i * 10 * US, US)
    for i, name in enumerate("abcabc"):
        repeated.gpu().kernel(name, i * 10 * US, US)
    db.open(once, name="once")
    db.open(repeated, name="repeated")
    assert db.rows("SELECT run, duration_us FROM step_stats") == [
        ("repeated", 30),
        ("repeated", 21),
    ]


def test_step_summary(db):
    profile = Profile()
    for device, lengths in enumerate([(10, 20, 90), (30, 40, 50)]):
        for step, length in enumerate(lengths):
            profile.tpu(device).step(step, step * 100 * US, length * US)
            profile.tpu(device).op("fusion.1", step * 100 * US, US)
    db.open(profile)
    assert db.records("SELECT * FROM step_summary") == [
        {
            "run": "run",
            "steps": 3,
            "devices": 2,
            "device_steps": 6,
            "origin": "marker",
            "median_us": 35,
            "avg_us": 40,
            "min_us": 10,
            "max_us": 90,
            "pause_us": (90 + 80 + 70 + 60) / 4,
        }
    ]
    assert db.value("SELECT sum(duration_ps) FROM xprof_fact_device_steps") == 240 * US
