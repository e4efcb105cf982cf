"""Writes one HTML file, which needs no network, with the findings and charts of each run.
With several runs, it first shows how each differs from the first.

examples:
  xprof-sql report logs/ -o report.html
  xprof-sql report before/ after/ -o diff.html
"""

import argparse
import contextlib
import sys
from pathlib import Path

from ..connection import connect
from ..errors import Error, print_note
from ..exports import is_database
from ..files import replace_file
from ..rows import run_names

MOST_RUNS = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a profile, a folder or an export")
    parser.add_argument(
        "-o", "--output", default="report.html", metavar="FILE", help="default: %(default)s"
    )
    parser.add_argument(
        "--host", action="append", metavar="NAME", help="only this host; may be repeated"
    )
    parser.add_argument(
        "--salvage", action="store_true", help="read what is whole in a file that was cut short"
    )


def _write(output: str, contents: bytes) -> None:
    file = Path(output)
    try:
        if output == "-":
            sys.stdout.buffer.write(contents)
        elif file.exists() and not file.is_file():
            file.write_bytes(contents)
        else:
            replace_file(file, contents)
    except OSError as error:
        raise Error(f"cannot write {output}: {error.strerror}") from None


def run(arguments: argparse.Namespace) -> int:
    from ..report import document

    output = arguments.output
    if output.endswith((".pb", ".pb.gz", ".riegeli")) or is_database(output):
        raise Error(f"{output}: the report would replace a profile or an export; name FILE.html")
    db = connect(*arguments.paths, salvage=arguments.salvage, hosts=arguments.host)
    with contextlib.closing(db):
        runs = run_names(db)
        if len(runs) > MOST_RUNS:
            print_note(f"showing the last {MOST_RUNS} of {len(runs)} runs; EXPORT#RUN names one")
        _write(output, document(db, runs[-MOST_RUNS:]).encode())
    if output != "-":
        print_note(f"wrote {output}")
    return 0
