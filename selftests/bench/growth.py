#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""How the time to compile a table grows, for stripped x86_64 code that has no CFI.

usage: growth.py KSTROBE
"""

import pathlib
import resource
import subprocess
import sys
import tempfile

SIZES = [80_000, 800_000]
TRIES = 3
# Ten times the code may take this many times as long.
MOST_GROWTH = 20

# Each shape is repeated between its first and last lines.
SHAPES = {
    "functions": ("ret", "push %rbx; pop %rbx; ret", ""),
    "calls that do not return": ("push %rbx", "je 1f; call _start; nop; push %rax; 1:", "pop %rbx; ret"),
    "signal trampolines": ("ret", "mov $15, %eax; syscall", ""),
    "code on another stack": ("mov %rdi, %rsp", "jz 1f; pop %rax; 1:", "ret"),
    "empty CFI that is wrong": ("ret", ".cfi_startproc; mov %rdi, %rsp; jz 1f; 1: pop %rax; ret; .cfi_endproc", ""),
}


def build(directory: pathlib.Path, shape: tuple[str, str, str], count: int) -> pathlib.Path:
    first, repeated, last = shape
    program = directory / "program"
    source = f".globl _start\n_start: call code; hlt\ncode: {first}\n.rept {count}\n{repeated}\n.endr\n{last}\n"
    subprocess.run(["x86_64-linux-gnu-gcc", "-xassembler", "-nostdlib", "-static", "-s", "-o", program, "-"],
                   input=source, text=True, check=True)
    return program


def cpu_seconds(kstrobe: str, program: pathlib.Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([kstrobe, "table", "-s", program], check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> int:
    status = 0
    with tempfile.TemporaryDirectory() as directory:
        for name, shape in SHAPES.items():
            times = []
            for count in SIZES:
                program = build(pathlib.Path(directory), shape, count)
                times.append(min(cpu_seconds(sys.argv[1], program) for _ in range(TRIES)))
            print(f"{name}:", "; ".join(f"{count} in {time:.3f} s" for count, time in zip(SIZES, times)))
            status |= times[1] > MOST_GROWTH * times[0]
    return status


if __name__ == "__main__":
    sys.exit(main())
