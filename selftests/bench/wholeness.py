#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""A survey of real programs: the share of whole user stacks, beside perf's.

usage: wholeness.py [PROGRAM]...

One rule judges all three profilers, by the outermost frame that "script" prints. That must lie at an
ELF file's entry point, at the start of a thread or a fiber, or in a function at which Go starts a stack.
"""

import collections
import ctypes
import dataclasses
import itertools
import os
import pathlib
import re
import subprocess
import sys
import tempfile
import threading

from roots import REACH, is_root, offset_of

SURVEY = str(pathlib.Path(__file__).resolve().parent.parent / "workloads" / "survey.sh")
RATE = "4999"
LIBC = ctypes.CDLL(None)
GO_ROOT = re.compile(r"runtime\.(goexit|mstart|rt0_go|clone|mcall|morestack)(\.abi0)?\+")
FRAME = re.compile(r"^\t *([0-9a-f]+) (?:(.*) )?\((.*)\)$")


@dataclasses.dataclass(frozen=True)
class Frame:
    address: int
    name: str
    path: str

    def is_kernel(self) -> bool:
        return self.address >= 1 << 56 or self.path.startswith("[") and self.path not in ("[vdso]", "[unknown]")


def run(directory: str, *command: str) -> str:
    return subprocess.run(command, cwd=directory, check=True, capture_output=True, text=True,
                          errors="replace").stdout


def outermost_frames(script: str) -> list[Frame]:
    """Of each sample that has a user stack. A stack that kstrobe has marked as cut ends in that mark."""
    result: list[Frame] = []
    for sample in script.split("\n\n"):
        matches = filter(None, map(FRAME.match, reversed(sample.split("\n"))))
        frames = (Frame(int(match[1], 16), match[2] or "", match[3]) for match in matches)
        user = (frame for frame in frames if not frame.is_kernel() and frame.name != "[cut: kernel stack]")
        result += itertools.islice(user, 1)
    return result


class Mappings:
    """The files whose code a process has mapped at this moment."""

    def __init__(self, pid: int) -> None:
        self.spans = []
        for line in pathlib.Path(f"/proc/{pid}/maps").read_text().splitlines():
            span, access, offset, _, _, *path = line.split(None, 5)
            start, end = (int(limit, 16) for limit in span.split("-"))
            if "x" in access and path and os.path.isfile(path[0]):
                self.spans.append((start, end, int(offset, 16), path[0]))

    def files(self) -> set[str]:
        return {path for *_, path in self.spans}

    def frame_at(self, address: int) -> Frame:
        for start, end, offset, path in self.spans:
            if start <= address < end:
                return Frame(address - start + offset, "", path)
        return Frame(address, "", "[unknown]")


def start_of_threads() -> Frame:
    """Where the C library's own backtrace() ends, in a new thread."""
    addresses = (ctypes.c_uint64 * 256)()
    counts = []
    thread = threading.Thread(target=lambda: counts.append(LIBC.backtrace(addresses, len(addresses))))
    thread.start()
    thread.join()
    return Mappings(os.getpid()).frame_at(addresses[counts[0] - 1])


def start_of_fibers() -> Frame:
    """The caller that backtrace() has when it is a fiber's first function."""
    home, fiber, stack, addresses = ((ctypes.c_uint64 * 8192)() for _ in range(4))
    LIBC.getcontext(fiber)
    # These are the link, and the stack's address, flags and size.
    fiber[1:5] = [ctypes.addressof(home), ctypes.addressof(stack), 0, ctypes.sizeof(stack)]
    LIBC.makecontext(fiber, LIBC.backtrace, 2, addresses, 1)
    LIBC.swapcontext(home, fiber)
    return Mappings(os.getpid()).frame_at(addresses[0])


def count_whole(frames: list[Frame], roots: set[Frame]) -> int:
    """perf gives a file offset for some files, and an address for others."""
    places = {(root.path, place) for root in roots for place in (root.address, offset_of(root.path, root.address))}
    whole = {frame for frame in set(frames) if is_root(frame.path, frame.address) or
             any(frame.path == path and abs(frame.address - place) < REACH for path, place in places)}
    return sum(frame in whole for frame in frames)


def kstrobe(directory: str, launcher: list[str], *options: str) -> list[Frame]:
    run(directory, *launcher, "kstrobe", "record", "-F", RATE, *options, "-o", "kstrobe.data", "--")
    return outermost_frames(run(directory, "kstrobe", "script", "kstrobe.data"))


def perf(directory: str, launcher: list[str], method: str, rate: str = RATE) -> list[Frame]:
    run(directory, *launcher, "perf", "record", "-e", "cpu-clock", "-F", rate, "-N", "-m", "32M", "-o", "perf.data",
        "--no-bpf-event", "--call-graph", method, "--")
    return outermost_frames(run(directory, "perf", "script", "-i", "perf.data", "--no-inline", "--max-stack", "512",
                                "-F", "comm,ip,dso"))


def commonest_mark(frames: list[Frame]) -> str:
    marks = collections.Counter(frame.name for frame in frames if frame.name.startswith("[cut: "))
    return marks.most_common(1)[0][0] if marks else ""


def main() -> None:
    starts = {start_of_threads(), start_of_fibers()}
    print(f"{'Whole stacks':14} {'kstrobe':>20} {'perf, dwarf':>20} {'perf -g':>20}", flush=True)
    for program in sys.argv[1:] or run(".", SURVEY).split():
        launcher = [SURVEY, program]
        with tempfile.TemporaryDirectory() as directory:
            results = [kstrobe(directory, launcher), perf(directory, launcher, "dwarf"), perf(directory, launcher, "fp")]
        # perf has no names for a stripped Go program, so these places serve for it too.
        roots = starts | {frame for frame in results[0] if GO_ROOT.match(frame.name)}
        cells = (f"{100 * count_whole(frames, roots) / len(frames):.2f}% of {len(frames)}" for frames in results)
        print(f"{program:14}", *(f"{cell:>20}" for cell in cells), commonest_mark(results[0]), flush=True)


if __name__ == "__main__":
    main()
