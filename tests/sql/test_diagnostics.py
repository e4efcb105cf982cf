"""A profile that opens, but leaves a view empty or partial, says why."""

import pytest

from support import MS, US, Profile, Uint, encode, write_run
from support.samples import gpu_training, tpu_training

START = 1_700_000_000 * 10**9


def found(db, code, *profiles):
    """The rows with that code as 'severity: message; advice'. The doctor must have them too."""
    db.open(*profiles)
    row = "SELECT severity || ': ' || message || '; ' || advice"
    rows = db.column(f"{row} FROM xprof_diagnostics WHERE code = ?", code)
    assert rows == db.column(f"{row} FROM xprof_diagnostics WHERE +code = ?", code)
    assert rows == db.column(f"{row} FROM xprof_doctor('run') WHERE code = ?", code)
    return rows


def on_gpu(*ops):
    """A profile whose program has these element-wise ops, and its module."""
    profile = Profile()
    module = profile.module("jit_step", 7)
    x = module.entry.parameter("x", "f32[8,8]")
    for op in ops:
        module.entry.add(op, "add", "f32[8,8]", x, x)
    return profile, module


def test_a_sound_capture_has_no_warning(db):
    db.open(gpu_training())
    assert db.rows("SELECT * FROM xprof_diagnostics WHERE severity IN ('error', 'warning')") == []


def test_the_recorder_s_own_errors_and_warnings(db):
    profile = tpu_training()
    profile.errors = ["CUPTI_ERROR_INSUFFICIENT_PRIVILEGES"] * 2
    profile.warnings = [f"dropped {n} events" for n in range(23)]
    [error] = found(db, "recorder_error", profile)
    assert error.startswith("error: CUPTI_ERROR_INSUFFICIENT_PRIVILEGES; totals are incomplete")
    assert "NVreg_RestrictProfilingToAdminUsers" in error
    warnings = found(db, "recorder_warning", profile)
    assert warnings[0].startswith("warning: dropped 0 events; totals are incomplete; capture fewer")
    assert warnings[20].startswith("warning: and 3 more")
    assert db.column("SELECT severity FROM xprof_diagnostics")[:2] == ["error", "warning"]


def test_an_empty_device_plane(db):
    profile = Profile()
    profile.tpu(0)
    [row] = found(db, "no_device_events", profile)
    assert row.startswith("warning: no op was recorded on /device:TPU:0; keep device_tracer_level")


def test_launches_without_a_device_plane(db):
    profile = Profile()
    profile.host().launch(1, 0, US)
    [row] = found(db, "no_device_events", profile)
    assert "the host launched work on a device" in row


def test_a_gpu_plugin_whose_profiler_did_not_start(db):
    profile = Profile()
    profile.plane("/host:metadata", gpu_version="cuda 13000")
    profile.host().line("main").event("PjRtCApiLoadedExecutable::Execute", 0, US)
    [row] = found(db, "no_device_events", profile)
    assert "the host launched work on a device" in row


def test_a_capture_of_the_host_alone_lacks_no_device(db):
    profile = Profile()
    profile.host().line("main").event("work", 0, US)
    assert found(db, "no_device_events", profile) == []
    assert len(found(db, "no_ops", profile)) == 1


def test_an_unused_gpu_beside_a_busy_one_is_normal(db):
    profile = Profile()
    profile.gpu(0).kernel("k", 0, US)
    profile.gpu(1)
    assert found(db, "no_device_events", profile) == []
    [row] = found(db, "unused_devices", profile)
    assert row.startswith("info: no op was recorded on /device:GPU:1;")


def test_no_steps_says_whether_they_could_be_inferred(db):
    assert found(db, "no_steps", tpu_training()) == []
    profile = Profile()
    tpu = profile.tpu()
    [row] = found(db, "no_steps", profile)
    assert row.startswith(
        "warning: the capture has no step markers, and no steps could be inferred"
    )
    assert "StepTraceAnnotation" in row
    for start in range(0, 4 * MS, MS):
        tpu.module("jit_step", start, 900 * US)
        tpu.op("fusion.1", start, 900 * US)
    [row] = found(db, "no_steps", profile)
    assert row.startswith("info: the capture has no step markers; 4 steps were inferred")


def test_missing_hlo_names_the_program_and_timings_stay(db):
    profile, module = on_gpu("add.1")
    profile.gpu().kernel("k", 0, 3 * US, op="add.1", module=module)
    assert found(db, "missing_hlo", profile) == []
    profile.modules.clear()
    [row] = found(db, "missing_hlo", profile)
    assert row.startswith("warning: the file lacks the HLO of these programs: jit_step(7);")
    assert db.rows("SELECT op, self_us FROM op_stats") == [("add.1", 3)]


@pytest.mark.parametrize("damage", ["bytes", "depth"])
def test_a_bad_program_costs_only_its_own_columns(db, damage):
    profile, module = on_gpu("add.1")
    other = profile.module("jit_other", 8)
    other.entry.parameter("y", "f32[]")
    profile.gpu().kernel("k", 0, 3 * US, op="add.1", module=module)
    profile.gpu().kernel("k", 3 * US, US, op="y", module=other)
    shape = {}
    for _ in range(101):
        shape = {4: shape}
    other.encode = lambda: b"\x0a\x7f" if damage == "bytes" else encode({1: {3: {2: {3: shape}}}})
    [row] = found(db, "missing_hlo", profile)
    assert "the HLO of these programs cannot be read: jit_other(8)" in row
    assert db.rows("SELECT op, self_us, flops FROM op_stats") == [("add.1", 3, 64), ("y", 1, None)]


def test_only_the_doctor_reads_programs_that_never_ran(db):
    profile = gpu_training()
    profile.module("jit_init", 99).encode = lambda: b"\x0a\x7f"
    db.open(profile)
    assert db.rows("SELECT * FROM xprof_diagnostics WHERE code = 'missing_hlo'") == []
    assert "jit_init(99)" in db.value(
        "SELECT message FROM xprof_doctor('run') WHERE code = 'missing_hlo'"
    )


def test_command_buffers_give_the_matched_share_and_the_flag(db):
    profile, module = on_gpu()
    body = module.computation("fused")
    body.parameter("p", "f32[8]")
    module.entry.add("fusion.1", "fusion", "f32[8]", calls=[body])
    gpu = profile.gpu()
    gpu.kernel("fusion_1", 0, 3 * US, op="command_buffer", module=module, correlation_id=1)
    gpu.kernel("mystery", 3 * US, US, op="command_buffer", module=module, correlation_id=1)
    gpu.kernel("outside", 9 * US, 4 * US)
    [row] = found(db, "command_buffers", profile)
    assert row.startswith("warning: 50% of the device time ran in command buffers")
    assert "75% of it matched" in row
    assert "XLA_FLAGS=--xla_gpu_enable_command_buffer=" in row


def test_no_memory_events_is_never_a_peak_of_zero(db):
    profile = Profile()
    profile.gpu().kernel("k", 0, US)
    assert len(found(db, "no_memory_events", profile)) == 1
    assert db.rows("SELECT * FROM memory_peaks") == []
    profile.host().line("main").event(
        "MemoryAllocation", 0, 1, allocator_name="GPU_0_bfc", bytes_allocated=8
    )
    assert found(db, "no_memory_events", profile) == []


@pytest.mark.parametrize("stream", [1, 2])
def test_overlapping_kernels_are_busy_time_only_once(db, stream):
    profile = Profile()
    profile.gpu().kernel("late", 4 * US, 4 * US, stream=stream)
    profile.gpu().kernel("instant", 5 * US, 0, stream=stream)
    assert found(db, "overlapping_kernels", profile) == []
    profile.gpu().kernel("early", 0, 6 * US, stream=1)
    [row] = found(db, "overlapping_kernels", profile)
    assert "20% of the kernel time" in row
    assert ("within one stream" in row) == (stream == 1)
    assert db.rows("SELECT compute_us, idle_us, total_us FROM device_breakdown") == [(8, 0, 8)]


def test_invalid_utf8(db):
    profile = Profile()
    profile.host().line("main").event("a??b", 0, US)
    assert found(db, "invalid_utf8", profile) == []
    [row] = found(db, "invalid_utf8", profile.encode().replace(b"??", b"\xff\xc3"))
    assert "names in /host:CPU are not valid UTF-8" in row
    assert db.value("SELECT name FROM xprof_events") == "a\ufffd\ufffdb"


@pytest.mark.parametrize(
    ("names", "missing"),
    [(["w-0", "w-1", "w-4"], "w-2, w-3"), (["w-0", "w-1"], None), (["node-17", "node-20"], None)],
)
def test_holes_in_the_numbering_of_hosts(db, tmp_path, names, missing):
    for name in names:
        Profile(hostname=name).write(tmp_path / "run" / f"{name}.xplane.pb")
    rows = found(db, "missing_hosts", tmp_path / "run")
    assert [f"no file for {missing};" in row for row in rows] == [True] * bool(missing)


def test_collectives_with_participants_that_were_not_captured(db):
    profile = Profile()
    module = profile.module()
    x = module.entry.parameter("x", "f32[8]")
    module.entry.add("all-reduce.1", "all-reduce", "f32[8]", x, replica_groups=[{1: [0, 1]}])
    profile.gpu().kernel("nccl", 0, US, op="all-reduce.1", module=module)
    [row] = found(db, "missing_hosts", profile)
    assert "only 1 of the 2 devices" in row
    assert found(db, "missing_hosts", profile, profile) == []


@pytest.mark.parametrize("path", ["logs", "logs/2025_01_01_10_00_02"])
def test_the_doctor_suggests_a_pattern_for_hosts_in_sibling_folders(db, tmp_path, path):
    for time, host, second in (
        ("09_00_00", "old", -3600),
        ("10_00_01", "a", 1),
        ("10_00_02", "b", 2),
    ):
        profile = Profile()
        start = START + second * 10**9
        profile.plane(
            "Task Environment",
            profile_start_time=Uint(start),
            profile_stop_time=Uint(start + 5 * 10**9),
        )
        profile.write(tmp_path / f"logs/2025_01_01_{time}/{host}.xplane.pb")
    advice = db.value("SELECT advice FROM xprof_doctor(?) WHERE code = 'missing_hosts'", path)
    pattern = advice.split("'")[1]
    assert pattern == f"{tmp_path}/logs/2025_01_01_10_00_0*"
    db.query("SELECT xprof_open(?)", pattern)
    assert db.rows("SELECT host, clock_offset_ps FROM xprof_hosts") == [("a", 0), ("b", 10**12)]
    others = db.column("SELECT message FROM xprof_doctor(?) WHERE code = 'other_runs'", path)
    assert len(others) == (path == "logs")


def test_xprof_differs_names_the_view_with_the_right_figure(db):
    profile, module = on_gpu("add.1")
    gpu = profile.gpu()
    gpu.kernel("first", 0, US, op="add.1", module=module)
    assert found(db, "xprof_differs", profile) == []
    gpu.kernel("second", US, 2 * US, op="add.1", module=module)
    gpu.kernel("no_op", 3 * US, US)
    overcounted, dropped = found(db, "xprof_differs", profile)
    assert "once for each of its kernels, unlike op_stats: add.1 of program 7" in overcounted
    assert "25% of the device time, unlike op_stats" in dropped


def test_library_gemms_differ_in_a_real_profile(db, corpus):
    db.open(corpus / "gpu-mi300-jax-gemm")
    messages = db.column("SELECT message FROM xprof_diagnostics WHERE code = 'xprof_differs'")
    assert any("unlike gemm_stats: custom-call.1 of program 21" in text for text in messages)


def test_a_query_on_one_code_reads_only_what_that_needs(db, tmp_path):
    corrupt = encode({1: {2: "/host:CPU", 3: {4: b"\x0f"}}, 2: "CUPTI failed"})
    db.open(write_run(tmp_path / "run", corrupt))
    assert db.column("SELECT host FROM xprof_diagnostics WHERE code = 'recorder_error'") == [
        "host0"
    ]
    assert db.column("SELECT code FROM xprof_diagnostics WHERE severity = 'error'") == [
        "recorder_error"
    ]
    errors = db.column("SELECT code FROM xprof_doctor('run') WHERE severity = 'error'")
    assert errors == ["recorder_error", "corrupt"]


def test_xprof_differs_on_a_program_that_it_cannot_cost(db):
    profile, module = on_gpu("add.1")
    x = module.entry.parameter("y", "f32[8]")
    module.entry.add("all-reduce.1", "all-reduce", "f32[8]", x, use_global_device_ids=True)
    profile.gpu().kernel("k", 0, US, op="add.1", module=module)
    [row] = found(db, "xprof_differs", profile)
    assert "0 FLOPs and bytes to whole programs" in row
    assert "unlike op_stats: jit_step(7)" in row
