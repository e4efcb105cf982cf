"""The cost of each opcode: XProf's figures from hlo_stats, and the true ones by arithmetic."""

import csv
import json

import pytest

from support import NS, Profile
from support.opcodes import OPCODES, opcodes_profile


def test_every_opcode_has_xprofs_text_and_cost(db):
    with (OPCODES / "xprof.tsv").open() as file:
        answers = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    db.open(opcodes_profile(answer["hlo_op_name"] for answer in answers))
    rows = db.records(f"SELECT {', '.join(answers[0])} FROM hlo_stats")
    ours = {row["hlo_op_name"]: row for row in rows}
    assert len(answers) > 150
    for answer in answers:
        expected = {
            column: pytest.approx(float(value), rel=1e-5)
            if column.endswith(("rate", "bw"))
            else value
            for column, value in answer.items()
        }
        assert ours[answer["hlo_op_name"]] == expected


@pytest.mark.parametrize(("cast", "times"), [("u32[8,8]{1,0}", 1), ("u32[8,8]{0,1}", 2)])
def test_a_bitcast_of_the_type_alone_is_element_wise(db, cast, times):
    """XLA computes `abs` again for a user that reads it in another order, at 3 flops each."""
    profile = Profile()
    module = profile.module()
    body, floats = module.computation("fused"), "f32[8,8]{1,0}"
    shared = body.add("abs", "abs", floats, body.parameter("p", floats))
    converted = body.add("convert", "convert", "u32[8,8]{1,0}", shared)
    body.add("xor", "xor", "u32[8,8]{1,0}", converted, body.add("cast", "bitcast", cast, shared))
    x = module.entry.parameter("x", floats)
    module.entry.add("fusion", "fusion", "u32[8,8]{1,0}", x, calls=[body], fusion_kind="kLoop")
    profile.gpu().kernel("fusion", 0, NS, op="fusion", module=module)
    db.open(profile)
    flops = db.value("SELECT model_flop_rate FROM hlo_stats WHERE hlo_op_name = 'fusion'")
    assert flops == pytest.approx(64 * 3 * (2 + times))


MATRIX = 64 * 64 * 4  # Bytes of most arrays in the module.
CONVOLUTION = 2 * 4 * (15 * 17) * (3 * 3 * 6) * 8

TRUE_WORK = {
    "exp": (4096, 2 * MATRIX, None),
    "row_sums": (64 * 63, MATRIX + 4 + 256, None),
    "pool": (32 * 32 * 3, MATRIX + 4 + MATRIX / 4, None),
    "strided_slice": (0, 2 * MATRIX / 4, None),
    "update": (0, 2 * 2048 + 8, None),
    "scattered": (5 * 64, 20 + 3 * 1280, None),
    "inverse_fft": (5 * 4096 * 12, 4 * MATRIX, None),
    "factor": (64**3 // 3, 2 * MATRIX, None),
    "solved": (8 * 64 * 64, MATRIX + 2 * 2048, None),
    "sorted": (None, 2 * MATRIX, None),
    "dot_batched": (2 * 4 * 64 * 64 * 32, 2 * 32768 + 4 * MATRIX, "matmul"),
    "dot_s4": (2 * 64**3, 2 * 2048 + MATRIX, "matmul"),
    "ragged_rows": (2 * 64 * 64 * 32, MATRIX + 32768 + 16 + 8192, "matmul"),
    "ragged_contracting": (2 * 64**3, 2 * MATRIX + 16 + 4 * MATRIX, "matmul"),
    "conv_as_dot": (2 * 64**3, 3 * MATRIX, "matmul"),
    "cublaslt_f8": (2 * 64**3, 2 * 4096 + MATRIX, "matmul"),
    "conv_plain": (CONVOLUTION, 31008 + 1728 + 32640, "convolution"),
    "cudnn_forward": (CONVOLUTION, 31008 + 1728 + 32640, "convolution"),
    "cudnn_backward_input": (CONVOLUTION, 31008 + 1728 + 32640, "convolution_backward_input"),
    "cudnn_backward_filter": (CONVOLUTION, 31008 + 1728 + 32640, "convolution_backward_filter"),
    # It reads the ten rows that it needs, and writes only the rows that it updates.
    "fusion_nested": (4096 + 640 + 2 * 10 * 10 * 64, 2560 + 400, "matmul"),
    "fusion_in_place": (512, 2 * 2048 + 4, None),
    "reduce_scatter_start": (1024, MATRIX + MATRIX / 4, None),
    "all_gather_start": (0, 3 * MATRIX, None),
    "all_gather_done": (0, 0, None),
    "copy_start": (0, 2 * MATRIX, None),
    "opaque_call": (None, None, None),
    "loop": (None, None, None),
}


def test_true_work(db):
    db.open(opcodes_profile())
    rows = db.rows("SELECT op, flops, bytes, gemm FROM xprof_hlo_instructions")
    assert {op: tuple(work) for op, *work in rows if op in TRUE_WORK} == TRUE_WORK


@pytest.mark.parametrize(
    ("options", "queries", "sees"),
    [
        ({"mask_type": "NO_MASK"}, 6, lambda query, key: True),
        ({"mask_type": "CAUSAL"}, 6, lambda query, key: key <= query),
        ({"is_causal_mask": True}, 12, lambda query, key: key <= query),
        ({"mask_type": "CAUSAL", "sliding_window_length": 3}, 8, lambda q, key: q - 3 < key <= q),
        ({"mask_type": "PADDING_CAUSAL"}, 8, None),
        ({"mask_type": "NO_MASK", "is_paged_attention": True}, 8, None),
        ({"intermediate_tensor_shape": {"dimensions": ["2", "0"]}}, 8, None),
    ],
)
def test_attention_counts_the_pairs_that_its_mask_leaves(db, options, queries, sees):
    """Four heads share two heads' keys, which are 16 wide; values are 32 wide."""
    profile = Profile()
    entry = profile.module().entry
    shapes = {"q": f"bf16[2,{queries},4,16]", "k": "bf16[2,8,2,16]", "v": "bf16[2,8,2,32]"}
    operands = [entry.parameter(name, shape) for name, shape in shapes.items()]
    scores = {"intermediate_tensor_shape": {"dimensions": ["2", "4", str(queries), "8"]}}
    config = json.dumps({"cudnn_fmha_backend_config": scores | options})
    for name in ("Softmax", "SoftmaxBackward"):
        call = {"custom_call_target": f"__cudnn$fmha{name}", "backend_config": config}
        entry.add(name, "custom-call", "(bf16[8], u8[0])", *operands, **call)
    db.open(profile)
    pairs = sees and 2 * 4 * sum(sees(query, key) for query in range(queries) for key in range(8))
    assert db.column("SELECT flops FROM xprof_hlo_instructions WHERE target IS NOT NULL") == [
        pairs and 2 * pairs * widths for widths in (16 + 32, 3 * 16 + 2 * 32)
    ]


def test_group_sizes_in_every_form_and_through_wrappers(db):
    db.open(opcodes_profile())
    db.check(
        """SELECT op, group_size FROM xprof_hlo_instructions
           WHERE op GLOB 'all_reduce*' OR op GLOB 'reduce_scatter*' ORDER BY op""",
        """op                   | group_size
           all_reduce           | 2
           all_reduce_done      | 8
           all_reduce_iota      | 4
           all_reduce_mesh      | 4
           all_reduce_start     | 8
           all_reduce_sub_axis  | 4
           all_reduce_tuple     | NULL
           reduce_scatter       | 4
           reduce_scatter_done  | 4
           reduce_scatter_start | 4""",
    )


def run_each(profile, *ops):
    for place, op in enumerate(ops):
        profile.gpu().kernel("kernel", place * NS, NS, op=op.name, module=profile.module())
    return profile


def window(size, stride=1, padding=0, dilation=1):
    return {1: size, 2: stride, 3: padding, 4: padding, 5: 1, 6: dilation}


# b0f_0io->b0f
LABELS = {7: 0, 8: 2, 11: [1], 3: 1, 4: 2, 6: [0], 9: 0, 10: 2, 12: [1]}


def test_gemm_sizes_of_library_calls_and_of_a_dot_on_tpu(db):
    profile = Profile()
    entry = profile.module().entry

    def op(name, opcode, result, left, right, **fields):
        operands = entry.parameter(f"{name}.a", left), entry.parameter(f"{name}.b", right)
        return entry.add(name, opcode, result, *operands, **fields)

    def call(name, target, config, *shapes):
        fields = {"custom_call_target": target, "backend_config": json.dumps(config)}
        return op(name, "custom-call", *shapes, **fields)

    batched = {"lhs_batch_dimensions": ["0"], "lhs_contracting_dimensions": ["2"]}
    ragged = {
        "dot_dimension_numbers": {"lhs_contracting_dimensions": [1]},
        "rhs_group_dimensions": [0],
    }
    ops = [
        call("cublas", "__cublas$gemm", {"gemm_backend_config": {"dot_dimension_numbers": batched}},
             "(bf16[2,3,5], s8[99])", "bf16[2,3,7]", "bf16[2,7,5]"),
        call("grouped", "__cublas$lt$groupedMatmul",
             {"grouped_gemm_backend_config": {"ragged_dot_dimension_numbers": ragged}},
             "f16[3,5]", "f16[3,7]", "f16[4,7,5]"),
        call("onednn", "__onednn$matmul", {"onednn_matmul_config": {"transpose_a": True}},
             "f32[2,3,5]", "f32[2,7,3]", "f32[7,5]"),
        call("onednn_conv", "__onednn$convolution",
             {"onednn_conv_config": {"output": {"data": {"feature_dim": "2"}}}},
             "f32[2,8,5]", "f32[2,10,7]", "f32[3,7,5]"),
        op("tpu", "convolution", "f32[3,4,5]", "s8[3,4,7]", "bf16[4,7,5]",
           window={1: [window(4, stride=3, dilation=4)]}, convolution_dimension_numbers=LABELS),
    ]  # fmt: skip
    db.open(run_each(profile, *ops))
    db.check(
        "SELECT op, kind, m, n, k, batch, dtype FROM gemm_stats ORDER BY op",
        """op          | kind        | m  | n | k  | batch | dtype
           cublas      | matmul      | 3  | 5 | 7  | 2     | bf16
           grouped     | matmul      | 3  | 5 | 7  | 1     | f16
           onednn      | matmul      | 3  | 5 | 7  | 2     | f32
           onednn_conv | convolution | 16 | 5 | 21 | 1     | f32
           tpu         | matmul      | 3  | 5 | 7  | 4     | bf16""",
    )


def test_a_huge_convolution_is_counted_without_visiting_it(db):
    profile = Profile()
    entry = profile.module().entry
    signal = entry.parameter("signal", "f32[1,2000000000,1]")
    taps = entry.parameter("taps", "f32[1000000000,1,1]")
    entry.add("c", "convolution", "f32[1,1000000001,1]", signal, taps,
              window={1: [window(10**9)]}, convolution_dimension_numbers=LABELS)  # fmt: skip
    db.open(profile)
    flops = db.value("SELECT flops FROM xprof_hlo_instructions WHERE op = 'c'")
    assert flops == pytest.approx(2 * 10**9 * (10**9 + 1))


RATES = "SELECT hlo_op_name, model_flop_rate FROM hlo_stats WHERE category <> 'IDLE' ORDER BY 1"


def test_an_unknown_opcode_costs_only_itself(db):
    profile = Profile()
    entry = profile.module().entry
    novel = entry.add("novel", "frobnicate", "f32[10]", entry.parameter("x", "f32[10]"))
    db.open(run_each(profile, novel, entry.add("sum", "add", "f32[10]", novel, novel)))
    assert db.rows(RATES) == [("novel", 0), ("sum", pytest.approx(30))]
    assert db.rows("SELECT op, flops FROM op_stats ORDER BY 1") == [("novel", None), ("sum", 10)]


OLD_IOTA_GROUPS = {
    "collective_device_list": {2: {1: 2, 2: 4, 3: [8]}},
    "use_global_device_ids": True,
}
NEW_KEY = {
    "custom_call_target": "__cublas$lt$matmul",
    "backend_config": '{"gemm_backend_config": {"mx_mode": false}}',
}


@pytest.mark.parametrize(
    ("opcode", "fields", "cause"),
    [("all-gather", OLD_IOTA_GROUPS, "replica groups"), ("custom-call", NEW_KEY, "cuBLASLt")],
)
def test_what_xprof_cannot_read_costs_hlo_stats_the_whole_module(db, opcode, fields, cause):
    profile = Profile()
    entry = profile.module().entry
    x = entry.parameter("x", "f32[10]")
    entry.add("obstacle", opcode, "f32[40]", x, **fields)
    db.open(run_each(profile, entry.add("sum", "add", "f32[10]", x, x)))
    assert db.rows(RATES) == [("sum", 0)]
    assert db.value("SELECT flops FROM op_stats") == 10
    assert cause in db.value("SELECT xprof_cost_problem FROM xprof_hlo_modules")


def test_old_iota_groups_are_lost_only_in_xprofs_text(db):
    profile = Profile()
    entry = profile.module().entry
    x = entry.parameter("x", "f32[10]")
    db.open(run_each(profile, entry.add("g", "all-gather", "f32[40]", x, **OLD_IOTA_GROUPS)))
    assert "replica_groups={}," in db.value("SELECT hlo_op_expression FROM hlo_stats LIMIT 1")
    ours = db.value("SELECT expression FROM xprof_hlo_instructions WHERE op = 'g'")
    assert "replica_groups=[2,4]<=[8]," in ours
