"""Writes the fuzzers' first inputs into FOLDER/TARGET/.

They come from the profiles that the tests last built, and from excerpts of the real ones.
"""

import gzip
import hashlib
import sys
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from support import CORPUS_RUNS, EXAMPLE, encode
from support.paths import CORPUS, KEPT_PROFILES
from support.riegeli import BLOCK_HEADER, CHUNK_HEADER, riegeli
from support.samples import gpu_training, tpu_training
from support.wire import field, fields

LARGEST_SEED = 24_000
LINES, EVENTS = 5, 24


def parts(message: bytes, number: int) -> list[bytes]:
    return [value for n, value in fields(message) if n == number and isinstance(value, bytes)]


def first_number(message: bytes) -> int:
    return next((value for n, value in fields(message) if n == 1 and isinstance(value, int)), 0)


def without(message: bytes, *numbers: int) -> bytes:
    return b"".join(field(n, value) for n, value in fields(message) if n not in numbers)


def excerpt_of_plane(plane: bytes, part: float) -> bytes:
    """The busiest lines, each with a few events from `part` of the way along, and their types."""
    types = parts(plane, 4)
    used = {first_number(entry) for entry in sorted(types, key=len)[-1:] if len(entry) < 80_000}
    lines = []
    for line in sorted(parts(plane, 3), key=len)[-LINES:]:
        events = parts(line, 4)
        events = events[int(part * len(events)) :][:EVENTS]
        used.update(map(first_number, events))
        lines.append(without(line, 4) + field(4, events))
    kept = [entry for entry in types if first_number(entry) in used]
    names = [entry for entry in parts(plane, 5) if first_number(entry) < 200]
    return without(plane, 3, 4, 5) + encode({3: lines, 4: kept, 5: names})


def excerpts(real: list[bytes]) -> Iterator[bytes]:
    for space in real:
        planes = parts(space, 1)
        busiest = sorted(planes, key=len)[-4:]
        for part in (0, 0.3, 0.6):
            yield encode({1: [excerpt_of_plane(p, part) for p in planes if p in busiest]})


def types_of(spaces: list[bytes]) -> Iterator[bytes]:
    for space in spaces:
        for plane in parts(space, 1):
            for entry in parts(plane, 4):
                yield from parts(entry, 2)


def modules(spaces: list[bytes]) -> Iterator[bytes]:
    for metadata in types_of(spaces):
        for stat in parts(metadata, 5):
            yield from (proto for proto in parts(stat, 6) if 100 < len(proto) < LARGEST_SEED)


def names(spaces: list[bytes]) -> Iterator[bytes]:
    yield b"regs:32 static_shared:0 dynamic_shared:8 grid:64,1,1 block:128,1,1 occ_pct:12.5"
    yield b"kind_src:pinned kind_dst:device size:4096 dest:0 async:1"
    yield b"jit(step)/transpose(jvp(block_1))/vmap(mlp)/while/body/dot_general[a=1]:"
    yield b"gradient_tape/model/dense/MatMul:MatMul"
    yield b"/site-packages/a.py:12:3\n/b.py:4:5\n"
    for metadata in types_of(spaces):
        yield from (name for name in parts(metadata, 2) if len(name) < 2000)


def containers(spaces: list[bytes]) -> Iterator[bytes]:
    data_start = BLOCK_HEADER + 2 * CHUNK_HEADER
    for space in spaces:
        yield encode({1: [space, space]})
        yield encode({2: 2 * gzip.compress(space, mtime=0)})
        for codec in ("brotli", "zstd"):
            file = riegeli([[space, space]], codec)
            yield encode({2: file})
            yield encode({3: file[data_start:], 4: 2, 5: 2 * len(space)})


def main() -> None:
    samples = [tpu_training(2, 1).encode(), gpu_training(2, 1).encode()]
    built = samples + [path.read_bytes() for path in sorted(KEPT_PROFILES.glob("*"))]
    folders = [EXAMPLE, *(CORPUS / run for run in CORPUS_RUNS if CORPUS.exists())]
    real = [(folder / "host0.xplane.pb").read_bytes() for folder in folders]
    cut = list(excerpts(real))
    seeds = {
        "scanner": built + [space for space in cut if len(space) < LARGEST_SEED],
        "views": cut,
        "hlo": list(modules(built + real)),
        "names": list(names(cut + samples)),
        "containers": list(containers(samples)),
    }
    for target, inputs in seeds.items():
        folder = Path(sys.argv[1]) / target
        folder.mkdir(parents=True, exist_ok=True)
        for contents in inputs:
            (folder / hashlib.sha256(contents).hexdigest()[:16]).write_bytes(contents)


if __name__ == "__main__":
    main()
