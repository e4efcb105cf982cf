"""Builds HTML in which every string is text unless it is marked as Html."""

import html
from collections.abc import Iterable, Sequence

from plotly.graph_objects import Figure
from plotly.io import to_json

from ..errors import printable
from ..units import UNKNOWN


class Html(str):
    """Markup that is already safe."""

    def __html__(self) -> str:  # Tells Jinja so, too.
        return str(self)


def join(children: Iterable[str | None]) -> Html:
    return Html(
        "".join(
            child if isinstance(child, Html) else html.escape(printable(child))
            for child in children
            if child
        )
    )


def tag(name: str, *children: str | None, **attributes: str) -> Html:
    """tag("p", "text", class_="note")"""
    written = "".join(f' {key.rstrip("_")}="{join([text])}"' for key, text in attributes.items())
    return Html(f"<{name}{written}>{join(children)}</{name}>")


def table(header: Sequence[str], rows: Sequence[Sequence[str | None]], numbers_from: int) -> Html:
    """Leaves out the columns that say nothing."""
    shown = [n for n in range(len(header)) if any(row[n] not in (None, UNKNOWN) for row in rows)]

    def row(cell_tag: str, cells: Sequence[str | None]) -> Html:
        kinds = {n: "text" if n < numbers_from else "number" for n in shown}
        return tag("tr", *(tag(cell_tag, cells[n], class_=kind) for n, kind in kinds.items()))

    body = tag("tbody", *(row("td", cells) for cells in rows))
    return tag("div", tag("table", tag("thead", row("th", header)), body), class_="card wide rows")


def tiles(values: Iterable[tuple[str, str]]) -> Html:
    boxes = (tag("div", tag("dt", name), tag("dd", value), class_="card") for name, value in values)
    return tag("dl", *boxes, class_="tiles wide")


def chart(name: str, figure: Figure, *, wide: bool = False) -> Html:
    """report.js draws it. The JSON has no `<`, so nothing in it can end its element."""
    data = to_json(figure).replace("<", "\\u003c")
    return tag(
        "div",
        tag("script", Html(data), type="application/json"),
        tag("div", style=f"height: {figure.layout.height}px"),
        class_="card chart" + " wide" * wide,
        **{"data-chart": name},
    )
