"""Writes quantities and names for people."""

import math
from typing import NamedTuple

UNKNOWN = "\N{EN DASH}"


class Unit(NamedTuple):
    name: str
    size: float

    def show(self, value: float | None) -> str:
        return UNKNOWN if value is None else f"{number(value / self.size)} {self.name}"


_TIME_UNITS = (Unit("ns", 1e-3), Unit("\N{MICRO SIGN}s", 1), Unit("ms", 1e3), Unit("s", 1e6))
_BYTE_UNITS = tuple(Unit(name, 1024**n) for n, name in enumerate(["B", "KiB", "MiB", "GiB", "TiB"]))


def _fitting(units: tuple[Unit, ...], value: float) -> Unit:
    return next((unit for unit in reversed(units) if abs(value) >= unit.size), units[0])


def time_unit(microseconds: float) -> Unit:
    return _fitting(_TIME_UNITS, microseconds or 1)


def byte_unit(count: float) -> Unit:
    return _fitting(_BYTE_UNITS, count)


def shorten(name: str, width: int) -> str:
    """Cuts out the middle, since names tend to differ at their ends."""
    if len(name) <= width:
        return name
    head = width // 3
    return f"{name[:head]}\N{HORIZONTAL ELLIPSIS}{name[head + 1 - width :]}"


def number(value: float | None, digits: int = 3) -> str:
    """That many digits, or all those before the point."""
    if value is None or not math.isfinite(value):
        return UNKNOWN
    if value == 0 or abs(value) < 1e-4:
        return f"{value:.2g}"
    decimals = digits - 1 - math.floor(math.log10(abs(float(f"{value:.{digits}g}"))))
    return f"{value:,.{max(decimals, 0)}f}"


def duration(microseconds: float | None) -> str:
    return time_unit(microseconds or 0).show(microseconds)


def change(microseconds: float) -> str:
    return "+" * (microseconds > 0) + duration(microseconds)


def size(count: float | None) -> str:
    return byte_unit(count or 0).show(count)


def percent(value: float | None, sign: str = "") -> str:
    return UNKNOWN if value is None else f"{value:{sign}.1f}%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
