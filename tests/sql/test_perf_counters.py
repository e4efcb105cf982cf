"""perf_counters. The expected values are XProf's for the same profile."""

import json

import pytest

from support import Profile, Uint


@pytest.fixture(autouse=True)
def counters(db):
    profile = Profile()
    tpu = profile.tpu(0, global_chip_id=5, device_id=1)
    line = tpu.line("matmul", id=3).event("no counter", 0, 1)
    line.event("MXU.Busy", 0, 1, counter_value=Uint(2**63 + 255), performance_counter_sets="s")
    line.event(tpu.event_type("idle", performance_counter_description="d"), 0, 1, counter_value=0)
    profile.gpu(0, device_id=Uint(2)).line("gemm", id=1).event("G", 0, 1, counter_value=17)
    profile.tpu(1).line("no chip id").event("x", 0, 1, counter_value=1)
    db.open(profile)


def test_readings_of_devices_with_an_id(db):
    db.check(
        "SELECT * FROM xprof_perf_counters",
        """
run | Host  | Chip | Kernel | Sample | Counter  | Value       | Description | Set | hex
run | host0 | 5    | matmul | 3      | mxu.busy | 9.223372e18 | ''          | s   | 0x80000000000000ff
run | host0 | 5    | matmul | 3      | idle     | 0           | d           | ''  | 0x0
run | host0 | 2    | gemm   | 1      | g        | 17          | ''          | ''  | 0x11
        """,  # noqa: E501
    )
    assert db.column("SELECT value FROM xprof_fact_counters") == [255 - 2**63, 0, 17]


def test_the_document(db):
    table = json.loads(db.value("SELECT json FROM xprof_perf_counters_json"))
    assert [column["id"] for column in table["cols"]][4:6] == ["Counter", "Value"]
    assert table["rows"][2]["c"][4:6] == [{"v": "g"}, {"f": "0x11", "v": 17}]
