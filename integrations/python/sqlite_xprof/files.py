"""Writes a file whole or not at all."""

import os
import tempfile
from pathlib import Path

from .errors import Error


def replace_file(file: Path, contents: bytes | memoryview) -> None:
    """Leaves an older file as it was unless the whole new one is written."""
    target = file.resolve()  # A link stays a link.
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{file.name}.") as folder:
            draft = Path(folder, "draft")
            with draft.open("wb") as stream:
                stream.write(contents)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
    except OSError as error:
        raise Error(f"cannot write {file}: {error.strerror}") from None
