"""The commands in docs/guide.md print what the page shows."""

import re
import shlex

import pytest

from support import CORPUS_RUNS, ROOT

BLOCK = re.compile(r"^```console\n(.*?)^```", re.M | re.S)
# A command, which may go on after a backslash or within quotes, and then its output.
EXAMPLE = re.compile(r'^\$ xprof-sql ((?:\\\n|"[^"]*"|[^\n])*)\n(.*?)(?=^\$ |\Z)', re.M | re.S)

EXAMPLES = [
    (shlex.split(command.replace("\\\n", "")), output.strip())
    for block in BLOCK.findall((ROOT / "docs" / "guide.md").read_text())
    for command, output in EXAMPLE.findall(block)
]


@pytest.mark.parametrize(("words", "output"), EXAMPLES, ids=[" ".join(w[:2]) for w, _ in EXAMPLES])
def test_example(cli, request, words, output):
    def locate(word):
        if word.startswith("examples/"):
            return ROOT / word
        return request.getfixturevalue("corpus") / word if word in CORPUS_RUNS else word

    result = cli(*map(locate, words), "--width", "100", status=int("--fail-above" in words))
    assert result.stdout.strip() == output
