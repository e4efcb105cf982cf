"""On two real recordings of JAX on an H100, every tool says what XProf says."""

import gzip
import json
import lzma
import re

import pytest

from support.h100 import ANSWERS, GRAPHS, MODULE, TAGGED, TOOLS, fields

RUNS = pytest.mark.parametrize("run", [TAGGED, GRAPHS], ids=lambda run: run.name)


@pytest.fixture(scope="module")
def answers():
    return json.loads(lzma.decompress(ANSWERS.read_bytes()))


def agree(path, expected, found):
    """XProf computes costs in float32, but a trace's times are exact."""
    if path.endswith((".ts", ".dur")):
        return found == pytest.approx(expected, rel=0, abs=1e-7)
    is_cost = re.search("Flops|BytesAccessed", path.rpartition(".")[2])
    is_exact = not is_cost and not any(isinstance(value, float) for value in expected + found)
    return found == (expected if is_exact else pytest.approx(expected, rel=1e-5, abs=1e-9))


@RUNS
@pytest.mark.parametrize("tool", TOOLS)
def test_values(cli, answers, tool, run):
    module = ["--module", MODULE] if tool == "memory_viewer" else []
    ours = fields(cli(tool, run, "--format", "xprof", *module).json())
    wrong = {
        path: (expected, ours.get(path))
        for path, expected in answers[tool][run.name].items()
        if ours.get(path) != expected and not agree(path, expected, ours.get(path, []))
    }
    assert dict(list(wrong.items())[:5]) == {}


@RUNS
def test_the_recording_names_no_machine(cli, run):
    profile = gzip.decompress((run / "host0.xplane.pb.gz").read_bytes())
    assert not re.search(rb"/(home|Users|root|tmp|work|usr|opt|mnt|var)/", profile)
    assert cli("query", run, "SELECT DISTINCT file FROM xprof_hlo_frames", "-f", "json").json() == [
        {"file": "record_jax_gpu.py"}
    ]
