"""xprof_hlo_modules, _computations, _instructions, _operands and _frames."""

import random

import pytest

from support import US, Module, Profile, encode
from support.opcodes import OPCODES, EncodedModule
from support.wire import field

STACK = [
    ("train.py", "main", 7),
    ("model.py", "mlp", 21),
    ("lib/site-packages/nn.py", "dense", 300),
]


def host(extra_program=None):
    """A copy feeds a fused matmul through a bitcast."""
    profile = Profile()
    module = profile.module("jit_step", 7)
    body = module.computation("body")
    a, b = body.parameter("a", "f32[8,8]"), body.parameter("b", "f32[8,8]")
    body.add("dot", "dot", "f32[8,8]", a, b, dot_dimension_numbers={1: [1], 2: [0]})
    entry = module.entry
    x = entry.parameter("x", "f32[64]{0:S(1)}")
    copy = entry.add("copy", "copy", "f32[64]", x, op_name="jit(step)/mlp/reshape", stack=STACK)
    square = entry.add("square", "bitcast", "f32[8,8]", copy)
    entry.add("matmul", "fusion", "f32[8,8]", square, square, calls=[body], fusion_kind="kOutput",
              backend_config='{"tile": 8}')  # fmt: skip
    module.fields[7] = {1: [{1: entry.id, 2: {1: [i.id for i in entry.instructions]}}]}
    module.fields[15] = {1: 2, 2: 4}
    profile.gpu().kernel("copy", 0, 3 * US, op="copy", module=module)
    if extra_program:
        profile.module("jit_init", extra_program).entry.parameter("seed", "u32[]")
    return profile


def test_a_module_has_one_row_however_many_hosts_hold_it(db):
    db.open(host(), host(extra_program=2**64 - 1))
    db.check(
        """SELECT program_id, module, first_host, instructions, devices, problem
           FROM xprof_hlo_modules WHERE entry = 'main' AND computations > 0""",
        """program_id             | module   | first_host | instructions | devices | problem
           '7'                    | jit_step | host0      | 7            | 8       | NULL
           '18446744073709551615' | jit_init | host1      | 1            | NULL    | NULL""",
    )


def test_computations(db):
    db.open(host())
    db.check(
        "SELECT computation, role, caller, root, instructions, parameters"
        " FROM xprof_hlo_computations",
        """computation | role   | caller | root   | instructions | parameters
           body        | fusion | matmul | dot    | 3            | 2
           main        | entry  | NULL   | matmul | 4            | 1""",
    )


def test_instructions(db):
    db.open(host())
    db.check(
        """SELECT op, category, memory_space AS space, position, is_root, timed_op, users, gemm
           FROM xprof_hlo_instructions WHERE op NOT IN ('a', 'b')""",
        """op     | category        | space | position | is_root | timed_op | users | gemm
           dot    | dot             | 0     | NULL     | 1       | matmul   | 0     | matmul
           x      | parameter       | 1     | 0        | 0       | x        | 1     | NULL
           copy   | data formatting | 0     | 1        | 0       | copy     | 1     | NULL
           square | bitcast         | 0     | 2        | 0       | square   | 2     | NULL
           matmul | output fusion   | 0     | 3        | 1       | matmul   | 0     | matmul""",
    )
    assert db.rows(
        "SELECT dtype, result_bytes, shape_with_layout, name_stack, file, line, target,"
        " backend_config FROM xprof_hlo_instructions WHERE op IN ('copy', 'matmul')"
    ) == [
        ("f32", 256, "f32[64]{0}", "jit(step)/mlp/reshape", "model.py", 21, None, None),
        ("f32", 256, "f32[8,8]{1,0}", None, None, None, None, '{"tile": 8}'),
    ]


@pytest.mark.parametrize("condition", ["op = 'matmul'", "operand = 'square'", "+op = 'matmul'"])
def test_operands_from_either_end(db, condition):
    db.open(host())
    db.check(
        "SELECT op, position, operand, is_repeat, producer"
        f" FROM xprof_hlo_operands WHERE {condition}",
        """op     | position | operand | is_repeat | producer
           matmul | 0        | square  | 0         | copy
           matmul | 1        | square  | 1         | copy""",
    )


def test_frames(db):
    db.open(host())
    db.check(
        "SELECT frame_id, parent_id, function, line, is_library"
        " FROM xprof_hlo_frames WHERE frame_id > 1",
        """frame_id | parent_id | function | line | is_library
           2        | 1         | mlp      | 21   | 0
           3        | 2         | dense    | 300  | 1""",
    )


def test_a_join_to_op_stats_is_not_multiplied_by_hosts(db):
    db.open(host(), host(), host())
    db.check(
        """SELECT op, executions, self_us, opcode
           FROM op_stats JOIN xprof_hlo_instructions USING (run, program_id, op)""",
        """op   | executions | self_us | opcode
           copy | 3          | 9.0     | copy""",
    )


@pytest.mark.parametrize(
    ("condition", "count"),
    [("program_id = '7'", 7), ("program_id = 9", 1), ("program_id = 'x'", 0),
     ("module = 'jit_init'", 1), ("op = 'seed'", 1), ("program_id = '7' AND op = 'seed'", 0)],
)  # fmt: skip
def test_constraints(db, condition, count):
    db.open(host(), host(extra_program=9))
    assert db.value(f"SELECT count(*) FROM xprof_hlo_instructions WHERE {condition}") == count


def test_a_name_that_repeats_still_finds_all(db):
    profile = Profile()
    for _ in range(2):
        profile.module().entry.parameter("x", "f32[]")
    db.open(profile)
    assert db.value("SELECT count(*) FROM xprof_hlo_instructions WHERE op = 'x'") == 2


def module_with(**fields):
    module = Module()
    module.entry.add("x", "add", "f32[]", **fields)
    return module.encode()


def of_instruction(instruction):
    return encode({1: {3: [{2: [instruction]}]}})


def nested_shape(depth):
    shape = b""
    for _ in range(depth):
        shape = field(4, shape)
    return shape


DAMAGED = {
    "a field is malformed or cut off": module_with()[:-3],
    "it holds no computation": encode({1: {1: "name"}}),
    "computation c is empty": encode({1: {3: [{1: "c"}]}}),
    "a field has the wrong type": of_instruction({1: 5}),
    "x has an operand that is not defined": module_with(operand_ids=[2]),
    "x has a control predecessor that": module_with(control_predecessor_ids=[2]),
    "x has a callee that is not defined": module_with(called_computation_ids=[1]),
    "nested too deeply": of_instruction({3: nested_shape(5000)}),
    "too many dimensions": of_instruction({3: {3: [1] * 100}}),
    "a message is given twice": of_instruction(field(3, b"") * 2),
    "too many empty messages": encode({1: {3: [field(2, b"") * 10000]}}),
}


@pytest.mark.parametrize("problem", DAMAGED)
def test_a_damaged_module_is_missing_with_a_reason(db, problem):
    profile = host()
    profile.modules.append(EncodedModule(DAMAGED[problem], "broken", 8))
    db.open(profile)
    assert problem in db.value("SELECT problem FROM xprof_hlo_modules WHERE module = 'broken'")
    assert db.column("SELECT DISTINCT module FROM xprof_hlo_instructions") == ["jit_step"]
    assert problem in db.error("SELECT xprof_hlo_text(NULL, 'broken')")


@pytest.mark.parametrize(("depth", "loads"), [(100, True), (101, False)])
def test_messages_may_be_nested_100_deep(db, depth, loads):
    """The module, its computation, the instruction and its shape are the first four levels."""
    profile = Profile()
    profile.module().entry.add("x", "tuple", "()").fields[3] = nested_shape(depth - 4)
    db.open(profile)
    assert db.value("SELECT count(*) FROM xprof_hlo_instructions") == loads
    problem = db.value("SELECT problem FROM xprof_hlo_modules")
    assert problem is None if loads else "nested too deeply" in problem


@pytest.mark.parametrize("qualified", [True, False])
def test_instruction_ids_may_have_64_bits(db, qualified):
    """Newer XLA puts the computation's id above an instruction's, but not always an operand's."""
    profile = Profile()
    module = profile.module()
    for computation in (module.computation("f"), module.entry):
        high, name = computation.id << 32, computation.name
        module.ids = iter([high, high + 1])
        x = computation.parameter(f"{name}.x", "f32[]")
        computation.add(f"{name}.y", "negate", "f32[]", operand_ids=[x.id if qualified else 0])
    db.open(profile)
    assert db.column("SELECT expression FROM xprof_hlo_instructions WHERE opcode = 'negate'") == [
        "%f.y = f32[] negate(f32[] %f.x)",
        "%main.y = f32[] negate(f32[] %main.x)",
    ]


def test_a_module_of_20000_instructions_loads(db):
    profile = Profile()
    entry = profile.module().entry
    value = entry.parameter("n0", "f32[8]")
    for number in range(1, 20000):
        value = entry.add(f"n{number}", "negate", value.shape, value)
    db.open(profile)
    totals = "SELECT count(DISTINCT op), sum(flops) FROM xprof_hlo_instructions"
    assert db.rows(totals) == [(20000, 8 * 19999)]
    assert db.value("SELECT count(*) FROM xprof_hlo_operands") == 19999


def test_a_stack_that_loops_ends(db):
    profile = Profile()
    module = profile.module()
    module.entry.add("x", "iota", "s32[4]", metadata={15: 2})
    module.fields[17] = {1: ["a.py"], 3: [{1: 1, 3: 5}], 4: [{1: 1, 2: 2}, {1: 99, 2: 1}]}
    db.open(profile)
    assert db.rows("SELECT parent_id, file FROM xprof_hlo_frames") == [(None, "a.py"), (1, "")]
    assert db.rows("SELECT file, line FROM xprof_hlo_instructions") == [("a.py", 5)]


def test_deep_and_shared_callees_are_visited_once(db):
    """Each level calls the one below twice: 2^60 paths, and then 2,000 levels more."""
    profile = Profile()
    module = profile.module()
    below = module.computation("leaf")
    below.add("negate", "negate", "f32[]", below.parameter("x", "f32[]"))
    for level in range(2060):
        here = module.computation(f"c{level}")
        value = here.parameter(f"x{level}", "f32[]")
        for side in "ab"[: 2 if level < 60 else 1]:
            value = here.add(
                f"{side}{level}", "fusion", "f32[]", value, calls=[below], fusion_kind="kLoop"
            )
        below = here
    x = module.entry.parameter("input", "f32[]")
    module.entry.add("top", "fusion", "f32[]", x, calls=[below], fusion_kind="kLoop")
    profile.gpu().kernel("kernel", 0, US, op="top", module=module)
    db.open(profile)
    assert db.value("SELECT flops FROM op_stats") == 2**60
    assert db.value("SELECT model_flop_rate FROM hlo_stats LIMIT 1") == pytest.approx(
        3 * 2**60 / 1000
    )
    assert db.value("SELECT timed_op FROM xprof_hlo_instructions WHERE op = 'negate'") == "top"


def test_an_expression_is_cut_at_a_million_bytes(db):
    profile = Profile()
    entry = profile.module().entry
    wide = entry.parameter("wide", "(" + "f32[1]," * 1000 + ")")
    entry.add("t", "tuple", "()", *[wide] * 10000)
    db.open(profile)
    assert db.value("SELECT max(length(expression)) FROM xprof_hlo_instructions") == 10**6


def test_modules_with_changed_numbers_never_crash(db):
    """Small bytes are mostly dimensions, ids and enums, so many of these modules still decode."""
    original = (OPCODES / "opcodes.hlo_proto.pb").read_bytes()
    places = [at for at, byte in enumerate(original) if byte < 8]
    rng = random.Random(1)
    profile = Profile()
    for program in range(150):
        changed = bytearray(original)
        for at in rng.sample(places, 3):
            changed[at] = rng.choice([0, 1, 2, 13, 127])
        profile.modules.append(EncodedModule(bytes(changed), "m", program))
    db.open(profile)
    printed, costed = db.rows("SELECT count(expression), count(flops) FROM xprof_hlo_instructions")[
        0
    ]
    assert printed > costed > 3000
    for function in ("xprof_hlo_text", "xprof_hlo_dot"):
        sql = f"SELECT {function}(run, program_id) FROM xprof_hlo_modules WHERE problem IS NULL"
        assert all("opcodes" in document for document in db.column(sql))
