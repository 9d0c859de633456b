#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Writes one of the made-up captures that the page's tests look at, ten seconds long, to standard output.

usage: scenes.py shop|waits|sleepers|jungle

The series are those of capture.py. Here a frame may also be FILE!NAME@LINE, with "~" for a space, and a "+" first if it is inlined.
"""

import random
import sys

import capture

LONG_NAME = "std::_Hashtable<std::basic_string<char,~std::char_traits<char>~>,~" + ",~".join(["shop::Order<int>"] * 30) + ">::rehash"
START, LENGTH = 100 * capture.SECOND, 10 * capture.SECOND


class Scene(capture.Capture):
    def frame(self, text: str, series: capture.Series, address: int = 0) -> int:
        if "!" not in text:
            return super().frame(text, series, address)
        file, _, rest = text.removeprefix("+").partition("!")
        name, _, line = rest.partition("@")
        return self.need(capture.FRAMES, capture.numbers(
            text.startswith("+"), 0, self.string(name.replace("~", " ")), self.string(f"/opt/{file}"), 0, 0, 0,
            self.string(f"/src/{file}.c" if line else ""), int(line or 0)))

    # A wait for a CPU is an event of the same name as a sleep.
    def event(self, name: str, kind: capture.EventType, period: int) -> int:
        if name == "off-cpu-waiting":
            name, kind = "off-cpu", capture.EventType(5, kind.flags, ("ns", "intervals", "[waiting for CPU]", "Waiting for a CPU"))
        return super().event(name, kind, period)


def shop() -> list[str]:
    """A thousand samples, with libraries, lines, an inlined frame, recursion and a long name."""
    serve, work = "cpu-clock web|shop!main@10|shop!serve", "cpu-clock worker|libc.so.6!clone|shop!work"
    return [f"{serve}@20|shop!parse@31 samples=300",
            f"{serve}@21|shop!parse@32|+shop!peek@5 samples=100",
            f"{serve}@22|libc.so.6!malloc|libc.so.6!grow|k:fault samples=100 file=[kernel]",
            f"{work}@40|shop!parse@33|shop!parse@31 samples=200 tid=11 process=web",
            f"{work}@41|shop!{LONG_NAME}|libc.so.6!malloc samples=300 tid=11 process=web"]


def waits() -> list[str]:
    """One thread runs for 2 s, waits for 3 s and sleeps for 5 s. Another only sleeps."""
    return ["cpu-clock busy|main|work samples=2000 step_ms=1",
            f"off-cpu-waiting busy|main|work first_ms=2000 amount={3 * capture.SECOND}",
            f"off-cpu busy|main|nap first_ms=5000 amount={5 * capture.SECOND}",
            f"off-cpu idle|clone|poll tid=11 process=busy amount={LENGTH}"]


def sleepers() -> list[str]:
    """Each of 5,000 threads falls asleep in the first second, and sleeps for nine."""
    return [f"off-cpu pool|clone|wait tid={100 + thread} first_ms={thread % 1000} amount={9 * capture.SECOND}" for thread in range(5000)]


def jungle() -> list[str]:
    """Random stacks, most of which are too narrow for the SVG's picture."""
    frames = ["app!main", "app!Parse@3", "app!parse@4", "app!parse@5", "+app!parse@6", "+app!next_token@7", "k:tcp_sendmsg",
              "k:tcp_sendmsg_locked", "k:apic_timer", "libc.so.6!libc.so.6+0x271d0", "libc.so.6!memcpy", "app!memcpy",
              "app!Map::operator[]", "app!Cursor::operator++", "app!max<int*>", f"app!{LONG_NAME}",
              "app!std::vector<Item,~std::allocator<Item>~>::push_back", "app!std::vector<Text,~std::allocator<Text>~>::push_back"]
    series = []
    for index in range(3000):
        thread = random.randrange(4)
        stack = "|".join([["web", "web", "Parser", "gc"][thread], *random.choices(frames, k=random.randint(1, 7))])
        series.append(f"cpu-clock {stack} pid={10 + thread // 2} tid={10 + thread} first_ms={random.randrange(5000)} "
                      f"step_ms={random.randint(1, 4)} samples={random.randint(1, 2) if index % 50 else 1000} end={random.choice([1, 1, 5])}")
    return series


def main() -> None:
    random.seed(1)
    scene = Scene(2)
    scene.open[capture.START] += capture.numbers(1767225600 * capture.SECOND, START, START)
    scene.open[capture.START] += capture.texts(sys.argv[1], "lab", "6.1", "aarch64", "one boot", "0.0")
    for series in {make.__name__: make for make in (shop, waits, sleepers, jungle)}[sys.argv[1]]():
        scene.add_series(series, START, LENGTH)
    scene.open[capture.LOSSES] += capture.numbers(START + LENGTH, 0, 0, 0, 0, 0)
    scene.flush()
    scene.write_chunk(capture.END, b"")


if __name__ == "__main__":
    main()
