"""roofline_model. XProf 2.24.4 gives the same on each of these inputs, but has no XLA:CPU rows."""

import json
import math

import pytest

from support import US, Profile


def two_steps():
    """On a TPU of 100 TFLOP/s and 1,000 GB/s."""
    profile = Profile()
    tpu = profile.tpu()
    for step in (0, 1):
        start = step * 10 * US
        tpu.step(step, start, 10 * US)
        tpu.op("in", start + US, 2 * US, category="infeed", bytes_accessed=10**6)
        tpu.op("loop", start + 3 * US, 6 * US, category="while", flops=10**8)
        tpu.op("dot", start + 3 * US, 5 * US, flops=10**8, bytes_accessed=10**5)
    return profile


def test_ops_then_steps_each_with_and_without_feeds(db):
    db.open(two_steps())
    db.check(
        """SELECT include_infeed_outfeed AS feeds, step, rank, operation, total_time AS us,
             measured_flop_rate AS gflops, bound_by, roofline_efficiency AS efficiency
           FROM roofline_model""",
        """
        feeds | step    | rank | operation | us   | gflops   | bound_by | efficiency
        1     | Total   | 0    | Program   | 20.0 | 10000.0  | HBM      | ~0.11
        1     | Total   | 1    | dot       | 10.0 | 20000.0  | Compute  | ~0.2
        1     | Total   | 2    | in        | 4.0  | 0.0      | HBM      | ~0.5
        1     | Total   | 3    | loop      | 12.0 | ~16666.7 | Compute  | ~0.167
        0     | Total   | 0    | Program   | 16.0 | 12500.0  | Compute  | ~0.125
        0     | Total   | 1    | dot       | 10.0 | 20000.0  | Compute  | ~0.2
        0     | Total   | 2    | loop      | 12.0 | ~16666.7 | Compute  | ~0.167
        1     | Average | 0    | Program   | 10.0 | 10000.0  | HBM      | ~0.11
        1     | '0'     | 0    | Program   | 10.0 | 10000.0  | HBM      | ~0.11
        1     | '1'     | 0    | Program   | 10.0 | 10000.0  | HBM      | ~0.11
        0     | Average | 0    | Program   | 8.0  | 12500.0  | Compute  | ~0.125
        0     | '0'     | 0    | Program   | 8.0  | 12500.0  | Compute  | ~0.125
        0     | '1'     | 0    | Program   | 8.0  | 12500.0  | Compute  | ~0.125
        """,
    )


def test_the_average_step_of_several_hosts(db):
    db.open(two_steps(), two_steps())
    assert db.rows(
        "SELECT total_time, avg_time, total_time_per_core FROM roofline_model"
        " WHERE step = 'Average' AND include_infeed_outfeed"
    ) == [(20, 40, 10)]


def test_in_a_step_an_op_named_like_a_wait_is_no_container(db):
    profile = Profile()
    profile.tpu().step(0, 0, US)
    profile.tpu().op("call-done", 0, US, category="call", bytes_accessed=7)
    db.open(profile)
    assert db.value("SELECT sum(bytes) FROM xprof_fact_step_costs") == 7


def test_peaks(db):
    db.open(two_steps())
    assert db.rows(
        "SELECT device_type, peak_flop_rate, peak_hbm_bw, hbm_ridge_point, time_scale_multiplier"
        " FROM roofline_model_peaks"
    ) == [("TPU v6 Lite", 100_000, pytest.approx(1000 / 1.073741824), 100, 1)]


def test_xprofs_json_has_its_order_and_a_layout_for_gpus(db):
    gpu = Profile()
    gpu.gpu().kernel("k", 0, US, tf_op="a:Add")
    db.open(two_steps(), name="tpu")
    db.open(gpu, name="gpu")
    documents = dict(db.rows("SELECT run, json FROM xprof_roofline_model_json"))
    table, warnings = json.loads(documents["tpu"])
    steps = ["Average", "0", "1"]
    assert [row["c"][0]["v"] for row in table["rows"]] == 4 * ["Total"] + steps + 3 * [
        "Total"
    ] + steps
    assert (len(table["cols"]), table["p"]["hbm_ridge_point"], warnings["rows"]) == (37, "100", [])
    table, warnings = json.loads(documents["gpu"])
    assert {len(row["c"]) for row in table["rows"]} == {len(table["cols"])} == {30}
    assert (len(table["rows"]), len(warnings["rows"])) == (4, 1)


def test_xla_cpu_steps_have_their_work(db):
    profile = Profile()
    module = profile.module()
    x = module.entry.parameter("x", "f32[10,10]")
    module.entry.add("dot", "dot", "f32[10,10]", x, x, dot_dimension_numbers={1: [1], 2: [0]})
    for step, count in enumerate((1, 2)):
        profile.host().step(step, 10 * step * US, 10 * US)
        for i in range(count):
            start = (10 * step + 1 + 2 * i) * US
            profile.host().op("dot", start, US, module=module, thread="main", device_ordinal=0)
    db.open(profile)
    assert db.rows(
        "SELECT step, model_flop_rate FROM roofline_model"
        " WHERE step <> 'Total' AND include_infeed_outfeed"
    ) == [("Average", 0.3), ("0", 0.2), ("1", 0.4)]


@pytest.mark.parametrize("absurd", [math.inf, math.nan, 1e308, 5e-324])
def test_absurd_stats_leave_the_json_valid(db, absurd):
    tpu, gpu = two_steps(), Profile()
    tpu.tpu(peak_teraflops_per_second=absurd, peak_hbm_bw_gigabytes_per_second=absurd)
    tpu.tpu().op("hot", 30 * US, US, {"vdd_energy_j": absurd})
    gpu.gpu().kernel("k", 0, US, kernel_details=f"occ_pct:{absurd}")
    db.open(tpu, name="tpu")
    db.open(gpu, name="gpu")
    for tool in ("roofline_model", "hlo_stats", "kernel_stats", "op_profile", "overview_page"):
        assert db.value(f"SELECT min(json_valid(json)) FROM xprof_{tool}_json") == 1
    assert db.value("SELECT peak_flop_rate FROM roofline_model_peaks WHERE run = 'tpu'") == 0


def test_both_tools_escape_a_source_alike(db):
    """SQL has no functions, and sharing a view would cost a look-up per op, so each has a copy."""
    profile = Profile()
    profile.tpu().op("f", 0, US, source="""&<>"'.py:3""", source_stack="""'"><&""")
    db.open(profile)
    cell = {
        "v": "<div class='source-info-cell' title='&#39;&quot;&gt;&lt;&amp;'>"
        "&amp;&lt;&gt;&quot;&#39;.py:3</div>"
    }
    roofline, _ = json.loads(db.value("SELECT json FROM roofline_model_json"))
    assert roofline["rows"][1]["c"][36] == cell
    assert json.loads(db.value("SELECT json FROM hlo_stats_json"))["rows"][0]["c"][25] == cell
