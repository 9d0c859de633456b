# SPDX-License-Identifier: GPL-2.0-only
"""Checks the JSON of "kstrobe probe-check --every-insn" on a few real kernel functions."""

import json
import os
import sys

with open(sys.argv[1], encoding="utf-8") as file:
    sites = json.load(file)["sites"]


def count(key: str, value: str) -> int:
    return sum(site[key] == value for site in sites)


assert count("result", "verified") > 60 and count("result", "unhit") > 10
assert all(site["errno"] and site["reason"] for site in sites if not site["armed"])
assert all((site["hits"] > 0) == (site["result"] == "verified") for site in sites)
assert all(site["opcode"] for site in sites)
assert (count("handling", "simulated") > 10) == (os.uname().machine == "aarch64")
