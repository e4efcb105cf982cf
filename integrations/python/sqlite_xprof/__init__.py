"""Query TPU, GPU and CPU profiles with SQL.

>>> import sqlite_xprof
>>> db = sqlite_xprof.connect("logs/")
>>> db.execute("SELECT op, self_us FROM op_stats LIMIT 5").fetchall()
"""

from .connection import connect, load, open_run
from .errors import Error
from .native import loadable_path

__all__ = ["Error", "connect", "load", "loadable_path", "open_run"]
