#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""The flight recorder's memory over a long quiet run, in which it must catch one real-time spike.

Under "tools/vm --icount" idle time passes at once, so the hour takes less.
"""

import os
import pathlib
import re
import subprocess
import sys
import tempfile
import time

CHAIN = pathlib.Path(__file__).resolve().parent.parent / "workloads" / "chain"
QUARTER_SECONDS = 900
RATE = 99
SPIKE_SECONDS = 2


def kilobytes(pid: int) -> int:
    return int(pathlib.Path(f"/proc/{pid}/status").read_text().split("RssAnon:")[1].split()[0])


def quiet_quarter(pid: int) -> tuple[int, int]:
    """Starts a brief process every two seconds. Returns the most memory, and module allocations.

    A file takes memory from its first sample on, so the process has no library that is hardly ever sampled.
    """
    readings = []
    for _ in range(QUARTER_SECONDS // 2):
        subprocess.run([f"{CHAIN}-one"], check=True, env=dict(os.environ, WORK_MS="2"))
        time.sleep(2)
        readings.append((kilobytes(pid), int(pathlib.Path("/sys/class/misc/kstrobe/allocations").read_text())))
    return max(memory for memory, _ in readings), max(count for _, count in readings)


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        with subprocess.Popen(["kstrobe", "record", "-a", "-F", str(RATE), "--last", "30s", "--save-on-cpu", "70",
                               "-o", "flight.kstrobe"], cwd=directory) as recorder:
            quarters = [quiet_quarter(recorder.pid)]
            subprocess.run(["chrt", "-f", "50", str(CHAIN)], check=True,
                           env=dict(os.environ, WORK_MS=str(1000 * SPIKE_SECONDS)))
            quarters += [quiet_quarter(recorder.pid) for _ in range(3)]
            recorder.terminate()
        saved = list(pathlib.Path(directory).glob("flight-*.kstrobe"))
        if len(saved) != 1:
            sys.exit(f"{len(saved)} windows were saved for one spike")
        folded = subprocess.run(["kstrobe", "report", "--format", "folded", str(saved[0])], check=True,
                                capture_output=True, text=True).stdout

    caught = sum(int(count) for count in re.findall(r"^chain;_start;.*;main;a;b;hot.* (\d+)$", folded, re.M))
    print(f"flight: {caught} whole samples of a spike of {RATE * SPIKE_SECONDS}")
    for index, (memory, allocations) in enumerate(quarters, 1):
        print(f"flight: quarter {index}: at most {memory} kB in the recorder, {allocations} allocations in the module")
    if caught < 0.9 * RATE * SPIKE_SECONDS:
        sys.exit("the window misses the spike")
    # The first save leaves buffers in the heap.
    if any(last > min(1.25 * first, 1.03 * second) for first, second, _, last in zip(*quarters)):
        sys.exit("memory grew")


if __name__ == "__main__":
    main()
