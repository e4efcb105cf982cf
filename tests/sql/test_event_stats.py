import random

import pytest

from support import CORPUS_RUNS, US, Profile

STATS = "SELECT host, plane, line, name, occurrences, total_us, self_us, min_us, max_us"
FROM_SUMS = f"{STATS} FROM event_stats ORDER BY 1, 2, 3, 4"
FROM_EVENTS = """
    SELECT host, plane, line, name, count(*), sum(duration_ps) / 1e6, sum(self_ps) / 1e6,
           min(duration_ps) / 1e6, max(duration_ps) / 1e6
    FROM xprof_events GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4"""


def test_self_time_leaves_out_the_union_of_the_children(db):
    profile = Profile()
    line = profile.host().line("python")
    line.event("step", 0, 100 * US).event("load", 10 * US, 30 * US).event("read", 10 * US, 5 * US)
    line.event("load", 30 * US, 20 * US).event("tick", 60 * US, 0)
    db.open(profile)
    db.check(
        "SELECT name, occurrences, total_us, self_us, min_us, max_us FROM event_stats",
        """
        name | occurrences | total_us | self_us | min_us | max_us
        step | 1           | 100      | 60      | 100    | 100
        load | 2           | 50       | 45      | 20     | 30
        read | 1           | 5        | 5       | 5      | 5
        tick | 1           | 0        | 0       | 0      | 0
        """,
    )


def test_lines_and_event_types_of_one_name_are_summed(db):
    profile = Profile()
    host = profile.host()
    host.line("worker", id=1).event(host.event_type("work", kind=1), 0, 2 * US)
    host.line("worker", id=2).event(host.event_type("work", kind=2), 0, 3 * US)
    db.open(profile)
    assert db.rows("SELECT line, name, occurrences, total_ps FROM xprof_fact_event_sums") == [
        ("worker", "work", 2, 5 * US)
    ]


def test_an_aggregate_counts_for_all_its_events_and_contains_none(db):
    profile = Profile()
    profile.host().line("main").aggregate("many", 7, 70 * US).event("one", 0, 5 * US)
    db.open(profile)
    db.check(
        "SELECT name, occurrences, self_us, min_us, max_us FROM event_stats",
        """
        name | occurrences | self_us | min_us | max_us
        many | 7           | 70      | NULL   | NULL
        one  | 1           | 5       | 5      | 5
        """,
    )


@pytest.mark.parametrize("seed", range(4))
def test_equals_the_raw_events_in_any_order_and_overlap(db, seed):
    draw = random.Random(seed)
    profile = Profile()
    for number in range(20):
        spans = [(draw.randrange(40), draw.randrange(15)) for _ in range(30)]
        order = [None, lambda span: span[0], lambda span: (span[0], -span[1])][number % 3]
        for start, duration in sorted(spans, key=order) if order else spans:
            profile.host().line(f"{number}").event(draw.choice("abc"), start * US, duration * US)
    db.open(profile)
    assert db.rows(FROM_SUMS) == db.rows(FROM_EVENTS)


@pytest.mark.parametrize("run", CORPUS_RUNS)
def test_equals_the_raw_events_of_real_profiles(db, corpus, run):
    db.open(corpus / run)
    assert db.rows(FROM_SUMS) == db.rows(FROM_EVENTS)
