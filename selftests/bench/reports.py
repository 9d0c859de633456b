#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""The time and memory of reports on a large capture, beside pprof's, and how fast its page answers.

usage: reports.py BUILD-DIRECTORY
"""

import os
import pathlib
import subprocess
import sys
import tempfile

MILLION = 1_000_000
MOST_MB = 256
MOST_GROWTH = 12
MOST_ANSWER_MS = 1000
BROWSER = pathlib.Path(__file__).resolve().parent.parent / "host" / "browser.py"
ACTIONS = {
    "zoom": "all('.frame')[20].click()",
    "search": "($('#search').value = 'function1.*7', $('#search').dispatchEvent(new Event('input')))",
    "reset": "$('#reset').click()",
    "invert": "$('#invert').click()",
    "pick a thread": "pick('#thread', 'server (101)')",
}


def measure(*command: str) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of the quickest of three runs."""
    runs = []
    for _ in range(3):
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"{' '.join(command)} failed")
        runs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / MILLION))
    return min(runs)


def time_page(path: str) -> list[str]:
    steps = [f"show (async (start) => ({action}, await new Promise(requestAnimationFrame), "
             "await new Promise(setTimeout), Math.round(performance.now() - start)))(performance.now())"
             for action in ACTIONS.values()]
    opened = "show Math.round(performance.getEntriesByType('navigation')[0].domComplete)"
    times = subprocess.run([str(BROWSER), f"file://{path}", opened, *steps], check=True, capture_output=True,
                           text=True).stdout.split()
    print("The page, in ms:", ", ".join(f"{name} {time}" for name, time in zip(["open", *ACTIONS], times)))
    return [f"the page takes too long to {name}" for name, time in zip(ACTIONS, times[1:]) if int(time) > MOST_ANSWER_MS]


def main() -> None:
    build, faults = pathlib.Path(sys.argv[1]), []
    with tempfile.TemporaryDirectory() as directory:
        for millions in (1, 10):
            with open(f"{directory}/{millions}.kstrobe", "wb") as file:
                subprocess.run([build / "selftests/bench/crowd", str(millions * MILLION)], check=True, stdout=file)

        print(f"{'Over 100,000 stacks':22} {'1M samples':>17} {'10M samples':>17}")
        for extension in ("txt", "folded", "svg", "pb.gz", "html"):
            small, large = (measure(str(build / "kstrobe"), "report", f"{directory}/{millions}.kstrobe",
                                    "-o", f"{directory}/{millions}.{extension}") for millions in (1, 10))
            print(f"report -o .{extension:11}", *(f"{time:7.2f} s {size:4.0f} MB" for time, size in (small, large)))
            if small[1] >= MOST_MB or large[0] > MOST_GROWTH * small[0]:
                faults.append(f".{extension} takes too much memory, or grows too fast")
        time, size = measure("go", "tool", "pprof", "-top", "-symbolize=none", f"{directory}/1.pb.gz")
        print(f"{'pprof -top, on .pb.gz':22} {time:7.2f} s {size:4.0f} MB")
        faults += time_page(f"{directory}/1.html")
    if faults:
        sys.exit("; ".join(faults))


if __name__ == "__main__":
    main()
