"""TraceLens's JAX analysis report. The figures for real profiles are TraceLens's own, or follow
from its definitions and the raw events."""

import pytest

from support import MS, US, Profile

CATEGORIES = "SELECT category, count, time_ms FROM gpu_kernel_categories"


def test_timeline_of_the_convolution_profile(db, corpus):
    db.open(corpus / "gpu-mi300-jax-conv")
    db.check(
        "SELECT type, time_ms, gpus FROM gpu_timeline",
        """
        type                | time_ms     | gpus
        computation_time    | ~1.7932465  | 2
        exposed_comm_time   | 0.0         | 2
        exposed_memcpy_time | ~0.444514   | 2
        busy_time           | ~2.2377605  | 2
        idle_time           | ~19.576754  | 2
        total_time          | ~21.8145145 | 2
        overlapped_comm     | 0.0         | 2
        total_comm_time     | 0.0         | 2
        total_memcpy_time   | ~0.444514   | 2
        """,
    )
    busy = db.value("SELECT percent FROM gpu_timeline WHERE type = 'busy_time'")
    assert busy == pytest.approx(10.258127)
    db.check(
        """SELECT device, compute_us, exposed_memcpy_us, idle_us, total_us,
           100 - idle_percent AS busy FROM device_breakdown""",
        """
        device | compute_us | exposed_memcpy_us | idle_us    | total_us   | busy
        GPU:0  | 0.0        | ~889.028          | ~26978.700 | ~27867.728 | ~3.190170
        GPU:7  | ~3586.493  | 0.0               | ~12174.808 | ~15761.301 | ~22.755057
        """,
    )
    counts = "SELECT device, class, sum(events) FROM xprof_fact_gpu_event_names GROUP BY 1, 2"
    assert db.rows(counts) == [("GPU:0", "memcpy", 53), ("GPU:7", "computation", 25)]


def test_kernels_of_the_convolution_profile(db, corpus):
    db.open(corpus / "gpu-mi300-jax-conv")
    db.check(
        CATEGORIES,
        """
        category             | count | time_ms
        Uncategorized Events | 15    | ~2.046661
        GEMM                 | 5     | ~1.458753
        Conv                 | 5     | ~0.081079
        """,
    )
    # TraceLens's tree report goes by hlo_op first.
    by_op = "SELECT sum(count), total(time_ms) FROM gpu_kernels WHERE hlo_op LIKE '%conv%'"
    assert db.rows(by_op) == [(10, pytest.approx(1.539832))]
    db.check(
        "SELECT short_name_grouped, count, time_ms, percent FROM gpu_xla_groups",
        """
        short_name_grouped      | count | time_ms   | percent
        input_transpose_fusion  | 5     | ~1.950960 | ~95.324042
        input_transpose_fusion_ | 5     | ~0.069261 | ~3.384097
        loop_transpose_fusion   | 5     | ~0.026440 | ~1.291860
        """,
    )


def test_the_fused_attention_profile(db, corpus):
    db.open(corpus / "gpu-amd-jax-fused-attention")
    db.check(
        "SELECT type, time_ms, gpus FROM gpu_timeline WHERE time_ms > 0",
        """
        type             | time_ms    | gpus
        computation_time | ~12.133127 | 1
        busy_time        | ~12.133127 | 1
        idle_time        | ~0.823624  | 1
        total_time       | ~12.956751 | 1
        """,
    )
    db.check(
        CATEGORIES,
        """
        category             | count | time_ms
        FA BWD               | 30    | ~4.479278
        GEMM                 | 30    | ~4.212477
        FA FWD               | 10    | ~2.061539
        Uncategorized Events | 50    | ~1.179529
        TE                   | 30    | ~0.200762
        """,
    )
    assert 100 < db.value("SELECT total(percent) FROM gpu_kernel_categories") < 100.1
    fills = db.rows(
        "SELECT hlo_op, category, count FROM gpu_kernels WHERE name LIKE '%fillBuffer%'"
    )
    assert sum(count for _, _, count in fills) >= 10
    assert all("te_fused_attn" in op and category == "TE" for op, category, _ in fills)
    assert db.value("SELECT count(*) FROM gpu_xla_groups WHERE short_name_grouped LIKE 'te%'") == 0


def test_names_alone_decide_and_the_mean_is_over_gpus_with_events(db):
    profile = Profile()
    profile.gpu(0).kernel("fusion", 0, 4 * MS)
    profile.gpu(0).kernel("ncclKernel", 3 * MS, 3 * MS, stream=2)
    profile.gpu(0).line("XLA Ops").event("derived", 0, 50 * MS)
    profile.gpu(1).kernel("copy_fusion", 0, MS)
    profile.gpu(1).kernel("Memset", 3 * MS, MS)
    profile.gpu(2)
    db.open(profile)
    db.check(
        "SELECT type, time_ms, percent, gpus FROM gpu_timeline",
        """
        type                | time_ms | percent | gpus
        computation_time    | 2.0     | 40.0    | 2
        exposed_comm_time   | 1.0     | 20.0    | 2
        exposed_memcpy_time | 1.0     | 20.0    | 2
        busy_time           | 4.0     | 80.0    | 2
        idle_time           | 1.0     | 20.0    | 2
        total_time          | 5.0     | 100.0   | 2
        overlapped_comm     | 0.5     | 10.0    | 2
        total_comm_time     | 1.5     | 30.0    | 2
        total_memcpy_time   | 1.0     | 20.0    | 2
        """,
    )


def test_the_name_goes_before_the_op_and_uncategorized_always_has_a_row(db):
    profile = Profile()
    profile.gpu(0).kernel("conv_gemm", 0, 3 * MS, op="te_fused_attn.1")
    profile.gpu(1).kernel("helper", 0, MS, op="cudnn-conv.1")
    db.open(profile)
    db.check(
        "SELECT category, count, time_ms_per_gpu, percent FROM gpu_kernel_categories",
        """
        category             | count | time_ms_per_gpu | percent
        GEMM                 | 1     | 1.5             | 75.0
        Conv                 | 1     | 0.5             | 25.0
        Uncategorized Events | 0     | 0.0             | 0.0
        """,
    )


def test_groups_lose_digits_and_the_original_trailing_underscores(db):
    profile = Profile()
    for i, name in enumerate(["fusion_12", "fusion_3", "fusion", "fusion__", "Im3d2Col"]):
        profile.gpu().kernel(name, i * US, US)
    db.open(profile)
    assert db.rows("SELECT short_name_grouped, count FROM gpu_xla_groups") == [
        ("fusion", 2),
        ("fusion_", 2),
        ("ImdCol", 1),
    ]


def test_the_rules_are_data_that_a_user_can_replace(db):
    profile = Profile()
    profile.gpu().kernel("my_softmax", 0, MS)
    db.open(profile)
    db.query(
        """CREATE TEMP TABLE rules AS SELECT * FROM xprof_gpu_kernel_rules;
           INSERT INTO rules VALUES (0, 'Softmax', 'softmax');
           DROP VIEW xprof_gpu_kernel_rules;
           CREATE TEMP VIEW xprof_gpu_kernel_rules AS SELECT * FROM rules"""
    )
    assert db.rows(CATEGORIES) == [("Softmax", 1, 1), ("Uncategorized Events", 0, 0)]


def test_trace_events_and_work_of_the_convolution_profile(db, corpus):
    db.open(corpus / "gpu-mi300-jax-conv")
    assert db.value("SELECT count(start_ps) FROM trace_events") == 5903
    inputs, outputs, window = 16 * 32 * 60 * 104, 5120 * 34 * 31 * 53, 2 * 2
    # TraceLens takes the filter for its window alone, without the 16 by 5,120 channels.
    assert (2 * window * outputs, 2 * (inputs + window + outputs)) == (2_288_107_520, 578_416_648)
    # Padding is free and the windows do not overlap, so each input meets each output channel once.
    assert db.rows("SELECT flops, bytes FROM op_stats WHERE op = 'cudnn-conv.1.0'") == [
        (2 * 5120 * inputs, 2 * (inputs + 16 * 5120 * window + outputs))
    ]
