#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""The costs that have no peer: Java, bystanders, interrupts, and a crowded machine.

usage: burden.py [PART]...
"""

import importlib
import mmap
import os
import pathlib
import resource
import shutil
import subprocess
import sys

import lab

CHORES = {"fork": "fork and exit", "exec": "fork, exec and exit", "data": "mmap and munmap of data",
          "code": "mmap and munmap of code"}
# The most instructions for a sample of Java, and with interrupts off at the default depth
JAVA = 7000
PAUSE = 60_000


def within(title: str, count: float, most: int) -> bool:
    print(f"{title}: {count:,.0f}, {'within' if count <= most else 'OVER'} {most:,}", flush=True)
    return count <= most


def java() -> bool:
    job = ["java", "-Xbatch", "-XX:+UseSerialGC", "-cp", lab.workload("java"), "Deep"]
    alone = lab.number(r"ns (\d+)", lab.run(*job).output)
    slowed = lab.number(r"ns (\d+)", lab.run("kstrobe", "record", "-F", lab.RATE, "--", *job).output)
    lab.run("kstrobe", "report", "-o", "out.folded")
    samples = slowed * int(lab.RATE) / lab.SECOND
    lines = pathlib.Path("out.folded").read_text().splitlines()
    whole = sum(int(line.rsplit(" ", 1)[1]) for line in lines if "Deep.main" in line and line.count("Deep.descend") == 32)
    return within("a sample of 32 compiled Java frames", (slowed - alone) / samples, JAVA) and whole > 0.98 * samples


def bystander() -> bool:
    def chores(*before: str) -> dict[str, int]:
        output = lab.run(*before, "setarch", "-R", lab.workload("chores")).output
        return {name: lab.number(name + r" (\d+)", output) for name in CHORES}

    chores()
    lab.run("rmmod", "kstrobe")
    unloaded = chores()
    lab.run("modprobe", "kstrobe")
    idle = chores()
    with subprocess.Popen(["sleep", "1000"]) as target:
        outside = chores("kstrobe", "record", "-F", "1", "-p", str(target.pid), "--")
        target.kill()
    for name, title in CHORES.items():
        print(f"{title}: {unloaded[name]:,}; with the module idle {idle[name] - unloaded[name]:+,};"
              f" outside a session's target {outside[name] - unloaded[name]:+,}")
    return all(idle[name] < 1.02 * unloaded[name] for name in CHORES)


def pauses() -> bool:
    def longest(depth: int, *profiler: str) -> int:
        return lab.number(r"ns (\d+)", lab.run(*profiler, lab.workload("pauses"), str(depth)).output)

    print(f"the longest interrupt with no session: {longest(512):,}")
    print(f"at a depth of 16384: {longest(16384, 'kstrobe', 'record', '-F', '499', '--max-depth', '16384', '--'):,}")
    return within("at a depth of 512", longest(512, "kstrobe", "record", "-F", "499", "--"), PAUSE)


def sample_among(processes: int, mappings: int, tables: int) -> float:
    """The targets are this process, with its mappings and their tables, and that many others."""
    sys.path.append(str(lab.WORKLOADS))
    mixed = importlib.import_module("mixed")
    others = [subprocess.Popen(["sleep", "1000"]) for _ in range(processes)]
    files = [open(shutil.copy(lab.workload("libone.so"), f"{tables}-{i}.so"), "rb") for i in range(tables)]
    mapped = [mmap.mmap(files[i % tables].fileno(), 0, prot=mmap.PROT_READ | mmap.PROT_EXEC) for i in range(mappings)]
    targets = ",".join(str(pid) for pid in [os.getpid(), *(other.pid for other in others)])

    def profile(job: list[str]) -> lab.Tally:
        before = lab.busy_time()
        command = ["kstrobe", "record", "-F", lab.RATE, "--no-scripts", "-p", targets,
                   "--", "sh", "-c", "echo; read -r _"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                              text=True) as recorder:
            assert recorder.stdout
            recorder.stdout.readline()
            mixed.work(job[0])
            summary = recorder.communicate("\n")[1]
        return lab.Tally(lab.number(r"(\d+) samples", summary), lab.busy_time() - before)

    def alone(rounds: str) -> int:
        before = lab.busy_time()
        mixed.work(rounds)
        return lab.busy_time() - before

    profile(["10"])
    short, long = profile(["20"]), profile(["120"])
    cost = (long.record - short.record - alone("120") + alone("20")) / (long.samples - short.samples)
    for mapping in mapped:
        mapping.close()
    for file in files:
        file.close()
    for other in others:
        other.kill()
        other.wait()
    return cost


def crowd() -> bool:
    os.sched_setaffinity(0, {0})
    # Python keeps a descriptor for each mapping.
    resource.setrlimit(resource.RLIMIT_NOFILE, (4096, 4096))
    few, many = sample_among(30, 300, 30), sample_among(300, 3000, 300)
    return lab.compare("a sample of python3 among 300 processes, 3,000 mappings and 300 tables", many,
                       "among a tenth of each", few, 1.15)


if __name__ == "__main__":
    lab.main({part.__name__: part for part in (java, bystander, pauses, crowd)})
