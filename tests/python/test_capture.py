"""`capture` against real JAX processes, and against a scripted server for what JAX will not do."""

import importlib.util
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import BUILD, encode
from support.paths import environment
from support.samples import tpu_training

grpc = pytest.importorskip("grpc", reason="./dev test installs grpcio")

# Each line on stdin names a function of jax.profiler to call.
JOB = """
import sys, threading, jax, jax.numpy as jnp

@jax.jit
def train_step(x):
    return jnp.tanh(x @ x)

def train():
    x = jnp.ones((128, 128))
    for step in range(10**9):
        with jax.profiler.StepTraceAnnotation("train", step_num=step):
            train_step(x).block_until_ready()
        with jax.profiler.TraceAnnotation(f"{step} " + "padding " * 8192):
            threading.Event().wait(0.002)

server = jax.profiler.start_server(int(sys.argv[1]))
train_step(jnp.ones((128, 128))).block_until_ready()
threading.Thread(target=train, daemon=True).start()
print("ready", flush=True)
for line in sys.stdin:
    name, *arguments = line.split()
    getattr(jax.profiler, name)(*arguments)
    print("ready", flush=True)
"""


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


class Job:
    def __init__(self, process, address):
        self.process, self.address = process, address

    def tell(self, line):
        print(line, file=self.process.stdin, flush=True)
        assert self.process.stdout.readline() == "ready\n"


@pytest.fixture(scope="module")
def job():
    if not importlib.util.find_spec("jax"):
        pytest.skip("./dev test installs JAX")
    if not os.environ.get("XPROF_LOOPBACK_ONLY"):
        pytest.skip("JAX listens on every interface; ./dev test gives it a network of its own")
    address = free_address()
    with subprocess.Popen(
        [sys.executable, "-c", JOB, address.partition(":")[2]],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment(JAX_PLATFORMS="cpu"),
        text=True,
    ) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield Job(process, address)
        finally:
            process.kill()


@pytest.fixture
def serve():
    """Starts a server with these functions of a request as methods, and returns its address."""
    servers = []

    def start(**methods):
        handlers = {
            name: grpc.unary_unary_rpc_method_handler(lambda request, _, f=function: f(request))
            for name, function in methods.items()
        }
        service = grpc.method_handlers_generic_handler("tensorflow.ProfilerService", handlers)
        server = grpc.server(ThreadPoolExecutor(2), [service])
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        servers.append(server)
        return f"127.0.0.1:{port}"

    yield start
    for server in servers:
        server.stop(0).wait()


def with_profile(_):
    return encode({8: tpu_training().encode()})


def saved(tmp_path):
    return sorted(tmp_path.glob("logs/plugins/profile/????_??_??_??_??_??/*"))


def file_of(address):
    return f"{address.replace(':', '_')}.xplane.pb"


def test_a_running_job_gives_its_ops_in_a_reply_over_4_mib(cli, job, tmp_path):
    # A busy machine runs fewer steps in the same time.
    for duration_ms in (1000, 4000, 16000):
        output = cli("capture", job.address, "--duration-ms", duration_ms, "--logdir", "logs")
        if saved(tmp_path)[-1].stat().st_size > 4 * 2**20:
            break
    else:
        pytest.fail("no reply exceeded 4 MiB")
    assert saved(tmp_path)[-1].name == file_of(job.address)
    ops = cli("op_stats", "logs", "-f", "json").json()
    assert {op["module"] for op in ops} == {"jit_train_step"}
    assert {2 * 128**3, 128**2} <= {op["flops"] for op in ops}  # The matmul and the tanh.
    assert output.stdout == cli("logs").stdout


def test_each_failure_has_its_message_and_the_other_hosts_are_kept(cli, job, serve, tmp_path):
    absent, good = free_address(), serve(Profile=with_profile)
    empty, other = serve(Profile=lambda _: encode({7: 1})), serve()
    old, garbled = serve(Profile=lambda _: b""), serve(Profile=lambda _: b"\x42\x05ab")
    job.tell(f"start_trace {tmp_path / 'own'}")
    try:
        hosts = (absent, job.address, f"{empty},{good}", other, old, garbled)
        stderr = cli("capture", *hosts, "--logdir", "logs", status=2).stderr
    finally:
        job.tell("stop_trace")
    assert f"{absent}: cannot be reached" in stderr
    assert f"{job.address}: a profiler is already running" in stderr
    assert f"{empty}: the trace is empty" in stderr
    assert f"{other}: this port has no profiler service" in stderr
    assert f"{old}: its server is too old" in stderr
    assert f"{garbled}: its reply is not a profiler's" in stderr
    assert "saved 1 of 7 hosts" in stderr
    [file] = saved(tmp_path)
    assert (file.name, file.read_bytes()) == (file_of(good), tpu_training().encode())


def test_tracer_levels_reach_jax_and_an_empty_trace_leaves_no_run(cli, job, tmp_path):
    levels = ("--host-tracer-level", 0, "--device-tracer-level", 0)
    output = cli("capture", job.address, "--duration-ms", 50, "--logdir", "logs", *levels, status=2)
    assert "the trace is empty" in output.stderr
    assert list(tmp_path.glob("logs/plugins/profile/*")) == []


def test_all_hosts_get_the_options_and_one_start_time(cli, serve):
    requests, together = [], threading.Barrier(2, timeout=30)

    def profile(request):
        requests.append(request)
        together.wait()
        return with_profile(request)

    settings = ("tpu_trace_mode=TRACE_COMPUTE", "tpu_sc_dma=false", "chips=0", 'id="5"')
    before = time.time_ns()
    cli(
        "capture",
        *(serve(Profile=profile), serve(Profile=profile)),
        *("--duration-ms", 70, "--host-tracer-level", 3, "--python-tracer-level", 1),
        *(f"--option={setting}" for setting in settings),
    )
    levels = encode({1: 1, 2: 3, 3: 1, 4: 1, 5: 1, 7: 1})
    rest = encode({9: 70}) + b"".join(
        encode({12: {1: key, 2: value}})
        for key, value in (
            ("tpu_trace_mode", b"\x0a\x0dTRACE_COMPUTE"),
            ("tpu_sc_dma", b"\x10\x00"),
            ("chips", b"\x18\x00"),
            ("id", b"\x0a\x015"),
        )
    )
    # Between the two lies field 8, the start time.
    [start] = {request.partition(levels + b"\x40")[2].partition(rest)[0] for request in requests}
    start_ns = sum((byte & 0x7F) << 7 * index for index, byte in enumerate(start))
    assert before + 10**9 < start_ns < time.time_ns() + 10**9


def test_ctrl_c_ends_the_capture_and_keeps_it(serve, tmp_path):
    started, ended = threading.Event(), threading.Event()

    def profile(request):
        started.set()
        assert ended.wait(30)
        return with_profile(request)

    address = serve(Profile=profile, Terminate=lambda _: ended.set() or b"")
    command = [BUILD / "xprof-sql", "capture", address, "--duration-ms=99000", "--logdir=logs"]
    with subprocess.Popen(command, cwd=tmp_path, env=environment()) as process:
        assert started.wait(30)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    assert [file.name for file in saved(tmp_path)] == [file_of(address)]


@pytest.mark.parametrize("address", ["localhost", "localhost:0", "../up:1", "a:1,"])
def test_a_bad_address_is_refused(cli, address):
    assert "is not HOST:PORT" in cli("capture", address, status=2).stderr
