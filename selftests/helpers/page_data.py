#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Prints what the HTML page on standard input shows, in a form that does not depend on its order."""

import json
import re
import sys

found = re.search(r'<script type="application/json" id="data">(.*?)</script>', sys.stdin.buffer.read().decode(), re.S)
if not found:
    sys.exit("the page has no data")
data = json.loads(found[1])
paths: list[tuple[str, ...]] = []
path: tuple[str, ...] = ()
for depth, label in zip(data["nodes"][::2], data["nodes"][1::2]):
    path = (*path[:depth], ascii(data["labels"][label][:3]))
    paths.append(path)

print(ascii([data["title"], data["facts"], sorted(data.get("timeline", {}).items())]))
cells = zip(*(data["cells"][field::5] for field in range(5)))
print(*sorted(ascii([paths[node], data["threads"][thread], slot, data["events"][event], weight])
              for node, thread, slot, event, weight in cells), sep="\n")
