"""The raw tables hold what the file holds."""

import json
import math

from support import Profile, Ref, Uint, encode


def spans(*events):
    profile = Profile()
    for name, start, duration in events:
        profile.host().line("main").event(name, start, duration)
    return profile


NESTING = """
    SELECT e.name, e.depth, p.name AS parent, e.self_ps
    FROM xprof_events e LEFT JOIN xprof_events p ON p.event_id = e.parent_id ORDER BY e.name
"""


def test_planes_and_lines(db):
    profile = Profile()
    line = profile.plane("/device:GPU:3", id=3).line(
        "Stream #1", id=-7, timestamp_ns=5, duration_ps=90, display_name="shown", display_id=2
    )
    line.event("a", 10, 20).event("b", 40, 0)
    profile.plane("/device:GPU:3").line("Steps", id=-559038737)
    profile.plane("empty")
    db.open(profile)
    db.check(
        "SELECT name, id_in_file, lines FROM xprof_planes",
        """
        name          | id_in_file | lines
        /device:GPU:3 | 3          | 2
        empty         | 0          | 0
        """,
    )
    assert db.rows(
        "SELECT name, display_name, timestamp_ns, duration_ps, events, id_in_file, display_id,"
        " derived FROM xprof_lines"
    ) == [("Stream #1", "shown", 5, 90, 2, -7, 2, 0), ("Steps", "", 0, 0, 0, -559038737, 0, 1)]
    db.check(
        "SELECT name, start_ps, duration_ps, end_ps FROM xprof_events",
        """
        name | start_ps | duration_ps | end_ps
        a    | 5010     | 20          | 5030
        b    | 5040     | 0           | 5040
        """,
    )


def test_unsorted_and_overlapping_events_nest(db):
    db.open(
        spans(
            ("d", 40, 30),
            ("a", 0, 100),
            ("c", 20, 10),
            ("b", 10, 40),
            ("e", 90, 20),
            ("f", 45, 0),
        )
    )
    # b and d overlap by 10, so they cover 60 of a. e reaches beyond a.
    db.check(
        NESTING,
        """
        name | depth | parent | self_ps
        a    | 0     | NULL   | 40
        b    | 1     | a      | 30
        c    | 2     | b      | 10
        d    | 1     | a      | 30
        e    | 0     | NULL   | 20
        f    | 2     | d      | 0
        """,
    )


def test_the_first_of_two_equal_spans_is_the_parent(db):
    db.open(spans(("a", 5, 10), ("b", 5, 10)))
    assert db.rows(NESTING) == [("a", 0, None, 0), ("b", 1, "a", 10)]


def test_an_aggregate_takes_no_part_in_nesting(db):
    profile = spans(("a", 0, 10))
    profile.host().line("main").aggregate("sum", 7, 500)
    db.open(profile)
    assert db.rows(NESTING) == [("a", 0, None, 10), ("sum", 0, None, 500)]
    assert db.column("SELECT num_occurrences FROM xprof_events") == [None, 7]


def test_epoch_timestamps_are_rebased_to_the_earliest_line(db):
    epoch_ns = 1_700_000_000 * 10**9
    profile = Profile()
    profile.gpu().line("late", timestamp_ns=epoch_ns + 4).event("kernel", 1, 1)
    profile.host().line("early", timestamp_ns=epoch_ns).event("launch", 2, 1)
    db.open(profile)
    assert db.value("SELECT start_ps FROM xprof_events WHERE plane = '/device:GPU:0'") == 4001
    assert db.column("SELECT timestamp_ns FROM xprof_lines") == [epoch_ns + 4, epoch_ns]


def with_stats():
    profile = Profile()
    plane = profile.plane("p", cores=8)
    kind = plane.event_type("op", shared="from the type", inherited=1)
    stats = {
        "shared": Ref('own "one"\n'),
        "huge": Uint(2**64 - 2),
        "negative": -3,
        "whole": 2.0,
        "third": 1 / 3,
        "infinite": -math.inf,
        "nan": math.nan,
        "raw": b"\x00\xff",
    }
    plane.line("l").event(kind, 0, 1, stats)
    return profile


def test_stats_keep_their_types_and_origins(db):
    db.open(with_stats())
    assert db.rows("SELECT origin, event_id IS NULL, name, value, type FROM xprof_stats") == [
        ("plane", 1, "cores", 8, "int64"),
        ("metadata", 0, "shared", "from the type", "string"),
        ("metadata", 0, "inherited", 1, "int64"),
        ("event", 0, "shared", 'own "one"\n', "string"),
        ("event", 0, "huge", -2, "uint64"),
        ("event", 0, "negative", -3, "int64"),
        ("event", 0, "whole", 2.0, "double"),
        ("event", 0, "third", 1 / 3, "double"),
        ("event", 0, "infinite", -math.inf, "double"),
        ("event", 0, "nan", None, "double"),
        ("event", 0, "raw", b"\x00\xff", "bytes"),
    ]


def test_stats_json(db):
    db.open(with_stats())
    stats = json.loads(db.value("SELECT stats FROM xprof_events"))
    assert stats == {
        "shared": 'own "one"\n',
        "inherited": 1,
        "huge": -2,
        "negative": -3,
        "whole": 2.0,
        "third": 1 / 3,
        "infinite": "-Infinity",
        "nan": "NaN",
        "raw": "00ff",
    }
    assert isinstance(stats["whole"], float)


def test_xprof_stat(db):
    db.open(with_stats())
    names = ["shared", "inherited", "raw", "cores", "absent"]
    found = [db.value("SELECT xprof_stat(event_id, ?) FROM xprof_events", name) for name in names]
    assert found == ['own "one"\n', 1, b"\x00\xff", None, None]
    assert db.rows(
        "SELECT xprof_stat(event_id + 1, 'shared'), xprof_stat(-5, 'shared'),"
        " xprof_stat(NULL, 'shared') FROM xprof_events"
    ) == [(None, None, None)]
    assert "usage: xprof_stat(event_id" in db.error("SELECT xprof_stat('a', 'b')")


def test_invalid_utf8_is_replaced_and_can_be_looked_up(db):
    event = {1: 1, 4: [{1: 1, 5: b"v\xff"}]}
    plane = {2: "p", 3: [{4: [event]}], 4: [{1: 1, 2: {2: b"n\xc3"}}], 5: [{1: 1, 2: {2: "s"}}]}
    db.open(encode({1: [plane]}))
    assert db.rows("SELECT name, stats FROM xprof_events WHERE name = 'n\ufffd'") == [
        ("n\ufffd", '{"s":"v\ufffd"}')
    ]


def test_a_damaged_event_fails_only_the_queries_that_read_it(db):
    good = {2: "good", 3: [{2: "fine", 4: [{1: 1, 3: 5}]}]}
    bad = {2: "bad", 3: [{2: "broken", 4: [b"\x08\x01\x22\x7f"]}]}
    contents = encode({1: [good, bad]})
    db.open(contents)
    assert db.value("SELECT duration_ps FROM xprof_events WHERE plane = 'good'") == 5
    assert (
        f"host0.xplane.pb: plane 'bad', line 'broken': byte {len(contents) - 2}:"
        " field 4 needs 127 bytes, 0 remain [corrupt]"
    ) in db.error("SELECT count(*) FROM xprof_events")


def test_ids_are_unique_across_hosts_and_runs_and_repeatable(db, connect):
    ids = """
        SELECT plane_id FROM xprof_planes UNION ALL SELECT line_id FROM xprof_lines
        UNION ALL SELECT event_id FROM xprof_events
    """
    other = connect()
    db.open(spans(("a", 0, 1)), spans(("a", 0, 1)), name="first")
    db.open(spans(("a", 0, 1)), name="second")
    other.open(db.folder / "first")
    other.open(db.folder / "second")
    assert len(set(db.column(ids))) == 9
    assert db.column(ids) == other.column(ids)


def test_reading_without_a_run_shows_how_to_open_one(db):
    assert "SELECT xprof_open(" in db.error("SELECT * FROM xprof_events")
    assert "SELECT xprof_open(" in db.error("SELECT * FROM hlo_stats")
    assert db.column("SELECT name FROM pragma_table_info('xprof_events')")[0] == "event_id"


def test_loading_twice_keeps_the_open_runs(db):
    db.open(spans(("a", 0, 1)))
    db.load()
    assert db.column("SELECT name FROM xprof_events") == ["a"]
    assert db.value("SELECT xprof_version() GLOB '[0-9]*.[0-9]*.[0-9]*'")
