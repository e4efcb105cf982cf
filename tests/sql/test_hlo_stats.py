"""hlo_stats and kernel_stats. XProf 2.24.4 gives the same on each of these inputs."""

import json

import pytest

from support import EXAMPLE, US, Profile, Uint, encode
from support.devices import Tpu

TIMES = """
    SELECT rank, hlo_op_name AS op, occurrences AS n, total_time AS total, total_self_time AS self,
      total_self_time_percent AS percent, cumulative_total_self_time_percent AS so_far
    FROM hlo_stats
"""


@pytest.mark.parametrize("order", [1, -1], ids=["sorted", "unsorted"])
def test_nested_tpu_ops_share_out_their_time(db, order):
    profile = Profile()
    events = [("while", 0, 50), ("body", 10, 15), ("body", 30, 15), ("last", 80, 20)]
    for name, start, duration in events[::order]:
        profile.tpu().op(name, start * US, duration * US)
    db.open(profile)
    db.check(
        TIMES,
        """
        rank | op    | n | total | self | percent | so_far
        1    | body  | 2 | 30.0  | 30.0 | 30.0    | 30.0
        2    | last  | 1 | 20.0  | 20.0 | 20.0    | 50.0
        3    | while | 1 | 50.0  | 20.0 | 20.0    | 70.0
        """,
    )
    assert db.rows("SELECT total_ps, op_ps FROM xprof_fact_op_totals") == [(100 * US, 70 * US)]


@pytest.mark.parametrize("threads", ["1", "5"])
def test_an_op_may_hold_others_across_the_pieces_of_a_line(connect, threads):
    profile = Profile()
    profile.tpu().op("while", 0, 30_000 * US)
    for i in range(10_000):
        profile.tpu().op("body", 3 * i * US, 2 * US)
    db = connect(XPROF_THREADS=threads)
    db.open(profile)
    assert db.rows("SELECT hlo_op_name, total_self_time FROM hlo_stats") == [
        ("body", 20_000),
        ("while", 10_000),
    ]


def test_devices_and_hosts_merge_but_runs_and_programs_do_not(db):
    profile = Profile()
    for core in (0, 1):
        profile.tpu(core).op("a", 0, 3 * US, program_id=2**63 + 1)
        profile.tpu(core).op("a", 3 * US, US, program_id=7)
    db.open(profile, profile, name="two")
    db.open(profile, name="one")
    assert db.rows("SELECT run, rank, program_id, occurrences, total_time FROM hlo_stats") == [
        ("one", 1, "9223372036854775809", 2, 6),
        ("one", 2, "7", 2, 2),
        ("two", 1, "9223372036854775809", 4, 12),
        ("two", 2, "7", 4, 4),
    ]


def test_rates_and_bounds(db):
    profile = Profile()
    tpu = profile.tpu(peak_vmem_rd_bw_gigabytes_per_second=2000.0)
    from_vmem = encode({1: [{1: 1, 2: 3, 3: 4_000_000}, {1: 2, 2: 1, 3: 1_000_000}]})
    tpu.op("dot", 0, 4 * US, flops=200_000_000, bytes_accessed=1_000_000)
    tpu.op("copy", 4 * US, 3 * US, {"dma_stall_duration_ps": US}, bytes_accessed=3_000_000)
    tpu.op("local", 7 * US, 2 * US, bytes_accessed=5_000_000, memory_access_breakdown=from_vmem)
    tpu.op("wait", 9 * US, US)
    db.open(profile)
    db.check(
        """SELECT hlo_op_name AS op, model_flop_rate AS gflops, hbm_bw * 1.073741824 AS gbps,
             operational_intensity AS intensity, dma_stall_percent AS stall, bound_by
           FROM hlo_stats""",
        """
        op    | gflops  | gbps    | intensity | stall  | bound_by
        dot   | 50000.0 | ~250.0  | 200.0     | 0.0    | Compute
        copy  | 0.0     | ~1000.0 | 0.0       | ~33.33 | HBM
        local | 0.0     | ~500.0  | 0.0       | 0.0    | VMEM Read
        wait  | 0.0     | 0.0     | 0.0       | 0.0    | Unknown
        """,
    )


def test_texts_stay_plain_in_the_view_and_are_escaped_in_xprofs_json(db):
    profile = Profile()
    profile.tpu().op("f.remat", 0, US, tf_op="a:XlaSendToHost", source="<a>.py:3", source_stack="'")
    db.open(profile)
    assert db.rows(
        "SELECT hlo_op_expression, hlo_rematerialization, outside_compilation, source_info"
        " FROM hlo_stats"
    ) == [("%f.remat = f32[] fusion()", "Yes", "Yes", "<a>.py:3")]
    [row] = json.loads(db.value("SELECT json FROM xprof_hlo_stats_json"))["rows"]
    assert row["c"][25]["v"] == "<div class='source-info-cell' title='&#39;'>&lt;a&gt;.py:3</div>"


def test_the_extent_mixes_the_two_clocks_and_covers_steps(db):
    profile = Profile()
    tpu = profile.tpu()
    on_device = {"device_offset_ps": Uint(10 * US), "device_duration_ps": Uint(10 * US)}
    tpu.line("XLA Ops").event(tpu.op_type("a", tf_op="x:Add"), 30 * US, 10 * US, on_device)
    tpu.step(0, 0, 45 * US)
    tpu.line("Async XLA Ops").event("copy", 0, 900 * US, _a=1, tf_op="y:Add")
    db.open(profile)
    assert db.value("SELECT total_ps FROM xprof_fact_op_totals") == 45 * US


def test_sparse_core_ops_follow_the_op_that_launched_them(db):
    profile = Profile()
    sparse = Tpu("/device:TPU:0 SparseCore 0", {}, 9)
    profile.tpu().op("other", 0, 5 * US)
    profile.planes.append(sparse)
    for number, start in ((1, 10 * US), (2, 20 * US)):
        offload = {"offload_core_id": Uint(0), "tc_offload_start_id": number}
        profile.tpu().op("offload", start, 4 * US, offload)
        offload["tc_offload_start_id"] = Uint(number)
        sparse.line("Sparse Core Modules").event("m", start, 9 * US, offload)
        sparse.line("Sparse Core Ops").event(sparse.op_type("small"), start, US)
        sparse.line("Sparse Core Ops").event(sparse.op_type("gather"), start + US, 7 * US)
    db.open(profile)
    # Only the first offload counts, though the parent covers both.
    assert db.rows(
        "SELECT rank, hlo_op_name, total_time, core_type, parent_op_name,"
        " total_self_time_percent > 0 FROM hlo_stats"
    ) == [
        (1, "offload", 8, "TensorCore", "", 1),
        (0, "gather", 7, "SparseCore", "offload", 0),
        (0, "small", 1, "SparseCore", "offload", 0),
        (2, "other", 5, "TensorCore", "", 1),
    ]


def gpu_profile(**gpu_stats):
    profile = Profile()
    module = profile.module()
    x = module.entry.parameter("x", "s8[10,10]")
    contraction = {1: [1], 2: [0]}
    module.entry.add(
        "dot", "dot", "s32[10,10]", x, x, op_name="f/dot_general", dot_dimension_numbers=contraction
    )
    gpu = profile.gpu(**gpu_stats)
    gpu.kernel("split", 0, US + 999, op="while::dot", module=module)
    gpu.kernel("x_hmma", 2 * US, 3 * US, op="dot", module=module)
    gpu.kernel("lost", 5 * US, US, op="missing", module=module, tf_op="a:Add")
    gpu.kernel("add", 6 * US, 2 * US, tf_op="a:Add", kernel_details="regs:7 grid:2,3 block:4,5,6")
    gpu.kernel("add", 8 * US, 0, tf_op="a:Add")
    gpu.memcpy("H2D", 9 * US, US)
    return profile


def test_a_gpu_op_is_charged_its_cost_for_each_kernel(db):
    db.open(gpu_profile())
    assert db.rows(
        "SELECT program_id, category, name, occurrences, time_ps, model_flops, flops"
        " FROM xprof_fact_op_records"
    ) == [
        ("1", "dot", "dot", 2, 4 * US + 999, 4000, 2000),  # 8-bit arithmetic counts half.
        ("0", "Add", "a/add", 2, 2 * US, 0, 0),
    ]
    assert db.column("SELECT total_self_time_percent FROM hlo_stats") == pytest.approx(
        [40.00999, 20]
    )


def test_kernel_stats(db):
    db.open(gpu_profile())
    db.check(
        """SELECT kernel_name AS kernel, op_name, registers_per_thread AS regs, grid_dim, block_dim,
             is_op_tensor_core_eligible AS eligible, is_kernel_using_tensor_core AS uses,
             occurrences AS n, total_duration_us AS us
           FROM kernel_stats""",
        """
        kernel | op_name       | regs | grid_dim | block_dim | eligible | uses | n | us
        x_hmma | f/dot_general | 32   | 1,1,1    | 128,1,1   | 1        | 1    | 1 | 3.0
        add    | a             | 7    | 1,1,1    | 4,5,6     | 0        | 0    | 1 | 2.0
        lost   | a             | 32   | 1,1,1    | 128,1,1   | 0        | 0    | 1 | 1.0
        split  | f/dot_general | 32   | 1,1,1    | 128,1,1   | 1        | 0    | 1 | 1.0
        """,
    )
    assert db.value("SELECT count(*) FROM xprof_fact_kernels") == 4
    assert len(json.loads(db.value("SELECT json FROM xprof_kernel_stats_json"))["rows"]) == 4


@pytest.mark.parametrize(
    ("vendor", "major", "minor", "name", "flops_per_cycle"),
    [
        ("Nvidia", 8, 0, "Nvidia GPU (Ampere)", 2048),
        ("Nvidia", 8, 9, "Nvidia GPU (Ada Lovelace)", 1024),
        ("Nvidia", 9, 0, "Nvidia GPU (Hopper)", 4096),
        ("AMD", 9, 4, "AMD GPU - gfx942", 2048),
        ("AMD", 11, 0, "AMD GPU - gfx-11XX series", 0),
        (None, 7, 0, "GPU", 0),
    ],
)
def test_gpu_peaks(db, vendor, major, minor, name, flops_per_cycle):
    db.open(gpu_profile(device_vendor=vendor, compute_cap_major=major, compute_cap_minor=minor))
    assert db.rows("SELECT device_type, peak_gflops FROM xprof_fact_hardware") == [
        (name, pytest.approx(108 * 1.41 * flops_per_cycle))
    ]


def test_xla_cpu_ops_have_rows(db):
    db.open(EXAMPLE)
    executions = db.value(
        "SELECT count(*) FROM xprof_events WHERE xprof_stat(event_id, 'hlo_op') IS NOT NULL"
        " AND xprof_stat(event_id, 'device_ordinal') IS NOT NULL"
    )
    assert db.value("SELECT sum(occurrences) FROM hlo_stats") == executions > 0
    assert db.value("SELECT min(hlo_op_expression GLOB '%* = *' AND category <> '') FROM hlo_stats")


def test_a_real_tpu_profile(db, corpus):
    db.open(corpus / "tpu-v6e-torchxla")
    assert db.column("SELECT rank FROM hlo_stats") == list(range(1, 138))


def test_a_step_that_no_marker_launched_is_left_out_of_the_extent(db):
    profile = Profile()
    profile.host().step(0, 0, 10 * US)
    profile.host().line("main").event("launch", US, US, _pt=0, _p=7)
    profile.tpu().step(0, 0, 10 * US, _ct=0, _c=7)
    profile.tpu().op("a", US, US)
    profile.tpu().step(1, 20 * US, 10 * US)
    db.open(profile)
    assert db.value("SELECT total_ps FROM xprof_fact_op_totals") == 10 * US
