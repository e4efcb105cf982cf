"""Runs xprof-sql."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .paths import BUILD, environment
from .profile import Profile, write_run


@dataclass(frozen=True)
class Output:
    stdout: str
    stderr: str

    def json(self) -> Any:
        return json.loads(self.stdout)


class Command:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __call__(
        self, *arguments: object, status: int = 0, stdin: bytes = b"", **variables: str
    ) -> Output:
        """Runs in the folder and asserts the exit status.

        A Profile among the arguments is written out first: as run/, then run2/ and so on.
        """
        __tracebackhide__ = True
        runs = (self.folder / f"run{n if n > 1 else ''}" for n in range(1, len(arguments) + 1))
        words = [
            write_run(next(runs), argument).name if isinstance(argument, Profile) else str(argument)
            for argument in arguments
        ]
        process = subprocess.run(
            [BUILD / "xprof-sql", *words],
            input=stdin,
            capture_output=True,
            cwd=self.folder,
            env=environment(**variables),
            timeout=120,
            check=False,
        )
        stdout, stderr = (
            stream.decode(errors="surrogateescape") for stream in (process.stdout, process.stderr)
        )
        if process.returncode != status:
            raise AssertionError(f"expected status {status}, found {process.returncode}\n{stderr}")
        return Output(stdout, stderr)
