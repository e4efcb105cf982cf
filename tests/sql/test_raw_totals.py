"""The raw tables' counts and sums equal those of protobuf-c (support/xplane_totals.c)."""

import json
import subprocess

import pytest

from support import BUILD, CORPUS_RUNS, EXAMPLE

LINES = "SELECT count(*), sum(timestamp_ns) FROM xprof_lines"
EVENTS = """
    SELECT count(*), sum(length(CAST(name AS BLOB))), sum(start_ps & 0x7fffffff), sum(duration_ps)
    FROM xprof_events
"""
STATS = """
    SELECT
      count(*),
      total(length(CAST(name AS BLOB))),
      total(value & 0x7fffffff) FILTER (WHERE typeof(value) = 'integer'),
      total(length(CAST(value AS BLOB))) FILTER (WHERE typeof(value) IN ('text', 'blob')),
      total(value) FILTER (WHERE typeof(value) = 'real')
    FROM xprof_stats WHERE origin = ?
"""


def check_totals(db, file):
    expected = json.loads(subprocess.check_output([BUILD / "tests" / "xplane-totals", file]))
    db.open(file, name="run")
    assert db.value("SELECT count(*) FROM xprof_planes") == expected["planes"]
    assert db.rows(LINES) == [tuple(expected["lines"])]
    assert db.rows(EVENTS) == [tuple(expected["events"])]
    for origin in ("event", "metadata", "plane"):
        [(*counts, reals)] = db.rows(STATS, origin)
        assert [*counts, pytest.approx(reals)] == expected[origin], origin


def test_the_example(db):
    check_totals(db, EXAMPLE / "host0.xplane.pb")


@pytest.mark.parametrize("run", CORPUS_RUNS)
def test_the_corpus(db, corpus, run):
    files = sorted((corpus / run).glob("*.xplane.pb"))
    assert files
    for file in files:
        check_totals(db, file)
