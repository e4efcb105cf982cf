"""Profiles of a model server and of a job on several TPU slices."""

from .profile import Profile
from .xspace import US

STREAMZ = "/tensorflow/serving/batching/"


def batching_server(batches: int = 2, model: str | None = "ranker:3") -> Profile:
    """Every 1,000 µs two requests arrive 20 µs apart, and share a batch that is padded to 4."""
    profile = Profile()
    host, tpu = profile.host(), profile.tpu()
    for number in range(batches):
        now = (1000 * number + 100) * US
        for slot in (0, 1):
            start, link = now + 20 * slot * US, 2 * number + slot
            client = host.line(f"client{slot}")
            client.event("SessionRun", start, (300 + 2 * number) * US, _r=1, model_id=model)
            client.event(
                "ScheduleWithoutSplit", start + 5 * US, US, _pt=4, _p=link,
                batching_input_task_size=1 + slot,
            )  # fmt: skip
        batcher = host.line("batcher").event("ProcessBatch", now + 50 * US, (200 + 2 * number) * US)
        for slot in (0, 1):
            batcher.event("take", now + (51 + slot) * US, US, _ct=4, _c=2 * number + slot)
        batcher.event(
            "ConcatInputTensors", now + 55 * US, US, padding_amount=1, batch_size_after_padding=4
        )
        batcher.event("Linearize", now + 60 * US, (2 + number) * US, shape="f32[4]", layout="{0}")
        batcher.event("WriteHbm", now + 70 * US, 10 * US)
        batcher.event("tpu::System::Execute", now + 90 * US, US)
        batcher.event(
            "DoEnqueueProgram", now + 95 * US, US, device_ordinal=0, queue_id=0, run_id=number
        )
        tpu.module("jit_rank", now + 100 * US, 80 * US, 7, queue_id=0, run_id=number)
        batcher.event("ReadHbm", now + 185 * US, 5 * US)
        batcher.event("CompleteCallbacks", now + 200 * US, US)
    parameters = {
        STREAMZ + "max_batch_size{model_name=ranker, op_name=b}": 4,
        STREAMZ + "allowed_batch_sizes{model_name=ranker}": "2,4",
    }
    profile.plane("/host:tfstreamz").line("0").event("s", 0, 0).event("s", US, 0, parameters)
    return profile


def slice_host(kind: str = "ALL_REDUCE", waits_us: tuple[int, ...] = (30, 51)) -> Profile:
    """Each step sends 4,096 bytes among four slices, computes for 500 µs, then waits."""
    profile = Profile()
    profile.host().line("net").event("MegaScale: receive", US, US)
    entry = profile.module("jit_step", 7).entry
    data, token = entry.parameter("x", "f32[1024]"), entry.add("t", "after-all", "token[]")
    attributes = {"_xla_host_transfer_rendezvous": "grads", "_xla_megascale_transfer_type": kind}
    named = {1: [{1: key, 2: value} for key, value in attributes.items()]}
    for channel, (opcode, operands, result) in enumerate(
        (("send", (data, token), "token[]"), ("recv", (token,), "(f32[1024], token[])")), 1
    ):
        start = entry.add(
            opcode, opcode, "(f32[1024], u32[], token[])", *operands,
            channel_id=channel, is_host_transfer=True, frontend_attributes=named,
        )  # fmt: skip
        done = f"{opcode}-done"
        entry.add(done, done, result, start, channel_id=channel, is_host_transfer=True)

    tpu = profile.tpu()
    group = {2: [{1: [{1: slice_id} for slice_id in range(1, 5)]}]}
    for step, wait in enumerate(waits_us):
        now = 1000 * step + 10
        tpu.module("jit_step", now * US, 900 * US, 7)
        ops = (("send", 0, 2), ("recv", 2, 3), ("send-done", 505, 4), ("recv-done", 509, wait))
        for op, offset, us in ops:
            tpu.op(
                op, (now + offset) * US, us * US, program_id=7, category=f"host {op}",
                dcn_collective_info=group if op == "send" else None,
            )  # fmt: skip
    return profile
