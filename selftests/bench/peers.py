#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""One table of kstrobe and its peers on the same programs: the cost of a sample, and the share of whole stacks.

A job stops once its libraries are mapped, and the profiler attaches to it then. So nobody's start-up counts, and
dw_ustack, which reads a process's tables just once, has them all. The cost is found as in cost.py, and a stack is
judged as in wholeness.py.
"""

import _json
import argparse
import contextlib
import dataclasses
import math
import os
import pathlib
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator

import lab
import profilers
import sheet
from profilers import Profiler
from wholeness import Mappings, count_whole

SQL = """create table t as with recursive n(i) as (select 1 union all select i + 1 from n limit {})
    select i, printf('%x', i * 2654435761 % 4294967291) as name, i * 7919 % 1009 as k from n;
    create index by_name on t(name); select count(*) from t a join t b using (name) group by a.k limit 1"""
LUA = """local t, s = {{}}, 0 for i = 1, {} do t[i % 5000 + 1] = ("%x"):format(i * 7919):upper():gsub("A", "b")
    for j = 1, 100 do s = s + j % 7 end end"""
# The seconds of the short job and of the long one. A real clock is noisy, so it gets a longer job and more rounds.
SHORT, LONG, LONG_IF_TIMED = 0.15, 0.5, 1.25
ROUNDS_IF_TIMED = 5
RATES = (profilers.SYSTEMTAP_RATE, profilers.SLOW_RATE, 9999, profilers.FAST_RATE)
# The seconds that a profiler may take to start
PATIENCE = 120


@dataclasses.dataclass
class Program:
    """@command gives the command line for an amount of work, and @trial is an amount that takes a moment.

    It has one thread. @plugins are the libraries that it would open later.
    """
    command: Callable[[int], list[str]]
    trial: int
    plugins: tuple[str, ...] = ()
    highest_rate: int = profilers.FAST_RATE


def cc1(functions: int) -> list[str]:
    source = pathlib.Path(f"{functions}.c")
    source.write_text(lab.run(sys.executable, lab.workload("functions.py"), str(functions)).output)
    return [lab.run("gcc", "-print-prog-name=cc1").output.strip(), "-quiet", "-O2", "-frandom-seed=1", str(source),
            "-o", os.devnull]


PROGRAMS = {
    "deep-fp": Program(lambda rounds: [lab.workload("deep-fp"), str(rounds)], 20_000_000),
    "python3": Program(lambda rounds: [sys.executable, lab.workload("mixed.py"), str(rounds)], 5,
                       plugins=(getattr(_json, "__file__", ""),)),
    "cc1": Program(cc1, 8),
    "sqlite3": Program(lambda rows: ["sqlite3", ":memory:", SQL.format(rows)], 5000),
    "luajit": Program(lambda rounds: ["luajit", "-e", LUA.format(rounds)], 30_000, highest_rate=profilers.SLOW_RATE),
}


def await_stop(job: subprocess.Popen[bytes]) -> None:
    if not os.WIFSTOPPED(os.waitpid(job.pid, os.WUNTRACED)[1]):
        sys.exit(f"{job.args!r} failed")


@contextlib.contextmanager
def held(program: Program, command: list[str]) -> Iterator[subprocess.Popen[bytes]]:
    """With fixed addresses and hashes, a job does the same work each time."""
    preload = " ".join([lab.workload("libhold.so"), *program.plugins])
    with subprocess.Popen(["setarch", "-R", "env", "PYTHONHASHSEED=0", f"LD_PRELOAD={preload}", *command],
                          stdout=subprocess.DEVNULL) as job:
        try:
            await_stop(job)
            yield job
        finally:
            job.kill()


def work(job: subprocess.Popen[bytes]) -> int:
    """Lets a held job run up to its exit, and returns the CPU's busy time."""
    before = lab.busy_time()
    job.send_signal(signal.SIGCONT)
    await_stop(job)
    return lab.busy_time() - before


def alone(program: Program, command: list[str]) -> int:
    with held(program, command) as job:
        return work(job)


def two_lengths(program: Program, long: float) -> list[list[str]]:
    """Doubles the work until it stands out from the program's start, and scales it from there."""
    start = min(alone(program, program.command(1)) for _ in range(2))
    amount = program.trial
    while (busy := alone(program, program.command(1 + amount)) - start) < max(start, SHORT * lab.SECOND) / 2:
        amount *= 2
    return [program.command(math.ceil(seconds * lab.SECOND * amount / busy)) for seconds in (SHORT, long)]


@contextlib.contextmanager
def attached(profiler: Profiler, pid: int, rate: int, log: pathlib.Path) -> Iterator[subprocess.Popen[bytes]]:
    """The output goes to a file, since each write to a pipe would wake this process."""
    deadline = time.monotonic() + PATIENCE
    with log.open("w") as file, subprocess.Popen(profiler.command(pid, rate), stdin=subprocess.PIPE, stdout=file,
                                                 stderr=file) as process:
        try:
            while profiler.ready not in (output := log.read_text(errors="replace")).splitlines():
                if process.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"{profiler.name} did not start: {output[-1000:]}")
                time.sleep(0.1)
            yield process
        finally:
            process.terminate()


@dataclasses.dataclass
class Recording:
    """@busy is the CPU's busy time during the job, and afterwards while a recorder empties its buffers."""
    busy: int
    samples: int
    output: str
    mappings: Mappings


def record(profiler: Profiler, rate: int, program: Program, command: list[str]) -> Recording:
    log = pathlib.Path("log")
    with held(program, command) as job, attached(profiler, job.pid, rate, log) as process:
        busy = work(job)
        mappings = Mappings(job.pid)
        busy += profiler.stop(process)
    output = log.read_text(errors="replace")
    if process.returncode:
        sys.exit(f"{profiler.name} failed: {output[-1000:]}")
    return Recording(busy, profiler.samples(output), output, mappings)


def bearable_rate(kstrobe: Profiler, program: Program, command: list[str]) -> int:
    """The first rate that slows the job by a tenth. A slow machine would do nothing but sample at the highest."""
    limit = 1.1 * alone(program, command)
    return next((rate for rate in RATES[:-1] if rate >= program.highest_rate or
                 record(kstrobe, rate, program, command).busy > limit), RATES[-1])


@dataclasses.dataclass
class Series:
    """The rounds of one profiler on one program."""
    profiler: Profiler
    program: Program
    rate: int
    samples: int = 0
    whole: int = 0
    costs: list[float] = dataclasses.field(default_factory=list)

    def add_round(self, commands: list[list[str]], more_work: int) -> None:
        """@more_work is the busy time by which the two jobs differ when they run alone."""
        profiler = self.profiler
        if not profiler.is_in_page_cache:
            record(profiler, self.rate, self.program, self.program.command(self.program.trial))
            profiler.is_in_page_cache = True
        short, long = (record(profiler, self.rate, self.program, command) for command in commands)
        samples = long.samples - short.samples
        # A slow machine skips some periods, which does not change the cost of the others.
        if samples < max(self.rate * more_work / lab.SECOND / 10, 1):
            sys.exit(f"{profiler.name} took too few samples: {short.samples} and then {long.samples}")
        self.costs.append((long.busy - short.busy - more_work) / samples)
        if not self.samples:
            self.samples = long.samples
            self.whole = count_whole(profiler.outermost(long.output, long.mappings), set())

    def row(self) -> sheet.Row:
        return sheet.Row(self.profiler.name, self.rate, self.samples, sheet.figure_of(self.costs),
                         100 * self.whole / self.samples)


def measure(name: str, found: list[Profiler], table: sheet.Sheet) -> None:
    """The profilers take turns in each round, so a drift of the machine's speed affects them alike."""
    program = PROGRAMS[name]
    commands = two_lengths(program, LONG if table.counts_instructions else LONG_IF_TIMED)
    highest = program.highest_rate if table.counts_instructions else bearable_rate(found[0], program, commands[1])
    allowed = int(sheet.contents(pathlib.Path("/proc/sys/kernel/perf_event_max_sample_rate")) or highest)
    ours, *peers = (Series(profiler, program, min(profiler.rate, highest, allowed)) for profiler in found)
    failed = []
    for _ in range(table.rounds):
        more_work = alone(program, commands[1]) - alone(program, commands[0])
        ours.add_round(commands, more_work)
        for peer in list(peers):
            try:
                peer.add_round(commands, more_work)
            except SystemExit as failure:
                print(failure, file=sys.stderr)
                peers.remove(peer)
                failed.append(peer.profiler.name)
    table.add(name, [series.row() for series in (ours, *peers)], failed)


def files_of(program: Program) -> set[str]:
    with held(program, program.command(1)) as job:
        work(job)
        return Mappings(job.pid).files()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", metavar="PROGRAM", help=f"any of {', '.join(PROGRAMS)}")
    parser.add_argument("--instructions", action="store_true", help="the clock counts instructions, so one round will do")
    parser.add_argument("--systemtap", metavar="MODULE", help="the absolute path of what stap has built")
    parser.add_argument("--stap-arguments", action="store_true", help="only print those that build it, one on each line")
    parser.add_argument("--origin", default="", help="what kstrobe was built from, for the heading")
    arguments = parser.parse_args()
    for name in set(arguments.programs) - set(PROGRAMS):
        parser.error(f"there is no program '{name}'; the programs are {' '.join(PROGRAMS)}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        os.sched_setaffinity(0, {0})
        chosen = arguments.programs or list(PROGRAMS)
        names = [name for name in chosen if shutil.which(PROGRAMS[name].command(1)[0])]
        if not names:
            sys.exit(f"found no {' or '.join(chosen)} to profile")
        if arguments.stap_arguments:
            files = {file for name in names for file in files_of(PROGRAMS[name])}
            print(*profilers.systemtap_arguments(files), sep="\n")
            return
        found, missing = profilers.find(arguments.systemtap)
        missing += [f"{name} is not installed." for name in chosen if name not in names]
        table = sheet.Sheet(arguments.instructions, 1 if arguments.instructions else ROUNDS_IF_TIMED)
        table.begin(arguments.origin, found, missing)
        for name in names:
            try:
                measure(name, found, table)
            except SystemExit as failure:
                print(failure, file=sys.stderr)
                table.add(name, [], ["kstrobe"])
        table.end()
    sys.exit(bool(table.failures))


if __name__ == "__main__":
    main()
