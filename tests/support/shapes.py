"""Turns a shape as XLA prints it, such as `(f32[8,<=4]{1,0:T(8,128)S(1)}, s32[])`, into a proto."""

import re
from typing import Any

from .wire import Message

# In the order of XLA's PrimitiveType.
ELEMENT_TYPES = re.findall(
    r"\w+",
    """invalid pred s8 s16 s32 s64 u8 u16 u32 u64 f16 f32 f64 tuple opaque c64 bf16 token c128
    f8e5m2 f8e4m3fn s4 u4 f8e4m3b11fnuz f8e5m2fnuz f8e4m3fnuz s2 u2 f8e4m3 f8e3m4 s1 u1 f4e2m1fn
    f8e8m0fnu buffer f6e3m2fn f6e2m3fn""",
)
ARRAY = re.compile(r"(\w+)\[([^\]]*)\](?:\{([^}:]*):?([^}]*)\})?")
LAYOUT_FIELDS = {"E": 7, "S": 8, "L": 16}


def shape(text: str) -> Message:
    """An array written without a layout gets the default one, major to minor."""
    open_tuples: list[list[Message]] = [[]]
    for token in re.finditer(rf"[()]|{ARRAY.pattern}", text):
        if token[0] == "(":
            open_tuples.append([])
        elif token[0] == ")":
            elements = open_tuples.pop()
            open_tuples[-1].append({2: ELEMENT_TYPES.index("tuple"), 4: elements})
        else:
            open_tuples[-1].append(_array(*token.groups()))
    [[parsed]] = open_tuples
    return parsed


def _integers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"-?\d+", text)]


def _array(element_type: str, sizes: str, order: str | None, attributes: str | None) -> Message:
    if element_type in ("token", "opaque"):
        return {2: ELEMENT_TYPES.index(element_type)}
    dimensions = _integers(sizes)
    minor_to_major = list(range(len(dimensions)))[::-1] if order is None else _integers(order)
    layout: dict[int, Any] = {1: minor_to_major, 16: 1}
    for letter, values in re.findall(r"([A-Z])((?:\([^)]*\))+)", attributes or ""):
        if letter == "T":
            layout[6] = [{1: _integers(tile)} for tile in values.split(")(")]
        else:
            [layout[LAYOUT_FIELDS[letter]]] = _integers(values)
    dynamic = ["<=" in size for size in sizes.split(",") if size]
    return {2: ELEMENT_TYPES.index(element_type), 3: dimensions, 5: layout, 6: dynamic}
