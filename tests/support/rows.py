"""Compares a query's result with a table written in the test.

    op       | calls | share
    fusion.1 | 2     | ~66.67
    ''       | 1     | NULL

The first line names the columns. Numbers match to six significant digits, integers exactly, and
`~66.67` to the digits shown. Quotes force text and keep its spaces: '42', 'NULL', ''. A BLOB is
x'00ff'.
"""

import math
import re
from collections.abc import Sequence

Value = int | float | str | bytes | None
Row = tuple[Value, ...]

NUMBER = re.compile(r"~?-?\d+(?:\.(\d+))?(?:e([-+]?\d+))?")
CELL = re.compile(r"\s*('.*?'|[^|]*?)\s*\|")


def _show(value: Value) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, bytes):
        return f"x'{value.hex()}'"
    if not isinstance(value, str):
        return repr(value)
    ambiguous = value in ("", "NULL") or value != value.strip() or NUMBER.fullmatch(value)
    return f"'{value}'" if ambiguous or "|" in value else value


def _matches(cell: str, value: Value) -> bool:
    number = NUMBER.fullmatch(cell)
    if not number or not isinstance(value, int | float):
        return cell == _show(value) or (isinstance(value, str) and cell == f"'{value}'")
    if cell.startswith("~"):
        last_digit = 10.0 ** (int(number[2] or 0) - len(number[1] or ""))
        return abs(value - float(cell[1:])) <= last_digit / 2
    if isinstance(value, int) and cell.lstrip("-").isdigit():
        return value == int(cell)
    return math.isclose(value, float(cell), rel_tol=1e-6)


def _layout(table: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=False)]
    return "\n".join(" | ".join(map(str.ljust, row, widths)).rstrip() for row in table)


def assert_rows(columns: Sequence[str], rows: Sequence[Row], expected: str) -> None:
    __tracebackhide__ = True
    wanted = [CELL.findall(line + "|") for line in expected.strip().splitlines()]
    found = [list(columns), *([_show(value) for value in row] for row in rows)]
    if wanted[0] != found[0]:
        problem = "the columns differ"
    elif len(wanted) != len(found):
        problem = f"expected {len(wanted) - 1} rows, found {len(rows)}"
    else:
        problem = "; ".join(
            f"row {number}, {column}: expected {cell}, found {_show(value)}"
            for number, (cells, row) in enumerate(zip(wanted[1:], rows, strict=True), 1)
            for column, cell, value in zip(columns, cells, row, strict=True)
            if not _matches(cell, value)
        )
    if problem:
        raise AssertionError(f"{problem}\n\nfound:\n{_layout(found)}")
