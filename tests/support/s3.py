"""MinIO on loopback, behind a relay that records requests and can break replies."""

import contextlib
import http.client
import http.server
import os
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from .paths import ROOT

MINIO = Path(os.environ.get("XPROF_MINIO", ROOT / "build-minio" / "bin" / "minio"))
KEY, SECRET = "dummy-key", "dummy-secret"


class _Forwarder(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: "Relay"

    def do_GET(self) -> None:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.server.port)) as store:
            store.request(self.command, self.path, headers=dict(self.headers))
            reply = store.getresponse()
            body = reply.read()
        self.server.requests.append(f"{self.command} {self.path}")
        if self.command == "GET" and self.server.breaks.get(self.path):
            self.server.breaks[self.path] -= 1
            body, self.close_connection = body[: len(body) // 2], True
        self.send_response_only(reply.status)
        for header in reply.getheaders():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    do_HEAD = do_GET  # noqa: N815


class Relay(http.server.ThreadingHTTPServer):
    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", 0), _Forwarder)
        self.port = port
        self.endpoint = f"http://127.0.0.1:{self.server_port}"
        self.requests: list[str] = []
        self.breaks: dict[str, int] = {}  # By path: how many more reads are to stop halfway.

    def client_variables(self) -> dict[str, str]:
        """With these a client comes here, and looks nowhere else for credentials."""
        return {
            "FSSPEC_S3_ENDPOINT_URL": self.endpoint,
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }


def _is_ready(port: int) -> bool:
    store = http.client.HTTPConnection("127.0.0.1", port)
    with contextlib.suppress(OSError), contextlib.closing(store):
        store.request("GET", "/minio/health/cluster")
        return store.getresponse().status == 200
    return False


@contextlib.contextmanager
def s3_server(folder: Path) -> Iterator[Relay]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    variables = {
        "HOME": str(folder),
        "MINIO_ROOT_USER": KEY,
        "MINIO_ROOT_PASSWORD": SECRET,
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
        "MINIO_CI_CD": "on",  # Reserves less memory.
    }
    command = [str(MINIO), "server", "--quiet", f"--address=127.0.0.1:{port}", f"{folder}/data"]
    with subprocess.Popen(command, env=variables) as minio, Relay(port) as relay:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        try:
            deadline = time.monotonic() + 60
            while not _is_ready(port):
                assert minio.poll() is None, "MinIO did not start"
                assert time.monotonic() < deadline, "MinIO did not get ready"
                time.sleep(0.1)
            yield relay
        finally:
            relay.shutdown()
            minio.kill()
