"""Files that must be refused: by name, the bytes, the code and words that the refusal has."""

import gzip
import io
import random
import struct
import tarfile
import zipfile
import zlib
from typing import NamedTuple

from .profile import Profile
from .riegeli import BLOCK, Writer, riegeli
from .samples import tpu_training
from .wire import LENGTH_DELIMITED, encode, field, tag, varint

GOOD = tpu_training().encode()


class BadInput(NamedTuple):
    data: bytes
    code: str
    words: str


def flip(data: bytes, at: int) -> bytes:
    return data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :]


def _zip() -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("host0.xplane.pb", GOOD)
    return out.getvalue()


def _tar() -> bytes:
    return tarfile.TarInfo("logs/host0.xplane.pb").tobuf() + bytes(1024)


def _events_file() -> bytes:
    event = encode({1: 1.7e9, 3: "brain.Event:2"})
    return struct.pack("<QI", len(event), 0) + event + bytes(4)


def _program() -> bytes:
    module = Profile().module()
    module.entry.parameter("x", "f32[2]")
    return module.encode()


def _gzip_of_repeats(start: bytes, block: bytes, count: int) -> bytes:
    """Compresses the block only once: after a full flush, deflate's output can be repeated."""
    deflate = zlib.compressobj(9, wbits=31)
    head = deflate.compress(start) + deflate.flush(zlib.Z_FULL_FLUSH)
    return head + (deflate.compress(block) + deflate.flush(zlib.Z_FULL_FLUSH)) * count


def bad_inputs() -> dict[str, BadInput]:
    packed = gzip.compress(GOOD)
    container = riegeli([[GOOD + field(90, bytes(BLOCK))]])
    endless_plane = tag(1, LENGTH_DELIMITED) + varint(1 << 40) + field(2, "/host:CPU")
    late_start = endless_plane + random.Random(2).randbytes(50_000)
    lfs = b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"
    cases = {
        "empty": (b"", "empty_file", "2 GiB"),
        "empty gzip": (gzip.compress(b""), "empty_file", "killed"),
        "empty riegeli": (riegeli([]), "empty_file", "killed"),
        "cut": (GOOD[:-1], "truncated", f"{len(GOOD)} bytes, and {len(GOOD) - 1} are present"),
        "cut in a length": (GOOD[:2], "truncated", "nothing to salvage"),
        "cut gzip": (packed[:-99], "truncated", f"byte {len(packed) - 99}: the gzip stream is cut"),
        "cut gzip trailer": (packed[:-4], "truncated", "--salvage"),
        "cut riegeli": (container[:900], "truncated", "byte 64: the file is cut short"),
        "endless plane": (endless_plane, "truncated", f"a plane of {1 << 40} bytes"),
        "replaced bytes": (GOOD.decode(errors="replace").encode(), "saved_as_text", "binary mode"),
        "replaced gzip": (packed.decode(errors="replace").encode(), "saved_as_text", "U+FFFD"),
        "crlf": (GOOD.replace(b"\n", b"\r\n"), "saved_as_text", "CR LF"),
        "utf-16": (GOOD.decode("latin-1").encode("utf-16"), "saved_as_text", "UTF-16"),
        "lfs": (lfs, "lfs_pointer", "git lfs pull"),
        "json": (b'\n{"error": "not found"}', "not_xspace", "JSON"),
        "json trace": (gzip.compress(b'{"traceEvents": []}'), "not_xspace", "a JSON trace"),
        "html": (b"\n\n<!DOCTYPE html><html></html>", "not_xspace", "HTML"),
        "text": (b"Permission denied\n", "not_xspace", "text"),
        "blank lines": (b"\n" * 2_400_000, "not_xspace", "text"),
        "zip": (_zip(), "not_xspace", "a zip archive"),
        "tar": (_tar(), "not_xspace", "a tar archive"),
        "tar.gz": (gzip.compress(_tar()), "not_xspace", "a tar archive"),
        "zeros": (bytes(100_000), "not_xspace", "zeros"),
        "events file": (_events_file(), "not_xspace", "events file"),
        "hlo proto": (_program(), "not_xspace", "another kind of protobuf"),
        "unknown proto": (encode({7: 1, 8: "x"}), "not_xspace", "another kind of protobuf"),
        "perfetto": (encode({1: [{3: 1, 6: b"\1"}, {8: 5, 11: b"\1"}]}), "not_xspace", "protobuf"),
        "noise": (random.Random(1).randbytes(5000), "not_xspace", "binary data"),
        "much json": (_gzip_of_repeats(b"[", b'{"a":1},' * 99_999, 6000), "not_xspace", "JSON"),
        "zeroed tail": (GOOD + bytes(99), "corrupt", f"byte {len(GOOD)}: no valid field"),
        "gzip checksum": (flip(packed, len(packed) - 6), "corrupt", "gzip stream is damaged"),
        "chunk header": (flip(container, 75), "corrupt", "byte 64: a damaged riegeli chunk"),
        "chunk data": (flip(container, 900), "corrupt", "its data fails its hash"),
        "block header": (flip(container, BLOCK + 9), "corrupt", f"byte {BLOCK}: "),
        "chunk sizes": (bytes(Writer().chunk(b"r", b"\0\1\5abc", 1, 5).file), "corrupt", "add up"),
        "bad record": (riegeli([[GOOD, GOOD[:-1]]]), "corrupt", "before it was saved"),
        "transposed": (bytes(Writer().chunk(b"t", b"x", 1, 1).file), "unreadable", "transposed"),
        "snappy": (bytes(Writer().chunk(b"r", b"s", 1, 1).file), "unreadable", "Snappy"),
        "bomb": (_gzip_of_repeats(endless_plane, bytes(8 << 20), 1100), "too_large", "1000-fold"),
        "late bomb": (_gzip_of_repeats(late_start, bytes(8 << 20), 1100), "too_large", "1000-fold"),
        "small bomb": (gzip.compress(bytes(20 << 20)), "too_large", "1000-fold"),
        "bomb in a bomb": (
            gzip.compress(gzip.compress(bytes(9 << 20), 1)),
            "too_large",
            "1000-fold",
        ),
        "zstd bomb": (riegeli([[bytes(4 << 20)]], "zstd"), "too_large", "1000-fold"),
        "17 GiB": (bytes(Writer().chunk(b"r", b"z", 1, 17 << 30).file), "too_large", "16 GiB"),
        "planes": (GOOD + field(1, b"") * 4_000_000, "too_large", "100000 planes"),
    }
    for _ in range(4):
        packed = gzip.compress(packed)
    cases["layers"] = (packed, "too_large", "4 times")
    return {name: BadInput(*case) for name, case in cases.items()}
