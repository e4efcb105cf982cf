"""TPU, GPU and host planes, with the lines and stats that the real collectors write."""

from typing import Any

from .hlo import Module
from .xspace import EventType, Line, Plane, Ref, Stats, Uint

# Round peaks keep expected values easy to work out: the ridge point is 100 FLOPs per byte.
TPU_STATS = {
    "device_type_string": "TPU v6 Lite",
    "peak_teraflops_per_second": 100.0,
    "peak_hbm_bw_gigabytes_per_second": 1000.0,
    "has_megacore": 0,
    "has_merged_vmem": 0,
}

A100_STATS = {
    "device_vendor": "Nvidia",
    "clock_rate": 1_410_000,
    "core_count": 108,
    "compute_cap_major": 8,
    "compute_cap_minor": 0,
    "memory_bandwidth": Uint(1_555_000_000_000),
    "memory_size": Uint(40 * 2**30),
}

KERNEL_DETAILS = "regs:32 static_shared:0 dynamic_shared:0 grid:1,1,1 block:128,1,1 occ_pct:50"


def op_stats(op: str | None, module: Module | None) -> Stats:
    """The stats that tie a GPU kernel or an XLA:CPU event to its HLO instruction."""
    return {
        "hlo_op": op and Ref(op),
        "hlo_module": module and Ref(module.name),
        "program_id": module and module.program_id,
    }


class Tpu(Plane):
    """A TensorCore."""

    def __init__(self, name: str, stats: Stats, id: int) -> None:
        super().__init__(name, stats, id)
        self._op_types: dict[tuple[int, str], EventType] = {}

    def op_type(
        self,
        name: str,
        *,
        program_id: int = 1,
        category: str = "loop fusion",
        text: str | None = None,
        **stats: Any,
    ) -> EventType:
        """An op, as its first mention describes it: flops, bytes_accessed, tf_op, source..."""
        if (program_id, name) not in self._op_types:
            identity = {
                "program_id": Uint(program_id),
                "symbol_id": Uint(len(self._op_types) + 1),
                "hlo_category": category,
            }
            self._op_types[program_id, name] = self.event_type(
                text or f"%{name} = f32[] fusion()", {**identity, **stats}, display_name=name
            )
        return self._op_types[program_id, name]

    def op(
        self, name: str, start: int, duration: int, stats: Stats | None = None, **description: Any
    ) -> None:
        """Runs an op. `stats` go on the event; keyword arguments go to op_type()."""
        self._span("XLA Ops", self.op_type(name, **description), start, duration, stats or {})

    def module(
        self, name: str, start: int, duration: int, program_id: int = 1, **stats: Any
    ) -> None:
        self._span("XLA Modules", f"{name}({program_id})", start, duration, stats)

    def step(self, number: int, start: int, duration: int, **stats: Any) -> None:
        self._span("Steps", str(number), start, duration, stats)

    def _span(
        self, line: str, event_type: str | EventType, start: int, duration: int, stats: Stats
    ) -> None:
        device_clock = {"device_offset_ps": Uint(start), "device_duration_ps": Uint(duration)}
        self.line(line).event(event_type, start, duration, {**device_clock, **stats})


class Gpu(Plane):
    def stream(self, id: int = 1, kind: str = "Compute") -> Line:
        return self.line(f"Stream #{id}({kind})", id=id)

    def kernel(
        self,
        name: str,
        start: int,
        duration: int,
        /,
        *,
        op: str | None = None,
        module: Module | None = None,
        stream: int = 1,
        correlation_id: int | None = None,
        **stats: Any,
    ) -> None:
        """Runs a kernel. Host.launch() with the same `correlation_id` is its launch."""
        launch = {"correlation_id": correlation_id and Uint(correlation_id)}
        usual = {**launch, "kernel_details": Ref(KERNEL_DETAILS), **op_stats(op, module)}
        self.stream(stream).event(name, start, duration, {**usual, **stats})

    def memcpy(
        self,
        direction: str,
        start: int,
        duration: int,
        /,
        *,
        size: int = 1024,
        stream: int = 2,
        correlation_id: int | None = None,
        **stats: Any,
    ) -> None:
        """Copies `size` bytes in `direction`: H2D, D2H, D2D or P2P."""
        usual = {
            "correlation_id": correlation_id and Uint(correlation_id),
            "memcpy_details": f"size:{size} dest:0 async:1",
        }
        name = f"Memcpy{direction}"
        self.stream(stream, name).event(name, start, duration, {**usual, **stats})


class Host(Plane):
    """The threads of a process: one line each."""

    def step(
        self, number: int, start: int, duration: int, *, name: str = "train", thread: str = "main"
    ) -> None:
        """A marker, as jax.profiler.StepTraceAnnotation writes it."""
        self.line(thread).event(name, start, duration, _r=1, step_num=number)

    def launch(
        self,
        correlation_id: int,
        start: int,
        duration: int,
        *,
        device: int = 0,
        thread: str = "main",
        **stats: Any,
    ) -> None:
        usual = {"correlation_id": Uint(correlation_id), "device_id": Uint(device)}
        self.line(thread).event("cuLaunchKernel", start, duration, {**usual, **stats})

    def op(
        self,
        name: str,
        start: int,
        duration: int,
        /,
        *,
        module: Module,
        thread: str = "tf_XLAPjRtCpuClient/1",
        **stats: Any,
    ) -> None:
        """Runs an XLA:CPU op."""
        self.line(thread).event(name, start, duration, {**op_stats(name, module), **stats})
