# SPDX-License-Identifier: GPL-2.0-only
"""Tells whole stacks from others, without taking the profiler's word for it.

A stack is whole if its outermost frame lies within 96 bytes of an ELF file's entry point. That holds
for a program's first thread. Given a file of folded stacks, this prints how many of the user stacks
are whole, and how many there are.
"""

import functools
import pathlib
import struct
import sys

REACH = 96
PT_LOAD = 1


@functools.cache
def header_of(path: str) -> bytes:
    """The start of a 64-bit ELF file, and nothing for any other."""
    if not pathlib.Path(path).is_file():
        return b""
    with open(path, "rb") as file:
        head = file.read(4096)
    return head if head.startswith(b"\x7fELF\x02") else b""


def offset_of(path: str, address: int) -> int:
    """Returns @address itself if no segment of the file has it."""
    head = header_of(path)
    for index in range(struct.unpack_from("<H", head, 56)[0] if head else 0):
        table = struct.unpack_from("<Q", head, 32)[0]
        kind, _, offset, start, _, size = struct.unpack_from("<IIQQQQ", head, table + 56 * index)
        if kind == PT_LOAD and start <= address < start + size:
            return int(address - start + offset)
    return address


@functools.cache
def entry_of(path: str) -> tuple[int, ...]:
    """The entry point, as an address and as a file offset."""
    entry = struct.unpack_from("<Q", header_of(path), 24)[0] if header_of(path) else 0
    return (entry, offset_of(path, entry)) if entry else ()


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


def count_whole(folded: pathlib.Path) -> tuple[int, int]:
    whole = total = 0
    for line in folded.read_text().splitlines():
        stack, count = line.rsplit(" ", 1)
        user = [frame for frame in stack.split(";")[1:]
                if not frame.endswith("_[k]") and frame != "[cut: kernel stack]"]
        total += int(count) * bool(user)
        whole += int(count) * (bool(user) and is_named_root(user[0]))
    return whole, total


if __name__ == "__main__":
    print(*count_whole(pathlib.Path(sys.argv[1])))
