"""Prints the reference manual in markdown, from the extension's own xprof_schema table."""

import itertools
import re
import sqlite3
import sys
import textwrap
from collections.abc import Iterator

INTRODUCTION = """\
# Reference

Every function, table and view. `./dev reference` writes this page from the documentation in
`ext/tables/` and `sql/`; the table `xprof_schema` holds the same text. A view also answers to its
short name, without `xprof_`, unless the database already uses that name.
"""

SECTIONS = {
    "Functions": "kind = 'function'",
    "Tables": "kind = 'table' AND name NOT GLOB 'xprof_hlo_*' AND name NOT GLOB 'xprof_fact_*'",
    "Tool views": "source GLOB '*tools/*'",
    "Analysis views": "source GLOB '*analysis/*'",
    "Common views": "source NOT GLOB '*tools/*' AND source NOT GLOB '*analysis/*'",
    "HLO tables": "kind = 'table' AND name GLOB 'xprof_hlo_*'",
    "Fact tables": "kind = 'table' AND name GLOB 'xprof_fact_*'",
}

Entry = list[sqlite3.Row]  # The rows of one name: one for each column.


def escape(text: str) -> str:
    """Keeps markdown from reading markup into anything outside `code`."""
    return re.sub(r"(`[^`]*`)|[<*]", lambda match: match[1] or "\\" + match[0], text)


def prose(description: str) -> Iterator[str]:
    """Passes text through, and fences what is indented under "Example:" as SQL."""
    for index, part in enumerate(re.split(r"^Examples?:\n((?: .*\n?)+)", description, flags=re.M)):
        if index % 2:
            yield f"```sql\n{textwrap.dedent(part).strip()}\n```"
        elif part.strip():
            yield escape(part.strip())


def column_table(entry: Entry) -> str:
    typed = any(column["type"] for column in entry)
    rows = [("Column", "Type", "Meaning"), ("---", "---", "---")]
    for column in entry:
        meaning = " ".join(escape(column["column_description"] or "").split()).replace("|", "\\|")
        rows.append((f"`{column['column']}`", column["type"] or "any", meaning))
    return "\n".join(f"| {' | '.join(row if typed else row[::2])} |" for row in rows)


def describe(entry: Entry) -> Iterator[str]:
    head = entry[0]
    yield f"### {head['name']}"
    if head["signature"]:
        yield f"`{head['signature']}`"
    yield from prose(head["description"] or "")
    if head["source"]:
        yield f"Defined in [{head['source']}](../{head['source']})."
    if head["column"]:
        yield column_table(entry)


def section(db: sqlite3.Connection, title: str, condition: str) -> Iterator[str]:
    rows = db.execute(f"SELECT * FROM xprof_schema WHERE {condition} ORDER BY name, position")
    entries = {name: list(group) for name, group in itertools.groupby(rows, lambda r: r["name"])}
    if entries:
        yield f"## {title}"
        yield ",\n".join(f"[{name}](#{name})" for name in entries)
        for entry in entries.values():
            yield from describe(entry)


def main(extension: str) -> None:
    db = sqlite3.connect(":memory:")
    db.row_factory = sqlite3.Row
    db.enable_load_extension(True)
    db.load_extension(extension)
    print(INTRODUCTION)
    print(", ".join(f"[{title}](#{title.lower().replace(' ', '-')})" for title in SECTIONS))
    for title, condition in SECTIONS.items():
        for block in section(db, title, condition):
            print(f"\n{block}")


if __name__ == "__main__":
    main(*sys.argv[1:])
