"""Where an op is in the model and in the source, and the work that it does."""

import json

import pytest

from support import US, Profile

DOT = {"dot_dimension_numbers": {1: [1], 2: [0]}}
OPTAX = "/venv/lib/python3.11/site-packages/optax/adam.py"


def training(devices=2, steps=2):
    """Each step runs four ops on each GPU, for 40, 30, 20 and 10 us."""
    profile = Profile()
    module = profile.module("jit_step")
    entry, square = module.entry, "bf16[1000,1000]"
    x = entry.parameter("x", square)
    mlp, update = [("model.py", "mlp", 10)], [("model.py", "step", 30), (OPTAX, "update", 99)]
    backward = "jit(step)/transpose(jvp(block))/mlp/dot_general"
    entry.add("dot.2", "dot", square, x, x, op_name=backward, stack=mlp, **DOT)
    entry.add("tanh.1", "tanh", square, x, op_name="jit(step)/jvp(block)/mlp/tanh", stack=mlp)
    opaque = {"custom_call_target": "mine", "op_name": "jit(step)/jvp(block)/ffi_call"}
    entry.add("custom-call.1", "custom-call", square, x, **opaque)
    entry.add("add.1", "add", square, x, x, op_name="jit(step)/add", stack=update)
    launch = 0
    for step in range(steps):
        profile.host().step(step, step * 200 * US, 200 * US)
        for device in range(devices):
            for place, op in enumerate(("dot.2", "tanh.1", "custom-call.1", "add.1")):
                launch += 1
                start, duration = (step * 200 + place * 40 + 1) * US, (40 - 10 * place) * US
                profile.host().launch(launch, start - US + device, 1, device=device)
                profile.gpu(device).kernel(
                    "k", start, duration, op=op, module=module, correlation_id=launch
                )
    return profile


def test_an_op_has_its_scope_phase_and_own_source_line(db):
    db.open(training())
    db.check(
        "SELECT op, scope, phase, file, line, executions, self_us, per_step_us FROM op_stats",
        """
        op            | scope     | phase    | file     | line | executions | self_us | per_step_us
        dot.2         | block/mlp | backward | model.py | 10   | 4          | 160     | 40
        tanh.1        | block/mlp | forward  | model.py | 10   | 4          | 120     | 30
        custom-call.1 | block     | forward  | NULL     | NULL | 4          | 80      | 20
        add.1         | NULL      | other    | model.py | 30   | 4          | 40      | 10
        """,
    )


def test_work_is_arithmetic_and_unknown_work_is_null(db):
    db.open(training())
    db.check(
        "SELECT op, flops, tflops, bound_by, self_percent FROM op_stats",
        """
        op            | flops | tflops   | bound_by | self_percent
        dot.2         | 2e9   | 50       | compute  | 40
        tanh.1        | 1e6   | ~0.03333 | memory   | 30
        custom-call.1 | NULL  | NULL     | NULL     | 20
        add.1         | 1e6   | 0.1      | memory   | 10
        """,
    )
    assert db.rows("SELECT bytes, gbps FROM op_stats WHERE op = 'tanh.1'") == [
        (4e6, pytest.approx(4e6 / 30e-6 / 1e9))
    ]


def test_hosts_merge_and_leave_the_time_per_step_alone(db):
    db.open(training(), training(devices=1))
    assert db.rows("SELECT executions, self_us, per_step_us FROM op_stats LIMIT 1") == [
        (6, 240, 40)
    ]


def test_scope_stats_has_a_row_for_every_prefix(db):
    db.open(training())
    db.check(
        """SELECT scope, depth, self_us, total_us, per_step_us, flops, flops_known_percent AS known,
                  backward_us FROM scope_stats""",
        """
        scope     | depth | self_us | total_us | per_step_us | flops   | known  | backward_us
        block     | 1     | 80      | 360      | 90          | 8.004e9 | ~77.78 | 160
        block/mlp | 2     | 280     | 280      | 70          | 8.004e9 | 100    | 160
        NULL      | 0     | 40      | 40       | 10          | 4e6     | 100    | 0
        """,
    )


def test_scopes_may_hold_any_text_and_be_of_any_depth(db):
    profile = Profile()
    profile.tpu().op("a", 0, US, tf_op='x\\/"y",\n/é/add:')
    profile.tpu().op("b", US, US, tf_op="deep/" * 500 + "add:")
    db.open(profile)
    odd = db.column("SELECT scope FROM scope_stats WHERE scope LIKE 'x%'")
    assert odd == ["x\\", 'x\\/"y",\n', 'x\\/"y",\n/é']
    deep = db.column("SELECT depth FROM scope_stats WHERE scope LIKE 'deep%'")
    assert deep == [*range(1, 65), 500]


def test_source_stats_sums_the_ops_of_a_line(db):
    db.open(training())
    db.check(
        "SELECT file, line, self_us, per_step_us, flops, forward_us, scope FROM source_stats",
        """
        file     | line | self_us | per_step_us | flops   | forward_us | scope
        model.py | 10   | 280     | 70          | 8.004e9 | 120        | block/mlp
        NULL     | NULL | 80      | 20          | NULL    | 80         | block
        model.py | 30   | 40      | 10          | 4e6     | 0          | NULL
        """,
    )


@pytest.mark.parametrize(
    ("size", "own_name", "expected"),
    [(8, "f/c/tanh", ("f/a", 1)), (2, "f/c/tanh", ("f/c", None)), (2, "jit(f)", ("f/b", 2))],
)
def test_a_fusion_stands_where_most_of_its_work_does(db, size, own_name, expected):
    square = f"f32[{size},{size}]"
    profile = Profile()
    module = profile.module()
    body = module.computation("body")
    x = body.parameter("p", square)
    dot = body.add("d", "dot", square, x, x, op_name="f/a/dot", source=("m.py", 1), **DOT)
    body.add("t", "tanh", square, dot, op_name="f/b/tanh", source=("m.py", 2))
    x = module.entry.parameter("x", square)
    module.entry.add("fusion", "fusion", square, x, calls=[body], op_name=own_name)
    profile.gpu().kernel("k", 0, US, op="fusion", module=module)
    db.open(profile)
    assert db.rows("SELECT scope, line FROM op_stats") == [expected]


def test_an_op_without_a_name_stands_where_its_loop_does(db):
    profile = Profile()
    module = profile.module()
    body = module.computation("body")
    body.add("copy", "copy", "f32[8]", body.parameter("p", "f32[8]"))
    loop = {"op_name": "jit(f)/jvp(rnn)/while", "source": ("m.py", 4), "calls": [body, body]}
    module.entry.add("while", "while", "f32[8]", **loop)
    profile.gpu().kernel("k", 0, US, op="copy", module=module)
    db.open(profile)
    assert db.rows("SELECT scope, phase, line FROM op_stats") == [("rnn", "forward", 4)]


@pytest.mark.parametrize("order", [1, -1], ids=["outermost first", "innermost first"])
def test_a_tpu_op_belongs_to_the_innermost_line_outside_packages(db, order):
    profile = Profile()
    frames = ["C:/me/main.py:5:1", "C:/me/model.py:30:8", f"{OPTAX}:99:4"][::order]
    profile.tpu().op("fusion", 0, US, source=f"{OPTAX}:99", source_stack="\n".join(frames) + "\n")
    db.open(profile)
    assert db.rows("SELECT file, line FROM op_stats") == [("C:/me/model.py", 30)]


def test_a_tpu_op_has_the_runtimes_figures(db):
    profile = Profile()
    tpu = profile.tpu()
    tpu.module("jit_step", 0, 50 * US)
    in_vmem = {1: [{1: 1, 2: 3, 3: 10**6}]}
    work = {"flops": 10**6, "bytes_accessed": 10**6}
    text = "%a = (f32[8]{0:T(128)}, /*index=1*/s32[]{:S(2)}) fusion(f32[8]{0} %x)"
    tpu.op("a", 0, 5 * US, text=text, **work)
    tpu.op(
        "b.remat", 10 * US, 4 * US, memory_access_breakdown=in_vmem, model_flops=2 * 10**6, **work
    )
    tpu.op("c", 20 * US, 2 * US, category="custom-call", flops=0, bytes_accessed=0)
    tpu.op("d", 30 * US, US, category="copy-start", flops=0, bytes_accessed=10**9)
    tpu.op("e", 40 * US, US, category="all-reduce", **work)
    db.open(profile)
    db.check(
        "SELECT module, op, phase, shape, flops, gbps, bound_by FROM op_stats",
        """
        module   | op      | phase     | shape           | flops | gbps | bound_by
        jit_step | a       | other     | (f32[8], s32[]) | 1e6   | 200  | memory
        jit_step | b.remat | recompute | f32[]           | 2e6   | 250  | compute
        jit_step | c       | other     | f32[]           | NULL  | NULL | NULL
        jit_step | d       | other     | f32[]           | 0     | NULL | NULL
        jit_step | e       | other     | f32[]           | 1e6   | 1000 | NULL
        """,
    )


def test_gemm_stats_counts_an_execution_once_and_uses_the_peak_of_its_type(db):
    profile = Profile()
    module = profile.module()
    dimensions = {"lhs_contracting_dimensions": ["1"], "rhs_contracting_dimensions": ["0"]}
    config = json.dumps({"gemm_backend_config": {"dot_dimension_numbers": dimensions}})
    start = 0
    for dtype, duration in (("c64", 40), ("f32", 20), ("bf16", 10)):
        a = module.entry.parameter(f"a.{dtype}", f"{dtype}[1000,500]")
        b = module.entry.parameter(f"b.{dtype}", f"{dtype}[500,2000]")
        call = {"custom_call_target": "__cublas$gemm", "backend_config": config}
        module.entry.add(dtype, "custom-call", f"({dtype}[1000,2000], s8[64])", a, b, **call)
        for kernel in ["gemm", "splitKreduce"] * 3:
            profile.gpu().kernel(kernel, start, duration * US // 2, op=dtype, module=module)
            start += 50 * US
    db.open(profile)
    assert db.value("SELECT count(*) FROM xprof_fact_gemms") == 3
    db.check(
        """SELECT kind, m, n, k, batch, dtype, executions, avg_us, tflops, peak_tflops, peak_percent
           FROM gemm_stats WHERE dtype <> 'c64'""",
        """
        kind   | m    | n    | k   | batch | dtype | executions | avg_us | tflops | peak_tflops | peak_percent
        matmul | 1000 | 2000 | 500 | 1     | f32   | 3          | 20     | 100    | ~156        | ~64.1
        matmul | 1000 | 2000 | 500 | 1     | bf16  | 3          | 10     | 200    | ~312        | ~64.1
        """,  # noqa: E501
    )
    assert db.rows("SELECT peak_tflops FROM gemm_stats WHERE dtype = 'c64'") == [(None,)]


def test_a_tpu_matmul_has_a_row_without_its_hlo(db):
    profile = Profile()
    matmul = {"category": "convolution fusion", "tf_op": "jit(f)/mlp/dot_general:"}
    profile.tpu().op("fusion", 0, 10 * US, flops=5 * 10**8, **matmul)
    db.open(profile)
    assert db.rows("SELECT kind, m, dtype, tflops, peak_percent, scope FROM gemm_stats") == [
        ("matmul", None, None, 50, 50, "mlp")
    ]


H100 = {"compute_cap_major": 9, "core_count": 132, "clock_rate": 1_830_000}
MI300X = {
    "device_vendor": "AMD",
    "compute_cap_major": 9,
    "compute_cap_minor": 4,
    "core_count": 304,
    "clock_rate": 2_100_000,
}


@pytest.mark.parametrize(
    ("gpu", "data_sheet"),
    [
        ({}, {"f64": 19.5, "f32": 156, "bf16": 312, "s8": 624}),
        (H100, {"f32": 494.7, "f16": 989.4, "f8e4m3fn": 1978.9}),
        (MI300X, {"f64": 163.4, "bf16": 1307.4, "f8e4m3fnuz": 2614.9}),
    ],
)
def test_peak_rates_are_those_of_the_data_sheets(db, gpu, data_sheet):
    profile = Profile()
    profile.gpu(**gpu)
    db.open(profile)
    rates = dict(db.rows("SELECT dtype, tflops FROM peak_rates"))
    assert {dtype: rates[dtype] for dtype in data_sheet} == pytest.approx(data_sheet, rel=1e-3)


def test_real_library_gemms_reach_what_xprof_calls_zero(db, corpus):
    db.open(corpus / "gpu-mi300-jax-gemm")
    db.check(
        """SELECT program_id, executions, tflops FROM gemm_stats
           WHERE op = 'custom-call.1' ORDER BY program_id""",
        """
        program_id | executions | tflops
        '21'       | 3          | ~205.4
        '34'       | 3          | ~917.7
        '49'       | 3          | ~899.8
        '64'       | 3          | ~585.2
        '79'       | 3          | ~745.7
        """,
    )


def test_a_real_convolution_has_half_the_flops_that_xprof_gives_it(db, corpus):
    db.open(corpus / "gpu-mi300-jax-conv")
    xprof_total = 327_155_712_000
    assert db.rows("SELECT kind, m, n, k, executions, flops FROM gemm_stats") == [
        ("convolution", 34 * 31 * 53, 5120, 16 * 2 * 2, 5, xprof_total / 5 / 2)
    ]
