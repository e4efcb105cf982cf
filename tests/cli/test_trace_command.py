import gzip
import json
from decimal import Decimal

import pytest

from support import MS, NS, US, Profile, write_run
from support.samples import tpu_training
from support.trace_format import read_trace, timed


def names(output):
    return [event["name"] for event in timed(read_trace(output.stdout))]


def test_the_command_writes_what_the_view_holds(cli, db, sample):
    cli("trace", sample, "-o", "trace.json.gz")
    db.open(sample)
    written = read_trace(gzip.decompress((cli.folder / "trace.json.gz").read_bytes()))
    assert written == read_trace(db.value("SELECT json FROM xprof_trace_json"))


def test_xprofs_format_is_that_of_the_view(cli, db, sample):
    db.open(sample)
    assert cli("trace_viewer", sample, "--format", "xprof").json() == json.loads(
        db.value("SELECT json FROM xprof_trace_viewer_json")
    )


def test_times_and_names_survive_many_batches(cli):
    profile = Profile()
    odd = 'a "b" \\ \x1b[0m é \u202e' + "x" * 100
    spans = [(start, 1 + start % 1_000_001) for start in range(-7, 12_000 * 999_983, 999_983)]
    spans += [(0, US), (10 * NS, 100 * NS), (2**62 + 1, 2**53 + 1)]
    for start, duration in spans:
        profile.host().line("main").event(odd, start, duration)
    output = cli("trace", profile).stdout
    assert "\x1b" not in output
    events = timed(read_trace(output))
    assert [(event["ts"] * US, event["dur"] * US) for event in events] == spans
    assert {event["name"] for event in events} == {odd}


def test_a_window_is_on_the_clock_of_the_run_and_keeps_events_whole(cli):
    early, late = Profile(start_unix_ns=10**18), Profile(start_unix_ns=10**18 + 10**7)
    early.host().line("main").event("before", MS, MS).event("touches", 9 * MS, 3 * MS)
    late.host().line("main").event("inside", 2 * MS, MS).event("after", 12 * MS, MS)
    run = write_run(cli.folder / "two", early, late)
    assert names(cli("trace", run, "--start-ms", 12, "--end-ms", 13.5)) == ["touches", "inside"]
    assert names(cli("trace", run, "--host", "host1")) == ["inside", "after"]
    assert "no event lies in that window" in cli("trace", run, "--start-ms", 99).stderr


def test_a_resolution_keeps_long_events_and_one_short_one_in_each_stretch(cli):
    profile = Profile()
    profile.host().line("main").event("long", 0, 1000 * US)
    for thread in ("main", "other"):
        for i in range(1000):
            profile.host().line(thread).event(thread, i * US, NS)
    events = timed(read_trace(cli("trace", profile, "--resolution", 10).stdout))
    assert [(event["name"], event["ts"]) for event in events] == [
        ("long", 0),
        *((thread, start) for thread in ("main", "other") for start in range(0, 1000, 100)),
    ]


def test_flows_lead_from_each_launch_to_its_kernels(cli):
    profile = Profile()
    profile.host().launch(1, US, US)
    for name, correlation_id in (("first", 1), ("second", 1), ("orphan", 2)):
        profile.gpu().kernel(name, 5 * US, US, correlation_id=correlation_id)
    launch, first, second, orphan = timed(read_trace(cli("trace", profile, "--flows").stdout))
    assert (launch["flow_out"], first["flow_in"], second["flow_in"]) == (True, True, True)
    assert launch["bind_id"] == first["bind_id"] == second["bind_id"]
    assert "bind_id" not in orphan


def test_whole_nanoseconds_keep_neighbours_from_overlapping(cli):
    profile = Profile()
    profile.host().line("main").event("a", 600, 1800).event("b", 2400, 1700)
    events = timed(read_trace(cli("trace", profile, "--whole-ns").stdout))
    spans = [(event["ts"], event["dur"]) for event in events]
    assert spans == [(0, Decimal("0.002")), (Decimal("0.002"), Decimal("0.002"))]


def test_a_profile_that_fails_midway_leaves_no_file(cli):
    profile = Profile()
    line = profile.host().line("main")
    for i in range(20_000):
        line.event("x" * 100, i, 1)
    line.events.append(b"\x08")
    assert "host0.xplane.pb" in cli("trace", profile, "-o", "out.json.gz", status=2).stderr
    assert [path.name for path in cli.folder.iterdir()] == ["run"]


def test_an_export_has_a_trace_only_with_its_events(cli):
    sample = write_run(cli.folder / "run", tpu_training(1, 1))
    cli("export", sample, "-o", "facts.db")
    assert "--events" in cli("trace", "facts.db", status=2).stderr
    cli("export", sample, "-o", "events.db", "--events")
    assert cli("trace", "events.db").json() == cli("trace", sample).json()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("trace", "--start-ms", 2, "--end-ms", 1), "--end-ms is before --start-ms"),
        (("trace", "--resolution", "fine"), "--resolution"),
        (("trace_viewer", "--format", "xprof", "--limit", 3), "takes no --limit"),
    ],
)
def test_bad_options_are_named(cli, arguments, message):
    assert message in cli(*arguments, Profile(hostname="a"), status=2).stderr
