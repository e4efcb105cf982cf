"""Grouping and derived lines. Each expected table is XProf's trace of the same profile."""

import pytest

from support import NS, US, Profile, Uint

START, STOP = "ThreadpoolListener::StartRegion", "ThreadpoolListener::StopRegion"
GROUPS = "SELECT name, group_id FROM xprof_timeline ORDER BY start_ps, duration_ps DESC"


def on_line(line):
    return f"""SELECT name, start_ps / 1e6 AS start, duration_ps / 1e6 AS us, group_id
        FROM xprof_timeline WHERE line = '{line}' ORDER BY start_ps, duration_ps DESC"""


def test_a_step_takes_in_what_it_encloses_and_what_it_is_linked_to(db):
    profile = Profile()
    host = profile.host()
    host.step(7, US, 10 * US)
    main = host.line("main").event("queue", 2 * US, US, _pt=5, _p=1)
    main.event("async", 4 * US, US, _a=1).event("after", 12 * US, US)
    worker = host.line("worker").event("task", 20 * US, 5 * US, _ct=5, _c=Uint(1))
    worker.event("inside", 21 * US, US).event("other type", 30 * US, US, _ct=6, _c=1)
    db.open(profile)
    db.check(
        "SELECT name, group_id, step, step_name FROM xprof_timeline ORDER BY start_ps",
        """
        name       | group_id | step | step_name
        train      | 0        | 7    | train 7
        queue      | 0        | 7    | train 7
        async      | NULL     | NULL | NULL
        after      | NULL     | NULL | NULL
        task       | 0        | 7    | train 7
        inside     | 0        | 7    | train 7
        other type | NULL     | NULL | NULL
        """,
    )


def test_higher_root_levels_go_first_and_a_root_inside_its_like_starts_nothing(db):
    profile = Profile()
    line = profile.host().line("main")
    line.event("zero", US, US, _r=0).event("user", 3 * US, US, _r=-1)
    line.event("outer", 10 * US, 9 * US, _r=1).event("inner", 11 * US, US, _r=1)
    line.event("ProcessBatch", 13 * US, US).event("TraceContext", 20 * US, US)
    db.open(profile)
    assert db.rows(GROUPS) == [
        ("zero", 3), ("user", 4), ("outer", 1), ("inner", 1), ("ProcessBatch", 0),
        ("TraceContext", 2),
    ]  # fmt: skip


def test_a_root_that_is_linked_back_to_itself_still_starts_a_group(db):
    profile = Profile()
    line = profile.host().line("main")
    line.event("root", US, 5 * US, _r=1, _ct=0, _c=1).event("back", 2 * US, US, _pt=0, _p=1)
    db.open(profile)
    assert db.rows(GROUPS) == [("root", 0), ("back", 0)]


@pytest.mark.parametrize(("ends", "grouped"), [(63, 63), (64, 0)])
def test_a_link_with_64_ends_on_both_sides_is_ignored(db, ends, grouped):
    profile = Profile()
    host = profile.host()
    host.step(0, US, 100 * US)
    for i in range(ends):
        host.line("main").event("producer", (2 + i) * US, NS, _pt=0, _p=1)
        host.line("worker").event("consumer", (2 + i) * US, NS, _ct=0, _c=1)
    db.open(profile)
    assert db.value("SELECT count(group_id) FROM xprof_timeline WHERE line = 'worker'") == grouped


def test_the_iterations_of_a_tensorflow_loop_replace_marked_steps(db):
    profile = Profile()
    host = profile.host()
    host.step(0, US, 50 * US)
    for thread, start, function, iteration in (
        ("a", 10, 1, 1), ("a", 20, 1, 0), ("b", 12, 1, 1), ("b", 30, 2, 0), ("b", 40, 3, 1),
    ):  # fmt: skip
        host.line(thread).event(
            "ExecutorState::Process", start * US, US, id=function, iter_num=iteration
        )
    host.line("data").event("InstantiatedCapturedFunction::Run", 60 * US, US, id=3)
    db.open(profile)
    assert db.column("SELECT step_name FROM xprof_timeline ORDER BY start_ps") == [
        None, "1", "1", "0", None, None, None,
    ]  # fmt: skip


def test_the_name_of_a_loop_op_turns_grouping_off(db):
    profile = Profile()
    profile.host().step(0, US, US)
    profile.host().event_type("ForOp")
    db.open(profile)
    assert db.rows(GROUPS) == [("train", None)]


def test_a_file_that_was_grouped_is_left_alone(db):
    profile = Profile()
    profile.host().line("main").event("train", US, US, _r=1, group_id=9)
    profile.gpu().kernel("k", 3 * US, US, tf_op="a/b:Mul", group_id=9)
    db.open(profile)
    assert db.rows(GROUPS) == [("train", 9), ("k", 9)]


def test_a_kernel_is_eager_under_the_nearest_single_op_execution(db):
    profile = Profile()
    host = profile.host()
    main = host.line("main").event("EagerExecute", US, 9 * US, is_func=0)
    host.launch(1, 2 * US, US)
    main.event("EagerExecute", 4 * US, 4 * US, is_func=1)
    host.launch(2, 5 * US, US)
    for number in (1, 2, 3):
        profile.gpu().kernel("k", (20 + number) * US, NS, correlation_id=number)
    db.open(profile)
    db.check(
        """SELECT json_extract(kernel.stats, '$.is_eager') AS eager, launch.start_ps / 1e6 AS at
        FROM xprof_timeline AS kernel
        LEFT JOIN xprof_events AS launch ON launch.event_id = kernel.launch_id
        WHERE device = 'GPU:0'""",
        """
        eager | at
        1     | 2.0
        0     | 5.0
        0     | NULL
        """,
    )


def test_a_thread_pool_region_runs_from_the_last_start_and_only_nests(db):
    profile = Profile()
    host = profile.host()
    host.step(0, US, 5 * US)
    host.line("main").event("ThreadpoolListener::Record", 2 * US, 0, _pt=15, _p=1)
    pool = host.line("pool").event(START, 20 * US, 0, _ct=15, _c=1).event("work", 21 * US, US)
    pool.event(STOP, 26 * US, 0).event(STOP, 28 * US, 0)
    db.open(profile)
    db.check(
        on_line("pool"),
        f"""
        name                       | start | us  | group_id
        ThreadpoolListener::Region | 20.0  | 8.0 | NULL
        ThreadpoolListener::Region | 20.0  | 6.0 | NULL
        {START}                    | 20.0  | 0.0 | 0
        work                       | 21.0  | 1.0 | NULL
        {STOP}                     | 26.0  | 0.0 | NULL
        {STOP}                     | 28.0  | 0.0 | NULL
        """,
    )


def test_tpu_steps_merge_by_group_and_ops_follow_them(db):
    profile = Profile()
    host, tpu = profile.host(), profile.tpu()
    host.step(5, US, 9 * US)
    for run in (1, 2):
        host.line("main").event(
            "DoEnqueueProgram", 2 * run * US, US, device_ordinal=0, queue_id=0, run_id=run + 2**27
        )
    for run in (0, 1, 2):
        tpu.step(run, (100 + 20 * run) * US, 10 * US)
        tpu.module("m", (100 + 20 * run) * US, 10 * US, queue_id=0, run_id=run)
        tpu.op("a", (101 + 20 * run) * US, US)
    db.open(profile)
    assert db.rows(on_line("Steps")) == [("1", 120.0, 30.0, 0)]
    assert db.column("SELECT group_id FROM xprof_timeline WHERE op = 'a'") == [None, 0, 0]
    stats = "SELECT json_extract(stats, '$.' || ?) FROM xprof_timeline WHERE name = ?"
    assert db.column(stats, "device_duration_ps", "1") == [30 * US]
    assert db.column(stats, "run_id", "DoEnqueueProgram") == [1, 2]


def test_tpu_cores_that_the_host_did_not_reach_count_their_modules_in_lockstep(db):
    profile = Profile()
    profile.host().step(0, US, US)
    for core in (0, 1):
        for start in (10, 20):
            profile.tpu(core).module("m", (start + core) * US, 5 * US)
    db.open(profile)
    assert [group for _, group in db.rows(GROUPS)] == [0, 1, 1, 2, 2]


def test_tpu_scopes_join_ops_unless_a_long_pause_lies_between(db):
    profile = Profile()
    tpu = profile.tpu()
    tpu.op("x", 0, 2 * US, tf_op="net/a/add:", source="m.py:3")
    tpu.op("y", 2 * US, 2 * US, tf_op="net/a/mul:", source="m.py:3")
    tpu.op("y", 50 * US, US)
    db.open(profile)
    db.check(
        on_line("Framework Name Scope"),
        """
        name | start | us    | group_id
        net  | 0.0   | 4.0   | NULL
        a    | 0.0   | 3.999 | NULL
        net  | 50.0  | 1.0   | NULL
        a    | 50.0  | 0.999 | NULL
        """,
    )
    ops = "SELECT display_name FROM xprof_timeline WHERE line = 'Framework Ops'"
    assert db.column(ops) == ["add", "mul", "mul"]
    assert db.rows(on_line("Source code")) == [("m.py:3", 0, 4, None), ("m.py:3", 50, 1, None)]


def test_host_offloads_pair_up_and_take_the_first_free_row(db):
    profile = Profile()
    for op, start, us in (
        ("copy-done.9", 1, 1), ("copy-start", 10, 1), ("copy-start.1", 11, 1),
        ("copy-done", 12, 1), ("copy-done.1", 13, 1),
        # Equal starts: XProf takes the shorter first, whatever the order in the file.
        ("copy-done.2", 20, 2), ("copy-start.2", 20, 0),
    ):  # fmt: skip
        profile.tpu().op(op, start * US, us * US, text=f"%{op} = f32[8]{{0:S(5)}}")
    db.open(profile)
    db.check(
        """SELECT line, display_name, start_ps / 1e6 AS start, duration_ps / 1e6 AS us
        FROM xprof_timeline WHERE event_id IS NULL ORDER BY start_ps""",
        """
        line                   | display_name   | start | us
        Host Offload Ops row 0 | offload-copy.0 | 10.0  | 3.0
        Host Offload Ops row 1 | offload-copy.1 | 11.0  | 3.0
        Host Offload Ops row 0 | offload-copy.2 | 20.0  | 2.0
        """,
    )


@pytest.fixture
def gpu_run(db):
    profile = Profile()
    module = profile.module("jit_step", 1)
    x = module.entry.parameter("x", "f32[8]")
    module.entry.add("a", "negate", "f32[8]", x, op_name="p/q/neg", source=("/src/y.py", 4))
    module.entry.add("b", "abs", "f32[8]", x, op_name="p/abs")
    host, gpu = profile.host(), profile.gpu()
    host.step(3, US, 9 * US)
    for number in (1, 2):
        host.line("main").event(
            "launch", 3 * number * US, number * US, correlation_id=number, device_id=0
        )
    gpu.kernel("k1", 20 * US, US, op="a", module=module, correlation_id=1)
    gpu.kernel("k2", 22 * US, US, op="a", module=module, correlation_id=1)
    gpu.kernel("k3", 24 * US, US, op="b", module=module, correlation_id=2, cuda_graph_id=Uint(7))
    gpu.memcpy("D2H", 30 * US, US)
    db.open(profile)


@pytest.mark.usefixtures("gpu_run")
def test_a_gpu_gets_lines_for_its_steps_and_for_each_stream(db):
    db.check(
        """SELECT line, name, start_ps / 1e6 AS start, duration_ps / 1e6 AS us
        FROM xprof_timeline WHERE event_id IS NULL AND group_id = 0""",
        """
        line                           | name                     | start | us
        Steps                          | 0                        | 20.0  | 11.0
        Framework Name Scope - from #1 | p                        | 20.0  | 5.0
        Framework Name Scope - from #1 | q                        | 20.0  | 3.0
        Framework Ops - from #1        | p/q/neg:                 | 20.0  | 3.0
        Framework Ops - from #1        | p/abs:                   | 24.0  | 1.0
        XLA Modules - from #1          | jit_step(1)              | 20.0  | 5.0
        XLA Ops - from #1              | 1/a                      | 20.0  | 3.0
        XLA Ops - from #1              | 1/b                      | 24.0  | 1.0
        Source code - from #1          | y.py:4                   | 20.0  | 3.0
        Command Buffers - from #1      | Command Buffer 7         | 24.0  | 1.0
        Launch Stats                   | Launch Stats for train 3 | 3.0   | 5.0
        """.replace("| 0   ", "| '0' "),
    )
    assert db.value("SELECT stats FROM xprof_timeline WHERE line = 'Launch Stats'") == (
        '{"group_id":0,"num_launches":2,"max_launch_time_us":2.0,"avg_launch_time_us":1.5}'
    )


@pytest.mark.usefixtures("gpu_run")
def test_kernels_join_to_steps_and_ops(db):
    db.check(
        """SELECT kernels.name, device, step, op, category
        FROM xprof_timeline AS kernels
        JOIN xprof_step_stats USING (run, host, device, step)
        JOIN xprof_op_stats USING (run, program_id, op)
        ORDER BY kernels.start_ps""",
        """
        name | device | step | op | category
        k1   | GPU:0  | 3    | a  | non-fusion elementwise
        k2   | GPU:0  | 3    | a  | non-fusion elementwise
        k3   | GPU:0  | 3    | b  | non-fusion elementwise
        """,
    )


def test_two_runs_of_a_module_stay_apart_by_their_scope_ranges(db):
    profile = Profile()
    tree = profile.plane("/host:__ScopeRangeCallStack__")
    tree.stats.update({"kernel 1": 10, "kernel 2": 10, "kernel 3": 11})
    for number in (1, 2, 3):
        profile.gpu().kernel("k", number * US, US, hlo_module="m", scope_range_id=number)
    db.open(profile)
    assert db.rows(on_line("XLA Modules - from #1")) == [("m", 1, 2, None), ("m", 3, 1, None)]


def test_streams_beyond_sixteen_get_no_derived_lines(db):
    profile = Profile()
    for stream in range(102, 170):
        profile.gpu().kernel("k", US, US, op="a", stream=stream)
    db.open(profile)
    # They are equally busy, so this is the order in which XProf's unstable sort leaves them.
    lines = db.column("SELECT line FROM xprof_timeline WHERE event_id IS NULL")
    assert len(lines) == 16
    assert lines[:3] == [f"XLA Ops - from #{stream}" for stream in (144, 152, 151)]


def test_every_op_event_of_a_real_run_joins(db, sample):
    db.open(sample)
    assert db.value(
        """SELECT count(*) FROM xprof_timeline
        WHERE op IS NOT NULL AND op NOT IN (SELECT op FROM xprof_op_stats)"""
    ) == 0  # fmt: skip
    assert db.value("SELECT count(op) FROM xprof_timeline") >= db.value(
        "SELECT sum(executions) FROM xprof_op_stats"
    )
    stored = db.column("SELECT event_id FROM xprof_timeline WHERE line <> 'Steps' AND event_id")
    assert stored == db.column("SELECT event_id FROM xprof_events WHERE line <> 'Steps'")
