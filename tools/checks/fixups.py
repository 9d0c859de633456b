#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Finds user reads whose fault goes on as if nothing had happened, which GCC can make of an asm goto.

usage: fixups.py OBJECT...

The objects are for x86_64, and for a kernel whose unsafe_get_user() jumps to its label.
"""

import re
import subprocess
import sys
from collections.abc import Iterator


def output(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def ignored_faults(path: str) -> Iterator[str]:
    relocations = output("readelf", "-rW", path).partition("'.rela__ex_table'")[2].partition("Relocation section")[0]
    places = re.findall(r"(\S+) \+ ([0-9a-f]+)$", relocations, re.MULTILINE)
    for (section, read), (fixup_section, fixup) in zip(places[::2], places[1::2]):
        if section == fixup_section and 0 < int(fixup, 16) - int(read, 16) < 16:
            between = output("objdump", "-d", "--no-show-raw-insn", "-j", section, f"--start-address=0x{read}",
                             f"--stop-address=0x{fixup}", path)
            if re.findall(r"^ *[0-9a-f]+:\t(\w{3})", between, re.MULTILINE) == ["mov"]:
                yield f"{path}: the fault of the read at {section}+0x{read} is ignored"


if __name__ == "__main__":
    sys.exit("\n".join(fault for path in sys.argv[1:] for fault in ignored_faults(path)) or 0)
