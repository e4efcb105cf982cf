"""Planes, lines, events and stats. All times are picoseconds unless their name says otherwise.

Stats are keyword arguments, or a dictionary for names such as "Time Scale Multiplier". The Python
type picks the stored type: int, Uint, float, str, Ref, bytes, or a dictionary for a serialized
message. None leaves the stat out.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .wire import Message, encode

NS, US, MS = 10**3, 10**6, 10**9

Stats = Mapping[str, Any]


class Uint(int):
    """A stat stored as uint64. A plain int is int64 unless it is too large for that."""


class Ref(str):
    """A string stat stored as a reference into the plane's stat metadata."""

    __slots__ = ()


@dataclass(frozen=True)
class EventType:
    """An entry of a plane's event metadata."""

    id: int


class Line:
    def __init__(self, plane: "Plane", header: Message) -> None:
        self.plane = plane
        self.header = header
        self.events: list[bytes] = []

    def event(
        self,
        event_type: str | EventType,
        start: int,
        duration: int,
        stats: Stats | None = None,
        /,
        **more_stats: Any,
    ) -> "Line":
        """Adds an event, `start` after the line's timestamp. Returns the line, for chaining."""
        return self._add(
            event_type, {2: start, 3: duration or None}, {**(stats or {}), **more_stats}
        )

    def aggregate(
        self, event_type: str | EventType, occurrences: int, duration: int, /, **stats: Any
    ) -> "Line":
        """Adds an event that has a count in place of a start."""
        return self._add(event_type, {3: duration or None, 5: occurrences}, stats)

    def _add(self, event_type: str | EventType, times: Message, stats: Stats) -> "Line":
        if isinstance(event_type, str):
            event_type = self.plane.event_type(event_type)
        self.events.append(encode({1: event_type.id, **times, 4: self.plane.encode_stats(stats)}))
        return self

    def encode(self) -> bytes:
        return encode({**self.header, 4: self.events})


class Plane:
    def __init__(self, name: str, stats: Stats | None = None, id: int = 0) -> None:
        self.name = name
        self.id = id
        self.stats = dict(stats or {})
        self.lines: dict[tuple[str, int | None], Line] = {}
        self._event_types: dict[bytes, EventType] = {}
        self._stat_ids: dict[str, int] = {}

    def line(
        self,
        name: str,
        *,
        id: int | None = None,
        timestamp_ns: int = 0,
        duration_ps: int = 0,
        display_name: str = "",
        display_id: int = 0,
    ) -> Line:
        """The line with this name and id, added on first use."""
        if (name, id) not in self.lines:
            header = {
                1: len(self.lines) + 1 if id is None else id,
                2: name,
                3: timestamp_ns,
                9: duration_ps,
                10: display_id,
                11: display_name,
            }
            self.lines[name, id] = Line(self, {n: value for n, value in header.items() if value})
        return self.lines[name, id]

    def event_type(
        self,
        name: str,
        stats: Stats | None = None,
        /,
        *,
        display_name: str = "",
        metadata: bytes = b"",
        children: Sequence[EventType] = (),
        id: int | None = None,
        **more_stats: Any,
    ) -> EventType:
        """The event metadata with these contents, added on first use."""
        contents = encode(
            {
                2: name or None,
                3: metadata or None,
                4: display_name or None,
                5: self.encode_stats({**(stats or {}), **more_stats}),
                6: [child.id for child in children],
            }
        )
        fresh = EventType(len(self._event_types) + 1 if id is None else id)
        return self._event_types.setdefault(contents, fresh)

    def stat_id(self, name: str) -> int:
        return self._stat_ids.setdefault(name, len(self._stat_ids) + 1)

    def encode_stats(self, stats: Stats) -> list[bytes]:
        return [
            encode({1: self.stat_id(name), **self._stat_value(value)})
            for name, value in stats.items()
            if value is not None
        ]

    def _stat_value(self, value: Any) -> Message:
        if isinstance(value, float):
            return {2: value}
        if isinstance(value, int):
            return {3 if isinstance(value, Uint) or value >= 2**63 else 4: value}
        if isinstance(value, Ref):
            return {7: self.stat_id(value)}
        return {5 if isinstance(value, str) else 6: value}

    def encode(self) -> bytes:
        stats = self.encode_stats(self.stats)
        event_types = [
            {1: event_type.id, 2: encode({1: event_type.id}) + contents}
            for contents, event_type in self._event_types.items()
        ]
        return encode(
            {
                1: self.id or None,
                2: self.name,
                3: [line.encode() for line in self.lines.values()],
                4: event_types,
                5: [{1: id, 2: {1: id, 2: name}} for name, id in self._stat_ids.items()],
                6: stats,
            }
        )
