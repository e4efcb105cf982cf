"""A constraint that a table acts on never changes the result: each query gives the same rows on
the virtual tables as on plain copies of them."""

import random

import pytest

from support import Profile, Ref

TABLES = ("events", "stats", "lines", "planes", "fact_op_records")


def busy_profile(seed):
    """Its long line spans several chunks."""
    rng = random.Random(seed)
    profile = Profile()
    for thread, count in (("main", 2500), ("worker", 40)):
        line = profile.host().line(thread, timestamp_ns=rng.randrange(3))
        for i in range(count):
            stats = {"key": rng.randrange(400), "padding": "x" * 50, "tag": Ref(f"t{i % 3}")}
            line.event(f"e{rng.randrange(60)}", 10 * i, rng.choice([0, 5, 35, 400]), stats)
    for i in range(60):
        profile.tpu().op(f"e{i}", 100 * i, 50, {"key": i}, program_id=i % 4)
    return profile


QUERIES = [
    "SELECT event_id FROM {events} WHERE name = 'e7'",
    "SELECT event_id FROM {events} WHERE name = 'E7' COLLATE NOCASE",
    "SELECT event_id FROM {events} WHERE display_name = 'e7' AND host = 'host1'",
    "SELECT event_id FROM {events} WHERE plane = '/host:CPU' AND line = 'worker'",
    "SELECT event_id FROM {events} WHERE start_ps > 12000 AND start_ps <= 12500.5",
    "SELECT event_id FROM {events} WHERE start_ps < '300' AND duration_ps >= 35",
    "SELECT event_id FROM {events} WHERE end_ps >= 20000 AND start_ps < 20010",
    "SELECT event_id FROM {events} WHERE end_ps < 100 OR end_ps > 1e30",
    "SELECT event_id FROM {events} WHERE start_ps < 'text' AND name = 'e1'",
    "SELECT count(*) FROM {events} WHERE name = NULL OR event_id = -1 OR parent_id = 3",
    "SELECT count(*) FROM {events} WHERE parent_id IS NULL",
    "SELECT name FROM {events} WHERE name = 'e1' OR line = 'worker'",
    "SELECT event_id FROM {events} WHERE event_id IN (SELECT event_id + 1 FROM {events} LIMIT 99)"
    " OR name IN ('e1', 'e2')",
    "SELECT c.event_id, p.name FROM {events} c CROSS JOIN {events} p ON p.event_id = c.parent_id",
    "SELECT c.event_id, p.name FROM {events} p CROSS JOIN {events} c ON c.parent_id = p.event_id",
    "SELECT e.name, s.value FROM {events} e CROSS JOIN {stats} s USING (event_id)"
    " WHERE s.name = 'key'",
    "SELECT l.name, count(*) FROM {lines} l CROSS JOIN {events} e USING (line_id) GROUP BY line_id",
    "SELECT p.name, s.name FROM {planes} p CROSS JOIN {stats} s USING (plane_id)"
    " WHERE origin = 'plane'",
    "SELECT a.event_id, count(*) FROM {stats} a CROSS JOIN {stats} b USING (name, value, host)"
    " WHERE a.name = 'key' AND a.value < 9 GROUP BY 1",
    "SELECT o.name, o.host, (SELECT sum(duration_ps) FROM {events} e"
    " WHERE e.name = o.name AND e.host = o.host) FROM {fact_op_records} o",
    "SELECT a.name, b.name FROM {fact_op_records} a CROSS JOIN {fact_op_records} b"
    " ON b.program_id = a.record AND b.parent_name IS a.parent_name",
    "SELECT name FROM {fact_op_records} WHERE program_id = 2 OR name = 'e2'",
    "SELECT name FROM {fact_op_records} WHERE record IN (0, '7', 8.0, 9.5, 59, 60, -1, 'x', NULL)",
]

ORDERS = [
    "run, self_ps DESC, name, program_id",
    "program_id, record DESC",
    "source_file DESC, source_line",
    "provenance, has_breakdown DESC",
    "flops DESC, host DESC, run",
    "source_line NULLS LAST, record",
    "name COLLATE NOCASE, host",
    "parent_name, -record",
]


def varied_ops(seed):
    """Many ties, NULLs, ids that sort otherwise as text, and text that is not UTF-8."""
    rng = random.Random(seed)
    profile = Profile()
    for i in range(200):
        profile.tpu().op(
            f"{rng.choice('aAé')}{i}",
            100 * i,
            rng.choice([5, 50]),
            program_id=rng.choice([9, 10, 2**63 + 1]),
            flops=rng.choice([0, 3, 20]),
            tf_op=rng.choice(["a", "a\U0001f600", "a~1", "a~2", "aé"]),
            **rng.choice([{}, {"source": "a.py:9"}, {"source": "b.py:10"}]),
        )
    return profile.encode().replace(b"a~1", b"a\xff1").replace(b"a~2", b"a\x802")


@pytest.mark.parametrize("order", ORDERS)
def test_a_table_that_gives_the_order_gives_sqlites(db, order):
    db.open(varied_ops(1), varied_ops(2), name="second")
    db.open(varied_ops(3), name="first")
    db.query("CREATE TABLE plain AS SELECT * FROM xprof_fact_op_records")
    for query in (
        "SELECT run, host, record FROM {} ORDER BY {order}",
        "SELECT run, host, record FROM {} WHERE time_ps = 5 ORDER BY {order} LIMIT 7 OFFSET 2",
        "SELECT provenance, flops, count(*) FROM {} GROUP BY provenance, flops",
        "SELECT a.run, a.host, a.record, (SELECT name FROM {0} WHERE record = a.record"
        " ORDER BY {order} LIMIT 1) FROM {0} AS a",
    ):
        live, plain = (
            query.format(table, order=order) for table in ("xprof_fact_op_records", "plain")
        )
        assert db.rows(live) == db.rows(plain) != [], live


def test_sqlite_does_not_sort_what_a_table_gives_in_order(db):
    plan = db.rows(f"EXPLAIN QUERY PLAN SELECT * FROM xprof_fact_op_records ORDER BY {ORDERS[0]}")
    assert [row[-1].split()[0] for row in plan] == ["SCAN"]


@pytest.mark.parametrize("view", ["hlo_stats", "roofline_model"])
def test_a_run_has_the_same_rows_alone_as_beside_another(db, view):
    db.open(varied_ops(1), name="first")
    alone = db.rows(f"SELECT * FROM {view}")
    db.open(varied_ops(2), name="second")
    assert len(alone) >= 200
    assert db.rows(f"SELECT * FROM {view} WHERE run = 'first'") == alone


@pytest.fixture
def copied(db):
    db.open(busy_profile(1), busy_profile(2))
    for table in TABLES:
        db.query(f"CREATE TABLE plain_{table} AS SELECT * FROM xprof_{table}")
    return db


def test_queries_equal_those_on_plain_copies(copied):
    for query in QUERIES:
        live, plain = (
            sorted(copied.rows(query.format(**{t: prefix + t for t in TABLES})), key=repr)
            for prefix in ("xprof_", "plain_")
        )
        assert plain, query
        assert live == plain, query


@pytest.mark.parametrize(
    "join",
    [
        "xprof_events a JOIN xprof_stats b USING (event_id)",
        "xprof_events a JOIN xprof_events b ON b.event_id = a.parent_id",
        "xprof_events a JOIN xprof_lines b USING (line_id)",
        "xprof_fact_op_records a JOIN xprof_events b ON b.display_name = a.name",
    ],
)
def test_the_inner_table_of_a_join_is_looked_up(db, join):
    *_, inner = (row[-1] for row in db.rows(f"EXPLAIN QUERY PLAN SELECT * FROM {join}"))
    assert inner.endswith("=")
