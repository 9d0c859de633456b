#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""The recorder's peak resident memory over a minute of python3, beside perf's."""

import subprocess

import lab

MOST_KB = 24_000


def peak(*profiler: str) -> int:
    with subprocess.Popen(["python3", lab.workload("mixed.py"), "1000s"]) as target:
        output = lab.run(lab.workload("peak"), *profiler, "-p", str(target.pid), "--", "sleep", "60").output
        target.kill()
    return lab.number(r"peak (\d+)", output)


def memory() -> bool:
    theirs = peak("perf", "record", "-e", "cpu-clock", "-F", "999", "--call-graph", "dwarf", "-o", "/dev/null")
    return lab.compare("the recorder's peak kB", peak("kstrobe", "record", "-F", "999"), "perf record, DWARF", theirs,
                       MOST_KB / theirs)


if __name__ == "__main__":
    lab.main({"memory": memory})
