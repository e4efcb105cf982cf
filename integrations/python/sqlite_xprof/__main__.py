"""Runs the commands of xprof-sql that are written in Python."""

import argparse
import importlib
import pkgutil
import signal
import sqlite3
import sys
from collections.abc import Sequence

from . import commands
from .driver import driver
from .errors import EXIT_ERROR, print_note


def _parse(words: Sequence[str]) -> argparse.Namespace:
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    chooser = argparse.ArgumentParser(prog="python -m sqlite_xprof", description=__doc__)
    chooser.add_argument("command", choices=names)
    name = chooser.parse_args(words[:1]).command

    module = importlib.import_module(f"{commands.__name__}.{name}")
    parser = argparse.ArgumentParser(
        prog=f"xprof-sql {name}",
        description=module.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    module.add_arguments(parser)
    parser.set_defaults(command=name, run=module.run)
    # As in the other commands, options may come between the paths.
    parse = parser.parse_args if "--" in words else parser.parse_intermixed_args
    return parse(words[1:])


def main(words: Sequence[str]) -> int:
    arguments = _parse(words)
    try:
        return int(arguments.run(arguments))
    except ModuleNotFoundError as error:
        print_note(
            f"{arguments.command} needs the Python package {error.name}, which is not installed\n"
            f'In the project\'s folder, run: pip install ".[{arguments.command}]"'
        )
    except OSError as error:
        print_note(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except sqlite3.Error as error:
        print_note(str(error).removeprefix("xprof: "))
    except driver().Error as error:
        print_note(str(error).removeprefix("xprof: "))
    return EXIT_ERROR


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
