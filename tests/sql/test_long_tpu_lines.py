"""A long op line gives what arithmetic does, whichever decoder and however many threads read it."""

import random
from collections import defaultdict

import pytest

from support import Profile, Uint

SETTINGS = [
    {"XPROF_THREADS": "1"},
    {"XPROF_THREADS": "2"},
    {"XPROF_THREADS": "7"},
    {"XPROF_PORTABLE": "1"},
]

# Stats that leave an event to the slower decoder, and others that only change its layout.
ODD_STATS = [
    {"dma_stall_duration_ps": 3},
    {"min_duration_ps": Uint(1)},
    {"note": "long " * 20},
    {"note": "short"},
    {"Time Scale Multiplier": 2.0},
    {"Time Scale Multiplier": 0.5, "serial": Uint(2**63)},
]


def nested_ops(draw, start, depth):
    """Returns (name, start, duration, self time, stats) of an op and of those in it."""
    inside, end, covered = [], start + 2, 0
    for _ in range(draw.choice([0] * 12 + [2, 40]) if depth < 2 else 0):
        ops = nested_ops(draw, end, depth + 1)
        inside += ops
        end += ops[0][2]
        covered += ops[0][2]
    end += 2 * draw.randrange(1, 2 ** draw.choice([3, 10, 17, 24]))
    stats = draw.choice(ODD_STATS) if draw.random() < 0.1 else {}
    return [
        (f"op.{draw.randrange(300)}", start, end - start, end - start - covered, stats),
        *inside,
    ]


@pytest.fixture(scope="module", params=["sorted", "unsorted"])
def line(request):
    draw, ops, end = random.Random(1), [], 0
    while len(ops) < 20_000:
        ops += (tree := nested_ops(draw, end, 0))
        end += tree[0][2]
    if request.param == "unsorted":
        ops.append(ops.pop(10))
    profile = Profile()
    for name, start, duration, _, stats in ops:
        profile.tpu().op(name, start, duration, stats)
    by_name = defaultdict(list)
    for name, _, *rest in ops:
        by_name[name].append(rest)
    return profile, sorted(by_name.items())


@pytest.fixture(params=SETTINGS, ids=str)
def opened_line(request, connect, line):
    profile, by_name = line
    db = connect(**request.param)
    db.open(profile)
    return db, by_name


def test_op_records(opened_line):
    db, by_name = opened_line
    assert db.rows(
        """SELECT name, occurrences, time_ps, self_ps, min_ps, normalized_ps, dma_stall_ps
           FROM xprof_fact_op_records ORDER BY name"""
    ) == [
        (
            name,
            len(events),
            sum(time for time, _, _ in events),
            sum(own for _, own, _ in events),
            min(1 if "min_duration_ps" in stats else time for time, _, stats in events),
            sum(int(time * stats.get("Time Scale Multiplier", 1)) for time, _, stats in events),
            sum(stats.get("dma_stall_duration_ps", 0) for _, _, stats in events),
        )
        for name, events in by_name
    ]


def test_event_sums(opened_line):
    db, by_name = opened_line
    assert db.rows(
        """SELECT display_name, occurrences, total_ps, self_ps
           FROM xprof_fact_event_sums ORDER BY display_name"""
    ) == [
        (name, len(events), sum(time for time, _, _ in events), sum(own for _, own, _ in events))
        for name, events in by_name
    ]
