"""Writes the Riegeli container: riegeli([[record, record], [record]], "brotli") has two chunks."""

import ctypes
import ctypes.util
import struct
from collections.abc import Sequence

from .wire import varint

BLOCK, BLOCK_HEADER, CHUNK_HEADER = 1 << 16, 24, 40
MASK, LOW = 2**64 - 1, 2**32 - 1
KEY = struct.unpack("<4Q", b"Riegeli/records\n" * 2)
SHUFFLE = (3, 12, 2, 5, 14, 1, 15, 0, 11, 4, 10, 13, 9, 6, 8, 7)


def _rotate_32(word: int, by: int) -> int:
    return (word << by | word >> (32 - by)) & LOW


def _swap_halves(word: int) -> int:
    return (word << 32 | word >> 32) & MASK


class _HighwayHash:
    def __init__(self) -> None:
        self.mul0 = [0xDBE6D5D5FE4CCE2F, 0xA4093822299F31D0, 0x13198A2E03707344, 0x243F6A8885A308D3]
        self.mul1 = [0x3BD39E10CB0EF593, 0xC0ACF169B5F18A8C, 0xBE5466CF34E90C6C, 0x452821E638D01377]
        self.v0 = [m ^ k for m, k in zip(self.mul0, KEY, strict=True)]
        self.v1 = [m ^ _swap_halves(k) for m, k in zip(self.mul1, KEY, strict=True)]

    def mix(self, lanes: Sequence[int]) -> None:
        v0, v1, mul0, mul1 = self.v0, self.v1, self.mul0, self.mul1
        for i, lane in enumerate(lanes):
            v1[i] = (v1[i] + mul0[i] + lane) & MASK
            mul0[i] ^= (v1[i] & LOW) * (v0[i] >> 32)
            v0[i] = (v0[i] + mul1[i]) & MASK
            mul1[i] ^= (v0[i] & LOW) * (v1[i] >> 32)
        for source, target in (v1, v0), (v0, v1):
            raw = struct.pack("<4Q", *source)
            shuffled = bytes(raw[half + i] for half in (0, 16) for i in SHUFFLE)
            for i, word in enumerate(struct.unpack("<4Q", shuffled)):
                target[i] = (target[i] + word) & MASK

    def mix_remainder(self, rest: bytes) -> None:
        size, odd = len(rest), rest[len(rest) // 4 * 4 :]
        self.v0 = [(v + (size << 32) + size) & MASK for v in self.v0]
        self.v1 = [_rotate_32(v >> 32, size) << 32 | _rotate_32(v & LOW, size) for v in self.v1]
        packet = bytearray(rest[: size - len(odd)].ljust(32, b"\0"))
        if size >= 16:
            packet[28:] = rest[-4:]
        elif odd:
            packet[16:19] = odd[0], odd[len(odd) // 2], odd[-1]
        self.mix(struct.unpack("<4Q", packet))


def highway_hash(data: bytes) -> bytes:
    state = _HighwayHash()
    whole = len(data) // 32 * 32
    for lanes in struct.iter_unpack("<4Q", data[:whole]):
        state.mix(lanes)
    if data[whole:]:
        state.mix_remainder(data[whole:])
    for _ in range(4):
        state.mix([_swap_halves(state.v0[i ^ 2]) for i in range(4)])
    return struct.pack("<Q", (state.v0[0] + state.v1[0] + state.mul0[0] + state.mul1[0]) & MASK)


def _compress(data: bytes, codec: str | None) -> bytes:
    if codec is None:
        return data
    out = ctypes.create_string_buffer(2 * len(data) + 64)
    size, data_size = ctypes.c_size_t(len(out)), ctypes.c_size_t(len(data))
    if codec == "brotli":
        brotli = ctypes.CDLL(ctypes.util.find_library("brotlienc"))
        assert brotli.BrotliEncoderCompress(6, 22, 0, data_size, data, ctypes.byref(size), out)
    else:
        zstd = ctypes.CDLL(ctypes.util.find_library("zstd"))
        size.value = zstd.ZSTD_compress(out, size, data, data_size, 3)
    return varint(len(data)) + out.raw[: size.value]


def _hashed(header: bytes) -> bytes:
    return highway_hash(header) + header


class Writer:
    def __init__(self) -> None:
        self.file = bytearray()
        self.chunk(b"s", b"")

    def chunk(self, kind: bytes, data: bytes, records: int = 0, decoded_size: int = 0) -> "Writer":
        counts = kind + records.to_bytes(7, "little") + struct.pack("<Q", decoded_size)
        rest = _hashed(struct.pack("<Q", len(data)) + highway_hash(data) + counts) + data
        start, block_starts = len(self.file), []
        while rest or len(self.file) < start + records:
            if len(self.file) % BLOCK == 0:
                block_starts.append(len(self.file))
                self.file += bytes(BLOCK_HEADER)
            room = BLOCK - len(self.file) % BLOCK
            self.file += rest[:room] or b"\0"
            rest = rest[room:]
        for at in block_starts:
            distances = struct.pack("<2Q", at - start, len(self.file) - at)
            self.file[at : at + BLOCK_HEADER] = _hashed(distances)
        return self

    def records(self, records: Sequence[bytes], codec: str | None = None) -> "Writer":
        sizes = _compress(b"".join(varint(len(record)) for record in records), codec)
        values = b"".join(records)
        letter = codec[0].encode() if codec else b"\0"
        data = letter + varint(len(sizes)) + sizes + _compress(values, codec)
        return self.chunk(b"r", data, len(records), len(values))

    def pad(self) -> "Writer":
        """To a multiple of 64 KiB, as the profiler does."""
        room = -len(self.file) % BLOCK
        if 0 < room < CHUNK_HEADER:
            room += BLOCK - BLOCK_HEADER
        return self.chunk(b"p", bytes(room - CHUNK_HEADER)) if room else self


def riegeli(chunks: Sequence[Sequence[bytes]], codec: str | None = None) -> bytes:
    writer = Writer()
    for records in chunks:
        writer.records(records, codec)
    return bytes(writer.file)
