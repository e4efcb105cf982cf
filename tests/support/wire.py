"""Encodes any protobuf message from a dictionary keyed by field number.

    encode({1: "name", 2: [3, 4], 5: {1: True}})

An int is a varint, a float a double, a dictionary a nested message and None an absent field.
A list is a repeated field, packed if it holds integers.
"""

import contextlib
import struct
from collections.abc import Iterator, Mapping
from typing import Any

Message = Mapping[int, Any]

VARINT, FIXED64, LENGTH_DELIMITED, FIXED32 = 0, 1, 2, 5


class Float32(float):
    """A value for a `float` field."""


def varint(value: int) -> bytes:
    value &= 2**64 - 1
    out = bytearray()
    while value >= 0x80:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    out.append(value)
    return bytes(out)


def tag(number: int, wire_type: int) -> bytes:
    return varint(number << 3 | wire_type)


def field(number: int, value: Any) -> bytes:
    if value is None:
        return b""
    if isinstance(value, int):
        return tag(number, VARINT) + varint(value)
    if isinstance(value, Float32):
        return tag(number, FIXED32) + struct.pack("<f", value)
    if isinstance(value, float):
        return tag(number, FIXED64) + struct.pack("<d", value)
    if isinstance(value, bytes):
        return tag(number, LENGTH_DELIMITED) + varint(len(value)) + value
    if isinstance(value, str):
        return field(number, value.encode())
    if isinstance(value, Mapping):
        return field(number, encode(value))
    if value and all(isinstance(item, int) for item in value):
        return field(number, b"".join(map(varint, value)))
    return b"".join(field(number, item) for item in value)


def encode(message: Message) -> bytes:
    """Writes the fields in number order, as protobuf's own writers do."""
    return b"".join(field(number, message[number]) for number in sorted(message))


def _read_varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while data[at] & 0x80:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
    return value | data[at] << shift, at + 1


def fields(message: bytes) -> Iterator[tuple[int, int | float | bytes]]:
    """The numbers and values of a message's fields, up to the first that XSpace could not hold."""
    at = 0
    with contextlib.suppress(IndexError, struct.error):
        while at < len(message):
            key, at = _read_varint(message, at)
            if key & 7 == FIXED64:
                yield key >> 3, struct.unpack_from("<d", message, at)[0]
                at += 8
                continue
            value, at = _read_varint(message, at)
            if key & 7 == VARINT:
                yield key >> 3, value
            elif key & 7 == LENGTH_DELIMITED:
                yield key >> 3, message[at : at + value]
                at += value
            else:
                return
