"""The two recordings from an H100, and the form in which XProf's answers for them are kept."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from .paths import ROOT

TAGGED = ROOT / "examples" / "jax-h100"
GRAPHS = ROOT / "examples" / "jax-h100-graphs"
MODULE = "jit_train_step(0)"
ANSWERS = ROOT / "tests" / "data" / "h100" / "xprof.json.xz"

TOOLS = ("hlo_stats", "framework_op_stats", "roofline_model", "kernel_stats", "op_profile",
         "overview_page", "input_pipeline_analyzer", "pod_viewer", "memory_profile",
         "memory_viewer", "trace_viewer")  # fmt: skip

# Advice is in our own words, and XProf's own runs disagree on the last three.
LEFT_OUT = re.compile(
    r"statement|conclusion|tooltip|link|description|message|html|nextstep|tip_type|severity"
    r"|diagnostics|^(color|flow|memoryProfileSnapshots)$",
    re.I,
)
# These tell a row or an object from its siblings, whose order is arbitrary where they tie.
IDENTIFYING = ("hlo_op_name", "operation", "kernel_name", "op_name", "step", "name", "pid", "tid")

Value = str | float


def _leaves(node: Any, path: str) -> Iterator[tuple[str, Value]]:
    if isinstance(node, list):
        for item in node:
            yield from _leaves(item, path)
    elif isinstance(node, dict) and "cols" in node:
        ids = [column["id"] for column in node["cols"]]
        for row in node.get("rows", []):
            cells = [cell and cell.get("v") for cell in row["c"]]
            yield from _leaves(dict(zip(ids, cells, strict=False)), path)
        yield from _leaves(node.get("p", []), path)
    elif isinstance(node, dict):
        own = path + "".join(f"[{node[key]}]" for key in IDENTIFYING if key in node)
        for key, child in node.items():
            if not LEFT_OUT.search(key):
                follows_order = key == "rank" or "cumulative" in key.lower()
                yield from _leaves(child, f"{path if follows_order else own}.{key}")
    elif node is not None:
        yield path, node


def fields(document: Any) -> dict[str, list[Value]]:
    """The sorted values at each place of a tool's JSON."""
    found = defaultdict(list)
    for path, value in _leaves(document, ""):
        found[path].append(value)
    return {
        path: sorted(found[path], key=lambda value: (isinstance(value, str), value))
        for path in sorted(found)
    }
