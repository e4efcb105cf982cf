"""Records a profile from running JAX or TensorFlow processes, and prints its summary.
Each must have called jax.profiler.start_server(PORT), or TensorFlow's equivalent. The profiles
come back over the connection, so the hosts need no shared file system. Ctrl-C ends the capture
early and keeps it.

examples:
  xprof-sql capture localhost:9999 --duration-ms 2000 --logdir logs/
  xprof-sql capture worker-{0..63}:9999 --logdir logs/ --option tpu_trace_mode=TRACE_COMPUTE
"""

import argparse
import asyncio
import contextlib
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from ..capture.protocol import Options, Setting
from ..errors import EXIT_ERROR, Error, print_note
from ..native import program_path
from ..paths import is_url
from ..units import counted

# Long enough for a request to reach every host before they are to start.
DELAY_FOR_MANY_HOSTS_MS = 1000

_ADDRESS = re.compile(r"(?:grpc://)?(?P<address>(?:[\w.-]+|\[[\w:.]+\]):(?P<port>\d{1,5}))")


def _number(lowest: int, highest: int = 2**31) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not lowest <= int(text) <= highest:
            raise argparse.ArgumentTypeError(f"must be from {lowest} to {highest}")
        return int(text)

    return number


def _setting(text: str) -> tuple[str, Setting]:
    key, equals, value = text.partition("=")
    if not key or not equals:
        raise argparse.ArgumentTypeError("must be KEY=VALUE")
    with contextlib.suppress(ValueError):
        parsed = json.loads(value.lower() if value in ("True", "False") else value)
        if isinstance(parsed, str) or (isinstance(parsed, int) and abs(parsed) < 2**63):
            return key, parsed
    return key, value


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def add_number(flag: str, default: int | None, meaning: str, *limits: int) -> None:
        shown = meaning if default is None else f"{meaning}; default: {default}"
        parser.add_argument(flag, type=_number(*limits), default=default, metavar="N", help=shown)

    parser.add_argument(
        "addresses", nargs="+", metavar="HOST:PORT", help="or several, joined by commas"
    )
    parser.add_argument(
        "--logdir", default=".", metavar="DIR", help="the run goes in DIR/plugins/profile/TIME"
    )
    add_number("--duration-ms", 1000, "how long to record", 1)
    add_number(
        "--delay-ms",
        None,
        f"when to start; default: {DELAY_FOR_MANY_HOSTS_MS} for several hosts, and 0 for one",
        0,
    )
    add_number("--timeout-s", 300, "how long to wait for the profiles afterwards", 1)
    add_number("--host-tracer-level", 2, "0 off, 1 annotations, 2 costly ops too, 3 all ops", 0, 3)
    add_number("--device-tracer-level", 1, "0 off, 1 on", 0, 1)
    add_number("--python-tracer-level", 0, "1 records Python calls", 0, 1)
    parser.add_argument(
        "--option",
        action="append",
        type=_setting,
        default=[],
        metavar="KEY=VALUE",
        help="one of the profiler's advanced options; may be repeated. VALUE is true, false, "
        'a whole number or text; "5" in double quotes is text',
    )


def _addresses(words: list[str]) -> list[str]:
    addresses = []
    for word in ",".join(words).split(","):
        match = _ADDRESS.fullmatch(word.strip())
        if not match or not 0 < int(match["port"]) < 2**16:
            raise Error(f"'{word}' is not HOST:PORT, such as localhost:9999")
        addresses.append(match["address"])
    return list(dict.fromkeys(addresses))


def _new_run_folder(logdir: str) -> Path:
    """Made before the capture, so that a folder that cannot be written costs no profile."""
    if is_url(logdir):
        raise Error(f"{logdir}: --logdir must be a local folder; copy the run afterwards")
    runs = Path(logdir, "plugins", "profile").expanduser().absolute()
    runs.mkdir(parents=True, exist_ok=True)
    while True:
        folder = runs / time.strftime("%Y_%m_%d_%H_%M_%S")
        with contextlib.suppress(FileExistsError):
            folder.mkdir()
            return folder
        time.sleep(0.1)


def _allow_connections(count: int) -> None:
    """Each host takes a file handle, and a shell's usual limit is less than a large pod."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = soft + count if hard == resource.RLIM_INFINITY else min(soft + count, hard)
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def run(arguments: argparse.Namespace) -> int:
    addresses = _addresses(arguments.addresses)
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # gRPC reads it as it is imported.
    from ..capture.session import Session

    options = Options(
        arguments.duration_ms,
        arguments.host_tracer_level,
        arguments.device_tracer_level,
        arguments.python_tracer_level,
        dict(arguments.option),
    )
    delay_ms = arguments.delay_ms
    if delay_ms is None:
        delay_ms = DELAY_FOR_MANY_HOSTS_MS if len(addresses) > 1 else 0
    _allow_connections(len(addresses))
    folder = _new_run_folder(arguments.logdir)
    try:
        saved = asyncio.run(
            Session(folder, options, delay_ms, arguments.timeout_s).capture(addresses)
        )
    finally:
        with contextlib.suppress(OSError):  # It stays unless it is empty.
            folder.rmdir()
    if not saved:
        raise Error("nothing was captured")
    share = f"{saved} of " if saved < len(addresses) else ""
    print_note(f"saved {share}{counted(len(addresses), 'host')} in {folder}")
    summary = subprocess.run([program_path(), "summary", folder], check=False)
    return 0 if saved == len(addresses) and not summary.returncode else EXIT_ERROR
