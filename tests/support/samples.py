"""Whole training runs, for tests that want a bit of everything and for the benchmark."""

from .hlo import Module
from .profile import Profile
from .xspace import US, Uint

START_UNIX_NS = 1_700_000_000 * 10**9
SLOT = 10 * US  # Each op starts one slot after the one before.
MATRIX = "f32[128,128]"

Op = tuple[str, str, str]  # Name, category and JAX op name.


def _module(profile: Profile, layers: int) -> tuple[Module, list[Op]]:
    """Returns the module, and its ops in the order they run."""
    module = profile.module("jit_train_step")
    add = module.computation("add")
    add.add("sum", "add", "f32[]", add.parameter("a", "f32[]"), add.parameter("b", "f32[]"))
    entry = module.entry
    x = entry.parameter("x", MATRIX)
    ops: list[Op] = []
    for layer in range(layers):
        scope = f"jit(train_step)/block_{layer}/mlp"
        fused = module.computation(f"fused.{layer}")
        fused.add(f"tanh.{layer}", "tanh", MATRIX, fused.parameter(f"p.{layer}", MATRIX))
        for opcode, category, arity, fields in (
            ("dot", "convolution", 2, {"dot_dimension_numbers": {1: [1], 2: [0]}}),
            ("fusion", "loop fusion", 1, {"fusion_kind": "kLoop", "calls": [fused]}),
            ("all-reduce", "all-reduce", 1, {"calls": [add], "replica_groups": [{1: [0, 1]}]}),
        ):
            name, op_name = f"{opcode}.{layer}", f"{scope}/{opcode}"
            stack = [("model.py", "block", 10 + len(ops) % 3)]
            x = entry.add(
                name, opcode, MATRIX, *[x] * arity, op_name=op_name, stack=stack, **fields
            )
            ops.append((name, category, op_name))
    return module, ops


def _duration(step: int, position: int, device: int) -> int:
    return (2 + position % 7) * US + (step % 5 + device) * US // 10


def tpu_training(steps: int = 3, layers: int = 2) -> Profile:
    """Two chips, each running `layers` times a matmul, a fusion and an all-reduce per step."""
    profile = Profile(start_unix_ns=START_UNIX_NS)
    module, ops = _module(profile, layers)
    period = (len(ops) + 1) * SLOT
    for step in range(steps):
        profile.host().step(step, step * period, period)
        for device in range(2):
            tpu, start = profile.tpu(device), step * period + SLOT
            tpu.step(step, start, period - SLOT, group_id=step)
            tpu.module(module.name, start, period - SLOT, group_id=step, run_id=Uint(step))
            for position, (name, category, op_name) in enumerate(ops):
                tpu.op(
                    name,
                    start + position * SLOT,
                    _duration(step, position, device),
                    {"group_id": step},
                    category=category,
                    text=f"%{name} = {MATRIX} {name.partition('.')[0]}({MATRIX} %x, {MATRIX} %y)",
                    tf_op=f"{op_name}:",
                    source="model.py:10",
                    flops=2 * 128**3,
                    bytes_accessed=3 * 4 * 128**2,
                )
    return profile


def gpu_training(steps: int = 3, layers: int = 2) -> Profile:
    """The same program on two GPUs, with a copy to the device at the start of each step."""
    profile = Profile(start_unix_ns=START_UNIX_NS)
    module, ops = _module(profile, layers)
    period = (len(ops) + 1) * SLOT
    launches = 0
    for step in range(steps):
        profile.host().step(step, step * period, period)
        for position, op in enumerate([None, *(name for name, _, _ in ops)]):
            for device in range(2):
                gpu, start = profile.gpu(device), step * period + position * SLOT + device * US // 2
                span = (start + US // 2, _duration(step, position, device))
                launches += 1
                profile.host().launch(launches, start, US // 4, device=device)
                if op:
                    kernel = op.replace(".", "_")
                    gpu.kernel(kernel, *span, op=op, module=module, correlation_id=launches)
                else:
                    gpu.memcpy("H2D", *span, correlation_id=launches)
    return profile
