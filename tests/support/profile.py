"""One host's synthetic profile, in the form that XProf reads too.

profile = Profile()
profile.tpu().op("fusion.1", 0, 5 * US, flops=1000)
profile.write(folder / "host0.xplane.pb")
"""

import os
import zlib
from pathlib import Path
from typing import Any, TypeVar

from .devices import A100_STATS, TPU_STATS, Gpu, Host, Tpu
from .hlo import Module
from .paths import KEPT_PROFILES
from .wire import encode
from .xspace import Plane, Stats, Uint

AnyPlane = TypeVar("AnyPlane", bound=Plane)


def _keep(contents: bytes) -> bytes:
    """Keeps the last small profile that each test builds."""
    test = os.environ.get("PYTEST_CURRENT_TEST")
    if test and len(contents) < 16_000:
        KEPT_PROFILES.mkdir(parents=True, exist_ok=True)
        (KEPT_PROFILES / f"{zlib.crc32(test.encode()):08x}").write_bytes(contents)
    return contents


class Profile:
    """Each method returns the plane or module that it names, adding it on first use.

    Keyword arguments set plane stats; None removes one of the defaults.
    """

    def __init__(self, *, hostname: str | None = None, start_unix_ns: int | None = None) -> None:
        self.planes: list[Plane] = []
        self.modules: list[Module] = []
        self.hostnames = [hostname] if hostname else []
        self.errors: list[str] = []
        self.warnings: list[str] = []
        if start_unix_ns is not None:
            self.plane("Task Environment", profile_start_time=Uint(start_unix_ns))

    def plane(self, name: str, /, *, id: int = 0, **stats: Any) -> Plane:
        return self._plane(Plane(name, {}, id), stats)

    def host(self, **stats: Any) -> Host:
        return self._plane(Host("/host:CPU"), stats)

    def tpu(self, index: int = 0, **stats: Any) -> Tpu:
        return self._plane(Tpu(f"/device:TPU:{index}", TPU_STATS, index), stats)

    def gpu(self, index: int = 0, **stats: Any) -> Gpu:
        return self._plane(Gpu(f"/device:GPU:{index}", A100_STATS, index), stats)

    def module(self, name: str = "jit_step", program_id: int = 1) -> Module:
        for module in self.modules:
            if (module.name, module.program_id) == (name, program_id):
                return module
        self.modules.append(Module(name, program_id))
        return self.modules[-1]

    def _plane(self, fresh: AnyPlane, stats: Stats) -> AnyPlane:
        for plane in self.planes:
            if plane.name == fresh.name and isinstance(plane, type(fresh)):
                plane.stats.update(stats)
                return plane
        fresh.stats.update(stats)
        self.planes.append(fresh)
        return fresh

    def _metadata_plane(self) -> Plane:
        plane = Plane("/host:metadata")
        for module in self.modules:
            name = f"{module.name}({module.program_id})"
            plane.event_type(name, {"Hlo Proto": module.encode()}, id=module.program_id)
        return plane

    def encode(self) -> bytes:
        planes = [*self.planes, self._metadata_plane()] if self.modules else self.planes
        encoded = [plane.encode() for plane in planes]
        return _keep(encode({1: encoded, 2: self.errors, 3: self.warnings, 4: self.hostnames}))

    def write(self, path: Path) -> Path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.encode())
        return path


def write_run(folder: Path, *hosts: Profile | bytes) -> Path:
    """Writes host0.xplane.pb, host1.xplane.pb and so on into `folder`, and returns it."""
    folder.mkdir(parents=True, exist_ok=True)
    for index, host in enumerate(hosts):
        contents = host if isinstance(host, bytes) else host.encode()
        (folder / f"host{index}.xplane.pb").write_bytes(contents)
    return folder
