"""Finds the extension and xprof-sql: those of the wheel, or in a checkout those of its build."""

import functools
import os
import subprocess
import sys
from pathlib import Path

from .errors import Error

_PACKAGE = Path(__file__).resolve().parent
_EXTENSION = "xprof" + {"darwin": ".dylib", "win32": ".dll"}.get(sys.platform, ".so")
_PROGRAM = "xprof-sql" + (".exe" if sys.platform == "win32" else "")


def _is_installed() -> bool:
    return (_PACKAGE / _EXTENSION).exists()


def _built(name: str) -> Path:
    path = Path(os.environ.get("XPROF_BUILD", _PACKAGE.parent.parent.parent / "build"), name)
    if not path.exists():
        raise Error(f"{path} is missing; run `./dev build`, or install the package with pip")
    return path.resolve()


def loadable_path() -> str:
    """The extension's file, for `load_extension`, `.load` or Datasette's `--load-extension`."""
    return str(_PACKAGE / _EXTENSION if _is_installed() else _built(_EXTENSION))


@functools.cache
def program_path() -> str:
    """The xprof-sql of this package, which need not be on PATH."""
    if not _is_installed():
        return str(_built(_PROGRAM))
    from importlib import metadata  # Slow to import, and most users never get here.

    recorded = [f.locate() for f in metadata.files("sqlite-xprof") or () if f.name == _PROGRAM]
    # `pip install --target` moves the program without correcting its record.
    for path in (*recorded, _PACKAGE.parent / "bin" / _PROGRAM):
        if Path(path).exists():
            return str(Path(path).resolve())
    raise Error(f"{_PROGRAM} is missing from this installation; reinstall sqlite-xprof")


def run_program(*arguments: str | os.PathLike[str]) -> bytes:
    """Runs xprof-sql and returns its standard output. A failure raises its message."""
    done = subprocess.run(
        [program_path(), *arguments], stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    if done.returncode:
        message = done.stderr.decode(errors="replace").removeprefix("xprof-sql: ").strip()
        raise Error(message or f"xprof-sql ended with status {done.returncode}")
    return done.stdout
