"""The messages of tensorflow.ProfilerService, as far as a capture needs them.

They are coded here because a reply is one field of up to 2 GiB, which protobuf would copy twice.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

PROFILE = "/tensorflow.ProfilerService/Profile"
TERMINATE = "/tensorflow.ProfilerService/Terminate"

Setting = str | bool | int

_VARINT, _FIXED_64, _SIZED, _FIXED_32 = 0, 1, 2, 5


@dataclass(frozen=True)
class Options:
    duration_ms: int
    host_tracer_level: int
    device_tracer_level: int
    python_tracer_level: int
    advanced: Mapping[str, Setting]


@dataclass(frozen=True)
class Reply:
    is_empty: bool
    xspace: memoryview | None  # None from a server that saves the profile itself.


def _varint(value: int) -> bytes:
    value %= 1 << 64
    encoded = bytearray()
    while value >= 0x80:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*encoded, value])


def _field(number: int, value: int | str | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3 | _VARINT) + _varint(value)
    payload = value.encode(errors="replace") if isinstance(value, str) else value
    return _varint(number << 3 | _SIZED) + _varint(len(payload)) + payload


def _advanced_entry(key: str, value: Setting) -> bytes:
    member = {str: 1, bool: 2, int: 3}[type(value)]
    return _field(1, key) + _field(2, _field(member, value))


def _profile_options(options: Options, start_unix_ns: int) -> bytes:
    fields = [
        _field(1, True),  # include_dataset_ops
        _field(2, options.host_tracer_level),
        _field(3, options.device_tracer_level),
        _field(4, options.python_tracer_level),
        _field(5, 1),  # version; without one, the server ignores the other options
        _field(7, True),  # enable_hlo_proto
        _field(8, start_unix_ns),
        _field(9, options.duration_ms),
        *(_field(12, _advanced_entry(*entry)) for entry in options.advanced.items()),
    ]
    return b"".join(fields)


def profile_request(
    options: Options, start_unix_ns: int, repository: str, session: str, host: str
) -> bytes:
    """A server too old to send the profile back saves it as REPOSITORY/SESSION/HOST.xplane.pb."""
    fields = [
        _field(1, options.duration_ms),
        _field(4, _profile_options(options, start_unix_ns)),
        _field(5, repository),
        _field(6, session),
        _field(7, host),
        _field(9, True),  # emit_xspace
    ]
    return b"".join(fields)


def terminate_request(session: str) -> bytes:
    return _field(1, session)


def _take_varint(data: memoryview) -> tuple[int, memoryview]:
    value = 0
    for index, byte in enumerate(data[:10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, data[index + 1 :]
    raise ValueError("a number has no end")


def _fields(data: memoryview) -> Iterator[tuple[int, int | memoryview]]:
    while data:
        tag, data = _take_varint(data)
        number, kind = divmod(tag, 8)
        if kind in (_VARINT, _SIZED):
            value, data = _take_varint(data)
        elif kind in (_FIXED_64, _FIXED_32):
            value = 8 if kind == _FIXED_64 else 4
        else:
            raise ValueError(f"field {number} is of no known type")
        if kind == _VARINT:
            yield number, value
        elif value > len(data):
            raise ValueError(f"field {number} is cut short")
        else:
            yield number, data[:value]
            data = data[value:]


def parse_reply(data: bytes) -> Reply:
    """Raises ValueError for what is no protobuf message."""
    fields = dict(_fields(memoryview(data)))
    empty_trace, xspace = fields.get(7), fields.get(8)
    return Reply(bool(empty_trace), xspace if isinstance(xspace, memoryview) and xspace else None)
