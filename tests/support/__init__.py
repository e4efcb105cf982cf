"""Builds synthetic profiles and runs queries on them. Needs only the standard library."""

from .command import Command
from .database import Database, SqlError
from .hlo import Module
from .paths import BUILD, CORPUS_RUNS, EXAMPLE, EXTENSION, ROOT, SANITIZED
from .profile import Profile, write_run
from .shapes import shape
from .wire import Float32, encode
from .xspace import MS, NS, US, EventType, Plane, Ref, Uint

__all__ = [
    "BUILD",
    "CORPUS_RUNS",
    "EXAMPLE",
    "EXTENSION",
    "MS",
    "NS",
    "ROOT",
    "SANITIZED",
    "US",
    "Command",
    "Database",
    "EventType",
    "Float32",
    "Module",
    "Plane",
    "Profile",
    "Ref",
    "SqlError",
    "Uint",
    "encode",
    "shape",
    "write_run",
]
