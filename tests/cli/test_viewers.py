"""xprof-sql graph_viewer and xprof-sql memory_viewer."""

import shutil
from xml.etree import ElementTree

import pytest

from support import EXAMPLE, Profile
from support.opcodes import OPCODES

needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")

HOSTILE = '"]; <script>\\N &lt;\x1b[2J'


def two_programs():
    profile = Profile()
    small, large = profile.module("jit_f", 1).entry, profile.module("jit_f", 2).entry
    small.add("only_here", "negate", "f32[]", small.parameter("x", "f32[]"))
    x = large.parameter("x", "f32[8]")
    large.add("sum", "add", "f32[8]", x, large.add(HOSTILE, "negate", "f32[8]", x, op_name=HOSTILE))
    return profile


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", "ROOT %sum = f32[8]{0} add("),
        ("--module jit_f(1)", "%only_here"),
        ("--program-id 1 --type short_txt", "ROOT only_here"),
        ("--format pbtxt", 'name: "sum"'),
        ("--type json", '"name":"sum"'),
        ("--node only_here", 'label="only_here'),
        ("--type graph --format dot --node-name sum", "digraph"),
        ("--node sum --format xprof", '"center_node":{"name":"sum"'),
        ("--node only_here --format csv", "run,1,jit_f,main,only_here,negate,0,x,parameter"),
    ],
)
def test_types(cli, options, expected):
    output = cli("graph_viewer", two_programs(), *options.split()).stdout
    assert expected in output
    assert "\x1b" not in output


def test_an_ambiguous_name_says_which_module_it_took(cli):
    assert (
        "jit_f(2), the largest of 2"
        in cli("graph_viewer", two_programs(), "--module", "jit_f").stderr
    )


def test_a_proto_file_opens_and_comes_back_unchanged(cli, tmp_path):
    proto = OPCODES / "opcodes.hlo_proto.pb"
    cli("graph_viewer", proto, "-o", "copy.pb")
    assert (tmp_path / "copy.pb").read_bytes() == proto.read_bytes()


@needs_graphviz
def test_names_stay_text_in_a_picture(cli):
    svg = cli("graph_viewer", two_programs(), "--format", "svg").stdout
    texts = [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]
    assert HOSTILE.replace("\x1b", " ") in texts
    page = cli("graph_viewer", "run", "--format", "html").stdout
    assert page.startswith("<!DOCTYPE html>")
    assert "<svg" in page
    assert "<script" not in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--type yaml", "there is no --type yaml"),
        ("--module jit_g", "there are: jit_f(1), jit_f(2)"),
        ("--type adj_nodes", "needs an instruction"),
        ("--type adj_nodes --node z", "no instruction called z"),
        ("--format svg", "Install graphviz"),
    ],
)
def test_mistakes(cli, options, message):
    assert (
        message
        in cli("graph_viewer", two_programs(), *options.split(), status=2, PATH="/nowhere").stderr
    )


def test_an_export_has_the_memory_plan_but_not_the_module(cli):
    cli("export", EXAMPLE, "-o", "run.db")
    assert "does not hold whole modules" in cli("graph_viewer", "run.db", status=2).stderr
    document = cli("memory_viewer", "run.db", "--format", "xprof").json()
    assert document == cli("memory_viewer", EXAMPLE, "--format", "xprof").json()
    assert document["peakHeapMib"] == pytest.approx(max(document["heapSizes"]))


def test_the_allocation_timeline_is_drawn(cli, tmp_path):
    cli("memory_viewer", EXAMPLE, "-o", "memory.svg")
    assert len(ElementTree.parse(tmp_path / "memory.svg").findall(".//{*}title")) > 5
    assert (
        "no temporary buffers"
        in cli("memory_viewer", two_programs(), "-f", "html", status=2).stderr
    )
