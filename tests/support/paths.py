"""Where the tests find the build under test and the real profiles."""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("XPROF_BUILD", ROOT / "build")).resolve()
CORPUS = Path(os.environ.get("XPROF_CORPUS", ROOT.parent / "shared" / "corpus")).resolve()
EXTENSION = BUILD / "xprof"
EXAMPLE = ROOT / "examples" / "jax-cpu"

# The small profiles that tests build are also kept here, as seeds for the fuzzers.
KEPT_PROFILES = BUILD / "tests" / "profiles"

# An installation of SQLite, with bin/ and lib/, to use in place of the system's.
OTHER_SQLITE = os.environ.get("XPROF_SQLITE")

# A sanitized build cannot run under a cap on address space, or load into an ordinary program.
SANITIZED = (BUILD / "xprof.so").exists() and b"__asan_init" in (BUILD / "xprof.so").read_bytes()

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
    """The environment of a program under test."""
    # A sanitizer's own status, 1, would pass for "a check failed".
    variables = {"ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1"}
    variables.update(os.environ)
    # xprof-sql hands some commands to the package, here the checkout's under this interpreter.
    variables["PYTHONPATH"] = str(ROOT / "integrations" / "python")
    variables["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{variables['PATH']}"
    if OTHER_SQLITE:
        variables["LD_LIBRARY_PATH"] = f"{OTHER_SQLITE}/lib"
        variables["PATH"] = f"{OTHER_SQLITE}/bin{os.pathsep}{variables['PATH']}"
    return variables | overrides
