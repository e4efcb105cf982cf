"""A profile with something for every chart, and a browser to look at the charts."""

import contextlib
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from .profile import Profile
from .xspace import US

START_UNIX_S = 1_700_000_000
MIB = 1 << 20

# It would end a script, run another, make a link in a Plotly label and start TeX.
HOSTILE = '</script><img src=x onerror="window.hacked=1"><a href="x:">$1$'

CHARTS = ["step_times", "device_breakdown", "roofline", "top_ops", "scopes", "memory"]


def charted_profile(matmul_us: int = 40, name: str = "matmul", day: int = 0) -> Profile:
    """Three steps of 100 us on a TPU: a matmul, 20 us of softmax and 10 us of all-reduce.

    The matmul has 4e9 FLOPs over 2e7 bytes. Each step allocates 3 MiB on top of 1 and frees them.
    """
    profile = Profile(start_unix_ns=(START_UNIX_S + day * 86400) * 10**9)
    tpu, allocator = profile.tpu(), profile.host().line("allocator")
    for step in range(3):
        start = step * 100 * US
        tpu.step(step, start, 100 * US, group_id=step)
        tpu.module("jit_step", start, 100 * US, group_id=step)
        for op, offset, length, category, scope, flops in (
            (name, 0, matmul_us, "convolution", f"{name.replace('/', '')}/mlp/", 4 * 10**9),
            ("softmax", 70, 20, "loop fusion", "head/", 10**7),
            ("all-reduce.1", 90, 10, "all-reduce", "", 0),
        ):
            work: dict[str, Any] = {
                "flops": flops,
                "bytes_accessed": 2 * 10**7,
                "tf_op": f"jit(step)/{scope}op:",
            }
            span = (start + offset * US, length * US)
            tpu.op(op, *span, {"group_id": step}, category=category, **work)
        for event, offset, heap in (("MemoryAllocation", 10, 4), ("MemoryDeallocation", 50, 1)):
            usage = {"bytes_allocated": heap * MIB, "bytes_available": (8 - heap) * MIB}
            block = {"allocator_name": name, "addr": 1, "allocation_bytes": 3 * MIB}
            allocator.event(event, start + offset * US, 0, {**usage, **block})
    return profile


@dataclass
class Tab:
    page: Any
    errors: list[str] = field(default_factory=list)
    requests: list[str] = field(default_factory=list)

    def drawn_charts(self) -> list[str]:
        """The names of the charts in which Plotly has drawn data."""
        marks = ":is(.bars .point path, .scatterlayer .trace path, .iciclelayer .slice)"
        self.page.wait_for_function(
            f"[...document.querySelectorAll('.chart')].every(c => c.querySelector('{marks}'))"
        )
        names: list[str] = self.page.evaluate(
            "[...document.querySelectorAll('.chart')].map(chart => chart.dataset.chart)"
        )
        return names

    def was_hacked(self) -> bool:
        injected = self.page.locator('img[src="x"], svg a').count()
        return bool(injected or self.page.evaluate("window.hacked"))


@contextlib.contextmanager
def headless_browser() -> Iterator[Any]:
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    assert program, "Chromium is missing; ./dev test installs it"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


def new_tab(browser: Any) -> Tab:
    tab = Tab(browser.new_page())

    def note(message: Any) -> None:
        if message.type == "error":
            tab.errors.append(message.text)

    tab.page.on("console", note)
    tab.page.on("pageerror", lambda error: tab.errors.append(str(error)))
    tab.page.on("request", lambda request: tab.requests.append(request.url))
    return tab
