"""Translates XProf's tools and their parameters into calls of xprof-sql."""

import json
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from .errors import Error

JSON = "application/json"
Params = Mapping[str, Any]


class Call(NamedTuple):
    arguments: list[str]
    content_type: str = JSON


def _options(**values: Any) -> list[str]:
    """Leaves out what XProf would take as not given. True is an option without a value."""
    return [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in values.items()
        if value is not None and value is not False and value != ""
    ]


def _is_on(value: Any) -> bool:
    return str(value).lower() in ("1", "true")


def _document(tool: str, **values: Any) -> Call:
    return Call([tool, "--format=xprof", *_options(**values)])


def _trace_options(params: Params) -> Params:
    options: Params = params.get("trace_viewer_options", {})
    if options.get("format") == "pb":
        raise Error("traces come as JSON only, not as XProf's protobuf")
    return options


def _trace(params: Params) -> Call:
    _trace_options(params)
    return _document("trace_viewer")


def _trace_window(params: Params) -> Call:
    options = _trace_options(params)
    if options.get("search_prefix") or options.get("event_name"):
        return Call(["trace"])

    def number(name: str) -> float | None:
        return float(options.get(name) or 0) or None

    window = _options(start_ms=number("start_time_ms"), end_ms=number("end_time_ms"))
    return Call(["trace", *window, *_options(resolution=int(number("resolution") or 0) or None)])


def select_events(trace: bytes, options: Params) -> bytes:
    """Answers a search of `trace_viewer@`, or its request for the details of one event."""
    name, prefix = options.get("event_name"), options.get("search_prefix")
    if not name and not prefix:
        return trace
    start_ps = round(float(options.get("start_time_ms") or 0) * 1e9)

    def is_wanted(event: dict[str, Any]) -> bool:
        if event.get("ph") == "M":
            return True
        if name:
            return bool(event.get("name") == name and round(event["ts"] * 1e6) == start_ps)
        return bool(event.get("name", "").startswith(prefix))

    document = json.loads(trace)
    document["traceEvents"] = list(filter(is_wanted, document["traceEvents"]))
    return json.dumps(document).encode()


def _graph(params: Params) -> Call:
    options = params.get("graph_viewer_options", {})
    kind = options.get("type")
    if not kind:
        raise Error("graph_viewer_options needs a type, such as 'long_txt' or 'graph'")
    arguments = _options(
        type=("dot" if options.get("format") == "dot" else "html") if kind == "graph" else kind,
        module=options.get("module_name") or options.get("program_id"),
        node=options.get("node_name"),
        graph_width=options.get("graph_width"),
        merge_fusion=_is_on(options.get("merge_fusion")),
        show_metadata=_is_on(options.get("show_metadata")),
    )
    content_types = {"graph": "text/html", "adj_nodes": "text/plain"}
    return Call(["graph_viewer", *arguments], content_types.get(kind, "application/octet-stream"))


def _memory_plan(params: Params) -> Call:
    arguments = _options(
        module=params.get("module_name") or params.get("program_id"),
        memory_space=params.get("memory_space") or 0,
    )
    if params.get("view_memory_allocation_timeline"):
        return Call(["memory_viewer", "--format=html", *arguments], "text/html")
    return Call(["memory_viewer", "--format=xprof", *arguments])


def _op_profile(params: Params) -> Call:
    return _document("op_profile", group_by=params.get("group_by"))


def _megascale(params: Params) -> Call:
    if params.get("perfetto"):
        raise Error("megascale_stats comes as JSON only; `xprof-sql trace` writes for Perfetto")
    host = params.get("host")
    return _document("megascale_stats", host=None if host == "ALL_HOSTS" else host)


_TOOLS_WITH_OPTIONS: dict[str, Callable[[Params], Call]] = {
    "graph_viewer": _graph,
    "hlo_op_profile": _op_profile,
    "megascale_stats": _megascale,
    "memory_viewer": _memory_plan,
    "op_profile": _op_profile,
    "trace_viewer": _trace,
    "trace_viewer@": _trace_window,
}
_PLAIN_TOOLS = (
    *("overview_page", "input_pipeline_analyzer", "input_pipeline", "pod_viewer", "memory_profile"),
    *("hlo_stats", "hlo_op_stats", "kernel_stats", "framework_op_stats", "tensorflow_stats"),
    *("roofline_model", "inference_profile", "perf_counters", "utilization_viewer"),
    *("kernel_utilization", "smart_suggestion"),
)


def call_for(tool: str, params: Params) -> Call:
    if tool in _TOOLS_WITH_OPTIONS:
        return _TOOLS_WITH_OPTIONS[tool](params)
    if tool in _PLAIN_TOOLS:
        return _document(tool)
    known = ", ".join(sorted([*_TOOLS_WITH_OPTIONS, *_PLAIN_TOOLS]))
    raise Error(f"there is no tool called '{tool}'; there are {known}")
