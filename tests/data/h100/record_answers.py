#!/usr/bin/env python3
"""Asks XProf about examples/jax-h100 and examples/jax-h100-graphs, into xprof.json.xz.

Needs xprof; the answers in the repository are those of 2.24.4.
"""

import gzip
import json
import lzma
import sys
import tempfile
from pathlib import Path
from typing import Any

from xprof.convert import raw_to_tool_data

sys.path.insert(0, str(Path(__file__).parents[2]))

from support.h100 import ANSWERS, GRAPHS, MODULE, TAGGED, TOOLS, fields


def ask(run: Path, tool: str) -> Any:
    """XProf keeps results beside its input, so each question gets a folder of its own."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "host0.xplane.pb"
        file.write_bytes(gzip.decompress((run / f"{file.name}.gz").read_bytes()))
        options = {}
        if tool == "memory_viewer":
            raw_to_tool_data.xspace_to_tool_names([str(file)])  # Extracts the modules.
            options["module_name"] = MODULE
        return json.loads(raw_to_tool_data.xspace_to_tool_data([str(file)], tool, options)[0])


if __name__ == "__main__":
    answers = {
        tool: {run.name: fields(ask(run, tool)) for run in (TAGGED, GRAPHS)} for tool in TOOLS
    }
    ANSWERS.write_bytes(lzma.compress(json.dumps(answers, separators=(",", ":")).encode()))
