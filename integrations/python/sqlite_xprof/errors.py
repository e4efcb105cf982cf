"""The package's one exception, and how it reaches a terminal."""

import sqlite3
import sys

EXIT_ERROR = 2


class Error(sqlite3.OperationalError):
    """A failure that the user can act on. Its text names the file, the cause and what to do."""


def printable(text: str) -> str:
    """Spells out what a terminal would act on, since a profile's names are anyone's to choose."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def print_note(text: str) -> None:
    print(f"xprof-sql: {printable(text)}", file=sys.stderr, flush=True)
