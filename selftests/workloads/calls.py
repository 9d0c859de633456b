# SPDX-License-Identifier: GPL-2.0-only
"""Known chains of Python calls. It runs on Python 3.8 and later.

usage: calls.py accounts | chain SECONDS | nested | sleep | churn | deep | crowd | flat DEPTH ROUNDS
"""

import ctypes
import functools
import itertools
import os
import sys
import threading
import time


def point(call=os.getppid):
    """Prints the interpreter's own account of the stack, as a folded one, on the line of a system call."""
    os.write(1, (call(), account(sys._getframe()))[1].encode())


def account(frame):
    code = frame.f_code
    own = f"{getattr(code, 'co_qualname', code.co_name)} ({os.path.basename(code.co_filename)}:{frame.f_lineno})_[j]"
    return (account(frame.f_back)[:-1] + ";" if frame.f_back else "") + own + "\n"


class Größe:
    def __init__(self):
        point()

    def 测(self):
        yield point()

    async def wait(self):
        point()


def catch():
    try:
        yield
    except KeyError:
        yield point()


def delegate(generator):
    yield from generator


def accounts():
    list(Größe().测())
    sorted([1], key=lambda _: point())
    next(iter(Größe().wait().__await__()), None)
    thrown_into = delegate(delegate(catch()))
    next(thrown_into)
    thrown_into.throw(KeyError)
    # A call through ctypes releases the GIL.
    point(ctypes.CDLL(None).getppid)
    thread = threading.Thread(target=point)
    thread.start()
    thread.join()
    if not os.fork():
        point()
        os._exit(0)
    os.wait()


def hot(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        for _ in range(2000):
            pass


def middle(seconds):
    sorted([seconds], key=hot)


def chain(seconds):
    middle(float(seconds))


def nested():
    interpreters = __import__("_interpreters" if sys.version_info >= (3, 13) else "_xxsubinterpreters")
    interpreters.run_string(interpreters.create(), "def inside():\n    for _ in range(2000000): pass\ninside()")
    os._exit(0)


def sleep():
    for _ in range(30):
        time.sleep(0.01)


def churn():
    """A function's name tells which caller it has. Each is freed before the next is made."""
    for number in range(1000):
        names = {}
        exec(f"def made_{number:03}():\n    for _ in range(2000): pass", names)
        (odd if number % 2 else even)(names.pop(f"made_{number:03}"))


def odd(function):
    function()


def even(function):
    function()


def descend(depth, _=None):
    if depth % 4 == 1:
        functools.reduce(descend, [depth - 1, None])
    elif depth:
        descend(depth - 1)
    else:
        hot(0.5)


def deep():
    descend(199)


def crowd():
    """The oldest threads are the last on the interpreter's list."""
    go = threading.Event()
    workers = [threading.Thread(target=lambda: go.wait() and hot(0.5)) for _ in range(2)]
    for thread in workers + [threading.Thread(target=time.sleep, args=[999], daemon=True) for _ in range(100)]:
        thread.start()
    go.set()
    for thread in workers:
        thread.join()
    # A usual exit would delete the states of the threads that still sleep.
    os._exit(0)


def flat(depth, rounds):
    """Spins under so many different functions. It allocates nothing, so each round costs the same."""
    names = {"repeat": itertools.repeat}
    source = f"def level_0():\n    for _ in repeat(None, {rounds}): pass\n"
    source += "".join(f"def level_{level}(): level_{level - 1}()\n" for level in range(1, int(depth) - 2))
    exec(compile(source, __file__, "exec"), names)
    names[f"level_{int(depth) - 3}"]()


globals()[sys.argv[1]](*sys.argv[2:])
