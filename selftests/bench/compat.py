#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Debian's 32-bit programs: the share of whole user stacks, beside perf's.

usage: compat.py [ROOT | PROGRAM]...

wholeness.py has the rule. The programs run outside their root, so nothing finds its debug files unless told.
"""

import os
import pathlib
import sys
import tempfile

from wholeness import commonest_mark, count_whole, kstrobe, perf, run

REAL = str(pathlib.Path(__file__).resolve().parent.parent / "workloads" / "real.sh")
# In an emulator, perf takes minutes to unwind the samples of a higher rate.
PERF_RATE = "199"
PROGRAMS = ("xz", "python3", "sqlite3", "openssl", "busybox")


def chosen(names: list[str]) -> list[str]:
    return [name for name in names if name in sys.argv[1:]] or names


def measure(root: pathlib.Path, directory: str) -> None:
    libraries = [path for name in ("ld-linux*", "libc.so.6", "libm.so.6") for path in root.glob(f"usr/lib/*/{name}")]
    run(directory, "kstrobe", "table", "--sysroot", str(root), "-o", "tables",
        *(f"/{path.relative_to(root)}" for path in libraries))
    for program in chosen(list(PROGRAMS)):
        launcher = ["env", f"PATH={root}/usr/bin:{os.environ['PATH']}", REAL, program]
        # For i386, perf's copies of the stack give it no user frames, and make Linux 6.1 warn.
        by_dwarf = perf(directory, launcher, "dwarf", PERF_RATE) if root.name != "i386" else []
        results = [kstrobe(directory, launcher), kstrobe(directory, launcher, "--tables", "tables"),
                   by_dwarf, perf(directory, launcher, "fp", PERF_RATE)]
        cells = (f"{100 * count_whole(frames, set()) / max(len(frames), 1):.2f}% of {len(frames)}" for frames in results)
        print(f"{root.name} {program}".ljust(14), *(f"{cell:>20}" for cell in cells), commonest_mark(results[0]), flush=True)


def main() -> None:
    print(f"{'Whole stacks':14} {'kstrobe':>20} {'with --tables':>20} {'perf, dwarf':>20} {'perf -g':>20}", flush=True)
    for name in chosen(sorted(os.listdir("/run/compat"))):
        with tempfile.TemporaryDirectory() as directory:
            measure(pathlib.Path("/run/compat", name), directory)


if __name__ == "__main__":
    main()
