"""Sizes and bandwidths of collectives, and who arrives last at them."""

import random

import pytest

from support import MS, US, Profile

NCCL = "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevKernelArgsStorage<4096ul>)"


def add_collective(profile, opcode, devices, operand="f32[1000]", program_id=1):
    module = profile.module("jit_step", program_id)
    x = module.entry.parameter("x", operand)
    module.entry.add("comm.1", opcode, operand, x, replica_groups=[{1: list(range(devices))}])
    return module


@pytest.mark.parametrize(
    ("opcode", "kind", "size", "algorithm_gbps", "bus_gbps"),
    [
        ("all-gather-start", "all-gather", 4000, 8.0, 6.0),
        ("all-reduce-start", "all-reduce", 4000, 2.0, 3.0),
        ("reduce-scatter", "reduce-scatter", 1000, 2.0, 1.5),
        ("all-to-all", "all-to-all", 4000, 2.0, 1.5),
        ("collective-permute-start", "collective-permute", 4000, 2.0, 2.0),
        ("collective-broadcast", "collective-broadcast", 4000, 2.0, 2.0),
    ],
)
def test_sizes_and_factors(db, opcode, kind, size, algorithm_gbps, bus_gbps):
    profile = Profile()
    module = add_collective(profile, opcode, 4)
    for device, start in enumerate([0, 4, 8, 0]):
        profile.gpu(device).kernel(NCCL, start * US, (10 - start) * US, op="comm.1", module=module)
    db.open(profile)
    assert db.rows(
        "SELECT kind, bytes, executions, avg_us, algorithm_gbps, bus_gbps FROM collective_stats"
    ) == [(kind, size, 4, 7, pytest.approx(algorithm_gbps), pytest.approx(bus_gbps))]


def test_the_all_gather_that_tracelens_tests(db):
    profile = Profile()
    module = add_collective(profile, "all-gather-start", 8, operand="u8[1572864]")
    profile.gpu().kernel(NCCL, 0, 412_785_000, op="comm.1", module=module)
    db.open(profile)
    db.check(
        "SELECT algorithm_gbps, bus_gbps FROM collective_stats",
        """
        algorithm_gbps | bus_gbps
        ~30.483        | ~26.673
        """,
    )


def test_a_collective_inside_an_async_wrapper_with_several_kernels(db):
    profile = Profile()
    module = profile.module()
    wrapped = module.computation("wrapped")
    p = wrapped.parameter("p", "bf16[64,64]")
    wrapped.add("inner", "reduce-scatter", "bf16[32,64]", p, replica_groups=[{1: [0, 1]}])
    x = module.entry.parameter("x", "bf16[64,64]")
    module.entry.add("start.1", "async-start", "bf16[32,64]", x, calls=[wrapped])
    gpu = profile.gpu()
    gpu.kernel("barrier_kernel", 0, 10 * US, op="start.1", module=module, stream=7)
    gpu.kernel(NCCL, 10 * US, 90 * US, op="start.1", module=module, stream=7)
    gpu.kernel("gemm", 20 * US, 50 * US)
    gpu.kernel("gemm", 40 * US, 40 * US, stream=3)
    db.open(profile)
    db.check(
        """SELECT op, kind, bytes, executions, avg_us, exposed_us, hidden_percent
           FROM collective_stats""",
        """
        op      | kind           | bytes | executions | avg_us | exposed_us | hidden_percent
        start.1 | reduce-scatter | 4096  | 1          | 100.0  | 40.0       | 60.0
        """,
    )


def test_an_nccl_kernel_without_hlo_has_a_time_but_no_size(db):
    profile = Profile()
    profile.gpu().kernel(NCCL, 0, 10 * US)
    db.open(profile)
    assert db.rows("SELECT op, kind, bytes, exposed_us, bus_gbps FROM collective_stats") == [
        (NCCL, "all-reduce", None, 10, None)
    ]


def test_a_slice_of_host_memory_is_an_offload(db):
    profile = Profile()
    module = profile.module()
    x = module.entry.parameter("x", "f32[4,250]{1,0:S(5)}")
    module.entry.add("slice.1", "dynamic-slice", "f32[1,250]", x)
    profile.gpu().kernel("load", 0, 2 * US, op="slice.1", module=module)
    db.open(profile)
    assert db.rows("SELECT kind, bytes, bus_gbps FROM collective_stats") == [
        ("host-offload", 1000, 0.5)
    ]
    assert db.value("SELECT exposed_memcpy_us FROM device_breakdown") == 2
    assert db.rows("SELECT * FROM stragglers") == []


@pytest.mark.parametrize(
    ("operands", "groups", "expected"),
    [
        ("f32[5,8]{1,0:T(8,128)} %x", "[4,2]<=[2,4]T(1,0)", (160, 2, 8)),
        ("bf16[8]{0} %x, pred[3]{0} %y", "{{0,1,2},{3,4,5}}", (19, 3, 6)),
        ("(f8e4m3fn[16]{0}, s4[16]{0:E(4)}) %t, f32[] %s", "{}", (28, None, None)),
        ("%x", "mesh[a=2]", (None, None, None)),
    ],
)
def test_sizes_come_from_the_text_of_a_tpu_op(db, operands, groups, expected):
    profile = Profile()
    text = f"%psum.3 = (f32[2], f32[]) all-reduce({operands}), replica_groups={groups}, to_apply=%f"
    profile.tpu().op("psum.3", 0, US, category="all-reduce", text=text)
    db.open(profile)
    assert db.rows("SELECT bytes, group_size, program_devices FROM collective_stats") == [expected]


def test_an_async_tpu_collective_lasts_from_start_to_done(db):
    profile = Profile()
    tpu = profile.tpu()
    start = "%ag.1 = (f32[8], f32[16]) all-gather-start(f32[8] %x), replica_groups={{0,1}}"
    done = "%ag.2 = f32[16] all-gather-done((f32[8], f32[16]) %ag.1)"
    tpu.op("ag.2", 0, 7 * US, category="all-gather-done", text=done)  # Began before the capture.
    tpu.op("ag.1", 10 * US, US, category="all-gather-start", text=start)
    tpu.op("fusion.1", 11 * US, 60 * US)
    tpu.op("ag.2", 71 * US, 19 * US)
    tpu.op("ag.1", 95 * US, US)  # Ends after it.
    db.open(profile)
    assert db.rows("SELECT op, bytes, executions, avg_us, exposed_us FROM collective_stats") == [
        ("ag.1", 32, 1, 80, 20)
    ]
    assert db.value("SELECT duration_ps FROM xprof_fact_collective_totals") == 80 * US


def test_the_all_reduce_of_a_real_tpu(db, corpus):
    db.open(corpus / "tpu-v6e-jax-4-chips")
    db.check(
        """SELECT kind, bytes, executions, avg_us, bus_gbps, devices, program_devices
           FROM collective_stats""",
        """
        kind       | bytes      | executions | avg_us  | bus_gbps | devices | program_devices
        all-reduce | 5368709120 | 12         | ~1.217e5 | ~44.1    | 4       | 8
        """,
    )
    # The barriers last 3, 26651, 340978 and 11777 µs the first time; then TPU:2's is the shortest.
    db.check(
        "SELECT device, times_last, wait_caused_us / 1e3 AS ms FROM stragglers LIMIT 2",
        """
        device | times_last | ms
        TPU:0  | 1          | ~379.4
        TPU:2  | 2          | ~85.5
        """,
    )


def test_the_last_device_is_charged_with_the_wait_of_the_others(db):
    profile = Profile()
    module = add_collective(profile, "all-reduce", 3)
    for step, arrivals in enumerate([(0, 10, 40), (5, 0, 30), (20, 0, 0), (0, 0, 0)]):
        for device, arrival in enumerate(arrivals):
            if (step, device) != (0, 1):  # The capture began late on this one.
                span = ((step * 100 + arrival) * US, (50 - arrival) * US)
                profile.gpu(device).kernel(NCCL, *span, op="comm.1", module=module)
    db.open(profile)
    db.check(
        "SELECT device, times_last, wait_caused_us, delay_us, executions FROM stragglers",
        """
        device | times_last | wait_caused_us | delay_us | executions
        GPU:2  | 2          | 95.0           | 70.0     | 4
        GPU:0  | 1          | 40.0           | 20.0     | 4
        GPU:1  | 0          | 0.0            | 0.0      | 3
        """,
    )
    assert db.column("SELECT devices FROM xprof_fact_collective_instances") == [2, 3, 3, 3]


def pod_host(index, hosts, late_us, skew_us, generator, *, first_step=0, marked=True):
    """A host with two GPUs. Its clock is `skew_us` ahead, and its program has an id of its own."""
    profile = Profile(start_unix_ns=1_700_000_000 * 10**9)
    module = add_collective(profile, "all-reduce-start", 2 * hosts, program_id=index + 1)
    for step in range(first_step, 6):
        start = step * 10 * MS + skew_us * US
        if marked:
            profile.host().step(step, start, 10 * MS)
        for device in range(2):
            arrival = start + (5000 + late_us + generator.randint(0, 50)) * US
            end = start + (8000 + generator.randint(0, 2)) * US
            gpu = profile.gpu(device)
            gpu.kernel("fusion", start, arrival - start, op="fusion.1", module=module)
            gpu.kernel(NCCL, arrival, end - arrival, op="comm.1", module=module)
    return profile


@pytest.mark.parametrize("marked", [True, False])
def test_the_slow_one_of_64_hosts_with_skewed_clocks(db, marked):
    generator = random.Random(1)
    skews = [generator.randint(0, 50_000) for _ in range(64)]
    skews[41] = 0  # By its own clock the slow host is the first to arrive.
    hosts = [
        pod_host(i, 64, 2000 * (i == 41), skew, generator, marked=marked)
        for i, skew in enumerate(skews)
    ]
    db.open(*hosts)

    by_host = "SELECT host, sum(times_last), sum(wait_caused_us) FROM stragglers GROUP BY host"
    assert db.rows(f"{by_host} HAVING sum(times_last) > 0") == [
        ("host41", 6, pytest.approx(6 * 126 * 2000, rel=0.02))
    ]
    assert db.value("SELECT host FROM stragglers LIMIT 1") == "host41"
    estimates = dict(db.rows("SELECT host, skew_us FROM clock_skew"))
    for i, skew in enumerate(skews):
        assert estimates[f"host{i}"] == pytest.approx(skew - sum(skews) / 64, abs=2)


def test_hosts_whose_captures_begin_at_different_steps(db):
    generator = random.Random(2)
    db.open(*(pod_host(i, 3, 2000 * (i == 2), 700 * i, generator, first_step=i) for i in range(3)))
    assert db.column("SELECT instances FROM clock_skew") == [4, 4, 4]
    assert db.value("SELECT sum(times_last) FROM stragglers WHERE host = 'host2'") == 4
    assert db.value("SELECT host FROM stragglers LIMIT 1") == "host2"
