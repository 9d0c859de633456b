# SPDX-License-Identifier: GPL-2.0-only
"""Typical work for the interpreter: calls, sorting, JSON, a regular expression and zlib.

usage: mixed.py ROUNDS | SECONDSs; the seconds are CPU time.
"""

import json
import re
import sys
import time
import zlib


def fib(n: int) -> int:
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def one_round() -> None:
    items = ({"k": str(i * 7919 % 1009), "v": fib(i % 9)} for i in range(500))
    text = json.dumps(sorted(items, key=lambda item: str(item["k"])))
    zlib.compress(re.sub(r"\d+", lambda match: match[0][::-1], text).encode())


def work(amount: str) -> None:
    if amount.endswith("s"):
        while time.process_time() < float(amount[:-1]):
            one_round()
    else:
        for _ in range(int(amount)):
            one_round()


if __name__ == "__main__":
    work(sys.argv[1])
