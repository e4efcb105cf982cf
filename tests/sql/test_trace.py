import json
from decimal import Decimal

from support import MS, NS, US, Profile, Ref, Uint
from support.trace_format import read_trace, timed


def trace(db):
    return read_trace(db.value("SELECT json FROM xprof_trace_json"))


def test_a_whole_document(db):
    profile = Profile()
    profile.host().line("main", id=7).event("work", 1500 * NS, 2 * US).event("tick", 4 * US, 0, n=1)
    db.open(profile)
    process, thread = {"ph": "M", "pid": 701}, {"ph": "M", "pid": 701, "tid": 7}
    assert json.loads(db.value("SELECT json FROM xprof_trace_json")) == {
        "displayTimeUnit": "ns",
        "metadata": {"highres-ticks": True},
        "traceEvents": [
            process | {"name": "process_name", "args": {"name": "/host:CPU"}},
            process | {"name": "process_sort_index", "args": {"sort_index": 701}},
            thread | {"name": "thread_name", "args": {"name": "main"}},
            thread | {"name": "thread_sort_index", "args": {"sort_index": 7}},
            thread | {"ph": "X", "name": "work", "ts": 1.5, "dur": 2.0},
            thread | {"ph": "i", "name": "tick", "ts": 4.0, "s": "t", "args": {"n": "1"}},
        ],
    }


def test_times_keep_every_picosecond(db):
    profile = Profile()
    profile.host().line("main").event("late", 2**62 + 1, 1).event("early", -1, 2**53 + 1)
    db.open(profile)
    assert [(event["ts"] * US, event["dur"] * US) for event in timed(trace(db))] == [
        (2**62 + 1, 1),
        (-1, 2**53 + 1),
    ]


def test_args_are_printed_as_xprof_prints_them(db):
    profile = Profile()
    host = profile.host()
    kind = host.event_type('long "name"\n', display_name="short", kept=1, replaced=1, flops=5)
    stats = {"replaced": Ref("é"), "real": 1.23456789, "tiny": 1e-7, "big": Uint(2**64 - 1)}
    host.line("main").event(kind, US, US, stats, raw=b"\0", _pt=1, _p=2, program_id=3)
    host.line("main").event("MemoryAllocation", US, US)
    db.open(profile)
    [event] = timed(trace(db))
    assert event["name"] == "short"
    assert event["args"] == {
        "long_name": 'long "name"\n',
        "kept": "1",
        "replaced": "é",
        "real": "1.23457",
        "tiny": "1e-07",
        "big": "18446744073709551615",
        "raw": "<opaque bytes>",
    }


def test_threads_are_numbered_and_named_as_in_xprof(db):
    profile = Profile()
    host = profile.host()
    host.line("first", id=5)
    host.line("collides", id=5 + 2**32, display_name="wins")
    host.line("placed", id=9, display_id=2)
    profile.plane("/device:GPU:0", id=3)
    profile.plane("/device:CUSTOM:empty")
    profile.plane("/device:CUSTOM:used").line("l").event("e", US, US)
    db.open(profile)
    db.check(
        "SELECT pid, tid, name, in_xprof FROM xprof_trace_tracks",
        """
        pid | tid  | name                | in_xprof
        701 | NULL | /host:CPU           | 1
        701 | 2    | placed              | 1
        701 | 5    | wins                | 1
        4   | NULL | /device:GPU:0       | 1
        502 | NULL | /device:CUSTOM:used | 0
        502 | 1    | l                   | 0
        """,
    )


def test_async_ops_are_kept_on_threads_where_they_do_not_overlap(db):
    profile = Profile()
    line = profile.tpu().line("Async XLA Ops", id=4)
    line.event("a", 0, 5 * US, _a=1).event("b", US, 9 * US, _a=1).event("c", 6 * US, US, _a=1)
    db.open(profile)
    assert db.rows("SELECT name, tid FROM xprof_trace_slices") == [
        ("a", 4), ("b", 1_000_004), ("c", 4),
    ]  # fmt: skip
    assert len(timed(trace(db))) == 3
    xprofs = json.loads(db.value("SELECT json FROM xprof_trace_viewer_json"))["traceEvents"]
    assert [event.get("ph") for event in xprofs] == ["M", "M", "M", "M", None]


def test_hosts_get_their_own_processes_on_one_clock(db):
    hosts = [Profile(start_unix_ns=10**18), Profile(start_unix_ns=10**18 + 5000)]
    for host in hosts:
        host.host().line("main").event("work", US, US)
    db.open(*hosts)
    events = trace(db)
    assert [(event["pid"], event["ts"]) for event in timed(events)] == [(1701, 1), (2701, 6)]
    names = [event["args"]["name"] for event in events if event["name"] == "process_name"]
    assert names == ["host0 /host:CPU", "host1 /host:CPU"]


def test_a_slice_has_the_same_rows_as_the_whole(db):
    """There are enough ops for many chunks of the file, and for derived events to be packed."""
    profile = Profile()
    profile.host().line("main").event("all", 0, 20 * MS)
    for i in range(12_000):
        profile.tpu().op(f"op{i % 6}", i * US, US, tf_op=f"net/layer{i % 6 // 2}/op{i % 6}:Add")
    db.open(profile)
    whole = db.rows("SELECT seq, start_ps, end_ps, plane, json FROM xprof_trace_events")
    assert [row[0] for row in whole] == sorted({row[0] for row in whole})
    scopes = """SELECT name, count(*), min(start_ps), max(end_ps), sum(duration_ps)
        FROM xprof_trace_slices WHERE line = 'Framework Name Scope' GROUP BY name"""
    assert db.rows(scopes) == [
        *((f"layer{i}", 2000, 2 * i * US, (11_996 + 2 * i) * US, 4 * MS) for i in range(3)),
        ("net", 1, 0, 12 * MS, 12 * MS),
    ]

    sql = "SELECT seq, start_ps, end_ps, plane, json FROM xprof_trace_events WHERE "
    low, high = 8190 * US, 8200 * US
    assert db.rows(sql + "end_ps >= ? AND start_ps <= ?", low, high) == [
        row for row in whole if row[1] is not None and row[2] >= low and row[1] <= high
    ]
    assert db.rows(sql + "plane = '/host:CPU'") == [row for row in whole if row[3] == "/host:CPU"]


def test_a_slice_does_not_read_the_other_planes_and_hosts(db):
    whole, damaged = Profile(), Profile()
    for profile in (whole, damaged):
        profile.host().line("main").event("work", US, US)
    damaged.gpu().stream().events.append(b"\x08")
    db.open(whole, damaged)
    count = "SELECT count(json) FROM xprof_trace_events"
    assert "host1.xplane.pb" in db.error(count)
    assert db.value(count + " WHERE host = 'host0'") == 5
    assert db.value(count + " WHERE plane = '/host:CPU'") == 10


def test_a_trace_too_large_for_one_value_points_to_the_command(db):
    profile = Profile()
    name = profile.host().event_type("x" * 2_000_000)
    for i in range(501):
        profile.host().line("main").event(name, i, 1)
    db.open(profile)
    assert "xprof-sql trace" in db.error("SELECT json FROM xprof_trace_json")


def test_every_kind_of_device_gives_a_valid_trace(db, sample):
    db.open(sample)
    events = timed(trace(db))
    durations = db.column("SELECT duration_ps FROM xprof_trace_events WHERE start_ps NOT NULL")
    assert [event.get("dur", Decimal(0)) * US for event in events] == durations
    assert durations
