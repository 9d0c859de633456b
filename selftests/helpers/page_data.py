#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Prints what the HTML page on standard input shows, or a server's profile.json, in a form that does not depend on its order."""

import json
import re
import string
import sys
from collections.abc import Iterator

DIGITS = {digit: value for value, digit in enumerate(string.ascii_uppercase + string.ascii_lowercase + string.digits + "-_")}


def unpack(parts: list[str], width: int) -> Iterator[tuple[int, ...]]:
    """Gives the numbers of user/output/packer.h, so many at a time."""
    numbers = (sum((DIGITS[digit] & 31) << 5 * place for place, digit in enumerate(found[0]))
               for part in parts for found in re.finditer(r"[g-z0-9_-]*[A-Za-f]", part))
    return zip(*[numbers] * width)


found = re.search(r'\{"isDifference":.*"cellCount":\d+\}', sys.stdin.buffer.read().decode())
if not found:
    sys.exit("the page has no data")
data = json.loads(found[0])
texts = data["texts"]
labels = [ascii([texts[full], texts[library], texts[source], line, kind])
          for full, _, _, library, source, _, _, line, kind in unpack(data["labels"], 9)]
paths: list[tuple[str, ...]] = []
path: tuple[str, ...] = ()
for steps, label in unpack(data["nodes"], 2):
    path = (*path[:len(path) - steps], labels[label])
    paths.append(path)

lines, node = [], 0
for step, thread, event, *rest in unpack(data["cells"], 6):
    node += step
    lines.append(ascii([paths[node], data["threads"][thread], data["events"][event], *rest]))
print(ascii([data["about"], sorted(data.get("timeline", {}).items())]))
print(*sorted(lines), sep="\n")
