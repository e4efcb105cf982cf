"""overview_page and input_pipeline_analyzer. XProf 2.24.4 gives the same for these profiles."""

import json

from support import MS, Profile


def tpu_job(infeed_ms=(10, 30), marker_ms=100):
    """Two cores and two steps. Core 1 computes 10 ms longer; core 0 waits for input."""
    profile = Profile(hostname="tpu-vm")
    profile.host(matrix_unit_utilization_percent=6.25).line("main").event("x", 0, 1, group_id=0)
    for core in (0, 1):
        tpu = profile.tpu(core, core_details={2: core + 4, 4: core})
        for step, waited in enumerate(infeed_ms):
            start, group = step * 100 * MS, {"group_id": step}
            tpu.step(step, start, marker_ms * MS, **group)
            matmul = {"tf_op": "layer/dot_general:", "flops": 9 * 10**9}
            tpu.op("fusion.1", start, (40 + 10 * core) * MS, group, **matmul)
            tpu.op("send.1", start + 50 * MS, 2 * MS, group, category="host send")
            if core == 0:
                tpu.op("infeed.1", start + 60 * MS, waited * MS, group, category="infeed")
    return profile


def gpu_job(steps=1):
    """Each step is 10 ms: 6 of a half-precision matmul, 2 idle, 2 of all-reduce."""
    profile = Profile()
    for step in range(steps):
        start, launch = step * 20 * MS, 2 * step + 1
        profile.host().step(step, start, 15 * MS)
        profile.host().launch(launch, start + 1, 1)
        profile.host().launch(launch + 1, start + 3, 1)
        gpu = profile.gpu()
        gpu.kernel("h884_half", start + MS, 6 * MS, correlation_id=launch, tf_op="a/MatMul:MatMul")
        gpu.kernel("ncclAllReduce", start + 9 * MS, 2 * MS, correlation_id=launch + 1)
    return profile


def document(db, tool):
    return json.loads(db.value(f"SELECT json FROM {tool}_json"))


def cells(table):
    return [[cell["v"] for cell in row["c"]] for row in table["rows"]]


def test_each_tpu_column_takes_its_worst_core(db):
    db.open(tpu_job())
    assert db.rows(
        "SELECT stepnum, stepTimeMs, tcComputeTimeMs, tcInfeedTimeMs, tcIdleTimeMs,"
        " hostTransferTimeMs, infeedPercentAverage, deviceComputeTimeMs"
        " FROM input_pipeline_analyzer"
    ) == [("0", 100, 40, 10, 50, 2, 5, None), ("1", 100, 40, 30, 30, 2, 15, None)]
    db.check(
        "SELECT metric, average, standard_deviation, minimum, maximum"
        " FROM input_pipeline_analyzer_summary WHERE metric IN ('tc_infeed_ms', 'tc_active_ms')",
        """
        metric       | average | standard_deviation | minimum | maximum
        tc_active_ms | 45      | 0                  | 45      | 45
        tc_infeed_ms | 20      | 14.142136          | 10      | 30
        """,
    )
    assert db.rows("SELECT bottleneck, input_percent FROM input_pipeline_analyzer_verdicts") == [
        ("host", 20)
    ]
    assert db.column("SELECT core_name FROM input_pipeline_analyzer_cores") == ["tpu-vm:4"] * 2
    assert cells(document(db, "input_pipeline_analyzer")[0]) == [
        ["Step number", "0", "1"],
        ["Core name", "tpu-vm:4", "tpu-vm:4"],
    ]


def test_a_core_whose_ops_outlast_the_marker_has_computed_nothing(db):
    db.open(tpu_job(infeed_ms=[1], marker_ms=45))
    assert db.rows("SELECT tcComputeTimeMs, tcIdleTimeMs FROM input_pipeline_analyzer") == [(0, 44)]


def test_tpu_overview(db):
    db.open(tpu_job())
    db.check(
        "SELECT operation, category, selfTimePercent, cumulativeTimePercent, flopRate"
        " FROM overview_page",
        """
        operation         | category    | selfTimePercent | cumulativeTimePercent | flopRate
        layer/dot_general | dot_general | ~0.7895         | ~0.7895               | 200
        infeed.1          | Unknown     | ~0.1754         | ~0.9649               | 0
        send.1            | Unknown     | ~0.0351         | 1                     | 0
        """,
    )
    [summary] = db.records("SELECT * FROM overview_page_summary")
    assert (summary["device_core_count"], summary["steptime_ms_average"]) == (2, 100)
    assert summary["device_idle_time_percent"] == 43
    assert summary["hbm_utilization_percent"] is None

    analysis, steps, environment, advice, *_ = document(db, "overview_page")
    assert analysis["p"]["mxu_utilization_percent"] == "6.2%", "a half rounds to the even digit"
    assert analysis["p"]["device_duty_cycle_percent"] == "52.6%", "180 of 190 + 152 ms"
    assert analysis["p"]["idle_time_high_confidence_ps"] == "1.62e+11"
    assert analysis["p"]["tc_active_ms_average"] == "45.00"
    assert steps["p"]["infeed_percent_standard_deviation"] == "14.1"
    assert environment["p"]["task_count"] == "1 (num tasks per host = 1)"
    assert advice["p"]["bottleneck"] == ""
    assert len(advice["rows"]) == db.value("SELECT count(*) FROM overview_page_advice")


def test_sparse_cores_replace_the_v0_columns(db):
    profile = tpu_job()
    sparse = profile.plane("/device:TPU:0 SparseCore 0", id=9)
    for step in (0, 1):
        sparse.line("Sparse Core Steps").event("step", step * 100 * MS, 80 * MS, group_id=step)
        sparse.line("Sparse Core Ops").event("gather", step * 100 * MS, 60 * MS, group_id=step)
    db.open(profile)
    analysis, steps, *_ = document(db, "overview_page")
    assert not [column for column in steps["cols"] if column["id"].startswith("scv0")]
    assert cells(steps)[0][:3] == ["0", 40, 10]
    assert steps["p"]["sc_idle_ms_average"] == "20.00"
    assert analysis["p"]["sc_steptime_average"] == "80.0"
    assert analysis["p"]["active_steptime_ms_average"] == "60.00"


def test_gpu_overview(db):
    db.open(gpu_job(steps=2))
    assert db.rows("SELECT operation, tcEligibility, tcUtilization FROM overview_page") == [
        ("a/MatMul", 1, 1)
    ]
    assert db.rows(
        "SELECT bottleneck, device_collectives_bottleneck, all_other_bottleneck, all_other_percent"
        " FROM input_pipeline_analyzer_verdicts"
    ) == [("both", "high", "no", 20)]
    analysis, steps, *_ = document(db, "overview_page")
    assert cells(analysis) == [[1, 1, "MatMul", "a/MatMul", 0, True, True]]
    assert analysis["p"]["device_compute_16bit_percent"] == "100.0%"
    assert "device_idle_time_percent" not in analysis["p"]
    assert cells(steps)[1][:10] == ["1", 6, 0, 2, 0, 0, 0, 0, 0, 2]


def test_the_deviation_of_a_single_zero_is_not_a_number(db):
    db.open(gpu_job())
    properties = document(db, "input_pipeline_analyzer")[1]["p"]
    assert properties["compile_time_ms_sdv"] == properties["infeed_time_ms_sdv"] == "-nan"
    assert properties["device_compute_time_ms_sdv"] == "0.0"


def test_input_ops_are_scaled_to_the_time_between_enqueues(db):
    profile = Profile()
    main = profile.host().line("main")
    main.event("feed:InfeedEnqueueTuple", 0, 1 * MS)
    main.event("Iterator::Prefetch::TFRecord", 2 * MS, 1 * MS)
    main.event("Iterator::Map", 4 * MS, 5 * MS).event("Iterator::Map::TextLine", 5 * MS, 3 * MS)
    main.event("feed:InfeedEnqueueTuple", 10 * MS, 1 * MS)
    main.event("dense:MatMul", 12 * MS, 1 * MS)
    db.open(profile)
    db.check(
        "SELECT opName, category, count, selfTimeInPercent FROM input_pipeline_analyzer_ops",
        """
        opName                       | category           | count | selfTimeInPercent
        Iterator::Map::TextLine      | Demanded file read | 1     | 0.375
        Iterator::Map                | Preprocessing      | 1     | 0.25
        feed                         | Enqueue            | 2     | 0.25
        Iterator::Prefetch::TFRecord | Advanced file read | 1     | 0.125
        """,
    )
    # Enqueueing takes a tenth of the time, so its 2 ms stand for 18 ms of other work.
    db.check(
        "SELECT enqueue_us, demanded_file_read_us, advanced_file_read_us, preprocessing_us"
        " FROM input_pipeline_analyzer_host_time",
        """
        enqueue_us | demanded_file_read_us | advanced_file_read_us | preprocessing_us
        2000       | 9000                  | 3000                  | 6000
        """,
    )


def test_a_backward_pass_on_the_last_host_means_training(db):
    trainer = Profile(hostname="a")
    entry = trainer.module().entry
    x = entry.parameter("x", "f32[8]")
    entry.add("add.1", "add", "f32[8]", x, x, op_name="jit(step)/transpose(jvp(mlp))/add")
    db.open(Profile(hostname="a"), trainer, name="last")
    db.open(trainer, Profile(hostname="b"), name="first")
    assert db.rows(
        "SELECT run, is_training, host_count, task_count FROM overview_page_summary ORDER BY run"
    ) == [("first", 0, 2, 2), ("last", 1, 1, 2)]
    assert db.value("SELECT count(program_id) FROM xprof_fact_training") == 2
    assert db.column("SELECT mxu_percent FROM xprof_fact_environment") == [None] * 4


def test_a_server_gets_the_latency_table(db):
    profile = Profile()
    for request, latency_ms in enumerate((2, 6), 1):
        main = profile.host().line("main")
        main.event("SessionRun", request * 10 * MS, latency_ms * MS, _r=1, model_id="ranker")
    db.open(profile)
    latencies = cells(document(db, "overview_page")[4])
    assert latencies[:2] == [["Avg", 4, 0, 0, 4], ["50.0%", 6, 0, 0, 6]]


def test_a_profile_without_steps_gets_zeros_and_a_warning(db):
    profile = Profile()
    profile.warnings, profile.errors = ["events were dropped"], ["CUPTI failed"]
    db.open(profile)
    _, steps, _, advice, _, _, diagnostics = document(db, "overview_page")
    assert (steps["rows"], steps["p"]["steptime_ms_average"]) == ([], "0.0")
    assert advice["p"]["bottleneck"] == "unknown"
    [dropped, no_steps, failed] = cells(diagnostics)
    assert dropped[0] == no_steps[0] == "WARNING"
    assert "events were dropped" in dropped[1]
    assert "StepTraceAnnotation" in no_steps[1]
    assert failed[0] == "ERROR"
