#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""The distinct cache lines that the handler of a sample touches, beside perf's. A cold sample misses on all of them.

usage: caches.py [PART]...
"""

import collections
import os
import pathlib

import lab
import meter

CLOCK = ("-e", "cpu-clock", "-F", lab.RATE)
DWARF = ("--call-graph", "dwarf", "-m", "32M")
# A function that touches fewer lines than this for each sample is not listed.
LEAST_LINES = 0.5


def describe(reading: meter.Reading) -> str:
    parts = ", ".join(f"{reading.lines_of(kind):.0f} of {title}" for kind, title in meter.KINDS.items())
    return f"{reading.lines_of(*meter.KINDS):.0f} lines ({parts}) in {reading.instructions / reading.samples:,.0f} instructions"


def ours(name: str, job: list[str], *options: str) -> float:
    with meter.measure(meter.KSTROBE_TICK) as reading:
        lab.run("kstrobe", "record", *CLOCK, *options, "-o", "kstrobe.data", "--", *job)
    print(f"a sample of {name}: {describe(reading)}")
    for kind, title in meter.KINDS.items():
        counts: collections.Counter[str] = collections.Counter()
        for address, count in reading.lines[kind].items():
            counts[meter.function_at(address)] += count
        shares = ((function, count / reading.samples) for function, count in counts.most_common())
        print(f"  {title}: {'; '.join(f'{function} {lines:.1f}' for function, lines in shares if lines >= LEAST_LINES)}")
    return reading.lines_of(*meter.KINDS)


def theirs(job: list[str], *options: str) -> float:
    with meter.measure(meter.PERF_TICK) as reading:
        lab.run("perf", "record", *CLOCK, *options, "-N", "-B", "--no-bpf-event", "-o", "perf.data", "--", *job)
    os.remove("perf.data")
    print(f"  perf record {' '.join(options[:-2])}: {describe(reading)}", flush=True)
    return reading.lines_of(*meter.KINDS)


def deep() -> bool:
    return ours("deep", [lab.workload("deep"), "40000000"]) < theirs([lab.workload("deep-fp"), "10000000"], "-g", "-m", "4M")


def python3() -> bool:
    command = ["python3", lab.workload("mixed.py")]
    return ours("python3", [*command, "0.5s"], "--no-scripts") < theirs([*command, "0.1s"], *DWARF)


def cc1() -> bool:
    def job(functions: int) -> list[str]:
        pathlib.Path("job.c").write_text(lab.run("python3", lab.workload("functions.py"), str(functions)).output)
        return [lab.run("gcc", "-print-prog-name=cc1").output.strip(), "-quiet", "-O2", "-frandom-seed=1", "job.c",
                "-o", os.devnull]

    return ours("cc1", job(40)) < theirs(job(4), *DWARF)


if __name__ == "__main__":
    lab.main({part.__name__: part for part in (deep, python3, cc1)})
