"""Kernels of a CUDA or HIP graph come tagged with the graph, and are traced back to their ops."""

import itertools
import random

import pytest

from support import NS, US, Profile, Uint, encode

GEMM = "sm90_xmma_gemm_bf16bf16"


class Program:
    """A module, and a GPU that runs it. Each kernel takes 1 us."""

    def __init__(self):
        self.profile = Profile()
        self.module = self.profile.module()
        self.launches = itertools.count(1)
        self.starts = itertools.count(0, 2 * US)

    def add(self, computation, *specs):
        """Each is "name opcode", or "name fusion OPCODE" for a fusion around that opcode."""
        for name, opcode, *inside in map(str.split, specs):
            bodies = [self.module.computation(f"fused_{name}") for _ in inside]
            for body in bodies:
                body.add(f"{name}.root", inside[0], "f32[8]", body.parameter(f"{name}.p", "f32[8]"))
            computation.add(name, opcode, "f32[8]", calls=bodies)

    def launch(self, tag, *kernels):
        """All kernels of a graph share the correlation id of its one launch."""
        usual = {"op": tag, "module": self.module, "correlation_id": next(self.launches)}
        for kernel in kernels:
            copies = "size:8" if kernel == "MemcpyD2D" else None
            self.profile.gpu().kernel(kernel, next(self.starts), US, memcpy_details=copies, **usual)

    def launch_parallel(self, *kernels, numbered=True):
        """Each is (node, name), in the order of time. Node n takes n + 1 ns, to be recognized."""
        usual = {"op": "command_buffer_1", "module": self.module}
        usual["correlation_id"] = next(self.launches)
        for turn, (node, name) in enumerate(kernels):
            self.profile.gpu().kernel(
                name,
                next(self.starts),
                (node + 1) * NS,
                stream=1 + turn % 2,
                cuda_graph_node_id=Uint(7 << 32 | node) if numbered else None,
                **usual,
            )

    def nanoseconds(self, db):
        db.open(self.profile)
        rows = db.rows("SELECT op, executions, round(self_us * 1000) FROM op_stats")
        return {op: (executions, ns) for op, executions, ns in rows}

    def conditional(self, *cases):
        module = self.module
        branches = [module.computation(f"case.{n}") for n in range(len(cases))]
        for branch, specs in zip(branches, cases, strict=True):
            self.add(branch, *specs)
        module.callees.sort(key=lambda computation: computation in branches)
        module.entry.add("cond.1", "conditional", "f32[8]", calls=branches)

    def ops(self, db):
        db.open(self.profile)
        rows = db.rows("SELECT op, executions, events FROM op_stats")
        return {op: (executions, events) for op, executions, events in rows}


@pytest.fixture
def program():
    return Program()


@pytest.mark.parametrize("tag", ["command_buffer", "command_buffer_12", "while::command_buffer.1"])
def test_a_fusions_kernel_is_named_after_it(db, program, tag):
    program.add(program.module.entry, "loop_add.1 fusion abs", "wrapped_reduce-window fusion tanh")
    for _ in range(2):
        program.launch(tag, "loop_add_1", "wrapped_reduce_window.kd")
    assert program.ops(db) == {"loop_add.1": (2, 2), "wrapped_reduce-window": (2, 2)}


def test_older_xla_tags_a_graph_with_the_call_of_its_computation(db, program):
    graph = program.module.computation("command_buffer")
    graph.add("gemm.1", "custom-call", "f32[8]")
    program.module.entry.add("call.4", "call", "f32[8]", calls=[graph])
    program.launch("call.4", GEMM)
    assert program.ops(db) == {"gemm.1": (1, 1)}


def test_equal_fusions_share_a_kernel_and_take_turns(db, program):
    program.add(
        program.module.entry,
        *("add.1 fusion abs", "mul.1 fusion tanh", "add.2 fusion abs", "add.3 fusion abs"),
    )
    program.launch("command_buffer_0", "mul_1", "add_1", "add_1")  # The capture starts late.
    program.launch("command_buffer_0", "add_1", "mul_1", "add_1", "add_1")
    assert program.ops(db) == {"add.1": (1, 1), "mul.1": (2, 2), "add.2": (2, 2), "add.3": (2, 2)}


def test_library_kernels_follow_the_schedule(db, program):
    program.add(
        program.module.entry,
        *("gemm.1 custom-call", "add.1 fusion abs", "gemm.2 custom-call", "copy.1 copy"),
        *("gemm.3 custom-call", "sum.1 all-reduce-start", "mul.1 fusion tanh", "fft.1 fft"),
    )
    for _ in range(2):
        first = (GEMM, "add_1", GEMM, "splitKreduce_kernel", "MemcpyD2D", "Memset", GEMM)
        program.launch("command_buffer_0", *first, "ncclDevKernel_AllReduce", "mul_1")
        program.launch("fft.1", "vector_fft")
    once = dict.fromkeys(("gemm.1", "add.1", "copy.1", "sum.1", "mul.1", "fft.1"), (2, 2))
    assert program.ops(db) == {**once, "gemm.2": (2, 4), "gemm.3": (2, 4)}


def test_library_calls_of_several_kernels_are_told_from_the_gemms_between_them(db, program):
    entry = program.module.entry
    program.add(entry, "attention.1 custom-call", "attention.2 custom-call")
    entry.add("gemm.1", "custom-call", "f32[8]", custom_call_target="__cublas$gemm")
    program.add(entry, "attention.3 custom-call")
    attention = ("fmha_first", "fmha_second")
    program.launch("command_buffer_0", *attention, *attention, GEMM, *attention)
    assert program.ops(db) == {"gemm.1": (1, 1), **{f"attention.{n}": (1, 2) for n in (1, 2, 3)}}


def test_a_loop_runs_its_graph_again_and_again(db, program):
    module = program.module
    body, condition = module.computation("body"), module.computation("condition")
    program.add(body, "gemm.2 custom-call", "mul.1 fusion tanh", "add.2 fusion abs")
    condition.parameter("go", "pred[]")
    module.callees.sort(key=lambda computation: computation in (body, condition))
    program.add(module.entry, "gemm.1 custom-call", "add.1 fusion abs")
    module.entry.add("while.1", "while", "f32[8]", calls=[body, condition])
    program.add(module.entry, "gemm.3 custom-call", "neg.1 fusion negate")
    program.launch("command_buffer_0", GEMM, "add_1")
    for _ in range(3):
        program.launch("command_buffer_3", GEMM, "mul_1", "add_1")
    program.launch("command_buffer_7", GEMM, "neg_1")
    assert program.ops(db) == {
        **dict.fromkeys(("gemm.1", "add.1", "gemm.3", "neg.1"), (1, 1)),
        **dict.fromkeys(("gemm.2", "mul.1", "add.2"), (3, 3)),
    }


def add_slice(program, name, *, asynchronous=False):
    module = program.module
    body = module.computation(f"fused_{name}")
    part = body.add(f"{name}.part", "slice", "f32[4]", body.parameter(f"{name}.p", "f32[8]"))
    body.add(f"{name}.root", "bitcast", "f32[2,2]", part)
    home = module.computation(f"async_{name}") if asynchronous else module.entry
    home.add(name, "fusion", "f32[2,2]", calls=[body])
    if asynchronous:
        module.entry.add(f"start_{name}", "async-start", "((), f32[2,2])", calls=[home])


@pytest.mark.parametrize("copy", ["MemcpyD2D", "memcpy128", "memcpy32_post"])
@pytest.mark.parametrize("asynchronous", [False, True])
def test_a_fusion_that_only_moves_data_may_run_as_a_copy(db, program, copy, asynchronous):
    add_slice(program, "slice.1", asynchronous=asynchronous)
    program.add(program.module.entry, "copy.1 copy", "add.1 fusion abs")
    program.launch("command_buffer_0", copy, copy, "add_1")
    assert program.ops(db) == dict.fromkeys(("slice.1", "copy.1", "add.1"), (1, 1))
    assert db.rows("SELECT compute_us, exposed_memcpy_us FROM device_breakdown") == [(1, 2)]


def test_equal_moves_share_a_kernel_unless_they_are_asynchronous(db, program):
    add_slice(program, "slice.1")
    add_slice(program, "slice.2", asynchronous=True)
    add_slice(program, "slice.3")
    program.launch("command_buffer_0", "slice_1", "memcpy128", "slice_1")
    assert program.ops(db) == {f"slice.{n}": (1, 1) for n in (1, 2, 3)}


def test_an_asynchronous_call_runs_its_ops(db, program):
    called, wrapper = program.module.computation("called"), program.module.computation("wrapper")
    called.add("gemm.1", "custom-call", "f32[8]")
    wrapper.add("inner", "call", "f32[8]", calls=[called])
    program.module.entry.add("start", "async-start", "((), f32[8])", calls=[wrapper])
    program.launch("command_buffer_0", GEMM)
    assert program.ops(db) == {"gemm.1": (1, 1)}


def test_a_kernel_that_steers_the_graph_is_no_library_call(db, program):
    program.add(program.module.entry, "gemm.1 custom-call", "gemm.2 custom-call")
    program.launch("command_buffer_0", GEMM, "set_case_condition", GEMM)
    assert program.ops(db) == dict.fromkeys(("gemm.1", "gemm.2", "set_case_condition"), (1, 1))


def test_kernels_that_fit_in_several_ways_stay_unmatched(db, program):
    program.add(program.module.entry, "a custom-call", "b custom-call", "add.1 fusion abs")
    program.launch("command_buffer_0", "mine", "mine", "mine", "add_1")
    assert program.ops(db) == {"mine": (3, 3), "add.1": (1, 1)}
    db.check(
        """SELECT module, total_us, matched_us, unmatched_us, matched_percent
           FROM command_buffer_stats""",
        """
        module   | total_us | matched_us | unmatched_us | matched_percent
        jit_step | 4        | 1          | 3            | 25
        """,
    )


def test_a_program_without_fusions_is_matched_launch_by_launch(db, program):
    program.add(program.module.entry, "copy.1 copy", "gemm.1 custom-call", "gemm.2 custom-call")
    for _ in range(3):
        program.launch("command_buffer_1", "memcpy32_post", GEMM, GEMM)
    assert program.ops(db) == dict.fromkeys(("copy.1", "gemm.1", "gemm.2"), (3, 3))


@pytest.mark.parametrize("order", [1, -1])
def test_the_neighbours_tell_which_case_of_a_conditional_ran(db, program, order):
    program.add(program.module.entry, "neg.1 fusion negate")
    short = ("add.1 fusion abs", "gemm.1 custom-call")
    long = ("add.2 fusion abs", "gemm.2 custom-call", "fft.1 fft")
    program.conditional(*[short, long][::order])
    program.add(program.module.entry, "mul.1 fusion tanh")
    for is_long in (True, False, True):
        program.launch("command_buffer_1", "neg_1")
        program.launch(f"command_buffer_{2 + is_long}", "add_1", GEMM)
        if is_long:
            program.launch("fft.1", "vector_fft")
        program.launch("command_buffer_4", "mul_1")
    assert program.ops(db) == {
        **dict.fromkeys(("neg.1", "mul.1"), (3, 3)),
        **dict.fromkeys(("add.1", "gemm.1"), (1, 1)),
        **dict.fromkeys(("add.2", "gemm.2", "fft.1"), (2, 2)),
    }


def test_cases_that_look_alike_stay_unmatched(db, program):
    program.add(program.module.entry, "neg.1 fusion negate")
    program.conditional(*((f"add.{n} fusion abs", f"call.{n} custom-call") for n in (1, 2)))
    program.launch("command_buffer_1", "neg_1", "add_1", "mine_first", "mine_second")
    assert program.ops(db) == dict.fromkeys(("neg.1", "add_1", "mine_first", "mine_second"), (1, 1))


@pytest.mark.parametrize("seed", range(4))
def test_parallel_branches_follow_their_node_ids(db, program, seed):
    """As on an H100: the nested graphs at nodes 0, 3, 6 and 8 have their kernels from 9 on."""
    entry = program.module.entry
    add_slice(program, "slice.1", asynchronous=True)
    program.add(entry, "add.1 fusion abs", "copy.1 copy", "gemm.1 custom-call", "add.2 fusion abs")
    program.add(entry, "add.3 fusion abs", "gemm.2 custom-call", "copy.2 copy")
    add_slice(program, "slice.2", asynchronous=True)
    nodes = {1: "add_1", 2: "memcpy128", 4: "add_1", 5: "add_1", 7: "memcpy128"}
    nodes |= {9: "memcpy128", 10: GEMM, 11: GEMM, 12: "memcpy128"}
    draw = random.Random(seed)
    for _ in range(3):
        program.launch_parallel(*draw.sample(sorted(nodes.items()), len(nodes)))
    truth = {"add.1": 1, "copy.1": 2, "add.2": 4, "add.3": 5, "copy.2": 7}
    truth |= {"slice.1": 9, "gemm.1": 10, "gemm.2": 11, "slice.2": 12}
    assert program.nanoseconds(db) == {op: (3, 3 * (node + 1)) for op, node in truth.items()}


def test_another_branch_may_come_between_the_kernels_of_an_op(db, program):
    entry = program.module.entry
    program.add(entry, "attention.1 custom-call", "add.1 fusion abs", "mul.1 fusion tanh")
    program.launch_parallel((3, "fmha_first"), (1, "add_1"), (2, "mul_1"), (4, "fmha_second"))
    assert program.nanoseconds(db) == {"attention.1": (1, 4 + 5), "add.1": (1, 2), "mul.1": (1, 3)}


@pytest.mark.parametrize("numbered", [False, True], ids=["no ids", "a loop in the graph"])
def test_parallel_branches_of_unknown_order_match_only_by_name(db, program, numbered):
    entry = program.module.entry
    program.add(entry, "add.1 fusion abs", "gemm.1 custom-call", "gemm.2 custom-call")
    program.add(entry, "mul.1 fusion tanh", "add.2 fusion abs", "add.3 fusion abs")
    kernels = [(4, "add_1"), (7, GEMM), (6, GEMM), (3, "mul_1"), (0, "add_1")]
    steering = [(5, "set_while_condition")] if numbered else []
    program.launch_parallel(*kernels, *steering, numbered=numbered)
    program.launch("command_buffer_2", "add_1")
    ops = program.ops(db)
    ops.pop("set_while_condition", None)
    assert ops == {"mul.1": (1, 1), "add_1": (3, 3), GEMM: (2, 2)}


def test_nested_graphs_that_do_not_fill_the_holes_stay_unmatched(db, program):
    entry = program.module.entry
    program.add(entry, "gemm.1 custom-call", "add.1 fusion abs", "gemm.2 custom-call")
    program.add(entry, "add.2 fusion abs")
    program.launch_parallel((4, GEMM), (3, "add_1"), (1, "add_1"))
    assert program.nanoseconds(db) == {"add.1": (1, 2), "add.2": (1, 4), GEMM: (1, 5)}


def test_without_hlo_the_kernels_keep_their_names_and_time(db, program):
    program.launch("command_buffer_0", "add_1", GEMM)
    program.profile.modules.clear()
    assert program.ops(db) == {"add_1": (1, 1), GEMM: (1, 1)}
    assert db.rows("SELECT total_us, matched_percent FROM command_buffer_stats") == [(2, 0)]


def varint(data, at):
    end = next(index for index in range(at, len(data)) if data[index] < 0x80) + 1
    return sum((byte & 0x7F) << 7 * n for n, byte in enumerate(data[at:end])), end


def rename(message, path, names):
    """Replaces the strings at a path of field numbers. Fields must be varints or bytes."""
    if not path:
        return names.get(message, message)
    parts, at = [], 0
    while at < len(message):
        tag, after_tag = varint(message, at)
        value, start = varint(message, after_tag)
        end = start + (value if tag & 7 == 2 else 0)
        on_path = tag >> 3 == path[0]
        changed = on_path and encode({path[0]: rename(message[start:end], path[1:], names)})
        parts.append(changed or message[at:end])
        at = end
    return b"".join(parts)


@pytest.mark.parametrize("run", ["gpu-mi300-jax-conv", "gpu-amd-jax-fused-attention"])
def test_real_kernels_find_their_ops_again_when_the_tags_are_hidden(db, corpus, run):
    original = (corpus / run / "host0.xplane.pb").read_bytes()
    stat_names = (1, 5, 2, 2)
    swap = {b"hlo_op": b"hidden", b"tf_op": b"hlo_op", b"XlaModule:": b"command_buffer_1"}
    db.open(original, name="tagged")
    db.open(rename(original, stat_names, swap), name="hidden")
    assert db.rows("SELECT run, matched_percent FROM command_buffer_stats") == [("hidden", 100)]
    ops = "SELECT program_id, op, events, self_us FROM op_stats WHERE run = ?"
    assert db.rows(ops, "hidden") == db.rows(ops, "tagged")


@pytest.mark.parametrize("seed", range(5))
def test_any_kernels_in_any_order_keep_their_time(db, program, seed):
    draw = random.Random(seed)
    module, numbers = program.module, itertools.count()
    kinds = ["fusion abs", "fusion tanh", "custom-call", "copy", "all-reduce"]
    loops = [module.computation(f"loop.{depth}") for depth in range(3)]
    for inner, computation in zip([None, *loops], [*loops, module.entry], strict=True):
        program.add(computation, *(f"op.{next(numbers)} {draw.choice(kinds)}" for _ in range(3)))
        if inner:
            computation.add(f"while.{inner.id}", "while", "f32[8]", calls=[inner, inner])
        program.add(computation, f"op.{next(numbers)} {draw.choice(kinds)}")
    module.callees.sort(key=lambda computation: computation in loops)
    kernels = [*(f"op_{n}" for n in range(0, 16, 2)), GEMM, "Memset", "MemcpyD2D", "nccl", "other"]
    for _ in range(100):
        tag = draw.choice(["command_buffer_0", "command_buffer_1", f"op.{draw.randrange(20)}"])
        program.launch(tag, *draw.choices(kernels, k=3))
    db.open(program.profile)
    assert db.rows("SELECT sum(events), sum(self_us) FROM op_stats") == [(300, 300)]
    assert db.value("SELECT matched_percent FROM command_buffer_stats") > 0


@pytest.mark.parametrize("seed", range(5))
def test_any_nodes_of_parallel_branches_keep_their_time(db, program, seed):
    draw = random.Random(seed)
    kinds = ["fusion abs", "fusion tanh", "custom-call", "copy"]
    specs = [f"op.{n} {draw.choice(kinds)}" for n in range(12)]
    program.add(program.module.entry, *specs[:6])
    program.conditional(specs[6:9], specs[9:])
    names = [*(f"op_{n}" for n in range(0, 12, 3)), GEMM, "Memset", "memcpy128"]
    kernels = [(draw.randrange(8), draw.choice(names)) for _ in range(600)]
    for start in range(0, len(kernels), 3):
        program.launch_parallel(*kernels[start : start + 3])
    assert sum(ns for _, ns in program.nanoseconds(db).values()) == sum(n + 1 for n, _ in kernels)
