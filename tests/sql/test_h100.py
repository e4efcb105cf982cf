"""The analysis views on a real transformer, by arithmetic on examples/record_jax_gpu.py."""

from collections import defaultdict

import pytest

from support.h100 import GRAPHS, TAGGED

VOCABULARY, WIDTH, HEADS, BATCH, LENGTH, BLOCKS, STEPS = 4096, 512, 8, 16, 256, 3, 4
TOKENS = BATCH * LENGTH
ACTIVATION_BYTES = TOKENS * WIDTH * 2


@pytest.fixture(params=[TAGGED, GRAPHS], ids=lambda run: run.name)
def h100(db, request):
    db.open(request.param)
    return db


def events_of(db, run):
    """The program's events in the order of their launches, less the memsets.

    Those are fewer in a graph, and count for the kernel that follows, whose op they have.
    """
    rows = db.rows(
        """SELECT name, xprof_stat(event_id, 'hlo_op') AS op, duration_ps FROM xprof_events
           WHERE run = ? AND plane = '/device:GPU:0' AND op IS NOT NULL
           ORDER BY xprof_stat(event_id, 'correlation_id'), start_ps""",
        run.name,
    )
    pending = []
    for name, op, duration_ps in rows:
        pending.append(duration_ps)
        if not name.startswith("Memset"):
            yield "copy" if name.lower().startswith("memcpy") else name, op, pending
            pending = []


def test_each_kernel_of_a_graph_gets_the_op_that_tags_it_without_graphs(db):
    db.open(TAGGED)
    db.open(GRAPHS)
    truth = defaultdict(list)
    for tagged, hidden in zip(events_of(db, TAGGED), events_of(db, GRAPHS), strict=True):
        assert hidden[0] == tagged[0]
        assert hidden[1].startswith("command_buffer")
        truth[tagged[1]] += hidden[2]
    ops = "SELECT op, {} FROM op_stats WHERE run = ? AND origin = 'hlo' ORDER BY op"
    assert db.rows(ops.format("events, round(self_us * 1e6)"), GRAPHS.name) == [
        (op, len(times), sum(times)) for op, times in sorted(truth.items())
    ]
    assert db.rows("SELECT run, matched_percent FROM command_buffer_stats") == [(GRAPHS.name, 100)]
    executions = [db.rows(ops.format("executions"), run.name) for run in (TAGGED, GRAPHS)]
    assert executions[0] == executions[1]
    assert {count for _, count in executions[0]} == {STEPS, BLOCKS * STEPS}


def test_the_drivers_copy_kernels_are_copies(h100):
    copies_us = h100.value(
        """SELECT sum(duration_ps) / 1e6 FROM xprof_events
           WHERE plane = '/device:GPU:0' AND (name LIKE 'memcpy%' OR name LIKE 'memset%')"""
    )
    found_us = h100.value("SELECT exposed_memcpy_us + hidden_memcpy_us FROM device_breakdown")
    assert 0.85 * copies_us < found_us <= copies_us + 1e-6  # Some of them overlap.


def test_matmuls_add_up_to_the_models_flops(h100):
    weights = {"attention": BLOCKS * 4 * WIDTH**2, "mlp": BLOCKS * 8 * WIDTH**2}
    weights["loss"] = VOCABULARY * WIDTH
    rows = h100.rows(
        """SELECT scope, phase, sum(flops * executions) FROM gemm_stats
           WHERE kind = 'matmul' AND flops = 2 * batch * m * n * k GROUP BY 1, 2"""
    )
    assert sorted(rows) == [
        (scope, phase, products * 2 * TOKENS * weights[scope] * STEPS)
        for scope in sorted(weights)
        for phase, products in (("backward", 2), ("forward", 1))
    ]
    assert h100.rows("SELECT DISTINCT dtype, round(peak_tflops) FROM gemm_stats") == [
        ("bf16", round(132 * 4096 * 1.98e-3))
    ]
    assert h100.value("SELECT max(peak_percent) FROM gemm_stats") < 100


def test_causal_attention(h100):
    product = 2 * BATCH * (LENGTH * (LENGTH + 1) // 2) * WIDTH
    sizes = (LENGTH, LENGTH, WIDTH // HEADS, BATCH * HEADS)
    sums_bytes = TOKENS * HEADS * 4
    assert h100.rows(
        """SELECT kind, m, n, k, batch, gemm.flops, bytes
           FROM gemm_stats AS gemm JOIN op_stats USING (op) WHERE kind <> 'matmul' ORDER BY kind"""
    ) == [
        ("attention", *sizes, 2 * product, 4 * ACTIVATION_BYTES + sums_bytes),
        ("attention_backward", *sizes, 5 * product, 8 * ACTIVATION_BYTES + sums_bytes),
    ]


def test_a_scatter_in_place_touches_only_its_updates(h100):
    """The gradient of take_along_axis: each token reads a label and updates one logit."""
    assert h100.value("SELECT bytes FROM op_stats WHERE op = 'input_scatter_fusion.1'") == (
        3 * 4 * TOKENS
    )


def test_scopes_are_those_of_the_script(h100):
    scopes = h100.column("SELECT scope FROM scope_stats WHERE scope IS NOT NULL ORDER BY scope")
    assert scopes == ["attention", "embed", "loss", "mlp", "update"]


def test_every_op_joins_to_its_instructions(h100):
    assert not h100.rows(
        """SELECT op FROM op_stats WHERE origin = 'hlo'
           EXCEPT SELECT timed_op FROM xprof_hlo_instructions"""
    )


def test_within_a_step_the_host_only_launches_and_feeds(h100):
    causes = h100.rows("SELECT DISTINCT cause, evidence FROM idle_gaps")
    assert {cause for cause, _ in causes} == {"launch", "sync", "transfer", "unknown"}
    assert ("transfer", "MemcpyD2D") not in causes


def test_steps_and_memory(h100):
    assert h100.rows("SELECT step, origin FROM step_stats") == [(n, "marker") for n in range(STEPS)]
    parameters = VOCABULARY * WIDTH + BLOCKS * 12 * WIDTH**2
    initial = h100.value("SELECT initial_bytes FROM memory_peaks WHERE allocator = 'GPU_0_bfc'")
    assert initial == pytest.approx(2 * 4 * parameters, rel=0.1)  # The allocator rounds up.
