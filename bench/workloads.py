"""The profiles to measure on, and the commands that read them."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from support import BUILD, EXTENSION, ROOT, US, Profile, write_run
from support.samples import gpu_training, tpu_training

from .measure import Command, output_of

FOLDER = Path(os.environ.get("XPROF_WORKLOADS", BUILD / "workloads")).resolve()

# Stretches real profiles, which are not ours to distribute, to about 100 MB each.
STRETCH = ROOT.parent / "shared" / "tools" / "workloads.sh"

# In their absence: about 300,000 events each, times the scale.
SYNTHETIC: dict[str, Callable[[int], Profile]] = {
    "tpu": lambda scale: tpu_training(steps=1000 * scale, layers=50),
    "tpu-ops": lambda scale: tpu_training(steps=12 * scale, layers=4000),
    "gpu": lambda scale: gpu_training(steps=500 * scale, layers=50),
}

ASK_XPROF = """
import glob, sys
from xprof.convert.raw_to_tool_data import xspace_to_tool_data
data, _ = xspace_to_tool_data(sorted(glob.glob("run/*")), sys.argv[1], {})
if not data:
    sys.exit("XProf gave no " + sys.argv[1])
sys.stdout.buffer.write(data if isinstance(data, bytes) else data.encode())
"""


@dataclass(frozen=True)
class Workload:
    name: str
    profiles: tuple[Path, ...]
    is_made: bool = False

    @property
    def megabytes(self) -> float:
        return sum(profile.stat().st_size for profile in self.profiles) / 1e6

    def command(self, *arguments: str | Path) -> Command:
        return Command(arguments, self.profiles)

    def view(self, name: str) -> Command:
        return self.command(BUILD / "xprof-sql", name, "run", "--limit", "20", "--format", "json")

    def export(self) -> Command:
        return self.command(BUILD / "xprof-sql", "export", "run", "-o", "run.db")

    def trace(self) -> Command:
        return self.command(BUILD / "xprof-sql", "trace", "run", "-o", "trace.json")

    def shell(self, *statements: str) -> Command:
        """The stock sqlite3 shell, with the run open."""
        start = (f".load '{EXTENSION}'", "SELECT 1 WHERE xprof_open('run') IS NULL")
        return self.command(
            "sqlite3", "-bail", "-init", os.devnull, ":memory:", *start, *statements
        )

    def ask(self, sql: str) -> list[str]:
        return output_of(self.shell(sql)).splitlines()

    def xprof_rs(self, tool: str) -> Command:
        return self.command(Path(sys.executable).with_name("xprof-rs"), tool, "run")

    def xprof(self, tool: str) -> Command:
        return self.command(sys.executable, "-c", ASK_XPROF, tool)

    def read(self) -> Command:
        return self.command("cat", *(f"run/{profile.name}" for profile in self.profiles))


def given(path: Path) -> Workload:
    profiles = (path,) if path.is_file() else tuple(sorted(path.glob("*.xplane.pb")))
    if not profiles:
        sys.exit(f"{path} is neither a profile nor a folder of *.xplane.pb files")
    return Workload(path.resolve().name, profiles)


def _once(folder: Path, make: Callable[[Path], object]) -> Path:
    """Keeps what `make` writes for later runs, unless it is cut short."""
    if not folder.exists():
        print(f"making {folder}", file=sys.stderr)
        unfinished = folder.with_suffix(".unfinished")
        shutil.rmtree(unfinished, ignore_errors=True)
        make(unfinished)
        unfinished.rename(folder)
    return folder


def made(name: str, scale: int = 1) -> Workload:
    def stretch(out: Path) -> None:
        variables = {**os.environ, "PYTHON": sys.executable}
        subprocess.run(
            ["sh", STRETCH, out, str(scale)], env=variables, stdout=sys.stderr, check=True
        )

    def synthesize(out: Path) -> None:
        write_run(out, SYNTHETIC[name](scale))

    if STRETCH.exists():
        folder = _once(FOLDER / f"stretched-{scale}", stretch) / name
    else:
        folder = _once(FOLDER / f"synthetic-{name}-{scale}", synthesize)
    return Workload(name, given(folder).profiles, is_made=True)


def pod(hosts: int) -> Workload:
    """Hosts of about 1,300 events each, which run the same program."""

    def write(out: Path) -> None:
        write_run(out, *[tpu_training(steps=20, layers=10).encode()] * hosts)

    return given(_once(FOLDER / f"{hosts}-hosts", write))


def many_events(count: int) -> Workload:
    def write(out: Path) -> None:
        profile = Profile()
        line = profile.host().line("main")
        event_type = profile.host().event_type("work")
        for index in range(count):
            line.event(event_type, index * US, US // 2)
        write_run(out, profile)

    return given(_once(FOLDER / f"{count}-events", write))
