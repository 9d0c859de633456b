#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""All that ten minutes of "record -a -F 19 --rotate 60s" cost on a busy server, from its start to its exit.

Ten busy minutes are 600,000 million instructions, which no emulator runs in good time. But the recorder pays only for
what its timer meets, and for the processes that start. So this reads when the timer will next fire, and has the server
begin a request just before then. The guest leaps over the time in between, and needs "tools/vm --skip-idle" for that.
Every tick finds the CPU busy, at a random point of a request, as it would on a CPU that is never idle.

The cost is all of the CPU's busy time, less that of the same requests with no recorder. It is measured twice: on a
machine that has never recorded, and then with the tables that the first recording has left in the cache.
"""

import contextlib
import dataclasses
import os
import pathlib
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import lab
import server

RATE = 19
SECONDS = 600
# The recorder starts and ends within this many more seconds.
MARGIN = 20
MOST_PERCENT = 0.1
MOST_KB = 25_000
# Waking up takes this long, and a tick must not find the CPU still idle.
WAKING = 20_000
# The module treats a file as new for five minutes after it was written.
SETTLING_SECONDS = 300
MODULE = pathlib.Path("/sys/class/misc/kstrobe")
NEXT_TICK = re.compile(rb"\[kstrobe\].*\n # expires at (\d+)")


def find_next_tick(timers: int) -> int:
    """A read of /proc/timer_list may end after the heading, and the list may skip a timer while others come and go."""
    for _ in range(10):
        text = b""
        while more := os.pread(timers, 1 << 16, len(text)):
            text += more
            if tick := NEXT_TICK.search(text):
                return int(tick[1])
    sys.exit("the module has no timer")


def serve(plan: list[tuple[server.Request, int]], is_recorded: bool) -> int:
    """Lays one request over each tick. Returns the time that went into finding the ticks."""
    chance = random.Random(2)
    shortest: dict[server.Request, int] = {}
    beat, looking = time.monotonic_ns(), 0
    timers = os.open("/proc/timer_list", os.O_RDONLY)
    for request, number in plan:
        began = time.thread_time_ns()
        beat = find_next_tick(timers) if is_recorded else beat + lab.SECOND // RATE
        looking += time.thread_time_ns() - began

        lead = WAKING + int(chance.random() * shortest.get(request, 0))
        time.sleep(max(beat - lead - time.monotonic_ns(), 1) / lab.SECOND)
        began = time.monotonic_ns()
        request(number)
        shortest[request] = min(time.monotonic_ns() - began, shortest.get(request, lab.SECOND))
    os.close(timers)
    return looking


@dataclasses.dataclass
class Memory:
    """In kB."""
    recorder_peak: int = 0
    module_peak: int = 0
    recorder: int = 0
    module: int = 0


def module_kilobytes(name: str) -> int:
    return (int((MODULE / name).read_text()) + int(pathlib.Path("/sys/module/kstrobe/coresize").read_text())) // 1024


@contextlib.contextmanager
def recording(memory: Memory) -> Iterator[None]:
    command = f"kstrobe record -a -F {RATE} --rotate 60s --table-cache tables".split()
    with subprocess.Popen([lab.workload("peak"), *command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as parent:
        assert parent.stdout
        if "recording has started" not in (first := parent.stdout.readline()):
            sys.exit(f"kstrobe did not start: {first}")
        recorder = int(pathlib.Path(f"/proc/{parent.pid}/task/{parent.pid}/children").read_text())
        try:
            yield
            memory.recorder = lab.number(r"VmRSS:\s*(\d+)", pathlib.Path(f"/proc/{recorder}/status").read_text())
            memory.module, memory.module_peak = module_kilobytes("memory"), module_kilobytes("peak_memory")
        finally:
            os.kill(recorder, signal.SIGTERM)
        output = parent.stdout.read()
    if parent.returncode or lab.number(r"(\d+) lost", output) or "warning" in output:
        sys.exit(f"the recording went wrong: {output}")
    memory.recorder_peak = lab.number(r"peak (\d+)", output)


def processes_started() -> int:
    return lab.number(r"processes (\d+)", pathlib.Path("/proc/stat").read_text())


def check_samples() -> str:
    captures = list(pathlib.Path().glob("kstrobe-*"))
    folded = lab.run("kstrobe", "report", "--format", "folded", "-o", "-", *map(str, captures)).output
    stacks = re.findall(r"^(.*) (\d+)$", folded, re.M)
    samples, cut = sum(int(count) for _, count in stacks), sum(int(count) for stack, count in stacks if "[cut: " in stack)
    if samples < 0.98 * RATE * SECONDS or cut > samples / 200:
        sys.exit(f"the ticks gave {samples} samples, of which {cut} are cut")
    for capture in captures:
        capture.unlink()
    return f"{samples:,} samples, {cut} cut"


@dataclasses.dataclass
class Run:
    busy: int
    memory: Memory
    samples: str


def run(here: pathlib.Path, is_recorded: bool) -> Run:
    """The services have timers of their own, so each run is made equally long."""
    memory = Memory()
    with server.running(here) as machine:
        plan = machine.plan(RATE * SECONDS)
        living = sum(path.exists() for path in pathlib.Path("/proc").glob("[0-9]*/exe"))
        started, end, busy = processes_started(), time.monotonic() + SECONDS + MARGIN, -lab.busy_time()
        with recording(memory) if is_recorded else contextlib.nullcontext():
            busy -= serve(plan, is_recorded)
        time.sleep(max(end - time.monotonic(), 0))
        busy += lab.busy_time()
        if not is_recorded:
            print(f"a server of {living} processes, on which {processes_started() - started:,} more start", flush=True)
    return Run(busy, memory, check_samples() if is_recorded else "")


def judge(title: str, recorded: Run, alone: Run) -> tuple[bool, bool]:
    """Returns whether the time and the memory are within their bars."""
    cost, memory = recorded.busy - alone.busy, recorded.memory
    percent, peak = 100 * cost / (SECONDS * lab.SECOND), memory.recorder_peak + memory.module_peak
    print(f"{title}: {recorded.samples}; {cost / 1e6:,.0f} million instructions are {percent:.3f}% of one CPU,"
          f" {'within' if percent <= MOST_PERCENT else 'OVER'} {MOST_PERCENT}%")
    print(f"{title}: the recorder's peak of {memory.recorder_peak:,} kB and the module's of {memory.module_peak:,} make {peak:,},"
          f" {'within' if peak <= MOST_KB else 'OVER'} {MOST_KB:,}; at the end they have {memory.recorder:,} and {memory.module:,}",
          flush=True)
    return percent <= MOST_PERCENT, peak <= MOST_KB


def always_on() -> bool:
    """The time of a first recording has no bar."""
    pathlib.Path.cwd().chmod(0o755)
    pathlib.Path("/proc/self/timerslack_ns").write_text("1")
    with tempfile.TemporaryDirectory(dir=".") as directory, contextlib.chdir(directory):
        here = pathlib.Path.cwd()
        server.install(here)
        time.sleep(SETTLING_SECONDS)
        alone = run(here, False)
        _, is_small = judge("always on, with no cached table", run(here, True), alone)
        return all([is_small, *judge("always on", run(here, True), alone)])


if __name__ == "__main__":
    lab.main({"server": always_on})
