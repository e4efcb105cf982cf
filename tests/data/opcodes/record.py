#!/usr/bin/env python3
"""Remakes the files beside opcodes.hlo, a module with nearly every opcode and attribute.

record.py proto      parses it into opcodes.hlo_proto.pb and tidies it; needs jaxlib
record.py answers    asks XProf about each instruction, into xprof.tsv; needs xprof
"""

import json
import re
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent.parent))

from support import encode  # noqa: E402
from support.opcodes import opcodes_profile  # noqa: E402

COLUMNS = ("hlo_op_name", "category", "model_flop_rate", "normalized_flop_rate",
           "measured_memory_bw", "hbm_bw", "hlo_op_expression")  # fmt: skip


def record_proto() -> None:
    from jaxlib import xla_client

    module = xla_client.hlo.hlo_module_from_text((HERE / "opcodes.hlo").read_text())
    options = xla_client.hlo.HloPrintOptions()
    options.print_large_constants = True
    (HERE / "opcodes.hlo").write_text(module.to_string(options).rstrip() + "\n")
    proto = encode({1: module.as_serialized_hlo_module_proto()})
    (HERE / "opcodes.hlo_proto.pb").write_bytes(proto)


def record_answers() -> None:
    from xprof.convert import raw_to_tool_data

    entry = (HERE / "opcodes.hlo").read_text().partition("ENTRY")[2]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "host.xplane.pb"
        opcodes_profile(re.findall(r"%(\S+) = ", entry)).write(file)
        table = json.loads(raw_to_tool_data.xspace_to_tool_data([str(file)], "hlo_stats", {})[0])
    ids = [column["id"] for column in table["cols"]]
    rows = ([row["c"][ids.index(name)]["v"] for name in COLUMNS] for row in table["rows"])
    lines = ("\t".join(v if isinstance(v, str) else f"{v:.9g}" for v in row) for row in rows)
    (HERE / "xprof.tsv").write_text("\n".join(["\t".join(COLUMNS), *sorted(lines)]) + "\n")


if __name__ == "__main__":
    {"proto": record_proto, "answers": record_answers}[sys.argv[1]]()
