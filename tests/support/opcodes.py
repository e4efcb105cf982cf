"""A GPU profile around tests/data/opcodes, a module with nearly every opcode."""

from collections.abc import Iterable

from .hlo import Module
from .paths import ROOT
from .profile import Profile
from .xspace import NS

OPCODES = ROOT / "tests" / "data" / "opcodes"


class EncodedModule(Module):
    """A module whose HloProto is given as bytes."""

    def __init__(self, proto: bytes, name: str = "jit_step", program_id: int = 1) -> None:
        super().__init__(name, program_id)
        self.proto = proto

    def encode(self) -> bytes:
        return self.proto


def opcodes_profile(ops: Iterable[str] = ()) -> Profile:
    """Each of `ops` runs for a nanosecond, so that its GFLOP/s are its FLOPs."""
    profile = Profile()
    module = EncodedModule((OPCODES / "opcodes.hlo_proto.pb").read_bytes(), "opcodes")
    profile.modules.append(module)
    # This generation is faster on both 8-bit and 4-bit operands.
    gpu = profile.gpu(compute_cap_major=10, compute_cap_minor=0)
    for place, op in enumerate(ops):
        gpu.kernel("kernel", place * NS, NS, op=op, module=module)
    return profile
