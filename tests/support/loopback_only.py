"""Runs a command in a network namespace that has nothing but loopback, where Linux allows one.

JAX's profiler server listens on every interface and has no authentication, so the tests start it
only in there. The command is told by XPROF_LOOPBACK_ONLY.
"""

import ctypes
import fcntl
import os
import socket
import struct
import sys
from pathlib import Path

CLONE_NEWUSER, CLONE_NEWNET = 0x1000_0000, 0x4000_0000
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def isolate() -> bool:
    user, group = os.geteuid(), os.getegid()
    unshare = getattr(ctypes.CDLL(None), "unshare", None)
    if not unshare or unshare(CLONE_NEWNET | (CLONE_NEWUSER if user else 0)) != 0:
        return False
    if user:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    return True


if __name__ == "__main__":
    reader, writer = os.pipe()
    # A system may allow the namespace and then refuse to set it up, which cannot be undone.
    if os.fork() == 0:
        try:
            os.write(writer, b"1" if isolate() else b"")
        finally:
            os._exit(0)
    os.close(writer)
    if os.read(reader, 1) and isolate():
        os.environ["XPROF_LOOPBACK_ONLY"] = "1"
    os.wait()
    os.execv(sys.argv[1], sys.argv[1:])
