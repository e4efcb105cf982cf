"""Writes the run folders that tests/faults reads: python -m support.fault_profiles FOLDER"""

import gzip
import sys
from pathlib import Path

from .opcodes import opcodes_profile
from .profile import Profile, write_run
from .riegeli import riegeli
from .samples import SLOT, gpu_training, tpu_training
from .serving import batching_server, slice_host
from .wire import field
from .xspace import US, Uint

UNKNOWN_FIELD = 99


def cpu_training(steps: int = 2) -> Profile:
    """XLA:CPU ops and an input pipeline, with an allocator's events and a memory plan."""
    profile = Profile(hostname="cpu0")
    profile.warnings.append("a warning")
    module, host = profile.module(), profile.host()
    x = module.entry.parameter("x", "f32[8,8]")
    y = module.entry.add("dot", "dot", "f32[8,8]", x, x, dot_dimension_numbers={1: [1], 2: [0]})
    module.buffer_assignment = {
        1: [{1: op.id, 2: 256, 3: {4: op.id}} for op in (x, y)],
        3: [{2: 256, 5: True, 9: [{1: x.id, 3: 256}]}, {1: 1, 2: 256, 9: [{1: y.id, 3: 256}]}],
        4: [{1: [{1: kind, 2: y.id, 4: y.name} for kind in (0, 1)]}],
    }
    block = {"allocator_name": "cpu", "addr": 1, "requested_bytes": 200, "allocation_bytes": 256}
    for step in range(steps):
        now, main = step * SLOT, host.line("main")
        host.step(step, now, SLOT)
        main.event("next:IteratorGetNext", now + US, US)
        main.event("MemoryAllocation", now + 2 * US, 0, block, bytes_allocated=256, tf_op="a:B")
        host.op("dot", now + 3 * US, 4 * US, module=module, run_id=step, device_ordinal=0)
        main.event("MemoryDeallocation", now + 8 * US, 0, block, bytes_allocated=0)
    return profile


def tpu_with_counters() -> Profile:
    profile = tpu_training(steps=2, layers=1)
    profile.tpu(global_chip_id=0).line("counters").event("mxu", 0, 1, counter_value=Uint(7))
    return profile


def out_of_order(profile: Profile) -> Profile:
    for plane in profile.planes:
        for line in plane.lines.values():
            line.events.reverse()
    return profile


def padded(profile: Profile) -> Profile:
    """Few events, yet lines so long that several threads share each."""
    padding = field(UNKNOWN_FIELD, bytes(10_000))
    for plane in profile.planes:
        for line in plane.lines.values():
            line.events = [event + padding for event in line.events]
    return profile


def write_all(folder: Path) -> None:
    tpu = tpu_with_counters().encode()
    runs: dict[str, list[Profile | bytes]] = {
        "tpu": [tpu],
        "gpu": [gpu_training(steps=2, layers=1)],
        "cpu": [cpu_training()],
        "serving": [batching_server()],
        "slice": [slice_host()],
        "unsorted": [out_of_order(tpu_with_counters()), out_of_order(gpu_training(2, 1))],
        "opcodes": [opcodes_profile()],
        "long": [padded(p) for p in (tpu_training(20), gpu_training(20), cpu_training(30))],
        "cut": [tpu[:-10], b"not a profile"],
        "gzip": [gzip.compress(tpu)],
        "riegeli": [gzip.compress(riegeli([[tpu, tpu]]))],
        "brotli": [riegeli([[tpu]], "brotli")],
        "zstd": [riegeli([[tpu]], "zstd")],
    }
    for name, hosts in runs.items():
        write_run(folder / name, *hosts)
    (folder / "jit_step.hlo_proto.pb").write_bytes(cpu_training().modules[0].encode())


if __name__ == "__main__":
    write_all(Path(sys.argv[1]))
