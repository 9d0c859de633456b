# SPDX-License-Identifier: GPL-2.0-only
"""Tells whole stacks from others, without taking the profiler's word for it.

A stack is whole if its outermost frame lies within 96 bytes of an ELF file's entry point. That holds
for a program's first thread. Given a file of folded stacks, this prints how many of the user stacks
are whole, and how many there are.
"""

import functools
import os
import pathlib
import struct
import sys

REACH = 96
PT_LOAD = 1


@functools.cache
def header_of(path: str) -> bytes:
    """The start of an ELF file, and nothing for any other."""
    if not pathlib.Path(path).is_file():
        return b""
    with open(path, "rb") as file:
        head = file.read(4096)
    return head if head.startswith(b"\x7fELF") else b""


def is_32_bit(head: bytes) -> bool:
    return head[4] == 1


def segments_of(head: bytes) -> list[tuple[int, ...]]:
    """Each has its type, its offset, its address and its size in the file."""
    header, segment = ("<28xI10xHH", "<III4xI") if is_32_bit(head) else ("<32xQ14xHH", "<I4xQQ8xQ")
    table, size, count = struct.unpack_from(header, head)
    return [struct.unpack_from(segment, head, table + size * index) for index in range(count)]


def offset_of(path: str, address: int) -> int:
    """Returns @address itself if no segment of the file has it."""
    for kind, offset, start, size in segments_of(header_of(path)) if header_of(path) else []:
        if kind == PT_LOAD and start <= address < start + size:
            return address - start + offset
    return address


@functools.cache
def entry_of(path: str) -> tuple[int, ...]:
    """The entry point, as an address and as a file offset. Its lowest bit only says that the code is Thumb."""
    head = header_of(path)
    entry = struct.unpack_from("<I" if is_32_bit(head) else "<Q", head, 24)[0] & ~1 if head else 0
    return (entry, offset_of(path, entry)) if entry else ()


def is_root(path: str, place: int) -> bool:
    return any(0 <= place - entry < REACH for entry in entry_of(path))


@functools.cache
def files_named(name: str) -> list[str]:
    """$ROOT may name a 32-bit root to look in."""
    root = os.environ.get("ROOT", "")
    return [str(path) for top in (f"{root}/usr/bin", f"{root}/usr/lib/*-linux-gnu*", "/usr/lib/gcc/*/*")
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
