#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""The whole cost of a sample, beside perf's: interrupt, kernel, recorder and file.

usage: cost.py [PART]...
"""

import functools
import os
import pathlib
import platform
import shutil
import sys
import unittest.mock

import lab

CLOCK = ("-e", "cpu-clock", "-F", lab.RATE)
FAST_CLOCK = ("-e", "cpu-clock", "-F", "24999")
# perf takes a page fault at its first read of each page of its ring. These rings are small enough for
# a short job to go round them, so that is not counted. Real-time priority keeps perf from losing samples.
POINTERS = ("-g", "-m", "1M", "-r", "1")
DWARF = ("--call-graph", "dwarf", "-m", "4M", "-r", "1")
DEEP = r";_start;.*;h3;.*;a0;leaf"
PY_SPY = lab.workload("py-spy")
GETPPID = "__x64_sys_getppid" if platform.machine() == "x86_64" else "__arm64_sys_getppid"
HITS = 100_000
# The most that a filter may add to a hit that it rejects
REJECTION = 300
STRINGS = "import sys\nfor _ in range(int(sys.argv[1])): sorted({str(i * 7919): [i] for i in range(1000)})"


def deep() -> bool:
    def job(program: str, seconds: float) -> lab.Job:
        return lab.timed_job([lab.workload(program)], 20_000_000, seconds / 5, seconds)

    ours = job("deep", 2.5).each_sample(lab.kstrobe(*CLOCK, whole=DEEP))
    with_pointers = job("deep-fp", 2.5)
    same_build = with_pointers.each_sample(lab.kstrobe(*CLOCK, whole=DEEP))
    pointers = with_pointers.each_sample(lab.perf(*CLOCK, *POINTERS))
    dwarf = job("deep", 0.4).each_sample(lab.perf(*CLOCK, *DWARF, reports=True))
    return all([
        lab.compare("a sample of deep", ours.record, "perf record -g", pointers.record, 0.5),
        lab.compare("of its build with frame pointers", same_build.record, "perf record -g", pointers.record, 0.65),
        lab.compare("a sample of deep", ours.record, "perf record, DWARF", dwarf.record, 0.2),
        lab.compare("with its report", ours.record + ours.report, "perf, DWARF", dwarf.record + dwarf.report, 1 / 35),
        lab.compare("its bytes", ours.size, "perf record -g", pointers.size, 16 / pointers.size),
    ])


def against_dwarf(name: str, ours: lab.Job, theirs: lab.Job, most: float) -> bool:
    """Only native frames count here. perf's cost does not depend on what it has seen before, so its job can be shorter."""
    return lab.compare(f"a sample of {name}",
                       ours.each_sample(lab.kstrobe(*FAST_CLOCK, "--no-scripts", whole=";_start;")).record,
                       "perf record, DWARF", theirs.each_sample(lab.perf(*FAST_CLOCK, *DWARF)).record, most)


def python3() -> bool:
    command = ["python3", lab.workload("mixed.py")]
    return against_dwarf("python3", lab.timed_job(command, 5, 0.4, 1), lab.timed_job(command, 5, 0.05, 0.25), 0.17)


def script() -> bool:
    command = ["python3", "-S", lab.workload("calls.py"), "flat", "20"]
    named = ";_start;(?!.*_PyEval_EvalFrameDefault)"
    ours = lab.timed_job(command, 100_000, 0.4, 1).each_sample(lab.kstrobe(*FAST_CLOCK, whole=named))
    theirs = lab.timed_job(command, 100_000, 0.05, 0.25).each_sample(lab.perf(*FAST_CLOCK, *DWARF))
    if os.path.exists(PY_SPY):
        spied = lab.timed_job(command, 100_000, 0.4, 2).each_sample(lab.py_spy(PY_SPY))
        lab.compare("a sample of 20 Python frames", ours.record, "py-spy --native", spied.record, 1)
    return lab.compare("a sample of 20 Python frames", ours.record, "perf record, DWARF", theirs.record, 0.5)


def javascript() -> bool:
    """This has no bar. Node.js compiles in its own thread here, so that the job is the same each time."""
    command = ["node", "--single-threaded", lab.workload("calls.js"), "flat", "20"]
    job = lab.timed_job(command, 50_000_000, 2, 4)
    ours = job.each_sample(lab.kstrobe("-e", "cpu-clock", "-F", "2999", whole=r"^(?!.*\[cut: )"))
    print(f"a sample of 20 JavaScript frames: {ours.record:,.0f}")
    return True


def cc1() -> bool:
    compiler = lab.run("gcc", "-print-prog-name=cc1").output.strip()

    def command(functions: int) -> list[str]:
        source = pathlib.Path(f"{functions}.c")
        source.write_text(lab.run("python3", lab.workload("functions.py"), str(functions)).output)
        return [compiler, "-quiet", "-O2", "-frandom-seed=1", str(source), "-o", os.devnull]

    return against_dwarf("cc1", lab.Job(command, 40, 90), lab.Job(command, 2, 8), 0.25)


def kprobe() -> bool:
    job = lab.Job(lambda calls: [lab.workload("deep-calls"), str(calls)], 2000, 22000)
    ours = job.each_sample(lab.kstrobe("-e", f"kprobe:{GETPPID}", whole=DEEP + ";getppid;"))
    events = os.open("/sys/kernel/tracing/kprobe_events", os.O_WRONLY | os.O_APPEND)
    os.write(events, f"p:kstrobe_bench/hit {GETPPID}".encode())
    try:
        theirs = job.each_sample(lab.perf("-e", "kstrobe_bench:hit", "-c", "1", *DWARF))
    finally:
        os.write(events, b"-:kstrobe_bench/hit")
        os.close(events)
    return lab.compare("a kprobe's hit", ours.record, "perf record, DWARF", theirs.record, 0.2)


def rejected() -> bool:
    """A bare probe is armed for the job, but has a period that never ends. So neither takes a sample."""
    probed = lab.workload("probed")

    @functools.cache
    def job(mode: str) -> lab.Job:
        return lab.Job(lambda calls: [probed, mode, str(calls)], HITS // 10, HITS // 10 + HITS)

    @functools.cache
    def each_hit(mode: str, event: str, *options: str) -> float:
        return job(mode).added_by(lab.kstrobe_without_samples("-e", event, *options)) / HITS

    def measure(event: str, fetch: str, condition: str, mode: str = "counted") -> bool:
        bare = each_hit(mode, event, "-c", str(1 << 40))
        if bare < REJECTION / 10:
            sys.exit(f"the job does not hit {event}")
        more = each_hit(mode, f"{event} {fetch}".strip(), "--filter", condition) - bare
        print(f"a {event.split(':')[0]}'s hit that '{condition}' rejects: {more:,.0f} more than the bare probe's"
              f" {bare:,.0f}, {'within' if more < REJECTION else 'OVER'} {REJECTION}", flush=True)
        return more < REJECTION

    return all([
        measure(f"kprobe:{GETPPID}", "", "arg1 == 1"),
        measure(f"kprobe:{GETPPID}", "word=+0($arg1):u64", "word == 999999999"),
        measure(f"kprobe:{GETPPID}", "", 'comm ~ "post*"'),
        measure("kprobe:do_faccessat", "path=+0($arg2):ustring", 'path ~ "*.db"', "looking"),
        measure(f"kretprobe:{GETPPID}", "", "duration > 5s"),
        measure("tracepoint:raw_syscalls:sys_enter", "", "id == 9999"),
        measure(f"uprobe:{probed}:own", "", "arg1 == 999999999"),
        measure("uprobe:syscall", "path=+0($arg3):string", 'path ~ "*.db"', "looking"),
    ])


def heap() -> bool:
    """This has no bar. heaptrack's figure includes the processes that name and compress its records."""
    def measure(name: str, command: list[str], short: int, long: int) -> None:
        job = lab.Job(lambda rounds: [*command, str(rounds)], short, long)
        profilers = {option: lab.kstrobe_heap(option) for option in ("--heap", "--heap=live")}
        if shutil.which("heaptrack"):
            profilers["heaptrack"] = lab.heaptrack
        times = (f"{tool} {1 + job.added_by(profiler) / job.alone:.1f}" for tool, profiler in profilers.items())
        print(f"{name} takes so many times as long: {'; '.join(times)}", flush=True)

    measure("a loop of malloc and free", [lab.workload("probed"), "allocating"], 5000, 35000)
    with unittest.mock.patch.dict(os.environ, PYTHONMALLOC="malloc"):
        measure("python3 with malloc for every object", ["python3", "-S", "-c", STRINGS], 1, 6)
    return True


def start() -> bool:
    def least(*command: str) -> int:
        return min(lab.run(*command).busy for _ in range(3))

    nothing = least("true")
    return lab.compare("recording true", least("kstrobe", "record", "-o", "x.folded", "--", "true") - nothing,
                       "perf record", least("perf", "record", "-o", "perf.data", "--", "true") - nothing, 0.25)


if __name__ == "__main__":
    lab.main({part.__name__: part for part in (deep, python3, script, javascript, cc1, kprobe, rejected, heap, start)})
