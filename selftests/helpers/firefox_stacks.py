#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Turns the JSON of "profiler-cli thread samples-top-down" into folded stacks. Milliseconds become microseconds."""

import json
import sys
from typing import Any


def fold(node: dict[str, Any], path: str, scale: int) -> None:
    if node["selfSamples"]:
        print(f"{path} {round(node['selfSamples'] * scale)}")
    for child in node["children"]:
        fold(child, f"{path};{child['name']}", scale)


reply = json.load(sys.stdin)
fold(reply["regularCallTree"], sys.argv[1], 1000 if reply["weightType"] == "tracing-ms" else 1)
