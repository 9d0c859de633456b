#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Gives made-up results to the parts of bench/peers.py that judge them.

usage: peer_table.py table ROW... | peer_table.py bpftrace|systemtap OUTPUT

A row is NAME:SAMPLES:WHOLE:COST,COST,... with a cost for each round, or only the name of a peer that failed.
In a tracer's OUTPUT, ENTRY stands for this program's entry point. This prints its whole stacks, and its samples.
"""

import ctypes
import os
import pathlib
import sys

sys.dont_write_bytecode = True
sys.path.insert(0, str(pathlib.Path(__file__).resolve().parent.parent / "bench"))

import profilers
import sheet
import wholeness

AT_ENTRY = 9


def row_of(text: str) -> sheet.Row:
    name, samples, whole, costs = text.split(":")
    return sheet.Row(name, 999, int(samples), sheet.figure_of([float(cost) for cost in costs.split(",")]), float(whole))


def print_table(rows: list[str]) -> None:
    table = sheet.Sheet(False, rows[0].count(",") + 1)
    table.add("app", [row_of(row) for row in rows if ":" in row], [row for row in rows if ":" not in row])
    table.end()


def print_counts(tracer: profilers.Tracer, text: str) -> None:
    getauxval = wholeness.LIBC.getauxval
    getauxval.restype = ctypes.c_ulong
    output = text.replace("ENTRY", f"{getauxval(AT_ENTRY):x}")
    print(wholeness.count_whole(tracer.outermost(output, wholeness.Mappings(os.getpid())), set()), tracer.samples(output))


if __name__ == "__main__":
    if sys.argv[1] == "table":
        print_table(sys.argv[2:])
    elif sys.argv[1] == "bpftrace":
        print_counts(profilers.Bpftrace("true", "ustack"), sys.argv[2])
    else:
        print_counts(profilers.Systemtap(os.devnull), sys.argv[2])
