#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""The share of whole user stacks in real programs, beside perf's.

The rule of roots.py judges all three. These programs have one thread each.
"""

import pathlib
import re
import subprocess
import sys
import tempfile

from roots import count_whole, is_root

WORKLOAD = pathlib.Path(__file__).resolve().parent.parent / "workloads" / "real.sh"
PROGRAMS = ["python3", "sqlite3", "xz", "openssl", "gcc", "shell"]
RATE = "499"


def run(directory: str, *command: str) -> str:
    return subprocess.run(command, cwd=directory, check=True, capture_output=True, text=True,
                          errors="replace").stdout


def kstrobe(directory: str, program: str) -> tuple[int, int]:
    run(directory, str(WORKLOAD), program, "kstrobe", "record", "-F", RATE, "-o", "out.folded", "--")
    return count_whole(pathlib.Path(directory, "out.folded"))


def perf(directory: str, program: str, method: str) -> tuple[int, int]:
    run(directory, str(WORKLOAD), program, "perf", "record", "-e", "cpu-clock", "-F", RATE, "-N",
        "-o", "perf.data", "--call-graph", method, "--")
    whole = total = 0
    script = run(directory, "perf", "script", "-i", "perf.data", "--no-inline", "--max-stack", "512",
                 "-F", "comm,ip,dso")
    for sample in script.split("\n\n"):
        user = [(path, int(place, 16)) for place, path in re.findall(r"^\t *(\w+) \((.*)\)$", sample, re.M)
                if int(place, 16) < 1 << 56]
        total += bool(user)
        whole += bool(user) and is_root(*user[-1])
    return whole, total


def main() -> None:
    print(f"{'Whole stacks':12} {'kstrobe':>20} {'perf, dwarf':>20} {'perf -g':>20}", flush=True)
    for program in sys.argv[1:] or PROGRAMS:
        with tempfile.TemporaryDirectory() as directory:
            results = [kstrobe(directory, program), perf(directory, program, "dwarf"),
                       perf(directory, program, "fp")]
        cells = (f"{100 * whole / total:.2f}% of {total}" for whole, total in results)
        print(f"{program:12}", *(f"{cell:>20}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
