# SPDX-License-Identifier: GPL-2.0-only
"""Prints the table of peers.py as plain text, with all that a reader elsewhere needs. It has no host or user name."""

import dataclasses
import math
import os
import pathlib
import platform
import re
import statistics
import textwrap

from profilers import Profiler

WIDTH = 80
CPU = pathlib.Path("/sys/devices/system/cpu")
METHOD = """A fixed job runs on CPU 0 in two lengths, alone and under each profiler. A sample's cost is the busy time that
    the profiler adds to the longer job beyond the shorter, divided by the further samples. kstrobe takes kernel and user
    stacks, names them and writes a file. perf writes a file. bpftrace and SystemTap count user stacks in a map. No
    report is counted. A stack is whole if its outermost frame is an ELF entry point."""


@dataclasses.dataclass
class Figure:
    """The median of the rounds, and their median distance from it."""
    value: float
    spread: float

    def is_below(self, other: "Figure") -> bool:
        return self.value + self.spread < other.value - other.spread


def figure_of(values: list[float]) -> Figure:
    middle = statistics.median(values)
    return Figure(middle, statistics.median(abs(value - middle) for value in values))


@dataclasses.dataclass
class Row:
    profiler: str
    rate: int
    samples: int
    cost: Figure
    whole: float

    def is_cheaper(self, other: "Row") -> bool:
        return self.cost.is_below(other.cost)

    def is_more_complete(self, other: "Row") -> bool:
        """By more than twice the standard error, since the two have sampled different moments."""
        both = (self.whole * self.samples + other.whole * other.samples) / (self.samples + other.samples)
        return self.whole - other.whole > 2 * math.sqrt(abs(both * (100 - both)) * (1 / self.samples + 1 / other.samples))

    def is_better(self, other: "Row") -> bool:
        return self.is_cheaper(other) and not other.is_more_complete(self)


def contents(path: pathlib.Path) -> str:
    return path.read_text(errors="replace").strip("\0\n ") if path.exists() else ""


def machine() -> str:
    """An arm64 CPU has no name, so its maker's and its part's numbers stand for one."""
    fields = re.findall(r"^(model name|CPU implementer|CPU part)\s*: (.*)", contents(pathlib.Path("/proc/cpuinfo")), re.M)
    first = {name: " ".join(value.split()) for name, value in reversed(fields)}
    model = first.get("model name") or ", ".join(f"{name} {value}" for name, value in sorted(first.items()))
    board = contents(pathlib.Path("/sys/firmware/devicetree/base/model")) or \
        " ".join(contents(pathlib.Path("/sys/class/dmi/id", name)) for name in ("sys_vendor", "product_name")).strip()
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    governor = contents(CPU / "cpu0/cpufreq/scaling_governor") or "none"
    return "; ".join(filter(None, [board, model, f"CPUs: {os.cpu_count()}", f"{memory:.1f} GiB", f"governor: {governor}"]))


def kernel() -> str:
    clock = contents(pathlib.Path("/sys/devices/system/clocksource/clocksource0/current_clocksource"))
    return f"{platform.release()} {platform.machine()}; {platform.version()}; clock source: {clock}"


def system() -> str:
    names = re.findall(r'^PRETTY_NAME="?([^"\n]*)', contents(pathlib.Path("/etc/os-release")), re.M)
    return "; ".join([*names, f"load {os.getloadavg()[0]:.2f}"])


def paragraph(title: str, text: str) -> None:
    print(textwrap.fill(" ".join(text.split()), WIDTH, initial_indent=f"{title:10}", subsequent_indent=" " * 10,
                        break_on_hyphens=False), flush=True)


class Sheet:
    def __init__(self, counts_instructions: bool, rounds: int) -> None:
        self.counts_instructions, self.rounds = counts_instructions, rounds
        self.rows: dict[str, list[Row]] = {}
        self.failures: list[str] = []

    def begin(self, origin: str, profilers: list[Profiler], missing: list[str]) -> None:
        versions = list(dict.fromkeys(f"{profiler.name.split()[0]} {profiler.version}" for profiler in profilers))
        versions[0] += f" ({origin})" if origin else ""
        paragraph("Machine", machine())
        paragraph("Kernel", kernel())
        paragraph("System", system())
        paragraph("Versions", ", ".join(versions))
        paragraph("Method", METHOD)
        paragraph("Costs", "Emulated instructions for each sample, which leave out cache misses." if self.counts_instructions else
                  f"Nanoseconds for each sample: the median of {self.rounds} rounds, +- their median distance from it.")
        if missing:
            paragraph("Left out", " ".join(missing))
        print(f"\n{'':25} {'Hz':>6} {'samples':>7} {'cost':>18} {'ratio':>7} {'whole':>8}", flush=True)

    def line(self, row: Row, ours: Row) -> str:
        cost = f"{row.cost.value:,.0f}" + (f" +-{row.cost.spread:,.0f}" if self.rounds > 1 else "")
        ratio = f"{ours.cost.value / row.cost.value:.2f}" if row is not ours and min(ours.cost.value, row.cost.value) > 0 else ""
        return f"  {row.profiler:23} {row.rate:6,} {row.samples:7,} {cost:>18}{'*' if row.is_cheaper(ours) else ' '}" \
            f"{ratio:>7} {row.whole:7.2f}%{'*' if row.is_more_complete(ours) else ''}"

    def add(self, program: str, rows: list[Row], failed: list[str]) -> None:
        """The first row is kstrobe's. @failed names the profilers that have none."""
        if len(rows) > 1:
            self.rows[program] = rows
        self.failures += [f"{name} on {program}" for name in failed]
        print(program, *(self.line(row, rows[0]) for row in rows), *(f"  {name:23} failed" for name in failed),
              sep="\n", flush=True)

    def print_verdicts(self) -> None:
        print("\nThe ratio is kstrobe's cost to the peer's.\nA star marks where a peer is ahead by more than the noise.")
        for leads, quality in ((Row.is_cheaper, "cheaper"), (Row.is_more_complete, "more complete"),
                               (Row.is_better, "both cheaper and as complete")):
            programs = [program for program, (ours, *peers) in self.rows.items() if any(leads(row, ours) for row in peers)]
            print(textwrap.fill(f"A peer is {quality} on {', '.join(programs)}." if programs else f"No peer is {quality}.", WIDTH))
        if any(row.cost.spread > row.cost.value / 10 for rows in self.rows.values() for row in rows):
            print("Some costs vary by more than a tenth, so the noise may hide a peer's lead.")

    def end(self) -> None:
        if self.rows:
            self.print_verdicts()
        else:
            print("\nNo peer was measured.")
        if self.failures:
            print(textwrap.fill(f"That leaves out {', '.join(self.failures)}, which failed.", WIDTH, break_on_hyphens=False))
