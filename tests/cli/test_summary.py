"""The one-screen summary: xprof-sql PATH."""

import pytest

from support import CORPUS_RUNS, EXAMPLE, MS, US, Profile


def fits(screen, width):
    lines = screen.splitlines()
    return len(lines) <= 45 and max(map(len, lines)) <= width


def test_the_whole_screen(cli):
    profile = Profile()
    tpu = profile.tpu()
    mlp = {"tf_op": "jit(f)/block_0/mlp/dot:", "source": "/home/me/model.py:12"}
    for step in range(2):
        start = step * 10 * MS
        tpu.step(step, start, 10 * MS)
        tpu.module("jit_f", start, 10 * MS)
        tpu.op("fusion.1", start, 7500 * US, **mlp)
        tpu.op("all-reduce.1", start + 7500 * US, 2500 * US, category="all-reduce")
    assert cli(profile, "--width", "80").stdout.splitlines() == [
        "run: 1 x TPU v6 Lite on 1 host, 20.0 ms",
        "",
        "Step     10.0 ms median, 2 marked steps",
        "Devices  compute 75%, communication 25%, copies 0%, idle 0%",
        "Warning  the file lacks the HLO of these programs: jit_f(1)",
        "",
        "share  per step  scope",
        "-----  --------  -----------",
        "  75%   7.50 ms  block_0/mlp",
        "",
        "share  per step  op            category     source",
        "-----  --------  ------------  -----------  --------------------------",
        "  75%   7.50 ms  fusion.1      loop fusion  model.py:12 in block_0/mlp",
        "  25%   2.50 ms  all-reduce.1  all-reduce",
        "",
        "Findings, by the share of device time at stake:",
        "25%      Communication is not hidden under compute; the largest part is",
        "         all-reduce.1. Overlap it with compute, send fewer and larger messages,",
        "         or shard differently.",
        "         SELECT op, bytes, exposed_us, bus_gbps FROM collective_stats",
        "",
        'Run a query with xprof-sql query PATH "SQL". For more: xprof-sql views',
    ]


def test_the_top_ops_are_those_of_op_stats(cli):
    top = [row["op"] for row in cli("op_stats", EXAMPLE, "-n", "5", "-f", "json").json()]
    words = cli(EXAMPLE).stdout.split()
    assert [word for word in words if word in top][:5] == top


@pytest.mark.parametrize("run", CORPUS_RUNS)
def test_real_profiles_fit_one_screen(cli, corpus, run):
    result = cli(corpus / run, "--width", "80")
    assert fits(result.stdout, 80)
    assert result.stderr == ""
    assert all(part in result.stdout for part in ("Step ", "compute ", " op ", "SELECT "))


def test_memory_and_warnings(cli, corpus):
    assert "peak 5.78 GiB of 14.4 GiB (40%)" in cli(corpus / "gpu-v100-tensorflow").stdout
    assert cli(corpus / "tpu-v6e-jax-4-chips").stdout.count("4 of the 8 devices") == 1


def test_an_export_gives_the_same_screen(cli, sample, tmp_path):
    cli("export", sample, "-o", tmp_path / "run.db")
    assert cli(tmp_path / "run.db").stdout == cli(sample).stdout


def test_a_profile_with_no_device_work_shows_the_host(cli):
    profile = Profile()
    profile.host().line("main").event("tokenize", 0, 3 * MS)
    screen = cli(profile).stdout
    assert " 100%   3.00 ms  tokenize" in screen
    assert "No findings" in screen


def test_a_profile_with_no_events(cli):
    profile = Profile()
    profile.gpu()
    screen = cli(profile).stdout
    assert "Warning" in screen
    assert "\n\n\n" not in screen


def test_names_from_a_profile_cannot_take_over_the_screen(cli):
    profile = Profile()
    name = "\x1b[2J\n" + "nccl word " * 500 + "x" * 5000
    profile.gpu().kernel(name, 0, MS)
    profile.errors.append(name)
    screen = cli(profile).stdout
    assert "\x1b" not in screen
    assert fits(screen, 100)
