#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Writes a made-up capture to standard output.

It follows Documentation/internals/capture.md, and shares no code with kstrobe. The capture starts --start seconds after 100 s of
uptime, and that uptime was reached at 2026-01-01 00:00:00 UTC.

Each SERIES is an event's name, a stack, and any of the settings of class Series as NAME=VALUE, with spaces between. A stack is
a thread's name and then frames, with "|" between. A frame is a name, k:NAME for the kernel, java:NAME, stub:NAME,
interpreter:NAME or python:NAME. It may end in @ADDRESS+OFFSET, which give its address and its offset in its function.
The word HOSTILE stands for a name that would break a careless output.
"""

import argparse
import dataclasses
import random
import re
import struct
import sys
import zlib

HOSTILE = b"]]></title></script><!--<script>document.title='owned'</script>&amp;\"\033\xff"
SECOND = 10**9
START, EVENTS, STRINGS, FRAMES, STACKS, TASKS, SAMPLES, LOSSES, END = 1, 2, 3, 4, 6, 7, 8, 9, 11
UNSIGNED, SIGNED, HEX, STRING = range(4)


@dataclasses.dataclass
class EventType:
    measure: int  # This stands for all the rest in format 1.
    flags: int
    texts: tuple[str, str, str, str]
    fields: tuple[tuple[str, int], ...] = ()


# An event's name chooses its type by how it starts.
TYPES = {
    "page-faults": EventType(0, 0x0b, ("events", "samples", "", "")),
    "cpu-clock": EventType(1, 0x05, ("ns", "samples", "", "")),
    "uretprobe": EventType(3, 0x50, ("ns", "calls", "", "Latency"), (("retval", HEX),)),
    "off-cpu": EventType(4, 0x22, ("ns", "intervals", "[sleeping]", "Sleeping")),
    "written": EventType(0, 0x12, ("bytes", "writes", "", ""), (("path", STRING), ("fd", SIGNED), ("size", UNSIGNED))),
    "hostile": EventType(0, 0x02, ("<script>", "samples", "", "")),
}
# A frame's prefix gives its kind, its language and its file.
FRAME_TYPES = {"k": (2, 1, ""), "java": (3, 3, "[java]"), "stub": (0, 4, "[jvm]"), "interpreter": (0, 5, ""),
               "python": (3, 6, "[python]"), "": (0, 0, "")}


@dataclasses.dataclass
class Series:
    samples: int = 1
    count: int = 1  # Each sample stands for this many equal ones.
    first_ms: int = 0
    step_ms: int = 0  # By default, the samples are spread over the whole capture.
    amount: int = 1_000_000
    period: int = 1  # This is for an event whose amount is no period.
    values: str = ""  # These have commas between them, and "?" is a value that could not be read.
    pid: int = 10
    tid: int = 10
    process: str = ""
    cgroup: str = ""
    cpu: int = 0
    end: int = 1
    file: str = ""
    build: str = ""
    script: str = "/app/main.py"
    address: int = 0  # If this is set, the leaf lies here in the first sample, and a byte further on in each next.
    new_frames: int = 0  # Each sample's stack goes on with this many frames that are chosen at random.


def numbers(*values: int) -> bytes:
    encoded = bytearray()
    for value in values:
        while value >= 0x80:
            encoded.append(value & 0x7f | 0x80)
            value >>= 7
        encoded.append(value)
    return bytes(encoded)


def texts(*values: str) -> bytes:
    return b"".join(value.encode().replace(b"HOSTILE", HOSTILE) + b"\0" for value in values)


def zigzag(value: int) -> int:
    return 2 * value if value >= 0 else -2 * value - 1


class Capture:
    def __init__(self, version: int) -> None:
        self.version = version
        self.items: dict[int, dict[bytes, int]] = {kind: {} for kind in (EVENTS, STRINGS, FRAMES, TASKS)}
        self.stacks: dict[tuple[int, int], int] = {}
        self.open = {kind: bytearray() for kind in (START, EVENTS, STRINGS, FRAMES, STACKS, TASKS, SAMPLES, LOSSES)}
        self.nr_stacks = self.last_time = 0
        header = b"\x89KSTROBE" + struct.pack("<I", version)
        self.crc = zlib.crc32(header)
        sys.stdout.buffer.write(header + struct.pack("<I", self.crc))

    def write_chunk(self, kind: int, payload: bytes) -> None:
        header = struct.pack("<II", kind, len(payload))
        self.crc = zlib.crc32(header + payload, self.crc)
        sys.stdout.buffer.write(header + struct.pack("<I", self.crc) + payload)

    def flush(self) -> None:
        for kind, payload in self.open.items():
            if payload:
                self.write_chunk(kind, bytes(payload))
            payload.clear()
        self.last_time = 0

    def need(self, kind: int, item: bytes) -> int:
        """Returns the item's number, counting from 1."""
        if item not in self.items[kind]:
            self.items[kind][item] = len(self.items[kind]) + 1
            self.open[kind] += item
        return self.items[kind][item]

    def string(self, text: str) -> int:
        return self.need(STRINGS, texts(text)) if text else 0

    def event(self, name: str, kind: EventType, period: int) -> int:
        if self.version == 1:
            return self.need(EVENTS, numbers(kind.measure) + texts(name)) - 1
        fields = b"".join(texts(field) + numbers(field_type) for field, field_type in kind.fields)
        return self.need(EVENTS, texts(name, *kind.texts) + numbers(kind.flags, period, len(kind.fields)) + fields) - 1

    def frame(self, text: str, series: Series, address: int = 0) -> int:
        offset = 0
        if place := re.fullmatch(r"(.*)@(\w+)\+(\d+)", text):
            text, address, offset = place[1], int(place[2], 0), int(place[3])
        prefix, _, name = text.rpartition(":")
        kind, language, file = FRAME_TYPES[prefix]
        source, line = {"java": ("Main.java", 3), "python": (series.script, 7)}.get(prefix, ("", 0))
        return self.need(FRAMES, numbers(
            kind, *([language] if self.version > 1 else []), self.string(name),
            self.string(file or series.file or f"/lib/{name}.so"), self.string(series.build), address, offset,
            self.string(source), line))

    def push(self, callers: int, frame: int) -> int:
        if (callers, frame) not in self.stacks:
            self.open[STACKS] += numbers(self.nr_stacks - callers, frame)
            self.nr_stacks += 1
            self.stacks[callers, frame] = self.nr_stacks
        return self.stacks[callers, frame]

    def push_random(self, callers: int, depth: int, choices: bytes) -> int:
        """Each byte of choices is a frame's number. Working on whole byte strings makes millions of frames quickly."""
        chain = bytearray(2 * depth)
        chain[1::2] = random.randbytes(depth).translate(choices)
        self.open[STACKS] += numbers(self.nr_stacks - callers) + chain[1:]
        self.nr_stacks += depth
        return self.nr_stacks

    def values(self, kind: EventType, given: list[str]) -> bytes:
        return numbers(len(given), *(
            0 if value == "?" else self.string(value) if field_type == STRING else
            zigzag(int(value)) if field_type == SIGNED else int(value, 0)
            for value, (_, field_type) in zip(given, kind.fields)))

    def add_series(self, description: str, start: int, length: int) -> None:
        name, path, *settings = description.split()
        series = Series()
        for key, value in (setting.split("=", 1) for setting in settings):
            setattr(series, key, int(value, 0) if isinstance(getattr(series, key), int) else value)
        kind = next(kind for prefix, kind in TYPES.items() if name.startswith(prefix))
        thread, *frames = path.split("|")
        task = self.need(TASKS, numbers(series.pid, series.tid, self.string(thread), self.string(series.process or thread),
                                        self.string(series.cgroup)))
        choices = bytes(self.frame(f"f{byte % 64}", series) for byte in range(256 if series.new_frames else 0))

        given = series.values.split(",") if series.values else []
        unreadable = sum(1 << index for index, value in enumerate(given) if value == "?")
        flags = 0x5f | (0 if series.pid else 0x80) | (0x100 if self.version > 1 else 0) | (0x200 if unreadable else 0)
        rest = numbers(task, series.cpu, self.event(name, kind, series.period), series.end, series.amount)
        rest += self.values(kind, given) + numbers(*([series.count] if flags & 0x100 else []), *([unreadable] if unreadable else []))

        stack = 0
        for index in range(series.samples):
            if series.address or not index:
                stack = 0
                for frame in frames:
                    stack = self.push(stack, self.frame(frame, series, series.address and series.address + index))
            leaf = self.push_random(stack, series.new_frames, choices) if series.new_frames else stack
            time = start + series.first_ms * 10**6 + (index * series.step_ms * 10**6 or index * length // series.samples)
            self.open[SAMPLES] += bytes([flags]) if self.version == 1 else numbers(flags)
            self.open[SAMPLES] += numbers(zigzag(time - self.last_time), leaf) + rest
            self.last_time = time
            if len(self.open[SAMPLES]) + len(self.open[STACKS]) > 1 << 16:
                self.flush()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--format", type=int, default=2)
    parser.add_argument("--start", type=int, default=0, help="in seconds")
    parser.add_argument("--length", type=int, default=1, help="in seconds")
    parser.add_argument("--lost", type=int, default=0)
    parser.add_argument("--title", default="")
    parser.add_argument("series", nargs="+")
    options = parser.parse_args()

    random.seed(1)
    start, length = (100 + options.start) * SECOND, options.length * SECOND
    capture = Capture(options.format)
    capture.open[START] += numbers((1767225600 + options.start) * SECOND, start, start)
    capture.open[START] += texts(options.title, "lab", "6.1", "aarch64", "one boot", "0.0")
    for description in options.series:
        capture.add_series(description, start, length)
    capture.open[LOSSES] += numbers(start + length, options.lost, 0, 0, 0, 0)
    capture.flush()
    capture.write_chunk(END, b"")


if __name__ == "__main__":
    main()
