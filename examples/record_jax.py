"""Trains a tiny transformer on the CPU and records its profile. JAX 0.10.2 made examples/jax-cpu.

    pip install jax
    python examples/record_jax.py examples/jax-cpu

Two things make a profile easy to query: a StepTraceAnnotation around each step, and a named_scope
around each part of the model.
"""

import argparse
import socket
import tempfile
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp

VOCABULARY, WIDTH, BATCH, LENGTH, BLOCKS = 256, 128, 8, 64, 2
LEARNING_RATE = 0.1

Array = Any
Weights = dict[str, Any]


def initial_weights() -> Weights:
    keys = iter(jax.random.split(jax.random.key(0), 1 + 3 * BLOCKS))

    def matrix(rows: int, columns: int) -> Array:
        return 0.02 * jax.random.normal(next(keys), (rows, columns))

    shapes = {"qkv": (WIDTH, 3 * WIDTH), "up": (WIDTH, 4 * WIDTH), "down": (4 * WIDTH, WIDTH)}
    return {
        "embedding": matrix(VOCABULARY, WIDTH),
        "blocks": [{name: matrix(*shapes[name]) for name in shapes} for _ in range(BLOCKS)],
    }


def attention(block: Weights, x: Array) -> Array:
    queries, keys, values = jnp.split(x @ block["qkv"], 3, axis=-1)
    scores = jnp.einsum("bqd,bkd->bqk", queries, keys) * WIDTH**-0.5
    return jax.nn.softmax(scores) @ values


def mlp(block: Weights, x: Array) -> Array:
    return jax.nn.relu(x @ block["up"]) @ block["down"]


def loss(weights: Weights, tokens: Array) -> Array:
    with jax.named_scope("embed"):
        targets = jax.nn.one_hot(tokens, VOCABULARY)
        x = targets @ weights["embedding"]
    for index, block in enumerate(weights["blocks"]):
        for layer in (attention, mlp):
            with jax.named_scope(f"block_{index}"), jax.named_scope(layer.__name__):
                x += layer(block, x)
    with jax.named_scope("loss"):
        return -jnp.mean(targets * jax.nn.log_softmax(x @ weights["embedding"].T))


def train_step(weights: Weights, tokens: Array) -> Any:
    gradients = jax.grad(loss)(weights, tokens)
    with jax.named_scope("update"):
        return jax.tree.map(lambda w, gradient: w - LEARNING_RATE * gradient, weights, gradients)


def record(logdir: str, steps: int) -> None:
    weights = initial_weights()
    tokens = jax.random.randint(jax.random.key(1), (BATCH, LENGTH), 0, VOCABULARY)
    jax.clear_caches()  # A profile holds every live program, also those that only set things up.
    step = jax.jit(train_step)
    weights = jax.block_until_ready(step(weights, tokens))

    options = jax.profiler.ProfileOptions()
    options.python_tracer_level = 0
    with jax.profiler.trace(logdir, profiler_options=options):
        for number in range(steps):
            with jax.profiler.StepTraceAnnotation("train", step_num=number):
                weights = jax.block_until_ready(step(weights, tokens))


def without_host_name(profile: bytes) -> bytes:
    """The name is the file's last field: the tag of XSpace.hostnames, a length and the text."""
    name = socket.gethostname().encode()
    return profile.removesuffix(bytes([0x22, len(name)]) + name)


def main() -> None:
    parser = argparse.ArgumentParser(description="Records a small JAX profile, fit to publish.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=5)
    arguments = parser.parse_args()

    local_folders = r"^.*/(?=site-packages/|record_jax)"
    jax.config.update("jax_hlo_source_file_canonicalization_regex", local_folders)
    with tempfile.TemporaryDirectory() as logdir:
        record(logdir, arguments.steps)
        [profile] = Path(logdir).rglob("*.xplane.pb")
        arguments.folder.mkdir(parents=True, exist_ok=True)
        (arguments.folder / "host0.xplane.pb").write_bytes(without_host_name(profile.read_bytes()))


if __name__ == "__main__":
    main()
