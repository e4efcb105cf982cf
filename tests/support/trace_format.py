"""A strict reader of the Trace Event Format, which shares no code with the writers."""

import json
from decimal import Decimal
from typing import Any

TraceEvent = dict[str, Any]

# For each phase: the members that it must have, and those that it may.
FLOW = {"cat", "bind_id", "flow_in", "flow_out"}
MEMBERS = {
    "M": ({"ph", "pid", "name", "args"}, {"tid"}),
    "X": ({"ph", "pid", "tid", "name", "ts", "dur"}, {"args", *FLOW}),
    "i": ({"ph", "pid", "tid", "name", "ts", "s"}, {"args", *FLOW}),
}
HEADINGS = {
    "process_name": ("name", str),
    "thread_name": ("name", str),
    "process_sort_index": ("sort_index", int),
    "thread_sort_index": ("sort_index", int),
}


def _require(condition: object, problem: str, culprit: object) -> None:
    if not condition:
        raise AssertionError(f"{problem}: {culprit}")


def _object(members: list[tuple[str, Any]]) -> dict[str, Any]:
    _require(len(dict(members)) == len(members), "a key is repeated", members)
    return dict(members)


def _check(event: TraceEvent, threads: set[tuple[int, int]]) -> None:
    needed, optional = MEMBERS[event["ph"]]
    _require(needed <= set(event) <= needed | optional, "wrong members", event)
    ids = (event["pid"], event.get("tid", 0))
    _require(all(type(id) is int and 0 <= id < 2**32 for id in ids), "bad id", event)
    if event["ph"] == "M":
        key, kind = HEADINGS[event["name"]]
        _require(type(event["args"][key]) is kind, "bad heading", event)
        _require(("tid" in event) == event["name"].startswith("thread"), "bad heading", event)
        if "tid" in event:
            threads.add(ids)
        return
    _require(ids in threads, "its thread was not announced", event)
    _require(isinstance(event["name"], str), "bad name", event)
    _require(isinstance(event["ts"], Decimal) and event.get("dur", 1) > 0, "bad time", event)
    _require(all(type(v) is str for v in event.get("args", {}).values()), "bad args", event)


def read_trace(text: str | bytes) -> list[TraceEvent]:
    """The events, with exact times. Raises AssertionError for anything out of the ordinary."""
    document = json.loads(
        text,
        parse_float=Decimal,
        parse_constant=lambda word: _require(False, "not JSON", word),
        object_pairs_hook=_object,
    )
    _require(document["displayTimeUnit"] == "ns", "bad unit", document["displayTimeUnit"])
    events: list[TraceEvent] = document["traceEvents"]
    threads: set[tuple[int, int]] = set()
    for event in events:
        _check(event, threads)
    sources = {event["bind_id"] for event in events if event.get("flow_out")}
    for event in events:
        _require(not event.get("flow_in") or event["bind_id"] in sources, "no source", event)
    return events


def timed(events: list[TraceEvent]) -> list[TraceEvent]:
    return [event for event in events if "ts" in event]
