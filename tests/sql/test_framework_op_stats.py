"""framework_op_stats. XProf 2.24.4 gives the same on each of these inputs."""

import json

import pytest

from support import US, Profile


def host_profile(*events):
    profile = Profile()
    for name, start, duration, *stats in events:
        profile.host().line("main").event(name, start * US, duration * US, *stats)
    return profile


def test_device_ops_merge_by_framework_op_and_come_first(db):
    profile = host_profile(("in:Read", 0, 10), ("in:Read", 30, 10))
    tpu = profile.tpu()
    tpu.op("f.1", 0, 10 * US, tf_op="jit(f)/mul_2:")
    tpu.op("f.2", 10 * US, 10 * US, tf_op="jit(f)/mul_2:")
    tpu.op("f.2", 20 * US, 10 * US)
    tpu.op("copy", 90 * US, 10 * US)
    db.open(profile)
    columns = """rank, host_or_device AS side, type, operation, occurrences AS n,
        device_cumulative_total_self_time_percent AS device, host_total_self_time_percent AS host"""
    db.check(
        f"SELECT {columns} FROM framework_op_stats",
        """
        rank | side   | type    | operation    | n | device | host
        1    | Device | IDLE    | IDLE         | 0 | ~0.6   | 0.0
        2    | Device | mul     | jit(f)/mul_2 | 2 | ~0.9   | 0.0
        3    | Device | Unknown | copy         | 1 | ~1.0   | 0.0
        4    | Host   | IDLE    | IDLE         | 0 | 0.0    | ~0.5
        5    | Host   | Read    | in           | 2 | 0.0    | ~0.5
        """,
    )
    db.check(
        f"SELECT {columns} FROM framework_op_stats_no_idle",
        """
        rank | side   | type    | operation    | n | device | host
        1    | Device | mul     | jit(f)/mul_2 | 2 | ~0.75  | 0.0
        2    | Device | Unknown | copy         | 1 | ~1.0   | 0.0
        3    | Host   | Read    | in           | 2 | 0.0    | ~1.0
        """,
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("a/b:MatMul", [("a/b", "MatMul")]),
        ("jit(f):add[x]", [("jit(f)", "add")]),
        ("Iterator::Root::Map", [("Iterator::Root::Map", "Dataset")]),
        ("memcpyhtod 1", [("memcpyhtod 1", "MemcpyHToD")]),
        ("a/Thing_3:", [("a/Thing_3", "Thing")]),
        ("a::b", []),
        ("plain", []),
    ],
)
def test_which_host_events_are_ops(db, name, expected):
    db.open(host_profile((name, 0, 1)))
    assert db.rows("SELECT name, type FROM xprof_fact_host_op_records") == expected


def test_a_child_that_ends_with_its_parent_is_lost_with_the_open_ancestors(db):
    db.open(host_profile(("top:A", 0, 90), ("parent:A", 10, 20), ("child:A", 20, 10)))
    assert db.rows("SELECT name, self_ps FROM xprof_fact_host_op_records") == [("parent", 20 * US)]
    assert db.rows("SELECT total_ps, op_ps FROM xprof_fact_host_op_totals") == [(90 * US, 20 * US)]


def test_only_tensorflows_own_ops_are_eager(db):
    db.open(
        host_profile(
            ("EagerExecute", 0, 50, {"is_func": 0}),
            ("a:Add", 1, 20),
            ("Iterator::Root", 30, 10),
            ("b:Add", 60, 5),
        )
    )
    assert db.rows("SELECT operation, eager FROM framework_op_stats_no_idle") == [
        ("a", "Eager"),
        ("Iterator::Root", "Function"),
        ("b", "Function"),
    ]


def test_there_is_no_cap_on_rows(db):
    db.open(host_profile(*((f"op{i}:Add", 2 * i, 1) for i in range(600))))
    assert db.value("SELECT max(rank) FROM framework_op_stats_no_idle") == 600


def test_matrix_unit_use_is_a_column_only_on_gpus(db):
    profile = Profile()
    profile.gpu().kernel("x_hmma", 0, 3 * US, tf_op="gradient_tape/m:MatMul")
    profile.gpu().kernel("plain", 3 * US, US, tf_op="gradient_tape/m:MatMul")
    db.open(profile, name="gpu")
    db.open(host_profile(("a:Add", 0, 1)), name="cpu")
    use = "SELECT run, gpu_tensorcore_utilization FROM framework_op_stats_no_idle"
    assert db.rows(use) == [("cpu", None), ("gpu", 0.75)]
    found = {
        run: (len(table["cols"]), len(table["rows"][0]["c"]), table["p"]["task_type"])
        for run, document in db.rows("SELECT run, json FROM xprof_framework_op_stats_json")
        for table in json.loads(document)
    }
    assert found == {"cpu": (19, 19, "Inference"), "gpu": (20, 20, "Training")}
