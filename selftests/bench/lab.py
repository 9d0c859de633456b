# SPDX-License-Identifier: GPL-2.0-only
"""What the benchmarks of cost share: running a job on one CPU, and timing all that the CPU did.

Figures are nanoseconds. Under "tools/vm --icount", a nanosecond is an instruction.
"""

import dataclasses
import os
import pathlib
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable

WORKLOADS = pathlib.Path(__file__).resolve().parent.parent / "workloads"
RATE = "9999"
SECOND = 1_000_000_000
# Samples of the loader, and of exit
START_UP = 200


def workload(name: str) -> str:
    return str(WORKLOADS / name)


def number(pattern: str, text: str) -> int:
    match = re.search(pattern, text, re.S)
    if not match:
        sys.exit(f"found no {pattern} in: {text}")
    return int(match[1])


def busy_time(timer_list: str = "/proc/timer_list") -> int:
    """Of CPU 0: tasks, interrupts and kernel threads alike."""
    timers = pathlib.Path(timer_list).read_text()
    return number(r"now at (\d+)", timers) - number(r"idle_sleeptime *: (\d+)", timers) - \
        number(r"iowait_sleeptime *: (\d+)", timers)


@dataclasses.dataclass
class Run:
    busy: int
    output: str


def run(*command: str) -> Run:
    os.sched_setaffinity(0, {0})
    before = busy_time()
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                            env=dict(os.environ, PYTHONHASHSEED="0"))
    busy = busy_time() - before
    if result.returncode:
        sys.exit(f"{' '.join(command)} failed: {result.stdout}")
    return Run(busy, result.stdout)


@dataclasses.dataclass
class Tally:
    """What a recording took and gave."""
    samples: float = 0
    record: float = 0
    report: float = 0
    size: float = 0


Profiler = Callable[[list[str]], Tally]


def kstrobe(*options: str, whole: str) -> Profiler:
    """Fails unless nearly all the stacks match @whole."""
    def profile(job: list[str]) -> Tally:
        record = run("kstrobe", "record", *options, "-o", "kstrobe.data", "--", *job)
        report = run("kstrobe", "report", "kstrobe.data", "-o", "out.txt")
        run("kstrobe", "report", "kstrobe.data", "-o", "out.folded")
        stacks = [line.rsplit(" ", 1) for line in pathlib.Path("out.folded").read_text().splitlines()]
        samples = sum(int(count) for _, count in stacks)
        if number(r"(\d+) lost", record.output):
            sys.exit(f"kstrobe lost samples: {record.output}")
        if sum(int(count) for stack, count in stacks if re.search(whole, stack)) < 0.98 * samples - START_UP:
            sys.exit(f"kstrobe's stacks do not match {whole}: {record.output}")
        return Tally(samples, record.busy, report.busy, os.path.getsize("kstrobe.data"))
    return profile


def kstrobe_without_samples(*options: str) -> Profiler:
    def profile(job: list[str]) -> Tally:
        record = run("kstrobe", "record", *options, "-o", "out.folded", "--", *job)
        if os.path.getsize("out.folded"):
            sys.exit(f"kstrobe took samples: {record.output}")
        return Tally(record=record.busy)
    return profile


def kstrobe_heap(option: str) -> Profiler:
    def profile(job: list[str]) -> Tally:
        record = run("kstrobe", "record", option, "-o", "kstrobe.data", "--", *job)
        if number(r"(\d+) lost", record.output):
            sys.exit(f"kstrobe lost samples: {record.output}")
        if ";_start;" not in run("kstrobe", "report", "kstrobe.data", "--format", "folded", "-o", "-").output:
            sys.exit(f"kstrobe saw no allocation: {record.output}")
        return Tally(record=record.busy)
    return profile


def heaptrack(job: list[str]) -> Tally:
    record = run("heaptrack", "-o", "heaptrack", *job)
    if not number(r"allocations:\s+(\d+)", record.output):
        sys.exit(f"heaptrack saw no allocation: {record.output}")
    return Tally(record=record.busy)


def perf(*options: str, reports: bool = False) -> Profiler:
    """Counts from the job's start, since perf's own start-up is long and never twice the same."""
    def profile(job: list[str]) -> Tally:
        run("perf", "record", *options, "-N", "-B", "--no-bpf-event", "-o", "perf.data", "--",
            "sh", "-c", 'cat /proc/timer_list >began && exec "$@"', "sh", *job)
        record = busy_time() - busy_time("began")
        stats = run("perf", "report", "--stats", "-i", "perf.data").output
        if "LOST events" in stats:
            sys.exit(f"perf record {' '.join(options)} lost samples")
        report = run("sh", "-c", "perf report --stdio -i perf.data >/dev/null").busy if reports else 0
        samples = number(r"SAMPLE events: +(\d+)", stats) if "SAMPLE" in stats else 0
        tally = Tally(samples, record, report, os.path.getsize("perf.data"))
        os.remove("perf.data")
        return tally
    return profile


def py_spy(program: str) -> Profiler:
    """It stops the job for each sample, and cannot keep up with a higher rate."""
    def profile(job: list[str]) -> Tally:
        # It fails if the job ends before it has looked for the last time.
        record = run("sh", "-c", '"$@" || true', "sh", program, "record", "--native", "--rate", "199", "--format", "raw",
                     "-o", "spy.folded", "--", *job)
        return Tally(sum(map(int, re.findall(r"Samples: (\d+)", record.output))), record.busy)
    return profile


class Job:
    """A fixed job in two lengths. Their difference has no start-up and no exit in it.

    @command gives the command line for an amount of work. The least amount fills the page cache.
    """

    def __init__(self, command: Callable[[int], list[str]], short: int, long: int) -> None:
        self.least, self.short, self.long = command(1), command(short), command(long)
        run(*self.least)
        self.alone = run(*self.long).busy - run(*self.short).busy

    def added_by(self, profiler: Profiler) -> float:
        """Returns what the profiler adds to the work by which the two lengths differ."""
        profiler(self.least)
        return profiler(self.long).record - profiler(self.short).record - self.alone

    def each_sample(self, profiler: Profiler) -> Tally:
        profiler(self.least)
        short, long = profiler(self.short), profiler(self.long)
        samples = long.samples - short.samples
        return Tally(samples, (long.record - short.record - self.alone) / samples,
                     (long.report - short.report) / samples, (long.size - short.size) / samples)


def timed_job(command: list[str], trial: int, short: float, long: float) -> Job:
    """For a command whose last argument is its rounds. The lengths are in seconds."""
    run(*command, "1")
    rounds = trial * SECOND / (run(*command, str(trial + 1)).busy - run(*command, "1").busy)
    return Job(lambda amount: [*command, str(amount)], int(rounds * short), int(rounds * long))


def main(parts: dict[str, Callable[[], bool]]) -> None:
    """Runs the parts that the arguments name, or all. Each says whether it met its bars."""
    unknown = set(sys.argv[1:]) - set(parts)
    if unknown:
        sys.exit(f"there is no part '{unknown.pop()}'; the parts are {' '.join(parts)}")
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        results = [parts[name]() for name in sys.argv[1:] or parts]
    sys.exit(not all(results))


def compare(name: str, ours: float, peer: str, theirs: float, must: float) -> bool:
    met = ours <= must * theirs
    print(f"{name}: {ours:,.0f}; {peer}: {theirs:,.0f}; ratio {ours / theirs:.3f} (1/{theirs / ours:.1f}),"
          f" {'within' if met else 'OVER'} {must:.3f}", flush=True)
    return met
