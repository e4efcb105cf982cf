"""Turns what a user names into something that the extension can read."""

import os
import re

UserPath = str | os.PathLike[str]

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]+::)*[a-z][a-z0-9+.-]+://", re.IGNORECASE)


def is_url(path: str) -> bool:
    return bool(_SCHEME.match(path))


def local_path(path: UserPath, *, every_run: bool = False) -> str:
    """The local form of a path. Whatever takes a path from a user passes it through here.

    A folder of runs stands for its newest run, unless the caller goes on to read `every_run`.
    What a URL stands for is copied to a temporary folder, which lasts as long as the process.
    """
    text = os.fspath(path)
    if not is_url(text):
        return text
    from .buckets import mirror  # Slow to import, and most users never get here.

    return mirror(text, every_run=every_run)
