#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""The whole cost of a sample of deep, beside perf's: the slowdown of a fixed job, by sample.

It runs on one CPU, so the recorder's work slows the job too. Under "tools/vm --icount", a
nanosecond is an instruction.
"""

import pathlib
import re
import subprocess
import sys
import tempfile

WORKLOADS = pathlib.Path(__file__).resolve().parent.parent / "workloads"
RATE = "9999"
LIMIT = 1.2
MOST_BYTES = 16
# Long enough to wrap kstrobe's ring, of 4 MiB at the most, ten times
JOB_NS = 12.5e9


def run(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["taskset", "-c", "0", *command], check=True, capture_output=True, text=True)


def number(pattern: str, text: str) -> int:
    match = re.search(pattern, text)
    if not match:
        sys.exit(f"found no {pattern} in: {text}")
    return int(match[1])


class Job:
    def __init__(self, program: str, nanoseconds: float) -> None:
        path, trial = str(WORKLOADS / program), 20_000_000
        run(path, str(trial))
        rounds = trial * nanoseconds / number(r"ns (\d+)", run(path, str(trial)).stdout)
        self.command = [path, str(int(rounds))]
        self.alone = number(r"ns (\d+)", run(*self.command).stdout)

    def cost(self, profiler: str, output: str, samples: int, lost: bool) -> float:
        if lost:
            sys.exit(f"{profiler} lost samples")
        return (number(r"ns (\d+)", output) - self.alone) / samples


def kstrobe(job: Job, directory: str) -> tuple[float, float]:
    """The cost of a sample, and its bytes."""
    capture, folded = pathlib.Path(directory, "kstrobe.data"), pathlib.Path(directory, "out.folded")
    result = run("kstrobe", "record", "-F", RATE, "-o", str(capture), "--", *job.command)
    run("kstrobe", "report", str(capture), "-o", str(folded))
    stacks = [line.rsplit(" ", 1) for line in folded.read_text().splitlines()]
    whole = sum(int(count) for stack, count in stacks if re.search(r";_start;.*;h3;.*;a0;leaf", stack))
    if whole < 0.99 * number(r"(\d+) samples", result.stderr):
        sys.exit("the samples are not whole")
    return (job.cost("kstrobe", result.stdout, whole, number(r"(\d+) lost", result.stderr) > 0),
            capture.stat().st_size / whole)


def perf(job: Job, directory: str, method: str, ring: str) -> tuple[float, float]:
    data = str(pathlib.Path(directory, "perf.data"))
    result = run("perf", "record", "-e", "cpu-clock", "-F", RATE, "-N", "-o", data, "--call-graph", method,
                 "-m", ring, "--", *job.command)
    stats = run("perf", "report", "--stats", "-i", data).stdout
    samples = number(r"SAMPLE events: +(\d+)", stats)
    return (job.cost(f"perf, by {method},", result.stdout, samples, "LOST events" in stats),
            pathlib.Path(data).stat().st_size / samples)


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        ours = kstrobe(Job("deep", JOB_NS), directory)
        pointers = perf(Job("deep-fp", JOB_NS), directory, "fp", "4M")
        dwarf = perf(Job("deep", JOB_NS / 10), directory, "dwarf", "16M")

    print(f"{'A sample of deep':38} {'cost':>6} {'bytes':>7}  kstrobe's ratio")
    for name, (cost, size) in (("kstrobe record, by table", ours), ("perf record -g, with frame pointers", pointers),
                               ("perf record --call-graph dwarf", dwarf)):
        print(f"{name:38} {cost:6.0f} {size:7.1f}  {ours[0] / cost:.2f}")
    if ours[0] > LIMIT * pointers[0]:
        sys.exit(f"a sample costs more than {LIMIT} times perf's")
    if ours[1] > MOST_BYTES:
        sys.exit(f"a sample takes more than {MOST_BYTES} bytes")


if __name__ == "__main__":
    main()
