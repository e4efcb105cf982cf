"""Trains a small transformer on an NVIDIA GPU and records its profile.

    pip install "jax[cuda13]"
    python examples/record_jax_gpu.py examples/jax-h100
    python examples/record_jax_gpu.py examples/jax-h100-graphs --cuda-graphs

JAX 0.11.2 made both on an H100. The model has what real ones have: bf16 matmuls, cuDNN's attention,
a scan over its blocks, a copy to the device before each step and one back after it.
"""

import argparse
import gzip
import os
import tempfile
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from record_jax import without_host_name

VOCABULARY, WIDTH, HEADS, BATCH, LENGTH, BLOCKS = 4096, 512, 8, 16, 256, 3
LEARNING_RATE, MOMENTUM = 0.01, 0.9

WITHOUT_GRAPHS = "--xla_gpu_enable_command_buffer="
# JAX 0.11.2 keeps its graphs during a capture anyway; a release that suspends them needs this.
WITH_GRAPHS = "--xla_enable_command_buffers_during_profiling=true"

Array = Any
Weights = dict[str, Any]


def initial_weights() -> Weights:
    random = np.random.default_rng(0)

    def matrix(*shape: int) -> Array:
        return random.normal(0, 0.02, shape).astype(np.float32)

    shapes = {
        "qkv": (WIDTH, 3 * WIDTH),
        "out": (WIDTH, WIDTH),
        "up": (WIDTH, 4 * WIDTH),
        "down": (4 * WIDTH, WIDTH),
    }
    blocks = {name: matrix(BLOCKS, *shape) for name, shape in shapes.items()}
    return {"embedding": matrix(VOCABULARY, WIDTH), "blocks": blocks}


def normalized(x: Array) -> Array:
    mean_square = jnp.mean(jnp.square(x.astype(jnp.float32)), axis=-1, keepdims=True)
    return x * jax.lax.rsqrt(mean_square + 1e-6).astype(x.dtype)


def attention(block: Weights, x: Array) -> Array:
    heads = (x @ block["qkv"]).reshape(BATCH, LENGTH, 3 * HEADS, WIDTH // HEADS)
    queries, keys, values = jnp.split(heads, 3, axis=2)
    mixed = jax.nn.dot_product_attention(
        queries, keys, values, is_causal=True, implementation="cudnn"
    )
    return mixed.reshape(x.shape) @ block["out"]


def mlp(block: Weights, x: Array) -> Array:
    return jax.nn.gelu(x @ block["up"]) @ block["down"]


def run_block(x: Array, block: Weights) -> tuple[Array, None]:
    for layer in (attention, mlp):
        with jax.named_scope(layer.__name__):
            x += layer(block, normalized(x))
    return x, None


def loss(weights: Weights, tokens: Array) -> Array:
    weights = jax.tree.map(lambda w: w.astype(jnp.bfloat16), weights)
    with jax.named_scope("embed"):
        x = weights["embedding"][tokens[:, :-1]]
    x, _ = jax.lax.scan(run_block, x, weights["blocks"])
    with jax.named_scope("loss"):
        logits = (normalized(x) @ weights["embedding"].T).astype(jnp.float32)
        return -jnp.mean(jnp.take_along_axis(jax.nn.log_softmax(logits), tokens[:, 1:, None], -1))


def train_step(state: tuple[Weights, Weights], tokens: Array) -> Any:
    weights, velocity = state
    value, gradients = jax.value_and_grad(loss)(weights, tokens)
    with jax.named_scope("update"):
        velocity = jax.tree.map(lambda v, gradient: MOMENTUM * v + gradient, velocity, gradients)
        weights = jax.tree.map(lambda w, v: w - LEARNING_RATE * v, weights, velocity)
    return (weights, velocity), value


def record(logdir: str, steps: int, options: Any) -> None:
    weights = initial_weights()
    state = jax.device_put((weights, jax.tree.map(np.zeros_like, weights)))
    step = jax.jit(train_step, donate_argnums=0)
    random = np.random.default_rng(1)

    def train(count: int) -> None:
        nonlocal state
        for number in range(count):
            with jax.profiler.StepTraceAnnotation("train", step_num=number):
                tokens = random.integers(0, VOCABULARY, (BATCH, LENGTH + 1), np.int32)
                state, value = step(state, jax.device_put(tokens))
                float(value)

    train(3)  # Compiles, and builds the graphs.
    with jax.profiler.trace(logdir, profiler_options=options):
        train(steps)


def main() -> None:
    parser = argparse.ArgumentParser(description="Records a small GPU profile, fit to publish.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=4)
    parser.add_argument("--cuda-graphs", action="store_true")
    arguments = parser.parse_args()

    flag = WITH_GRAPHS if arguments.cuda_graphs else WITHOUT_GRAPHS
    os.environ["XLA_FLAGS"] = f"{os.environ.get('XLA_FLAGS', '')} {flag}"
    local_folders = r"^.*/(?=site-packages/|record_jax)"
    jax.config.update("jax_hlo_source_file_canonicalization_regex", local_folders)
    options = jax.profiler.ProfileOptions()
    options.python_tracer_level = 0
    with tempfile.TemporaryDirectory() as logdir:
        record(logdir, arguments.steps, options)
        [profile] = Path(logdir).rglob("*.xplane.pb")
        packed = gzip.compress(without_host_name(profile.read_bytes()), mtime=0)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    (arguments.folder / "host0.xplane.pb.gz").write_bytes(packed)


if __name__ == "__main__":
    main()
