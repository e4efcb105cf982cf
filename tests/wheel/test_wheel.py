"""The wheel, in fresh environments outside the checkout. `./dev wheel --test` runs this."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT, write_run
from support.charted import charted_profile

WHEEL = os.environ.get("XPROF_WHEEL")
INTERPRETERS = os.environ.get("XPROF_INTERPRETERS", "python3").split(":")

pytestmark = pytest.mark.skipif(not WHEEL, reason="./dev wheel --test builds the wheel")


class Environment:
    def __init__(self, folder, interpreter):
        self.folder = folder
        self.run(interpreter, "-m", "venv", "venv")
        self.bin = folder / "venv" / "bin"
        write_run(folder / "logs", charted_profile())

    def run(self, *command, status=0, stdin=""):
        variables = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "XPROF"))}
        options = {"cwd": self.folder, "env": variables, "input": stdin, "text": True}
        done = subprocess.run(command, capture_output=True, check=False, **options)
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout

    def install(self, *requirements):
        self.run(self.bin / "pip", "install", "--quiet", "--no-compile", *requirements)


@pytest.fixture(scope="module", params=INTERPRETERS)
def fresh(request, tmp_path_factory):
    environment = Environment(tmp_path_factory.mktemp("wheel"), request.param)
    environment.install(WHEEL)
    return environment


def test_python_and_the_command_line_read_a_profile(fresh):
    code = """if True:
        import sqlite_xprof
        print(sqlite_xprof.connect("logs").execute("select * from hlo_stats").fetchone()[4])
        print(sqlite_xprof.xspace_to_tool_names(["logs/host0.xplane.pb"])[0])
    """
    assert fresh.run(fresh.bin / "python", "-c", code).split() == ["matmul", "trace_viewer@"]
    assert "matmul" in fresh.run(fresh.bin / "xprof-sql", "logs")


def test_the_shell_finds_the_extension(fresh):
    query = "SELECT op FROM op_stats LIMIT 1;"
    assert fresh.run(fresh.bin / "xprof-sql", "shell", "logs", stdin=query) == "matmul\n"


@pytest.mark.skipif(sys.platform != "linux", reason="reads ELF")
def test_it_needs_only_libc_and_exports_one_symbol(fresh):
    assert "-py3-none-manylinux" in WHEEL
    [extension] = fresh.folder.glob("venv/lib/*/site-packages/sqlite_xprof/xprof.so")
    for file in (extension, fresh.bin / "xprof-sql"):
        needed = re.findall(r"NEEDED.*\[(.*)\]", fresh.run("readelf", "--dynamic", file))
        assert {
            name for name in needed if not re.match(r"lib(c|m|dl|pthread)\.|ld-", name)
        } == set()
    symbols = fresh.run("nm", "--dynamic", "--defined-only", extension)
    assert symbols.split()[2::3] == ["sqlite3_xprof_init"]


@pytest.mark.parametrize("fresh", INTERPRETERS[:1], indirect=True)  # They are slow to install.
def test_extras_are_asked_for_and_then_found(fresh):
    message = fresh.run(fresh.bin / "xprof-sql", "report", "logs", status=2)
    assert 'pip install ".[report]"' in message
    fresh.install(f"{WHEEL}[serve]", "sqlite-utils")
    fresh.run(fresh.bin / "xprof-sql", "report", "logs", "-o", "out.html")
    assert 'data-chart="roofline"' in (fresh.folder / "out.html").read_text()

    version = fresh.run(fresh.bin / "sqlite-utils", "memory", "SELECT xprof_version()", "--raw")
    assert version == (ROOT / "VERSION").read_text().strip()

    config = {"plugins": {"sqlite-xprof": {"paths": ["logs"]}}}
    Path(fresh.folder, "metadata.json").write_text(json.dumps(config))
    page = fresh.run(fresh.bin / "datasette", "-m", "metadata.json", "--get", "/-/xprof")
    assert "/-/xprof/report?run=logs" in page
    assert fresh.run(fresh.bin / "datasette", "--get", "/-/databases.json").count("xprof") == 0
