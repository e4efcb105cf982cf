"""graph_viewer, xprof_hlo_text() and xprof_hlo_dot()."""

import json
import re

import pytest

from support import US, Profile
from support.opcodes import OPCODES, opcodes_profile


def test_long_text_is_what_xla_prints(db):
    """XLA orders computations and instructions anew, so only the lines are compared."""
    db.open(OPCODES / "opcodes.hlo_proto.pb")
    ours = db.value("SELECT xprof_hlo_text(NULL, NULL)").rstrip()
    assert sorted(ours.splitlines()) == sorted((OPCODES / "opcodes.hlo").read_text().splitlines())


def small_module():
    profile = Profile()
    module = profile.module("jit_f", 7)
    entry = module.entry
    x = entry.parameter("x", "f32[2]", op_name="a\nb", stack=[("f.py", "f", 3)])
    y = entry.add(
        "y",
        "copy",
        "f32[2]",
        x,
        backend_config=b"\xff\x00k!",
        frontend_attributes={1: [{1: "k", 2: "v"}]},
    )
    module.fields[7] = {1: [{1: entry.id, 2: {1: [x.id, y.id]}}]}
    return profile


def test_short_text_with_metadata(db):
    db.open(small_module())
    assert db.value("SELECT xprof_hlo_text('run', 'jit_f(7)', 'short_txt', 1)") == (
        "HloModule jit_f, is_scheduled=true, entry_computation_layout={(f32[2]{0})->f32[2]{0}}\n\n"
        'FileNames\n1 "f.py"\n\nFunctionNames\n1 "f"\n\nFileLocations\n'
        "1 {file_name_id=1 function_name_id=1 line=3 end_line=0 column=0 end_column=0}\n\n"
        "StackFrames\n1 {file_location_id=1 parent_frame_id=1}\n\n\n"
        "ENTRY main {\n"
        '  x = f32[2]{0} parameter(0), metadata={op_name="a\\nb" stack_frame_id=1}\n'
        '  ROOT y = f32[2]{0} copy(x), frontend_attributes={k="v"}, backend_config="\\377\\000k!"\n'
        "}\n\n"
    )


def test_the_proto_in_its_three_forms(db):
    profile = small_module()
    db.open(profile)
    assert db.value("SELECT xprof_hlo_text(NULL, 7, 'pb')") == profile.modules[0].encode()
    text = db.value("SELECT xprof_hlo_text(NULL, 7, 'pbtxt')")
    assert text.startswith('hlo_module {\n  name: "jit_f"\n')
    assert "      shape {\n        element_type: F32\n        dimensions: 2\n" in text
    module = json.loads(db.value("SELECT xprof_hlo_text(NULL, 7, 'json')"))["hloModule"]
    assert module["schedule"] == {"sequences": {"1": {"instructionIds": ["2", "3"]}}}
    copy = module["computations"][0]["instructions"][1]
    assert (copy["backendConfig"], copy["frontendAttributes"]) == ("/wBrIQ==", {"map": {"k": "v"}})


def test_json_of_every_kind_of_number_is_valid(db):
    db.open(opcodes_profile())
    text = db.value("SELECT xprof_hlo_text(NULL, NULL, 'json')")
    instructions = json.loads(text, parse_constant=pytest.fail)["hloModule"]["computations"][-1][
        "instructions"
    ]
    literals = {item["name"]: item.get("literal") for item in instructions}
    assert literals["k_2"]["f32s"] == [pytest.approx(0.1), "-Infinity", "NaN"]
    assert literals["k_15"]["u64s"] == [str(2**64 - 1)]


def test_an_async_copy_is_spelt_out_so_that_it_parses(db):
    profile = Profile()
    module = profile.module()
    wrapped = module.computation("wrapped")
    wrapped.add("copy", "copy", "f32[]", wrapped.parameter("a", "f32[]"))
    x = module.entry.parameter("x", "f32[]")
    module.entry.add("start", "async-start", "((f32[]), f32[])", x, calls=[wrapped])
    profile.gpu().kernel("kernel", 0, US, op="start", module=module)
    db.open(profile)
    assert "async-start(%x), calls=%wrapped" in db.value("SELECT xprof_hlo_text(NULL, NULL)")
    assert db.value("SELECT hlo_op_expression FROM hlo_stats LIMIT 1").endswith(
        "copy-start(f32[] %x)"
    )


@pytest.mark.parametrize(
    ("name", "parameters"), [("'f(1)'", 1), ("1", 1), ("'f'", 2), ("NULL", 3), ("'g'", 3)]
)
def test_a_module_by_name_or_id_or_else_the_largest(db, name, parameters):
    profile = Profile()
    for program, module in enumerate("ffg", 1):
        for number in range(program):
            profile.module(module, program).entry.parameter(f"p{number}", "f32[]")
    db.open(profile)
    assert db.value(f"SELECT xprof_hlo_text(NULL, {name})").count("parameter(") == parameters


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("xprof_hlo_text('run', 'jit_g')", "has no module 'jit_g'; there are: jit_f(7)"),
        ("xprof_hlo_text('other', 7)", "no open run is called 'other'"),
        ("xprof_hlo_text(NULL, 7)", "2 runs are open"),
        ("xprof_hlo_text('bare', NULL)", "holds no HLO modules"),
        ("xprof_hlo_text('run', 7, 'yaml')", "'yaml' is not long_txt"),
        ("xprof_hlo_dot('run', 7, 'z')", "no instruction or computation called z"),
    ],
)
def test_mistakes_are_named(db, call, message):
    db.open(small_module())
    bare = Profile()
    bare.host().line("main").event("work", 0, US)
    db.open(bare, name="bare")
    assert message in db.error(f"SELECT {call}")


def chain():
    """x -> n1 -> n2 -> fused -> n3 -> n4, of which n2 and fused ran."""
    profile = Profile()
    module = profile.module()
    body = module.computation("body")
    body.add("inner", "tanh", "f32[]", body.parameter("argument", "f32[]"))
    value = module.entry.parameter("x", "f32[]")
    for name in ("n1", "n2", "fused", "n3", "n4"):
        fields = {"calls": [body], "fusion_kind": "kLoop"} if name == "fused" else {}
        value = module.entry.add(name, "fusion" if fields else "negate", "f32[]", value, **fields)
    profile.gpu().kernel("a", 0, 10 * US, op="fused", module=module)
    profile.gpu().kernel("b", 10 * US, 5 * US, op="n2", module=module)
    return profile


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ("'%N2', 1", "fused n1 n2"),
        ("'n2', 2", "argument fused inner n1 n2 n3 x"),
        ("'n2', 2, 1", "fused n1 n2 n3 x"),
        ("'body'", "argument inner"),
        ("NULL", "argument fused inner n1 n2 n3 n4 x"),
    ],
)
def test_neighbourhoods(db, arguments, names):
    db.open(chain())
    dot = db.value(f"SELECT xprof_hlo_dot(NULL, NULL, {arguments})")
    assert sorted(re.findall(r'\[label="(\w+)', dot)) == names.split()


def test_colours_follow_the_time_on_all_hosts(db):
    db.open(chain(), chain())
    dot = db.value("SELECT xprof_hlo_dot(NULL, NULL, 'n2', 1)")
    boxes = re.findall(r'label="(\w+).*?(\d+ us)?", fillcolor="#(\w+)"', dot)
    assert boxes == [("n2", "10 us", "ffb094"), ("n1", "", "f2f2f2"), ("fused", "20 us", "ff6a53")]


def test_edges(db):
    db.open(chain())
    db.check(
        "SELECT computation, op, opcode, operand, operand_opcode FROM graph_viewer WHERE op = 'n3'",
        """computation | op | opcode | operand | operand_opcode
           main        | n3 | negate | fused   | fusion""",
    )


def test_adjacent_nodes_look_through_tuple_elements_by_name(db):
    profile = Profile()
    entry = profile.module().entry
    pair = entry.parameter("pair", "(f32[], f32[])")
    first = entry.add("get-tuple-element.1", "get-tuple-element", "f32[]", pair)
    second = entry.add("gte.2", "get-tuple-element", "f32[]", pair, tuple_index=1)
    entry.add("clamp", "clamp", "f32[]", first, second, first)
    db.open(profile)
    documents = {
        op: json.loads(text) for op, text in db.rows("SELECT op, json FROM graph_viewer_json")
    }
    assert documents["pair"]["consumer_names"] == ["clamp", "gte.2"]
    assert documents["clamp"] == {
        "center_node": {"name": "clamp", "opcode": "clamp", "shape": "f32[]"},
        "consumer_names": [],
        "consumers": [],
        "operand_names": ["pair", "gte.2", "pair"],
        "operands": [
            {"name": "pair", "opcode": "parameter", "shape": "(f32[], f32[])"},
            {"name": "gte.2", "opcode": "get-tuple-element", "shape": "f32[]"},
        ],
    }
