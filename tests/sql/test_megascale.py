"""megascale_stats. The expected values are XProf's for the same profiles."""

import json

import pytest

from support import US, Profile
from support.serving import slice_host


def cells(db, host):
    document = db.value("SELECT json FROM xprof_megascale_stats_json WHERE host = ?", host)
    return [row["c"] for row in json.loads(document)[0]["rows"]]


def test_means_are_cut_to_microseconds_for_each_host_and_again_for_all(db):
    db.open(slice_host(), slice_host(waits_us=(100,)))
    db.check(
        """SELECT host, slack_time, observed_duration, recv_done_stall, total_stall, occurrences
        FROM xprof_megascale_stats_hosts""",
        """
        host      | slack_time | observed_duration | recv_done_stall | total_stall | occurrences
        ALL_HOSTS | 0.5        | 0.569             | 0.06            | 0.207       | 3
        host0     | 0.5        | 0.549             | 0.04            | 0.098       | 2
        host1     | 0.5        | 0.609             | 0.1             | 0.109       | 1
        """,
    )
    expected = [
        "grads", "recv-done", "send", "ALL_REDUCE", 0.5, "-", 0.569, 0.002, 0.004, 0.003, 0.06,
        0.069, 0.207, 3, 6144, pytest.approx(0.098304),
    ]  # fmt: skip
    assert [list(row[1:]) for row in db.rows("SELECT * FROM xprof_megascale_stats")] == [expected]
    assert [[cell["v"] for cell in row] for row in cells(db, "ALL_HOSTS")] == [expected]


def test_each_transfer_has_a_row(db):
    db.open(slice_host())
    transfers = "SELECT start_ps, slack_us, stall_us FROM xprof_megascale_stats_transfers"
    assert db.rows(transfers) == [(10 * US, 500, 39), (1010 * US, 500, 60)]
    assert db.rows("SELECT DISTINCT buffer_bytes, group_size FROM xprof_fact_dcn_transfers") == [
        (4096, 4)
    ]


@pytest.mark.parametrize(
    ("kind", "size", "shown"),
    [
        ("ONE_TO_ONE", 16384, "16.0K"),
        ("ALL_GATHER", 3072, "3.0K"),
        ("ALL_TO_ALL", 3072, "3.0K"),
        ("ALL_REDUCE", 6144, "6.0K"),
        ("REDUCE_SCATTER", 12288, "12.0K"),
        ("RAGGED_ALL_TO_ALL", 0, "0B"),
    ],
)
def test_the_bytes_on_the_network(db, kind, size, shown):
    db.open(slice_host(kind))
    assert cells(db, "host0")[0][14] == {"f": shown, "v": size}


def test_a_second_wait_does_not_pair_with_the_same_send(db):
    profile = slice_host(waits_us=(30,))
    profile.tpu().op("recv-done", 800 * US, US, program_id=7)
    db.open(profile)
    assert db.value("SELECT occurrences FROM xprof_megascale_stats") == 1


def test_one_host_without_megascale_empties_the_table(db):
    db.open(slice_host(), Profile(hostname="other"))
    assert cells(db, "host0") == []
