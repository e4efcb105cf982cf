"""XProf's steps: which there are, how their time is shared out, and how hosts are aligned."""

import random

from support import US, Profile


def cpu_steps(starts, durations=None):
    profile = Profile()
    for number, start in enumerate(starts):
        duration = durations[number] if durations else 90
        profile.host().step(number, start * US, duration * US, thread=str(number))
        profile.host().line(str(number)).event("work", (start + 1) * US, US)
    return profile


def grouped():
    """A profile that XProf takes for grouped already, so that `group_id` stats stand."""
    profile = Profile()
    profile.host().line("main").event("start", 0, 1, group_id=0)
    return profile


def run_op(tpu, name, start, duration, group=0, **description):
    tpu.op(name, start * US, duration * US, {"group_id": group}, **description)


def test_host_time_goes_to_the_highest_activity(db):
    profile = Profile(hostname="box")
    profile.host().step(7, 0, 100 * US)
    main = profile.host().line("main")
    main.event("work", 10 * US, 50 * US)
    main.event("IteratorGetNextOp::DoCompute", 20 * US, 10 * US)
    main.event("MemcpyHToD", 35 * US, 5 * US)
    main.event("MemcpyHToH", 45 * US, 2 * US)
    main.event("EagerExecute", 70 * US, 20 * US)
    db.open(profile)
    assert db.rows("SELECT step, name, duration_us FROM aligned_steps") == [(0, "train 7", 100)]
    db.check(
        "SELECT host_name, core_id, bottleneck, host_compute_us, input_us, all_others_us"
        " FROM pod_viewer",
        """
        host_name | core_id | bottleneck | host_compute_us | input_us | all_others_us
        box       | 1       | All others | 33              | 15       | 50
        """,
    )


def test_an_instant_lasts_until_its_activity_next_ends(db):
    profile = Profile()
    profile.host().step(0, 0, 100 * US)
    profile.host().line("main").event("instant", 10 * US, 0).event("work", 40 * US, 20 * US)
    db.open(profile)
    assert db.value("SELECT host_compute_us FROM pod_viewer") == 50


def test_only_the_last_stage_of_the_input_pipeline_is_waited_for(db):
    profile = grouped()
    profile.host().line("main").event("train", 0, 100 * US, group_id=0)
    stage = {"group_id": 0, "_ipl_stage_name": "map"}
    profile.host().line("main").event("Batch", 10 * US, 10 * US, stage, _pt=3, _p=9)
    profile.host().line("worker").event("Map", 30 * US, 40 * US, stage, _ct=3, _c=9)
    db.open(profile)
    assert db.value("SELECT input_us FROM pod_viewer") == 10


def test_the_ends_of_more_than_five_steps_are_dropped_except_in_pod_viewer(db):
    db.open(cpu_steps(range(0, 500, 100)), name="five")
    db.open(cpu_steps(range(0, 600, 100)), name="six")
    assert db.column("SELECT step FROM aligned_steps WHERE run = 'five'") == [0, 1, 2, 3, 4]
    assert db.column("SELECT step FROM aligned_steps WHERE run = 'six'") == [1, 2, 3, 4]
    assert db.column("SELECT step_num FROM pod_viewer WHERE run = 'six'") == [0, 1, 2, 3, 4, 5]


def test_a_gpu_step_runs_from_its_first_kernel_to_its_last(db):
    profile = Profile()
    kernels = [
        ("gemm_half", 20, 10),
        ("ncclAllReduce", 25, 15),
        ("MemcpyHToD", 50, 4),
        ("MemcpyH2D", 60, 2),
        ("MemcpyDToH", 70, 1),
    ]
    profile.host().step(0, 0, 100 * US)
    for launch, (name, start, duration) in enumerate(kernels, 1):
        profile.host().launch(launch, launch * US, 1)
        profile.gpu().kernel(name, start * US, duration * US, stream=launch, correlation_id=launch)
    profile.host().step(1, 100 * US, 100 * US)
    profile.host().launch(9, 101 * US, 1)
    profile.gpu().kernel("ncclAllReduce", 120 * US, US, correlation_id=9)
    db.open(profile)
    assert db.rows(
        "SELECT total_duration_us, device_compute_us, device_collectives_us, input_us, output_us,"
        " all_others_us FROM pod_viewer"
    ) == [(51, 12, 10, 4, 1, 24)]
    assert db.rows("SELECT group_id, position, all_16bit_ps FROM xprof_fact_step_db") == [
        (0, 0, 10 * US),
        (1, None, 0),
    ]


def test_tpu_cores_share_the_longest_marker_and_only_common_steps(db):
    profile = grouped()
    for index in (0, 1):
        tpu = profile.tpu(index, core_details={2: index})
        tpu.step(0, 0, (80 + 10 * index) * US, group_id=0)
        run_op(tpu, "while", 0, 50, category="while")
        run_op(tpu, "all-reduce.1", 5, 10 + index, category="all-reduce")
        run_op(tpu, "offload.call-done", 20, 7, category="custom-call")
    profile.tpu(0).step(1, 100 * US, 80 * US, group_id=1)
    run_op(profile.tpu(0), "fusion", 100, 1, group=1)
    db.open(profile)
    assert db.rows(
        "SELECT step_num, core_id, total_duration_us, device_compute_us, device_to_device_us,"
        " device_collectives_us, all_others_us FROM pod_viewer"
    ) == [(0, 0, 90, 33, 7, 10, 40), (0, 1, 90, 32, 7, 11, 40)]


def test_tpu_idle_time_is_put_down_to_the_hosts_input(db):
    profile = grouped()
    profile.host().line("main").event("IteratorGetNext", US, 30 * US, group_id=0)
    for index, busy in enumerate((40, 70)):
        profile.tpu(index).step(0, 0, 100 * US, group_id=0)
        run_op(profile.tpu(index), "fusion", 0, busy)
    db.open(profile)
    # 30 of the step's 60 idle µs are input, so half of each core's idle time is.
    assert db.rows("SELECT infeed_ps, idle_ps FROM xprof_fact_step_db_cores") == [
        (30 * US, 30 * US),
        (15 * US, 15 * US),
    ]
    assert db.rows("SELECT * FROM pod_viewer") == [], "no core has details"


def test_a_core_is_busy_while_its_innermost_op_is_not_a_wait(db):
    profile = Profile()
    tpu = profile.tpu(core_details={4: 0})
    tpu.module("jit_step", 0, 100 * US)
    tpu.op("while", 0, 30 * US, category="while")
    tpu.op("all-gather-done", 10 * US, 8 * US, category="async-done")
    tpu.op("opaque", 40 * US, 4 * US, category="custom-call")
    tpu.op("attention", 50 * US, 2 * US, category="custom-call", flops=1)
    sparse = profile.plane("/device:TPU:0 SparseCore 0", id=9, core_details={4: 0})
    sparse.line("TEC 0").event("module", 60 * US, 20 * US).event("gather", 65 * US, US)
    db.open(profile)
    assert db.column("SELECT chip_id FROM xprof_fact_tpu_cores") == [0, 0]
    assert db.rows("SELECT window_ps, busy_ps, certainly_busy_ps FROM xprof_fact_duty_cycles") == [
        (100 * US, 29 * US, 25 * US)
    ]


def test_hosts_are_aligned_by_time(db):
    db.open(cpu_steps([0, 100, 200, 300]), cpu_steps([210, 310, 410]))
    db.check(
        "SELECT step, host, group_id FROM aligned_steps",
        """
        step | host  | group_id
        0    | host0 | 2
        0    | host1 | 0
        1    | host0 | 3
        1    | host1 | 1
        """,
    )


def test_a_long_step_hides_the_pairs_inside_it_from_the_alignment(db):
    """No shift at all would overlap more, but XProf 2.24.4 never compares the two third steps."""
    db.open(cpu_steps([255, 355, 455], [90, 184, 94]), cpu_steps([225, 325, 425, 525]))
    assert db.column("SELECT group_id FROM aligned_steps WHERE host = 'host1'") == [1, 2, 3]


def test_a_host_without_steps_empties_the_run_unless_it_has_no_device(db):
    tpu_host = grouped()
    tpu_host.tpu().step(0, 0, 10 * US, group_id=4)
    run_op(tpu_host.tpu(), "fusion", 0, 1, group=4)
    idle_host = Profile()
    idle_host.tpu()
    db.open(Profile(hostname="coordinator"), tpu_host, name="coordinated")
    db.open(idle_host, tpu_host, name="idle")
    assert db.rows("SELECT run, step, host FROM aligned_steps") == [("coordinated", 0, "host1")]
    assert db.column(
        "SELECT json_array_length(json, '$.diagnostics.warnings') FROM pod_viewer_json ORDER BY run"
    ) == [0, 1]


def best_pairs(chief, other, duration):
    """The definition: try every shift, in XProf's order, and keep the first of the best."""

    def pairs(shift):
        return [(i + shift, i) for i in range(len(other)) if 0 <= i + shift < len(chief)]

    def overlap(shift):
        return sum(max(0, duration - abs(chief[c] - other[o])) for c, o in pairs(shift))

    return pairs(max([*range(len(chief)), *range(-1, -len(other), -1)], key=overlap))


def test_alignment_equals_trying_every_shift(db):
    for seed in range(20):
        rng = random.Random(seed)
        chief = [100 * slot + 50 for slot in sorted(rng.sample(range(2, 14), 5))]
        other = [
            100 * slot + rng.randrange(10) for slot in [0, *sorted(rng.sample(range(1, 20), 9)), 20]
        ]
        db.open(cpu_steps(chief), cpu_steps(other), name=f"seed{seed}")
        found = db.rows(
            "SELECT max(group_id) FILTER (WHERE host = 'host0'),"
            " max(group_id) FILTER (WHERE host = 'host1') - 1"
            " FROM aligned_steps WHERE run = ? GROUP BY step",
            f"seed{seed}",
        )
        assert found == best_pairs(chief, other[1:-1], 90), seed
