"""Every ```sql block of the manual runs, on each kind of device."""

import re
import textwrap

import pytest

from support import ROOT, SqlError

BLOCK = re.compile(r"^ *```sql\n(.*?)^ *```", re.M | re.S)
SHELL_COMMAND = re.compile(r"^\.\w+.*", re.M)
PATH_ARGUMENT = re.compile(
    r"(xprof_(?:open|discover|doctor)\()\s*('[^']*'|readfile\('[^']*'\))", re.I
)

PAGES = [
    page
    for page in (*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/**/*.md")))
    if BLOCK.search(page.read_text())
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_from_the_top_of_the_page(db, sample, page):
    """One run is open at the start, and any path that an example names leads to it too."""
    db.open(sample)
    text = page.read_text()
    failures = []
    for block in BLOCK.finditer(text):
        sql = SHELL_COMMAND.sub("", textwrap.dedent(block[1]))
        sql, paths = PATH_ARGUMENT.subn(r"\1?", sql)
        try:
            db.query(sql, *[sample] * paths)
        except SqlError as error:
            line = text.count("\n", 0, block.start()) + 1
            failures.append(f"{page.name}:{line}: {error}")
    assert not failures, "\n".join(failures)


def test_links_lead_to_files():
    broken = [
        f"{page.name}: {target}"
        for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"))
        for target in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())
        if not (page.parent / target).exists()
    ]
    assert not broken, "\n".join(broken)
