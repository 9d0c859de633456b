#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""What a sample costs as the CPUs grow in number, and how many of them one recorder keeps up with.

CPU 0 has the recorder to itself, and each other CPU has a python3 of its own. "many" needs a guest with 64 CPUs. It leaves
its figures for "one", which needs two. Both count instructions. "sharing" needs only the 64 CPUs.

usage: cpus.py PART...
"""

import contextlib
import ctypes
import importlib
import os
import pathlib
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator

import lab
import meter

WORKERS = 63
RATE = 999
ROUNDS = 2
LEAST_CPUS = 256
MOST_GROWTH = 1.25
MOST_WAKE_UPS = 0.01
# In this many seconds without a sample, the recorder finishes its work.
REST = 0.6
FIGURES = meter.SHARE / "cpus.figures"


def touch_stack() -> None:
    """After a fork, an arm64 CPU that cannot mark pages as accessed faults on each that is only read, and samples are slow."""
    for start, end in re.findall(r"(?m)^(\w+)-(\w+) .*\[stack\]$", pathlib.Path("/proc/self/maps").read_text()):
        ctypes.string_at(int(start, 16), int(end, 16) - int(start, 16))


def work(cpu: int, orders: int, replies: int) -> None:
    """Does as many rounds as each byte of @orders says."""
    mixed = importlib.import_module("mixed")
    os.sched_setaffinity(0, {cpu})
    touch_stack()
    while rounds := os.read(orders, 1)[0]:
        mixed.work(str(rounds))
        os.write(replies, b".")
    os._exit(0)


@contextlib.contextmanager
def recording(nr_workers: int, rate: int) -> Iterator[Callable[[int], None]]:
    """Gives a function that has each worker do so many rounds."""
    def do(rounds: int) -> None:
        for _, orders in pipes:
            os.write(orders, bytes([rounds]))
        for _ in workers:
            os.read(replies, 1)
        time.sleep(REST)

    sys.path.append(str(lab.WORKLOADS))
    importlib.import_module("mixed")
    os.sched_setaffinity(0, {0})
    replies, replier = os.pipe()
    pipes = [os.pipe() for _ in range(nr_workers)]
    workers = []
    for cpu, (orders, _) in enumerate(pipes, 1):
        workers.append(os.fork())
        if not workers[-1]:
            work(cpu, orders, replier)
    command = ["kstrobe", "record", "-F", str(rate), "--max-rate", "100000", "--cpu-share", "90", "--no-scripts", "-C", f"1-{nr_workers}",
               "-p", ",".join(map(str, workers)), "--", "sh", "-c", "echo; read -r _"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          text=True) as recorder:
        assert recorder.stdout
        recorder.stdout.readline()
        yield do
        summary = recorder.communicate("\n")[1]
    for _, orders in pipes:
        os.write(orders, bytes(1))
    if recorder.returncode or "the ring was full" in summary or lab.number(r"(\d+)\.\d+% of user stacks whole", summary) < 99:
        sys.exit(f"the recorder did not keep up: {summary}")


def measure(do: Callable[[int], None], rounds: int) -> meter.Reading:
    with meter.measure(meter.KSTROBE_TICK) as reading:
        do(rounds)
    return reading


def shares_no_line(reading: meter.Reading) -> bool:
    """The rare sample that fills a quarter of its ring wakes the reader, of which there is only one. It puts an irq_work on a list."""
    wake_ups = sum(count for function, count in reading.shared.items() if re.search("irq_work|llist_add", function))
    print(f"in {reading.samples:,} samples of {WORKERS} CPUs, {reading.shared.total()} stores take a line back from another CPU,"
          f" and {wake_ups} of those wake the reader", *(f"({function} {count})" for function, count in reading.shared.most_common()))
    return reading.shared.total() == wake_ups <= MOST_WAKE_UPS * reading.samples


def many() -> bool:
    with recording(WORKERS, RATE) as do:
        do(ROUNDS)
        reading = measure(do, ROUNDS)
    handler, recorder = reading.instructions / reading.samples, reading.cpus[0] / reading.samples
    FIGURES.write_text(f"{reading.samples} {handler} {recorder}")
    served = lab.SECOND / RATE / recorder
    print(f"on a core that runs one instruction each nanosecond, the recorder keeps up with {served:,.0f} CPUs at {RATE} Hz,"
          f" {'at least' if served >= LEAST_CPUS else 'UNDER'} {LEAST_CPUS}")
    return shares_no_line(reading) and served >= LEAST_CPUS


def one() -> bool:
    """An emulator's CPUs take turns, so a sample of many stands for less work. One CPU is sampled as densely here.

    The handler is measured once it has seen as much as each of many, and the recorder once it has seen as much as all.
    """
    samples, handler, recorder = map(float, FIGURES.read_text().split())
    job = lab.Job(lambda rounds: ["python3", lab.workload("mixed.py"), str(rounds)], 1, 1 + ROUNDS)
    with recording(1, int(samples / WORKERS / job.alone * lab.SECOND)) as do:
        do(ROUNDS)
        early = measure(do, ROUNDS)
        do((WORKERS - 2) * ROUNDS)
        late = measure(do, WORKERS * ROUNDS)
    handler_alone, recorder_alone = early.instructions / early.samples, late.cpus[0] / late.samples
    print(f"the handler and the recorder take {handler:,.0f} and {recorder:,.0f} for a sample of {WORKERS} CPUs,"
          f" and {handler_alone:,.0f} and {recorder_alone:,.0f} for a sample of one")
    return lab.compare(f"a sample of {WORKERS} CPUs", handler + recorder, "of one", handler_alone + recorder_alone, MOST_GROWTH)


def sharing() -> bool:
    with recording(WORKERS, RATE) as do:
        do(1)
        return shares_no_line(measure(do, 1))


if __name__ == "__main__":
    lab.main({part.__name__: part for part in (many, one, sharing)})
