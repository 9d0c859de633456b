#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Uploads tables, samples itself, and checks the stack against backtrace(3). Run it as root."""

import ctypes
import fcntl
import os
import pathlib
import struct
import subprocess
import sys
import tempfile
from typing import Callable

START, SAMPLE_NOW, FILE_ADD, TABLE_LOAD = 0xD304, 0xD306, 0xD308, 0xD30C
END_ROOT = 1

libc = ctypes.CDLL(None)


def call(device: int, request: int, layout: str = "", *fields: int) -> tuple[int, ...]:
    """Sends an argument with its size and no flags, and returns its other fields."""
    layout = "<II" + layout
    argument = bytearray(struct.pack(layout, struct.calcsize(layout), 0, *fields))
    fcntl.ioctl(device, request, argument)
    return struct.unpack(layout, argument)[2:]


def mapped_code() -> dict[str, int]:
    """For each file, what to add to a file offset to get an address."""
    biases = {}
    for line in pathlib.Path("/proc/self/maps").read_text().splitlines():
        addresses, mode, offset, _, _, *path = line.split(maxsplit=5)
        if "x" in mode and path and path[0].startswith("/"):
            biases[path[0]] = int(addresses.split("-")[0], 16) - int(offset, 16)
    return biases


def load_table(device: int, path: str) -> int:
    """Returns the file's id."""
    with tempfile.TemporaryDirectory() as directory, open(path, "rb") as file:
        subprocess.run(["kstrobe", "table", "-o", directory, path], check=True,
                       stdout=subprocess.DEVNULL)
        data = pathlib.Path(directory, os.path.basename(path) + ".table").read_bytes()
        _, file_id = call(device, FILE_ADD, "iI", file.fileno(), 0)
    table = ctypes.create_string_buffer(data, len(data))
    call(device, TABLE_LOAD, "IIQII", file_id, len(data), ctypes.addressof(table), 0, 0)
    return file_id


def native(function: Callable[..., int], *arguments: object) -> int:
    """Calls C from one place, so that each call has the same native stack."""
    return function(*arguments)


def main() -> None:
    device = os.open("/dev/kstrobe", os.O_RDONLY)
    bias = {load_table(device, path): value for path, value in mapped_code().items()}
    call(device, START)

    addresses = (ctypes.c_uint64 * 256)()
    depth = native(libc.backtrace, addresses, len(addresses))
    if native(libc.ioctl, device, SAMPLE_NOW, struct.pack("<II", 8, 0)) < 0:
        sys.exit("KSTROBE_IOC_SAMPLE_NOW failed")

    record = os.read(device, 1 << 17)
    end, nr_kernel, nr_user, frames_offset = struct.unpack_from("<HHHH", record, 34)
    frames = struct.unpack_from(f"<{nr_user}Q", record, frames_offset + 8 * nr_kernel)

    # The first frame is in ioctl(). A caller's frame is its return address less one.
    callers = [bias[frame >> 32 & 0xFFFFFFF] + (frame & 0xFFFFFFFF) + 1 for frame in frames[1:]]
    if end != END_ROOT or callers != addresses[:depth]:
        sys.exit(f"{nr_user} frames, ending for reason {end}; backtrace() found {depth} callers")
    print(f"the stack is exact: {nr_user} frames")


if __name__ == "__main__":
    main()
