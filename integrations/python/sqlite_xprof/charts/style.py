"""What the charts share: colors, layout, and text that Plotly will not interpret."""

import html
from collections.abc import Iterable, Sequence
from typing import Any

from plotly.graph_objects import Figure

from ..errors import printable
from ..units import shorten

BLUE = "#3b6fd4"
ORANGE = "#ee9435"
GREEN = "#3aa583"
RED = "#d6544f"
GRAY = "#c3cad5"
INK = "#1f2937"
PALETTE = (BLUE, ORANGE, GREEN, "#9467cf", RED, "#45b5d6", "#b58b52", "#e07fb5")
PALE_PALETTE = ("#9db9ee", "#f7c68f", "#97d5c0", "#c9b1ea", "#eda9a6", "#9fdaeb", "#d9c3a3")

_AXIS = {
    "automargin": True,
    "gridcolor": "#eceff4",
    "zerolinecolor": GRAY,
    "title": {"standoff": 10, "font": {"size": 12}},
}
_LAYOUT = {
    "template": "none",
    "height": 300,
    "colorway": PALETTE,
    "font": {"family": "system-ui, sans-serif", "size": 12, "color": INK},
    "margin": {"l": 16, "r": 16, "t": 48, "b": 16},
    "title": {"x": 0, "xref": "container", "pad": {"l": 16}, "font": {"size": 15, "weight": 600}},
    "legend": {
        "orientation": "h",
        "yref": "container",
        "y": 0,
        "traceorder": "normal",
        "itemsizing": "constant",
    },
    "hoverlabel": {"align": "left", "bgcolor": "white", "font": {"color": INK}},
    "xaxis": _AXIS,
    "yaxis": _AXIS,
}


def new_figure(title: str, traces: Iterable[dict[str, Any]], **layout: Any) -> Figure:
    figure = Figure([{"hoverinfo": "text", **trace} for trace in traces], _LAYOUT)
    return figure.update_layout(title_text=title, **layout)


def label(text: str, width: int = 80) -> str:
    """Plotly reads tags in any text, and TeX between dollar signs."""
    return html.escape(printable(shorten(text, width)), quote=False).replace("$", "&#36;")


def tooltip(heading: str, *lines: str | None) -> str:
    return "<br>".join([f"<b>{label(heading)}</b>", *(label(line) for line in lines if line)])


def row_axis(names: Sequence[str], least_rows: int = 6) -> dict[str, Any]:
    """The axis of horizontal bars at y = 0, 1, 2..., on which equal names stay apart."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [label(name, 36) for name in names],
        "range": [max(len(names), least_rows) - 0.5, -0.5],
        "ticklabelstandoff": 6,
        "showgrid": False,
        "zeroline": False,
    }
