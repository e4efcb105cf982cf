import pytest

from support import CORPUS_RUNS, ROOT, US, Profile

PAIR = "WHERE base_run = 'base' AND run = 'new'"


def op(name, us, scope="mlp", *, source="model.py:10", shape="f32[8]", primitive="add"):
    stack, text = f"jit(step)/{scope}/{primitive}:", f"%{name} = {shape}{{0}} fusion()"
    return name, us, {"tf_op": stack, "source": source, "text": text}


def tpu_run(*ops, steps=3, devices=1, module="jit_step"):
    profile = Profile()
    for device in range(devices):
        tpu, now = profile.tpu(device), 0
        for step in range(steps):
            length = sum(us for _, us, _ in ops) * US
            tpu.step(step, now, length)
            tpu.module(module, now, length)
            for name, us, description in ops:
                tpu.op(name, now, us * US, **description)
                now += us * US
    return profile


def open_both(db, base, new):
    db.open(base, name="base")
    db.open(new, name="new")


def test_runs_of_other_lengths_and_sizes_compare_per_step_and_device(db):
    open_both(db, tpu_run(op("f.1", 10)), tpu_run(op("f.1", 30), steps=5, devices=4))
    for view in ("op_diff", "scope_diff", "source_diff"):
        columns = "status, base_us, run_us, delta_us, delta_percent, per"
        assert db.rows(f"SELECT {columns} FROM {view} {PAIR}") == [
            ("changed", 10, 30, 20, 200, "step")
        ]


def test_ops_are_matched_by_what_they_are_before_their_names(db):
    base = tpu_run(
        op("f.1", 10, "a"),
        op("f.2", 20, "b"),
        op("f.3", 30, "c", source="model.py:20"),
        op("f.4", 40, "d"),
        op("f.5", 5, "gone"),
        module="step.312",
    )
    new = tpu_run(
        op("f.1", 9, "fresh"),
        op("f.2", 10, "a"),
        op("f.3", 28, "b"),
        op("f.4", 31, "c", source="model.py:25"),
        op("f.5", 40, "d", shape="f32[16]"),
        module="step.340",
    )
    open_both(db, base, new)
    db.check(
        f"SELECT op, base_op, scope, status, base_us, run_us, delta_us FROM op_diff {PAIR}",
        """
        op  | base_op | scope | status  | base_us | run_us | delta_us
        f.1 | NULL    | fresh | added   | 0       | 9      | 9
        f.3 | f.2     | b     | changed | 20      | 28     | 8
        f.5 | f.5     | gone  | removed | 5       | 0      | -5
        f.4 | f.3     | c     | same    | 30      | 31     | 1
        f.2 | f.1     | a     | same    | 10      | 10     | 0
        f.5 | f.4     | d     | changed | 40      | 40     | 0
        """,
    )


def test_equal_ops_pair_by_name_and_then_in_order(db):
    base = tpu_run(op("f.1", 1), op("f.2", 2), op("f.3", 3), op("f.4", 4))
    open_both(db, base, tpu_run(op("f.3", 3), op("f.9", 1), op("f.10", 2)))
    assert db.rows(f"SELECT base_op, op, status FROM op_diff {PAIR} ORDER BY 1") == [
        ("f.1", "f.9", "same"),
        ("f.2", "f.10", "same"),
        ("f.3", "f.3", "same"),
        ("f.4", "f.4", "removed"),
    ]


def test_kernels_without_an_op_are_matched_by_name_and_per_capture_without_steps(db):
    base, new = Profile(), Profile()
    base.gpu().kernel("old", 0, 4 * US)
    for device in range(2):
        new.gpu(device).kernel("fresh", 0, 6 * US)
    open_both(db, base, new)
    assert db.rows(f"SELECT op, status, delta_us, per FROM op_diff {PAIR}") == [
        ("fresh", "added", 6, "capture"),
        ("old", "removed", -4, "capture"),
    ]


def test_ops_without_hlo_pair_only_with_their_kind(db):
    base, new = Profile(), Profile()
    for profile, names in ((base, ("copy.1", "fusion.2")), (new, ("fusion.3", "sort.4"))):
        for number, name in enumerate(names):
            profile.gpu().kernel("k", number * US, US, op=name)
    open_both(db, base, new)
    assert db.rows(f"SELECT op, base_op FROM op_diff {PAIR} ORDER BY op") == [
        ("copy.1", "copy.1"),
        ("fusion.3", "fusion.2"),
        ("sort.4", None),
    ]


def test_a_change_shows_in_the_innermost_scope_that_has_it(db):
    base = tpu_run(op("f.1", 10, "a/x"), op("f.2", 20, "a/y"), op("f.3", 3, "b"))
    open_both(db, base, tpu_run(op("f.1", 10, "a/x"), op("f.2", 50, "a/y"), op("f.3", 4, "a/z")))
    db.check(
        f"SELECT scope, status, base_us, run_us, delta_us, total_delta_us FROM scope_diff {PAIR}",
        """
        scope | status  | base_us | run_us | delta_us | total_delta_us
        a/y   | changed | 20      | 50     | 30       | 30
        a/z   | added   | 0       | 4      | 4        | 4
        b     | removed | 3       | 0      | -3       | -3
        a     | changed | 0       | 0      | 0        | 34
        a/x   | same    | 10      | 10     | 0        | 0
        """,
    )


def test_source_lines_are_followed_through_an_edit_and_into_another_checkout(db):
    base = tpu_run(op("f.1", 50, "a", source="/1/m.py:10"), op("f.2", 90, "b", source="/1/m.py:11"))
    new = tpu_run(
        op("f.1", 7, "a", source="/2/m.py:10", primitive="tanh"),
        op("f.2", 50, "a", source="/2/m.py:11"),
        op("f.3", 90, "b", source="/2/m.py:12"),
    )
    open_both(db, base, new)
    db.check(
        f"SELECT file, line, base_line, status, delta_us FROM source_diff {PAIR}",
        """
        file    | line | base_line | status | delta_us
        /2/m.py | 10   | NULL      | added  | 7
        /2/m.py | 11   | 10        | same   | 0
        /2/m.py | 12   | 11        | same   | 0
        """,
    )


def steps_of(*lengths):
    profile, now = Profile(), 0
    for step, us in enumerate(lengths):
        profile.tpu().step(step, now, us * US)
        profile.tpu().op("fusion", now, us * US)
        now += us * US
    return profile


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ((120, 121, 122, 123), (4, 121.5, 21.5, 1.5, 0)),
        ((80, 105, 130), (3, 105, 5, 25, 1)),
        ((150, 150), (2, 150, 50, 0, None)),
    ],
)
def test_step_diff_compares_medians_and_knows_noise(db, new, expected):
    open_both(db, steps_of(98, 99, 100, 101, 900), steps_of(*new))
    columns = "run_steps, run_us, delta_percent, run_spread_us, within_noise"
    assert db.rows(
        f"SELECT base_steps, base_us, base_spread_us, {columns} FROM step_diff {PAIR}"
    ) == [(5, 100, 2, *expected)]


def check_self_diff_is_zero(db, path):
    db.open(path, name="base")
    db.open(path, name="new")
    total = db.value("SELECT sum(coalesce(per_step_us, self_us)) FROM op_stats WHERE run = 'new'")
    for view in ("op", "scope", "source"):
        summary = f"SELECT status, delta_us, sum(run_us) FROM {view}_diff {PAIR} GROUP BY 1, 2"
        assert db.rows(summary) == [("same", 0, pytest.approx(total))]


def test_a_run_diffed_with_itself_is_all_zeros(db, sample):
    check_self_diff_is_zero(db, sample)


@pytest.mark.parametrize("run", CORPUS_RUNS)
def test_a_real_run_diffed_with_itself_is_all_zeros(db, corpus, run):
    check_self_diff_is_zero(db, corpus / run)


def check_first_change(db, scope, script, code):
    lines = script.read_text().splitlines()
    [line] = (number for number, text in enumerate(lines, 1) if code in text)
    assert db.value(f"SELECT scope FROM scope_diff {PAIR} LIMIT 1") == scope
    assert db.rows(f"SELECT file, line FROM source_diff {PAIR} LIMIT 1") == [(script.name, line)]
    assert db.rows(f"SELECT scope, line FROM op_diff {PAIR} LIMIT 1") == [(scope, line)]
    for view in ("op", "scope", "source"):
        for side, run in (("base_us", "base"), ("run_us", "new")):
            assert db.value(f"SELECT sum({side}) FROM {view}_diff {PAIR}") == pytest.approx(
                db.value("SELECT sum(per_step_us) FROM op_stats WHERE run = ?", run)
            )


def test_the_slowdown_planted_in_a_recurrent_model_comes_first(db):
    examples = ROOT / "examples"
    open_both(db, examples / "rnn-base", examples / "rnn-slow")
    check_first_change(db, "layer_1/gate", examples / "record_rnn.py", "# The planted slowdown.")


def test_the_slowdown_planted_in_a_transformer_comes_first(db, corpus):
    open_both(db, corpus / "cpu-jax-base", corpus / "cpu-jax-slow-mlp")
    check_first_change(db, "block_0/mlp", corpus / "programs" / "train_jax.py", "jnp.tanh(wide")
    assert db.rows(f"SELECT base_steps, run_steps FROM step_diff {PAIR}") == [(12, 8)]


@pytest.mark.parametrize("view", ["op_diff", "scope_diff", "source_diff", "step_diff"])
def test_a_diff_reads_only_the_runs_that_it_names(db, tmp_path, view):
    open_both(db, tpu_run(op("f.1", 10)), tpu_run(op("f.1", 30)))
    db.open(tpu_run(op("f.1", 20)), name="other")
    (tmp_path / "other" / "host0.xplane.pb").write_bytes(b"")
    assert db.column(f"SELECT delta_us FROM {view} {PAIR}") == [20]
    assert "other" in db.error(f"SELECT * FROM {view}")
