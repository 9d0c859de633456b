#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Reads pprof and OTLP profiles by their field numbers, and checks the rules that the backends have for them.

It shares no code with kstrobe. Run as "wire.py pprof|otlp FILE", it prints a line for each sample as decode_otlp.go does.
"""

import collections
import dataclasses
import gzip
import sys
from typing import Any, Iterator

Message = dict[int, list[Any]]


class Invalid(Exception):
    pass


def need(condition: object, rule: str) -> None:
    if not condition:
        raise Invalid(rule)


def varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while data[at] & 0x80:
        value |= (data[at] & 0x7f) << shift
        at, shift = at + 1, shift + 7
    return value | data[at] << shift, at + 1


def parse(data: bytes) -> Message:
    message: Message = collections.defaultdict(list)
    at = 0
    while at < len(data):
        tag, at = varint(data, at)
        need(tag & 7 <= 2, "a known wire type")
        if tag & 7 == 1:
            value, at = int.from_bytes(data[at:at + 8], "little"), at + 8
        else:
            value, at = varint(data, at)
        if tag & 7 == 2:
            need(at + value <= len(data), "a whole field")
            message[tag >> 3].append(data[at:at + value])
            at += value
        else:
            message[tag >> 3].append(value)
    return message


def number(message: Message, field: int) -> int:
    return int(message[field][-1]) if message[field] else 0


def packed(message: Message, field: int) -> Iterator[int]:
    for data in message[field]:
        at = 0
        while at < len(data):
            value, at = varint(data, at)
            yield value


def children(message: Message, field: int) -> list[Message]:
    return [parse(data) for data in message[field]]


@dataclasses.dataclass
class Sample:
    type: str
    tags: dict[str, str]
    frames: list[str]
    value: int

    def __str__(self) -> str:
        tags = ",".join(sorted(f"{key}={value}" for key, value in self.tags.items()))
        return f"{self.type}\t{tags}\t{';'.join(self.frames)}\t{self.value}"


@dataclasses.dataclass
class Profile:
    id: str
    start: int
    duration: int
    period: str
    nr_entries: int
    samples: list[Sample]


def unique(pairs: list[tuple[str, str]]) -> dict[str, str]:
    need(len(dict(pairs)) == len(pairs), "no key twice")
    return dict(pairs)


def read_pprof(data: bytes) -> Profile:
    top = parse(data)
    strings = [text.decode() for text in top[6]]
    need(strings[0] == "", "an empty first string")
    mappings, locations, functions = (children(top, field) for field in (3, 4, 5))
    for table in mappings, locations, functions:
        need([number(entry, 1) for entry in table] == list(range(1, len(table) + 1)), "ids in sequence")
    need(all(number(location, 2) <= len(mappings) for location in locations), "known mappings")
    names = [[strings[number(functions[number(line, 1) - 1], 2)] for line in children(location, 4)] for location in locations]
    *types, period_type = (f"{strings[number(kind, 1)]}/{strings[number(kind, 2)]}" for kind in children(top, 1) + children(top, 11))

    samples = []
    for sample in children(top, 2):
        frames = [name for location in packed(sample, 1) for name in names[location - 1]][::-1]
        tags = unique([(strings[number(label, 1)], strings[number(label, 2)] or str(number(label, 3))) for label in children(sample, 3)])
        samples += [Sample(kind, tags, frames, value) for kind, value in zip(types, packed(sample, 2), strict=True) if value]
    return Profile("", number(top, 9), number(top, 10), f"{number(top, 12)} {period_type}", len(top[2]), samples)


class Dictionary:
    def __init__(self, data: bytes) -> None:
        tables = parse(data)
        need(all(tables[field][:1] == [b""] for field in (1, 2, 3, 5, 6, 7)), "an empty first entry in each table")
        need(tables[4] == [b"\x0a\x10" + bytes(16) + b"\x12\x08" + bytes(8)], "a link of zeros")
        self.strings = [text.decode() for text in tables[5]]
        self.attributes = children(tables, 6)
        self.stacks = children(tables, 7)
        functions, locations = children(tables, 3), children(tables, 2)
        need(all(number(location, 1) < len(tables[1]) for location in locations), "known mappings")
        need(all("profile.frame.type" in dict(self.tags(location, 4)) for location in locations[1:]), "a type for each frame")
        self.names = [[self.strings[number(functions[number(line, 1)], 1)] for line in children(location, 3)] for location in locations]

    @staticmethod
    def value(pair: Message) -> str:
        value = children(pair, 2)[0]
        return str(value[1][0].decode() if value[1] else value[3][0])

    def tags(self, owner: Message, field: int) -> list[tuple[str, str]]:
        return [(self.strings[number(self.attributes[index], 1)], self.value(self.attributes[index])) for index in packed(owner, field)]

    def type(self, owner: Message, field: int) -> str:
        return "".join(f"{self.strings[number(kind, 1)]}/{self.strings[number(kind, 2)]}" for kind in children(owner, field))

    def profile(self, resource: list[tuple[str, str]], profile: Message) -> Profile:
        samples = []
        for sample in children(profile, 2):
            frames = [name for location in packed(self.stacks[number(sample, 1)], 1) for name in self.names[location]][::-1]
            (value,) = packed(sample, 4)
            samples.append(Sample(self.type(profile, 1), unique(resource + self.tags(sample, 2)), frames, value))
        return Profile(b"".join(profile[7]).hex(), number(profile, 3), number(profile, 4),
                       f"{number(profile, 6)} {self.type(profile, 5)}", len(samples), samples)


def read_otlp(data: bytes, is_request: bool) -> list[Profile]:
    top = parse(data)
    (tables,) = map(Dictionary, top[2])
    profiles = []
    for process in children(top, 1):
        pairs = children(children(process, 1)[0], 1)
        need(not is_request or not any(pair[3] for pair in pairs), "a key as text alone")
        resource = [(pair[1][0].decode(), tables.value(pair)) for pair in pairs]
        profiles += [tables.profile(resource, profile) for scope in children(process, 2) for profile in children(scope, 2)]
    return profiles


def main() -> None:
    with open(sys.argv[2], "rb") as file:
        data = file.read()
    for profile in [read_pprof(gzip.decompress(data))] if sys.argv[1] == "pprof" else read_otlp(data, False):
        for sample in profile.samples:
            print(sample)


if __name__ == "__main__":
    main()
