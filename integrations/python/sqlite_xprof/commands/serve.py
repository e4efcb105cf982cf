"""Serves every run under the paths, or an export, in Datasette: tables, SQL, charts and traces.
New captures appear without a restart.

examples:
  xprof-sql serve logs/
  xprof-sql serve history.db --port 8080 --setting sql_time_limit_ms 5000
"""

import argparse
import asyncio
import contextlib
import json
import signal
import socket
import sys
from typing import Any

from ..errors import Error, print_note

# A view is computed anew for each facet, and to suggest facets, for each of its columns.
SETTINGS = {"suggest_facets": False, "facet_time_limit_ms": 1000}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a folder, a profile or an export")
    parser.add_argument(
        "-p", "--port", type=int, default=8001, help="default: %(default)s; 0 picks a free one"
    )
    parser.add_argument(
        "--bind",
        "--host",
        default="127.0.0.1",
        metavar="ADDRESS",
        help="default: %(default)s; whoever can reach another address can read the runs",
    )
    parser.add_argument(
        "--setting",
        action="append",
        nargs=2,
        default=[],
        metavar=("NAME", "VALUE"),
        help="one of Datasette's settings; may be repeated",
    )


def _settings(pairs: list[list[str]]) -> dict[str, Any]:
    from datasette.app import DEFAULT_SETTINGS

    settings: dict[str, Any] = dict(SETTINGS)
    for name, text in pairs:
        if name not in DEFAULT_SETTINGS:
            raise Error(f"Datasette has no setting '{name}'; it has {', '.join(DEFAULT_SETTINGS)}")
        kind = type(DEFAULT_SETTINGS[name])
        settings[name] = text
        if kind is not str:
            with contextlib.suppress(ValueError):
                settings[name] = json.loads({"on": "true", "off": "false"}.get(text, text))
            if not isinstance(settings[name], int):
                raise Error(f"{name} takes {'on or off' if kind is bool else 'a whole number'}")
    return settings


def _listen(address: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        return socket.create_server((address, port), family=family)
    except (OSError, OverflowError) as error:
        raise Error(f"cannot listen on {address}, port {port}: {error}; try --port 0") from None


def new_datasette(paths: list[str], settings: dict[str, Any]) -> Any:
    from datasette.app import Datasette
    from datasette.plugins import pm

    from .. import datasette_plugin

    if not pm.is_registered(datasette_plugin):  # A checkout has no entry points.
        pm.register(datasette_plugin, "xprof")
    config = {"plugins": {datasette_plugin.PLUGIN: {"paths": paths, "home": True}}}
    keyword = "config" if datasette_plugin.compat.IS_VERSION_1 else "metadata"
    return Datasette(settings=settings, **{keyword: config})


async def _serve(datasette: Any, listener: socket.socket) -> None:
    import uvicorn
    from datasette.utils import StartupError

    try:
        await datasette.invoke_startup()
    except StartupError as error:
        raise Error(str(error)) from None
    listing = datasette.get_database("xprof").listing
    for problem in listing.problems:
        print_note(f"not served: {problem}")
    address, port = listener.getsockname()[:2]
    host = f"[{address}]" if ":" in address else address
    count = len(listing.runs)
    print_note(f"serving {count} run{'s' * (count != 1)} at http://{host}:{port}/")
    config = uvicorn.Config(datasette.app(), log_level="warning", lifespan="on")
    await uvicorn.Server(config).serve([listener])


def run(arguments: argparse.Namespace) -> int:
    datasette = new_datasette(arguments.paths, _settings(arguments.setting))
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # So that temporary files are removed.
    with _listen(arguments.bind, arguments.port) as listener:
        asyncio.run(_serve(datasette, listener))
    return 0
