"""Query TPU, GPU and CPU profiles with SQL.

>>> import sqlite_xprof
>>> db = sqlite_xprof.connect("logs/")
>>> db.execute("SELECT op, self_us FROM op_stats LIMIT 5").fetchall()
"""

from .connection import connect, load, open_run
from .errors import Error
from .native import loadable_path
from .tool_data import (
    json_to_csv_string,
    xspace_to_tool_data,
    xspace_to_tool_names,
    xspace_to_tools_data_from_byte_string,
)

__all__ = [
    "Error",
    "connect",
    "json_to_csv_string",
    "load",
    "loadable_path",
    "open_run",
    "xspace_to_tool_data",
    "xspace_to_tool_names",
    "xspace_to_tools_data_from_byte_string",
]
