# SPDX-License-Identifier: GPL-2.0-only
"""Drives tools/meter, the QEMU plugin that counts the instructions and the cache lines of samples."""

import bisect
import collections
import contextlib
import dataclasses
import functools
import pathlib
import re
import sys
import time
from collections.abc import Iterator

# tools/vm starts its command in the shared directory.
SHARE = pathlib.Path.cwd()
KINDS = {"code": "code", "kernel": "the kernel's data", "user": "user memory"}
KSTROBE_TICK = "on_tick"
PERF_TICK = "perf_swevent_hrtimer"
PATIENCE = 60


@functools.cache
def kallsyms() -> str:
    return pathlib.Path("/proc/kallsyms").read_text()


def extent_of(function: str) -> tuple[int, int]:
    """The end is right only for the kernel's own functions, which are listed in order."""
    match = re.search(rf" [tT] {function}\s(?:.*\]\n)?(\w*)", kallsyms())
    if not match:
        sys.exit(f"the kernel has no {function}")
    return int(kallsyms()[match.start() - 16:match.start()], 16), int(match[1] or "0", 16)


@functools.cache
def functions() -> list[tuple[int, str]]:
    return sorted((int(address, 16), name) for address, name in re.findall(r"(?m)^(\w+) [tT] ([^$\s]+)", kallsyms()))


def function_at(address: int) -> str:
    return functions()[bisect.bisect(functions(), (address + 1, "")) - 1][1]


@dataclasses.dataclass
class Reading:
    """All of these are totals. A line counts for the address of the code that is the first of its sample to touch it."""
    samples: int = 0
    instructions: int = 0
    cpus: dict[int, int] = dataclasses.field(default_factory=dict)
    lines: dict[str, collections.Counter[int]] = dataclasses.field(
        default_factory=lambda: collections.defaultdict(collections.Counter))
    shared: collections.Counter[str] = dataclasses.field(default_factory=collections.Counter)

    def lines_of(self, *kinds: str) -> float:
        """For each sample."""
        return sum(self.lines[kind].total() for kind in kinds) / self.samples


def request(handler: int, caller_start: int, caller_end: int) -> None:
    draft, final = SHARE / "draft", SHARE / "request"
    draft.write_text(f"{handler} {caller_start} {caller_end}\n")
    draft.rename(final)
    deadline = time.monotonic() + PATIENCE
    while final.exists():
        if time.monotonic() > deadline:
            final.unlink()
            sys.exit("this needs a guest that has the plugin of tools/meter")


@contextlib.contextmanager
def measure(handler: str) -> Iterator[Reading]:
    """Measures the calls of a timer's handler. The reading is filled in as the block ends."""
    reading = Reading()
    request(extent_of(handler)[0], *extent_of("__hrtimer_run_queues"))
    yield reading
    request(1, 0, 0)
    for line in (SHARE / "report").read_text().splitlines():
        kind, key, count = line.split()
        if kind == "samples":
            reading.samples, reading.instructions = int(key), int(count)
        elif kind == "cpu":
            reading.cpus[int(key)] = int(count)
        elif kind == "shared":
            reading.shared[function_at(int(key))] += int(count)
        else:
            reading.lines[kind][int(key)] += int(count)
    if not reading.samples:
        sys.exit(f"{handler} took no sample")
