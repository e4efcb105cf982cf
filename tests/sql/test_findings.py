"""Each kind of finding, its time at stake, and that its query runs."""

import pytest

from support import CORPUS_RUNS, US, Profile


def findings(db, *hosts):
    """The time at stake by code, in rank order."""
    db.open(*hosts)
    for query in db.column("SELECT query FROM findings"):
        assert db.rows(query), query
    return dict(db.rows("SELECT code, at_stake_us FROM findings"))


def busy_tpu(*ops, steps=1, device=0, profile=None):
    """Runs ops back to back. Each is a name, a length in µs and a description."""
    profile = profile or Profile()
    tpu, now = profile.tpu(device), 0
    for _ in range(steps):
        for name, length, description in ops:
            tpu.op(name, now * US, length * US, **description)
            now += length
    return profile


def test_a_device_that_only_computes_has_none(db):
    assert findings(db, busy_tpu(*[(f"fusion.{i}", 10, {}) for i in range(10)])) == {}


def test_findings_are_ranked_and_small_ones_left_out(db):
    profile = busy_tpu(
        ("fusion.1", 500, {}),
        ("all-reduce.1", 100, {"category": "all-reduce"}),
        ("copy-done.1", 390, {"category": "copy-done"}),
        ("transpose.1", 10, {"category": "data formatting"}),
    )
    assert list(findings(db, profile).items()) == [
        ("exposed_copies", 390),
        ("exposed_communication", 100),
    ]
    assert db.rows("SELECT rank, percent FROM findings") == [(1, 39), (2, 10)]
    assert "copy-done ops" in db.value("SELECT finding FROM findings WHERE rank = 1")


def test_findings_about_ops(db):
    recomputed = "jit(f)/transpose(jvp(checkpoint))/rematted_computation/mul:"
    profile = busy_tpu(
        ("fusion.1", 400, {}),
        ("fusion.2", 150, {"tf_op": recomputed}),
        ("transpose.1", 50, {"category": "data formatting"}),
        # At the peak of 100 TFLOP/s each would take 10 µs, but the second must read for 90.
        ("dot.1", 100, {"category": "convolution", "flops": 10**9}),
        ("dot.2", 100, {"category": "convolution", "flops": 10**9, "bytes_accessed": 9 * 10**7}),
    )
    assert findings(db, profile) == {
        "large_op": pytest.approx(400),
        "recompute": 150,
        "slow_matmuls": pytest.approx(80),
        "data_formatting": 50,
    }


def test_warm_up_is_told_apart_from_idle_time_in_the_steps(db):
    profile = Profile()
    tpu, host = profile.tpu(), profile.host().line("main")
    tpu.module("jit_init", 0, US, program_id=2)
    tpu.op("fusion.1", 0, US, program_id=2)
    host.event("backend_compile", US, 990 * US)
    for start in (1001, 1101, 1201):
        tpu.module("jit_step", start * US, 60 * US)
        tpu.op("fusion.1", start * US, 60 * US)
        host.event("IteratorGetNext", (start + 50) * US, 45 * US)
    assert findings(db, profile) == {"idle_before_steps": 1000, "idle_input": 80}
    assert "compiles" in db.value("SELECT finding FROM findings WHERE rank = 1")


def test_an_idle_sparse_core_is_no_finding(db):
    profile = busy_tpu(("fusion.1", 100, {}))
    sparse_core = profile.plane("/device:TPU:0 SparseCore 0").line("Sparse Core Ops")
    sparse_core.event("gather.1", 0, US)
    sparse_core.event("gather.1", 99 * US, US)
    assert findings(db, profile) == {}
    assert db.column("SELECT idle_us FROM device_breakdown") == [0, 98]


def test_slow_steps(db):
    profile, now = Profile(), 0
    for step, length in enumerate([10, 10, 50, 10, 20]):
        profile.tpu().step(step, now * US, length * US)
        profile.tpu().op("fusion.1", now * US, length * US)
        now += length
    assert findings(db, profile) == {"slow_steps": 50}
    assert db.value("SELECT finding FROM findings").endswith("step 2 takes 5.0 times the median.")


def test_a_straggler_in_a_profile_that_lacks_some_devices(db):
    profile = Profile()
    text = "%all-reduce.1 = f32[8] all-reduce(f32[8] %x), replica_groups=[1,8]<=[8]"
    for device, compute in enumerate([50, 50, 90]):
        all_reduce = ("all-reduce.1", 100 - compute, {"category": "all-reduce", "text": text})
        busy_tpu(("fusion.1", compute, {}), all_reduce, steps=3, device=device, profile=profile)
    assert findings(db, profile) == {
        "exposed_communication": 3 * 110,
        "straggler": 3 * 80,
        "partial_collectives": None,
    }
    _, straggler, partial = db.column("SELECT finding FROM findings")
    assert straggler.startswith("TPU:2 arrives last")
    assert "3 of the 8 devices" in partial


def test_with_several_runs_open_a_query_names_its_run(db):
    db.open(busy_tpu(("copy-done.1", 5, {"category": "copy-done"})), name="it's")
    db.open(busy_tpu(("copy-done.2", 5, {"category": "copy-done"})), name="other")
    assert db.rows(db.value("SELECT query FROM findings WHERE run = 'it''s'")) == [
        ("copy-done.1", 5)
    ]


@pytest.mark.parametrize("run", CORPUS_RUNS)
def test_the_queries_of_real_profiles_have_rows(db, corpus, run):
    assert findings(db, corpus / run)
    assert db.value("SELECT max(percent) FROM findings") <= 100


def test_a_real_profile_with_half_of_its_devices(db, corpus):
    assert next(iter(findings(db, corpus / "tpu-v6e-jax-4-chips"))) == "exposed_copies"
    assert "4 of the 8" in db.value(
        "SELECT finding FROM findings WHERE code = 'partial_collectives'"
    )


def test_a_real_profile_that_nearly_fills_its_memory(db, corpus):
    assert findings(db, corpus / "tpu-v6e-torchxla")["memory_full"] is None
