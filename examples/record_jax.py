"""Trains a tiny transformer on the CPU and records its profile, as in examples/jax-cpu.

    pip install jax
    python examples/record_jax.py logs
    xprof-sql logs

Two things make a profile easy to query: a StepTraceAnnotation around each step, and a named_scope
around each part of the model.
"""

import argparse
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


def main() -> None:
    parser = argparse.ArgumentParser(description="Records a small JAX profile.")
    parser.add_argument("logdir")
    parser.add_argument("--steps", type=int, default=5)
    arguments = parser.parse_args()

    # Keeps this machine's folders out of the source locations.
    jax.config.update(
        "jax_hlo_source_file_canonicalization_regex", r"^.*/(?=site-packages|record_)"
    )
    weights = initial_weights()
    tokens = jax.random.randint(jax.random.key(1), (BATCH, LENGTH), 0, VOCABULARY)
    step = jax.jit(train_step)
    weights = jax.block_until_ready(step(weights, tokens))
    # A profile holds every live program: drop those that only set things up.
    jax.clear_caches()
    weights = jax.block_until_ready(step(weights, tokens))

    options = jax.profiler.ProfileOptions()
    options.python_tracer_level = 0
    with jax.profiler.trace(arguments.logdir, profiler_options=options):
        for number in range(arguments.steps):
            with jax.profiler.StepTraceAnnotation("train", step_num=number):
                weights = jax.block_until_ready(step(weights, tokens))


if __name__ == "__main__":
    main()
