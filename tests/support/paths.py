"""Where the tests find the build under test and the real profiles."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("XPROF_BUILD", ROOT / "build")).resolve()
CORPUS = Path(os.environ.get("XPROF_CORPUS", ROOT.parent / "shared" / "corpus")).resolve()
EXTENSION = BUILD / "xprof"
EXAMPLE = ROOT / "examples" / "jax-cpu"

# The readable profiles of the corpus, by folder name.
CORPUS_RUNS = (
    "cpu-jax-4-devices",
    "cpu-jax-base",
    "cpu-jax-no-markers",
    "cpu-jax-slow-mlp",
    "cpu-tensorflow",
    "gpu-amd-jax-fused-attention",
    "gpu-mi300-jax-conv",
    "gpu-mi300-jax-gemm",
    "gpu-v100-tensorflow",
    "tpu-steps-2-hosts",
    "tpu-v6e-jax-4-chips",
    "tpu-v6e-torchxla",
)


def environment(**overrides: str) -> dict[str, str]:
    """The environment of a program under test. XPROF_SQLITE names a folder with a libsqlite3."""
    sqlite = os.environ.get("XPROF_SQLITE")
    return {**os.environ, **({"LD_LIBRARY_PATH": sqlite} if sqlite else {}), **overrides}
