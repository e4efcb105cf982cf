"""A line of progress on stderr, if that is a terminal."""

import contextlib
import sys
from collections.abc import Callable, Iterator

from .errors import printable

_CLEAR_LINE = "\r\x1b[K"


@contextlib.contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """Gives a function that replaces the line. Show "" before printing anything else."""

    def show(text: str) -> None:
        if sys.stderr.isatty():
            print(_CLEAR_LINE + printable(text), end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        show("")
