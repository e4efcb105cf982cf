import pytest

from support import US, Profile, write_run


def steps_of(*lengths, op="fusion.1"):
    profile, now = Profile(), 0
    for step, us in enumerate(lengths):
        profile.tpu().step(step, now, us * US)
        profile.tpu().op(op, now, us * US, tf_op="jit(f)/block/mlp/add:", source="model.py:7")
        now += us * US
    return profile


BASE = steps_of(99, 100, 101)
SLOWER = steps_of(110, 110, 110, 110, op="fusion.2")


def test_prints_the_step_times_and_then_the_changes(cli):
    lines = cli("diff", BASE, SLOWER).stdout.splitlines()
    assert lines[:3] == [
        "The median step is 10.00% slower.",
        "  base: 3 steps, median 100.000 us, spread 1.000 us (run)",
        "  new:  4 steps, median 110.000 us, spread 0.000 us (run2)",
    ]
    assert lines[-1].split()[:5] == ["fusion.2", "block/mlp", "other", "model.py:7", "changed"]


@pytest.mark.parametrize(
    ("by", "key"),
    [("op", {"op": "fusion.2"}), ("scope", {"scope": "block/mlp"}), ("source", {"line": 7})],
)
def test_json_holds_only_rows_and_the_verdict_goes_to_stderr(cli, by, key):
    output = cli("diff", BASE, SLOWER, "--by", by, "--format", "json")
    assert output.json()[0].items() >= {**key, "base_us": 100, "delta_us": 10}.items()
    assert "10.00% slower" in output.stderr


@pytest.mark.parametrize(
    ("base", "new", "limit", "status", "verdict"),
    [
        (BASE, SLOWER, "5", 1, "Failed. The median step is 10.00% slower; the limit is +5%."),
        (BASE, SLOWER, "10%", 0, "Passed. The median step is 10.00% slower; the limit is +10%."),
        (SLOWER, BASE, "5", 0, "Passed. The median step is 9.09% faster; the limit is +5%."),
        (BASE, BASE, "0", 0, "Passed. The median step is unchanged; the limit is +0%."),
    ],
)
def test_fail_above_sets_the_exit_status(cli, base, new, limit, status, verdict):
    output = cli("diff", base, new, "--fail-above", limit, status=status).stdout
    assert output.splitlines()[0] == verdict
    assert "noise" not in output


@pytest.mark.parametrize(
    ("new", "note"),
    [(steps_of(60, 110, 160), "within the noise"), (steps_of(110), "too few steps")],
)
def test_says_when_noise_may_explain_a_failure(cli, new, note):
    assert note in cli("diff", BASE, new, "--fail-above", 5, status=1).stdout


def test_without_steps_there_is_a_diff_but_no_check(cli):
    stepless = Profile()
    stepless.gpu().kernel("k", 0, US)
    assert "whole capture" in cli("diff", BASE, stepless).stdout
    assert "run2 has no steps" in cli("diff", BASE, stepless, "--fail-above", 5, status=2).stderr
    assert "run has no steps" in cli("diff", stepless, BASE, "--fail-above", 5, status=2).stderr


def test_markdown_is_written_even_if_the_check_fails_and_keeps_names_as_text(cli, tmp_path):
    odd = steps_of(110, 110, 110, op="a|<b>")
    cli("diff", BASE, odd, "--fail-above", 5, "--format", "markdown", "-o", "pr.md", status=1)
    text = (tmp_path / "pr.md").read_text()
    assert text.startswith("**Failed. The median step is 10.00% slower; the limit is +5%.**\n\n- ")
    assert "\n\n| op | scope |" in text
    assert "a|<b>" not in text


@pytest.mark.parametrize("exported", [("a",), ("b",), ("a", "b")])
def test_either_side_may_be_an_export(cli, tmp_path, exported):
    write_run(tmp_path / "a", BASE)
    write_run(tmp_path / "b", SLOWER)
    for name in exported:
        cli("export", name, "-o", f"{name}.db")
    paths = [f"{name}.db" if name in exported else name for name in "ab"]
    for by in ("op", "scope", "source"):
        assert cli("diff", *paths, "--by", by) == cli("diff", "a", "b", "--by", by)


@pytest.mark.parametrize(
    "arguments", [("--by", "layer"), ("--fail-above", "five"), ("--fail-above", "nan"), ("third",)]
)
def test_bad_usage_is_refused(cli, arguments):
    assert not cli("diff", BASE, SLOWER, *arguments, status=2).stdout
