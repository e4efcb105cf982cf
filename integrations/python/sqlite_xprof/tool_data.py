"""Stands in for `xprof.convert.raw_to_tool_data`, with its signatures and return values."""

import contextlib
import csv
import io
import json
import logging
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from .connection import Source
from .errors import Error
from .native import run_program
from .paths import local_path
from .tool_calls import JSON, call_for, select_events

_logger = logging.getLogger(__package__)

# XProf raises for these, and answers None when any other fails.
_TOOLS_THAT_RAISE = ("graph_viewer", "megascale_stats")


def _place_host(source: Source, file: Path) -> None:
    if not isinstance(source, str | os.PathLike):
        file.write_bytes(source)
        return
    original = Path(local_path(source)).resolve()
    if not original.is_file():
        raise Error(f"{source}: there is no such file; several paths are the hosts of one run")
    try:
        file.symlink_to(original)
    except OSError:  # Windows keeps links for administrators.
        shutil.copyfile(original, file)


@contextlib.contextmanager
def _as_one_run(sources: Sequence[Source], names: Sequence[str] = ()) -> Iterator[str]:
    """XProf takes the hosts of one run from anywhere, where xprof-sql takes their folder."""
    if len(sources) == 1 and isinstance(sources[0], str | os.PathLike):
        yield local_path(sources[0])
        return
    with tempfile.TemporaryDirectory(prefix="xprof-") as folder:
        for index, source in enumerate(sources):
            named = source if isinstance(source, str | os.PathLike) else f"host{index}"
            name = Path(names[index] if names else named).name
            name += "" if ".xplane." in name else ".xplane.pb"
            file = Path(folder, name)
            _place_host(source, file.with_name(f"{index}.{name}") if file.exists() else file)
        yield folder


def _listed(sources: Source | Sequence[Source]) -> Sequence[Source]:
    return (
        [sources]
        if isinstance(sources, str | os.PathLike | bytes | bytearray | memoryview)
        else sources
    )


def _convert(
    sources: Sequence[Source], names: Sequence[str], tool: str, params: Mapping[str, Any]
) -> tuple[Any, str]:
    tool = tool.removesuffix("^")
    try:
        call = call_for(tool, params)
        with _as_one_run(sources, names) as path:
            data = run_program(*call.arguments, "--", path)
    except Error as error:
        if tool in _TOOLS_THAT_RAISE:
            raise ValueError(str(error)) from None
        _logger.warning("%s", error)
        return None, JSON
    if call.content_type != JSON:
        return data, call.content_type
    if "out:csv" in (params.get("tqx") or ""):
        return json_to_csv_string(data), "text/csv"
    data = data.removesuffix(b"\n")
    if tool == "trace_viewer@":
        return select_events(data, params.get("trace_viewer_options", {})), JSON
    return data.decode() if tool == "trace_viewer" else data, JSON


def xspace_to_tool_data(
    xspace_paths: Source | Sequence[Source], tool: str, params: Mapping[str, Any] | None = None
) -> tuple[Any, str]:
    """A tool's output and its content type, for the hosts of one run as paths or as bytes.

    On failure the output is None and the reason is logged, but graph_viewer and megascale_stats
    raise ValueError.
    """
    return _convert(_listed(xspace_paths), (), tool, params or {})


def xspace_to_tools_data_from_byte_string(
    xspace_byte_list: Sequence[bytes],
    filenames: Sequence[str],
    tool: str,
    params: Mapping[str, Any] | None = None,
) -> tuple[Any, str]:
    """As xspace_to_tool_data, for bytes whose hosts are named after these files."""
    if len(filenames) != len(xspace_byte_list):
        raise ValueError("each profile needs one file name")
    return _convert(xspace_byte_list, filenames, tool, params or {})


def xspace_to_tool_names(xspace_paths: Source | Sequence[Source]) -> list[str]:
    """The tools that XProf would offer for a run; none if it cannot be read."""
    try:
        with _as_one_run(_listed(xspace_paths)) as path:
            names: list[str] = json.loads(run_program("tool_names", "--format=xprof", "--", path))
    except Error as error:
        _logger.warning("%s", error)
        return []
    return names


def json_to_csv_string(json_data: Any) -> str:
    """The first table of a tool's output, as XProf's download has it."""
    document = (
        json.loads(json_data) if isinstance(json_data, str | bytes | bytearray) else json_data
    )
    if document == []:
        return ""
    table = document[0] if isinstance(document, list) else document
    if not isinstance(table, dict) or "cols" not in table:
        raise ValueError("this tool's output is not a table, so it has no CSV")
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerow(column.get("label", column.get("id", "")) for column in table["cols"])
    rows = (row["c"] for row in table.get("rows", ()) if row.get("c"))
    writer.writerows([cell and cell.get("v") for cell in cells] for cells in rows)
    return text.getvalue()
