"""Records a profile of a small recurrent network training on the CPU. Needs `pip install jax`.

    python examples/record_rnn.py examples/rnn-base --steps 6
    python examples/record_rnn.py examples/rnn-slow --steps 4 --slow layer_1

--slow plants extra work in one layer's gate, for `xprof-sql diff` to find.
"""

import argparse
import gzip
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

BATCH, LENGTH, WIDTH, LAYERS = 32, 4, 128, 3
Weights = dict[str, Any]


def cell(slow: bool, weights: Weights, state: Any, token: Any) -> tuple[Any, Any]:
    both = jnp.concatenate([state, token])
    with jax.named_scope("gate"):
        gate = jax.nn.sigmoid(both @ weights["gate"])
        if slow:
            gate *= jnp.tanh(jnp.outer(state, token)).mean(axis=1)  # The planted slowdown.
    with jax.named_scope("update"):
        state = gate * state + (1 - gate) * jnp.tanh(both @ weights["update"])
    return state, state


def run_layer(slow: bool, weights: Weights, sequence: Any) -> Any:
    step = jax.checkpoint(partial(cell, slow, weights))
    return jax.lax.scan(step, jnp.zeros(WIDTH), sequence)[1]


def loss(slow_layer: str | None, layers: list[Weights], batch: Any) -> Any:
    x = batch
    for index, weights in enumerate(layers):
        name = f"layer_{index}"
        with jax.named_scope(name):
            x = jax.vmap(partial(run_layer, name == slow_layer, weights))(x)
    with jax.named_scope("loss"):
        return jnp.mean((x[:, :-1] - batch[:, 1:]) ** 2)


@partial(jax.jit, static_argnums=0)
def train_step(slow_layer: str | None, layers: list[Weights], batch: Any) -> Any:
    gradients = jax.grad(partial(loss, slow_layer))(layers, batch)
    with jax.named_scope("optimizer"):
        return jax.tree.map(lambda weight, gradient: weight - 0.1 * gradient, layers, gradients)


def record(folder: Path, steps: int, slow_layer: str | None) -> None:
    random = np.random.default_rng(0)

    def normal(*shape: int) -> Any:
        return jnp.asarray(random.normal(scale=0.1, size=shape), jnp.float32)

    layers = [{k: normal(2 * WIDTH, WIDTH) for k in ("gate", "update")} for _ in range(LAYERS)]
    batch = normal(BATCH, LENGTH, WIDTH)
    for _ in range(3):
        layers = jax.block_until_ready(train_step(slow_layer, layers, batch))

    options = jax.profiler.ProfileOptions()
    options.python_tracer_level = 0
    with tempfile.TemporaryDirectory() as logs:
        with jax.profiler.trace(logs, profiler_options=options):
            for step in range(steps):
                with jax.profiler.StepTraceAnnotation("train", step_num=step):
                    layers = jax.block_until_ready(train_step(slow_layer, layers, batch))
        profile = next(Path(logs).rglob("*.xplane.pb")).read_bytes()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "host0.xplane.pb.gz").write_bytes(gzip.compress(profile, mtime=0))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=6)
    parser.add_argument("--slow", metavar="LAYER")
    arguments = parser.parse_args()
    # Keeps this machine's folders out of the profile.
    jax.config.update(
        "jax_hlo_source_file_canonicalization_regex", r"^.*/(?=site-packages|record_)"
    )
    record(arguments.folder, arguments.steps, arguments.slow)
