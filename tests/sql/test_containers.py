"""A profile gives the same rows whatever it comes in, and however its writer laid it out."""

import gzip
import random

import pytest

from support import NS, US, Profile, Ref, Uint, encode
from support.riegeli import BLOCK, Writer, riegeli
from support.samples import tpu_training
from support.wire import LENGTH_DELIMITED, field, tag, varint

PLAIN = tpu_training().encode()
EVENTS = "SELECT plane, line, name, start_ps, duration_ps, stats FROM xprof_events"
NOISE = random.Random(1).randbytes(2 * BLOCK)


def rows_of(db, data, sql=EVENTS):
    db.open(data)
    return db.rows(sql)


def record(*names):
    """A record whose ids follow the order of the names."""
    profile = Profile()
    for name in names:
        profile.host().line("main", id=1).event(name, 0, US, **{f"of_{name}": Ref(name.upper())})
    return profile.encode()


@pytest.mark.parametrize(
    "pack",
    [
        pytest.param(gzip.compress, id="gzip"),
        pytest.param(
            lambda data: gzip.compress(data[:99]) + gzip.compress(data[99:]), id="members"
        ),
        pytest.param(lambda data: gzip.compress(data) + bytes(512), id="padded"),
        pytest.param(lambda data: gzip.compress(gzip.compress(data)), id="twice"),
        pytest.param(lambda data: gzip.compress(riegeli([[data]])), id="gzipped riegeli"),
        pytest.param(lambda data: riegeli([[data]]), id="riegeli"),
        pytest.param(lambda data: riegeli([[data]], "brotli"), id="brotli"),
        pytest.param(lambda data: riegeli([[data]], "zstd"), id="zstd"),
        pytest.param(lambda data: field(90, "newer") + data + field(91, 1.5), id="unknown fields"),
    ],
)
def test_a_container_changes_nothing(db, pack):
    expected = rows_of(db, PLAIN)
    assert expected
    assert rows_of(db, pack(PLAIN)) == expected
    db.query("SELECT xprof_open(?, 'run')", pack(PLAIN))
    assert db.rows(EVENTS) == expected


def test_a_long_run_of_zeros_is_no_bomb_while_the_whole_is_within_the_limit(db):
    packed = gzip.compress(PLAIN + field(90, NOISE) + field(91, bytes(65 << 20)))
    assert rows_of(db, packed) == rows_of(db, PLAIN)


def test_the_test_writer_makes_the_signature_of_the_format():
    assert bytes(Writer().file).hex() == (
        "83af70d10d884a3f00000000000000004000000000000000"
        "91bac23c9287e1a90000000000000000e19f13c0e9b1c372"
        "73000000000000000000000000000000"
    )


@pytest.mark.parametrize("codec", [None, "brotli", "zstd"])
def test_chunks_span_blocks_and_hold_many_records(db, codec):
    writer = Writer().chunk(b"m", b"metadata").records([record("a") + field(90, NOISE), b""], codec)
    writer.pad().records([record("b"), *[b""] * 500, record("c")], codec).records(
        [record("d")], codec
    )
    assert rows_of(db, bytes(writer.pad().file), "SELECT name FROM xprof_events") == [
        (n,) for n in "abcd"
    ]


def test_chunks_of_every_size_modulo_the_hash_packet(db):
    names = ["x" * size for size in range(1, 40)]
    records = [[encode({4: name})] for name in names]
    assert rows_of(db, riegeli([*records, [record("a")]]), "SELECT name FROM xprof_events") == [
        ("a",)
    ]


@pytest.mark.parametrize("left", [0, 1, 39, 40, 41])
def test_a_chunk_header_meets_a_block_header(db, left):
    writer = Writer()
    writer.chunk(b"p", bytes(BLOCK - len(writer.file) - 40 - left)).records([record("a")])
    assert rows_of(db, bytes(writer.file), "SELECT name FROM xprof_events") == [("a",)]


def test_records_number_their_names_independently(db):
    db.open(riegeli([[record("a", "b")], [record("c", "b", "a")]]))
    assert db.rows("SELECT name, stats FROM xprof_events") == [
        (name, f'{{"of_{name}":"{name.upper()}"}}') for name in "abcba"
    ]


def test_planes_merge_by_name_and_lines_by_id(db):
    first, second = Profile(hostname="h"), Profile(hostname="h")
    first.warnings, second.warnings = ["both"], ["both", "second"]
    first.plane("p", kept=1).line("late", id=1, timestamp_ns=50, duration_ps=9).event("a", 3, 1)
    second.plane("q").line("other", id=1).event("d", 0, 1)
    plane = second.plane("p", added=3, kept=2)
    plane.line("new", id=2, timestamp_ns=7).event("c", 0, 1)
    plane.line("renamed", id=1, timestamp_ns=20, duration_ps=4).event("b", 1, 1).aggregate(
        "sum", 6, 8
    )
    db.open(riegeli([[first.encode(), second.encode()]]))
    assert db.rows("SELECT plane, name, timestamp_ns, duration_ps FROM xprof_lines") == [
        ("p", "late", 20, 9),
        ("p", "new", 7, 0),
        ("q", "other", 0, 0),
    ]
    assert db.rows("SELECT name, start_ps FROM xprof_events WHERE name <> 'sum'") == [
        ("a", 50 * NS + 3),
        ("b", 20 * NS + 1),
        ("c", 7 * NS),
        ("d", 0),
    ]
    assert db.value("SELECT occurrences FROM xprof_event_stats WHERE name = 'sum'") == 6
    assert db.rows("SELECT name, value FROM xprof_stats WHERE origin = 'plane'") == [
        ("kept", 1),
        ("added", 3),
    ]
    warnings = db.column("SELECT message FROM xprof_diagnostics WHERE code = 'recorder_warning'")
    assert warnings == ["both", "second"]


def test_ops_of_different_programs_stay_apart_though_they_read_alike(db):
    records = []
    for programs in [1], [2, 1]:
        plane = Profile().plane("/device:TPU:0")
        for program in programs:
            op = plane.event_type("%add = f32[] add()", program_id=Uint(program))
            plane.line("XLA Ops").event(op, 0, US)
        records.append(encode({1: plane.encode()}))
    sql = "SELECT xprof_stat(event_id, 'program_id') FROM xprof_events"
    assert [str(id) for (id,) in rows_of(db, riegeli([records]), sql)] == ["1", "2", "1"]


def test_an_op_and_its_async_twin_stay_apart_though_they_read_alike(db):
    records = []
    for names in ["copy-start"], ["async-copy", "copy-start"]:
        plane = Profile().plane("/device:TPU:0")
        for name in names:
            plane.line("ops").event(plane.event_type("%copy-start = ...", display_name=name), 0, US)
        records.append(encode({1: plane.encode()}))
    rows = rows_of(db, riegeli([records]), "SELECT display_name FROM xprof_events")
    assert rows == [("copy-start",), ("async-copy",), ("copy-start",)]


def test_programs_of_later_records_are_kept(db):
    records = []
    for ids in [1], [1, 2**63 + 5]:
        profile = Profile()
        for id in ids:
            profile.module("jit_f", id).entry.parameter("x", "f32[2]")
        records.append(profile.encode())
    sql = "SELECT program_id FROM xprof_hlo_modules"
    assert sorted(rows_of(db, riegeli([records]), sql)) == [("1",), (str(2**63 + 5),)]


def test_fields_in_any_order_with_repeated_keys_and_odd_ids(db):
    def entry(number, id, name):
        return field(number, field(2, {2: name, 1: id}) + field(1, id))

    event = field(4, field(4, 9) + field(1, 2**63 - 1)) + field(77, 1) + field(3, 5) + field(1, -3)
    line = field(4, event) + field(2, "line") + field(1, -1)
    fields = entry(4, -3, "lost"), field(50, "newer"), entry(5, 2**63 - 1, "s"), field(3, line)
    plane = b"".join(fields) + entry(4, -3, "wins") + field(2, "plane")
    row = ("plane", "line", "wins", 0, 5, '{"s":9}')
    assert rows_of(db, field(1, plane)) == [row]
    assert rows_of(db, riegeli([[field(1, plane)] * 2])) == [row, row]


@pytest.mark.parametrize("gib", [2, 4])
def test_events_beyond_32_bits_of_offset(db, tmp_path, gib):
    """The hole in the file is the payload of an unknown field inside a line."""
    hole = gib << 30
    before = encode({2: "main", 4: {1: 1, 2: 10, 3: 30}}) + tag(99, LENGTH_DELIMITED) + varint(hole)
    after = field(4, {1: 1, 2: 20, 3: 5, 4: {1: 1, 4: 7}})
    line = tag(3, LENGTH_DELIMITED) + varint(len(before) + hole + len(after))
    start = field(2, "/host:CPU") + line + before
    end = after + encode({4: {1: 1, 2: {2: "work"}}, 5: {1: 1, 2: {2: "far"}}})
    path = tmp_path / "large.xplane.pb"
    with path.open("wb") as file:
        file.write(tag(1, LENGTH_DELIMITED) + varint(len(start) + hole + len(end)) + start)
        file.seek(hole, 1)
        file.write(end + PLAIN)
    expected = len(rows_of(db, PLAIN))
    db.query("SELECT xprof_open(?, 'run')", path)
    assert db.value("SELECT count(*) FROM xprof_events") == expected + 2
    assert db.rows(
        """SELECT child.start_ps, parent.start_ps, xprof_stat(child.event_id, 'far')
           FROM xprof_events child JOIN xprof_events parent ON parent.event_id = child.parent_id
           WHERE child.name = 'work'"""
    ) == [(20, 10, 7)]
    assert db.value("SELECT bytes FROM xprof_hosts") == path.stat().st_size > hole
