"""inference_profile. The expected values are XProf's for the same profiles."""

import json

from support import US, Profile
from support.serving import batching_server


def tables(db):
    document = json.loads(db.value("SELECT json FROM xprof_inference_profile_json"))
    return [
        (table.get("p"), [[cell["v"] for cell in row["c"]] for row in table["rows"]])
        for table in document
    ]


def test_a_request_takes_on_the_work_of_its_batch(db):
    db.open(batching_server())
    db.check(
        """SELECT percentile, request_id AS id, latency_ms, batching_request_size AS size,
        host_batch_formation AS delay, host_preprocessing AS pre, host_runtime AS runtime,
        data_transfer_h2d AS h2d, data_transfer_d2h AS d2h, device_compute AS device,
        host_postprocess AS post, "idle time" FROM xprof_inference_profile_requests""",
        """
percentile | id | latency_ms | size | delay | pre  | runtime | h2d  | d2h   | device | post  | idle time
0.0        | 2  | 0.3        | 1    | 0.05  | 0.03 | 0.005   | 0.01 | 0.005 | 0.08   | 0.1   | 0.02
25.0       | 3  | 0.3        | 2    | 0.03  | 0.03 | 0.005   | 0.01 | 0.005 | 0.08   | 0.12  | 0.02
50.0       | 4  | 0.302      | 1    | 0.05  | 0.03 | 0.005   | 0.01 | 0.005 | 0.08   | 0.102 | 0.02
75.0       | 5  | 0.302      | 2    | 0.03  | 0.03 | 0.005   | 0.01 | 0.005 | 0.08   | 0.122 | 0.02
        """,  # noqa: E501
    )
    members = "SELECT batch_id, request_id FROM xprof_fact_batch_requests"
    assert db.rows(members) == [(0, 2), (0, 3), (1, 4), (1, 5)]
    formation = "SELECT batch_formation_ps FROM xprof_fact_requests"
    assert db.column(formation) == [50 * US, 30 * US] * 2


def test_batches_and_their_model(db):
    db.open(batching_server())
    db.check(
        """SELECT batch_id, latency, batching_efficiency, batching_delay_us, program_id
        FROM xprof_inference_profile_batches""",
        """
        batch_id | latency | batching_efficiency | batching_delay_us | program_id
        0        | 0.2     | 0.75                | 0.05              | '7'
        1        | 0.202   | 0.75                | 0.05              | '7'
        """,
    )
    db.check(
        """SELECT model_name, requests, throughput, average_latency_ms, batches, batch_throughput
        FROM xprof_inference_profile""",
        """
        model_name | requests | throughput | average_latency_ms | batches | batch_throughput
        ranker:3   | 4        | ~3025.7    | 0.301              | 2       | ~1663.9
        """,
    )
    assert db.column("SELECT device_ps FROM xprof_fact_batches") == [80 * US] * 2
    assert db.column("SELECT program_id FROM xprof_fact_batch_programs") == ["7", "7"]
    assert db.rows("SELECT model, max_batch_size, threads FROM xprof_fact_batching_parameters") == [
        ("ranker", 4, None)
    ]
    tensors = "SELECT tensor_pattern, count, p50_ms FROM xprof_inference_profile_tensors"
    assert db.rows(tensors) == [("Linearize f32[4] {0}", 2, 0.003)]


def test_the_latency_table(db):
    db.open(batching_server())
    db.check(
        "SELECT * FROM xprof_inference_profile_latency LIMIT 2",
        """
        run | percentile | hostTimeMs | deviceTimeMs | communicationTimeMs | totalTimeMs
        run | Avg        | 0.206      | 0.08         | 0.015               | 0.301
        run | 50.0%      | 0.207      | 0.08         | 0.015               | 0.302
        """,
    )


def test_the_document(db):
    db.open(batching_server())
    models, requests, batches, tensors = tables(db)
    assert models == ({"hasBatching": "true", "hasTensorPattern": "false"}, [["ranker:3"]])
    assert requests[0] == {"averageLatencyMs": "0.301", "throughput": "3025.7"}
    means = ["N/A", 0.301, 1.0, 0.04, "3025.7", 0.03, 0.005, 0.01, 0.005, 0.08, 0.111, 0.02, ""]
    assert requests[1][4:] == [["Batch size 4", *means], ["Average", *means]]
    assert batches[0] == {
        "averageLatencyMs": "0.201",
        "batchingParamAllowedBatchSizes": "2,4",
        "batchingParamBatchTimeoutMicros": "0",
        "batchingParamMaxBatchSize": "4",
        "batchingParamMaxEnqueuedBatches": "0",
        "batchingParamNumBatchThreads": "0",
        "hasBatchingParam": "true",
        "throughput": "1663.9",
    }
    assert batches[1][1:] == [
        ["50.000", "1", 0.202, 1.0, 4.0, 0.75, 0.05, "N/A", 0.08, "7", ""],
        ["Batch size 4", "N/A", 0.201, 1.0, 4.0, 0.75, 0.05, "1663.9", 0.08, "7", ""],
        ["Aggregated", "N/A", 0.201, 1.0, 4.0, 0.75, 0.05, "1663.9", 0.08, "N/A", "N/A"],
    ]
    assert tensors[1][0][3].startswith("50.00%: 0.003000ms<br>75.00%: 0.003000ms<br>")


def test_the_document_samples_many_requests_and_the_view_does_not(db):
    db.open(batching_server(160, model=None))
    models, requests, *_ = tables(db)
    assert models[1] == [["ALL"]]
    assert [row[0] for row in requests[1]] == [
        "50.000", "50.312", "50.625", "50.938", "75.000", "75.312", "75.625", "75.938",
        "90.000", "90.312", "90.625", "90.938", "99.062", "99.375", "Batch size 4", "Average",
    ]  # fmt: skip
    assert db.value("SELECT count(*) FROM xprof_inference_profile_requests") == 320


def test_a_servers_own_roots_are_requests_and_those_without_a_model_are_dropped(db):
    profile = Profile()
    line = profile.host().line("main").event("Predict", US, 50 * US, _r=-1, model_id="a")
    line.event("tpu::System::TransferToDevice=>IssueEvent", 2 * US, US, _c=1)
    line.event("tpu::System::TransferToDevice=>IssueEvent=>Done", 9 * US, US, _c=1)
    line.event("Predict", 60 * US, US, _r=-1).event("train", 70 * US, US, _r=1, model_id="b")
    db.open(profile)
    requests = (
        "SELECT model_name, latency_ms, data_transfer_h2d FROM xprof_inference_profile_requests"
    )
    assert db.rows(requests) == [("a", 0.05, 0.008)]


def test_a_training_run_has_one_empty_model(db, sample):
    db.open(sample)
    assert db.rows("SELECT * FROM xprof_inference_profile") == []
    assert tables(db) == [
        ({"hasBatching": "false", "hasTensorPattern": "false"}, [["ALL"]]),
        ({"averageLatencyMs": "0.000", "throughput": "0.0"}, [["Average", "N/A", *[0.0] * 8, ""]]),
    ]
