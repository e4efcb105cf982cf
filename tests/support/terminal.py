"""Runs xprof-sql on a pseudo-terminal."""

import contextlib
import os
import pty
import struct
import subprocess
import termios
from fcntl import ioctl
from pathlib import Path

from .paths import BUILD, environment


def on_terminal(folder: Path, *arguments: object, width: int = 80, **variables: str) -> list[str]:
    """The lines that a successful run shows, from stdout and stderr together."""
    ours, theirs = pty.openpty()
    ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, width, 0, 0))
    shown = b""
    with subprocess.Popen(
        [BUILD / "xprof-sql", *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        stdout=theirs,
        stderr=theirs,
        cwd=folder,
        env=environment(COLUMNS="", **variables),
    ) as process:
        os.close(theirs)
        with contextlib.suppress(OSError):  # How Linux says that the other end has closed.
            while chunk := os.read(ours, 65536):
                shown += chunk
    os.close(ours)
    assert process.returncode == 0, shown
    return shown.decode().splitlines()
