# SPDX-License-Identifier: GPL-2.0-only
"""Makes every kind of Python call, for ever. It runs on Python 3.8 and later.

usage: script.py FILE

It stops itself once it is ready. At each SIGUSR1, the interpreter adds its own account of the stack to FILE.
"""

import faulthandler
import functools
import os
import signal
import sys


class Token:
    def __init__(self, number):
        self.text = str(number)

    @property
    def size(self):
        return len(self.text)

    def __lt__(self, other):
        return self.size < other.size


def tokens(count):
    for number in range(count):
        yield Token(number * 7919)


def relay(count):
    yield from tokens(count)


class Pause:
    def __await__(self):
        yield


async def step(count):
    await Pause()
    return sorted(relay(count), key=lambda token: token)


async def task(count):
    return [await step(count) for _ in range(2)]


def run_coroutine(coroutine):
    try:
        while True:
            coroutine.send(None)
    except StopIteration as stop:
        return stop.value


def größe_测(count):
    return sum(token.size
               for token in tokens(count))


def compile_anew(number):
    """Each of these functions is likely to get the addresses of the one before."""
    names = {"work": größe_测}
    source = "\n" * (number % 7) + f"def made_{number % 1000:03}():\n    return work(40)\nmade_{number % 1000:03}()"
    exec(compile(source, f"<made {number % 10}>", "exec"), names)
    names.clear()


def descend(depth, number):
    if depth % 5 == 1:
        return functools.reduce(descend, [depth - 1, number])
    if depth:
        return descend(depth - 1, number)
    compile_anew(number)
    return run_coroutine(task(20))


def main():
    with open(sys.argv[1], "a") as account:
        faulthandler.register(signal.SIGUSR1, account, all_threads=False)
        os.kill(os.getpid(), signal.SIGSTOP)
        for number in range(sys.maxsize):
            descend(number % 40, number)


main()
