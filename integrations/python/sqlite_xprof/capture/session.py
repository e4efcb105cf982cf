"""One capture: connects to all hosts, starts them together, and saves each reply as it comes."""

import asyncio
import contextlib
import signal
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import grpc

from ..errors import Error, print_note
from ..files import replace_file
from . import protocol

CONNECT_TIMEOUT_S = 10

_CHANNEL_OPTIONS = (
    ("grpc.max_receive_message_length", -1),  # The default, 4 MiB, is less than most profiles.
    ("grpc.enable_http_proxy", 0),  # A proxy for the internet does not know a job's hosts.
)

_UNREACHABLE = (
    "cannot be reached\n"
    "Check the address, and that the job has called jax.profiler.start_server(PORT) or "
    "tf.profiler.experimental.server.start(PORT)."
)
_BUSY = (
    "a profiler is already running there\n"
    "Wait for the other capture, or for the job's own start_trace, to end."
)
_EMPTY = (
    "the trace is empty\n"
    "Capture while the job is running steps, or raise --duration-ms or the tracer levels."
)


def _explain(failure: Any) -> str:
    code, details = failure.code(), failure.details() or ""
    if code == grpc.StatusCode.ALREADY_EXISTS or "another profil" in details.lower():
        return _BUSY
    if code == grpc.StatusCode.UNAVAILABLE:
        return f"the connection was lost ({details})\nCheck that the job is still running."
    if code == grpc.StatusCode.DEADLINE_EXCEEDED:
        return "the profile did not come in time\nRaise --timeout-s, or lower --duration-ms."
    if code == grpc.StatusCode.UNIMPLEMENTED:
        return "this port has no profiler service\nName the one that was given to start_server."
    return f"the profiler failed with {code.name}: {details}"


async def _connects(channel: Any) -> bool:
    states = grpc.ChannelConnectivity
    while (state := channel.get_state(try_to_connect=True)) in (states.IDLE, states.CONNECTING):
        await channel.wait_for_state_change(state)
    return bool(state == states.READY)


async def _is_reachable(channel: Any) -> bool:
    with contextlib.suppress(asyncio.TimeoutError):
        return await asyncio.wait_for(_connects(channel), CONNECT_TIMEOUT_S)
    return False


def host_name(address: str) -> str:
    """As XProf names a captured host's file."""
    return address.replace(":", "_")


@dataclass(frozen=True)
class Session:
    folder: Path  # Absolute: LOGDIR/plugins/profile/TIME.
    options: protocol.Options
    delay_ms: int
    timeout_s: float

    @property
    def name(self) -> str:
        return self.folder.name

    async def _profile(self, address: str, channel: Any, start_unix_ns: int) -> None:
        host = host_name(address)
        request = protocol.profile_request(
            self.options, start_unix_ns, str(self.folder.parent), self.name, host
        )
        timeout_s = (self.delay_ms + self.options.duration_ms) / 1000 + self.timeout_s
        try:
            data = await channel.unary_unary(protocol.PROFILE)(request, timeout=timeout_s)
            reply = protocol.parse_reply(data)
        except grpc.RpcError as failure:
            raise Error(_explain(failure)) from None
        except ValueError as error:
            raise Error(f"its reply is not a profiler's: {error}") from None
        file = self.folder / f"{host}.xplane.pb"
        if reply.is_empty:
            raise Error(_EMPTY)
        if reply.xspace:
            await asyncio.to_thread(replace_file, file, reply.xspace)
        elif not file.exists():
            raise Error(
                f"its server is too old to send the profile, and saved it as {file} on its own "
                "machine\nCopy it from there."
            )

    async def _try_profile(self, address: str, channel: Any, start_unix_ns: int) -> bool:
        try:
            await self._profile(address, channel, start_unix_ns)
        except Error as error:
            print_note(f"{address}: {error}")
            return False
        return True

    async def _terminate(self, channels: Sequence[Any]) -> None:
        request = protocol.terminate_request(self.name)
        calls = (
            channel.unary_unary(protocol.TERMINATE)(request, timeout=CONNECT_TIMEOUT_S)
            for channel in channels
        )
        await asyncio.gather(*calls, return_exceptions=True)

    def _end_early_on_interrupt(self, channels: Sequence[Any]) -> None:
        """Hanging up would discard what the hosts have recorded."""
        loop = asyncio.get_running_loop()

        def end_early(*_: object) -> None:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            print_note("ending the capture early; Ctrl-C again discards it")
            asyncio.run_coroutine_threadsafe(self._terminate(channels), loop)

        signal.signal(signal.SIGINT, end_early)

    async def capture(self, addresses: Sequence[str]) -> int:
        """Says what went wrong with each host, and returns how many were saved."""
        async with contextlib.AsyncExitStack() as stack:
            channels = {
                address: await stack.enter_async_context(
                    grpc.aio.insecure_channel(address, _CHANNEL_OPTIONS)
                )
                for address in addresses
            }
            # A host that is slow to answer must not start later than the others.
            reached = await asyncio.gather(*map(_is_reachable, channels.values()))
            for address, is_reached in zip(addresses, reached, strict=True):
                if not is_reached:
                    print_note(f"{address}: {_UNREACHABLE}")
                    del channels[address]

            stack.callback(signal.signal, signal.SIGINT, signal.default_int_handler)
            self._end_early_on_interrupt(list(channels.values()))
            start_unix_ns = time.time_ns() + self.delay_ms * 10**6 if self.delay_ms else 0
            captures = (self._try_profile(*host, start_unix_ns) for host in channels.items())
            return sum(await asyncio.gather(*captures))
