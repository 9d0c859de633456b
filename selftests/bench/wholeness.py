#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""The share of whole user stacks in real programs, beside perf's.

One rule judges all three: a stack is whole if its outermost frame lies within 64 bytes of an
ELF file's entry point. These programs have one thread each.
"""

import functools
import pathlib
import re
import struct
import subprocess
import sys
import tempfile

WORKLOAD = pathlib.Path(__file__).resolve().parent.parent / "workloads" / "real.sh"
PROGRAMS = ["python3", "sqlite3", "xz", "openssl", "gcc", "shell"]
RATE = "499"
REACH = 64
PT_LOAD = 1


def run(directory: str, *command: str) -> str:
    return subprocess.run(command, cwd=directory, check=True, capture_output=True, text=True,
                          errors="replace").stdout


@functools.cache
def entry_of(path: str) -> tuple[int, ...]:
    """The entry point, as an address and as a file offset."""
    if not pathlib.Path(path).is_file():
        return ()
    with open(path, "rb") as file:
        head = file.read(4096)
    if not head.startswith(b"\x7fELF\x02"):
        return ()
    entry, table = struct.unpack_from("<QQ", head, 24)
    for index in range(struct.unpack_from("<H", head, 56)[0]):
        kind, _, offset, address, _, size = struct.unpack_from("<IIQQQQ", head, table + 56 * index)
        if entry and kind == PT_LOAD and address <= entry < address + size:
            return entry, entry - address + offset
    return ()


def is_root(path: str, place: int) -> bool:
    return any(0 <= place - entry < REACH for entry in entry_of(path))


@functools.cache
def files_named(name: str) -> list[str]:
    return [str(path) for top in ("/usr/bin", "/usr/lib/*-linux-gnu", "/usr/lib/gcc/*/*")
            for path in pathlib.Path("/").glob(f"{top[1:]}/{name}")]


def is_named_root(frame: str) -> bool:
    name, _, offset = frame.rpartition("+0x")
    return frame == "_start" or bool(name) and any(is_root(path, int(offset, 16))
                                                   for path in files_named(name))


def kstrobe(directory: str, program: str) -> tuple[int, int]:
    run(directory, str(WORKLOAD), program, "kstrobe", "record", "-F", RATE, "-o", "out.folded", "--")
    whole = total = 0
    for line in pathlib.Path(directory, "out.folded").read_text().splitlines():
        stack, count = line.rsplit(" ", 1)
        user = [frame for frame in stack.split(";")[1:] if not frame.endswith("_[k]")]
        total += int(count) * bool(user)
        whole += int(count) * (bool(user) and is_named_root(user[0]))
    return whole, total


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
