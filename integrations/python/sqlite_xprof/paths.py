"""Turns what a user names into something that the extension can read."""

import os

UserPath = str | os.PathLike[str]


def local_path(path: UserPath, *, every_run: bool = False) -> str:
    """The local form of a path. Whatever takes a path from a user passes it through here.

    A folder of runs stands for its newest run, unless the caller goes on to read `every_run`.
    """
    return os.fspath(path)
