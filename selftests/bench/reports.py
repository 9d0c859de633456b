#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""The time and memory of reports on large captures, beside pprof's, and how fast a large page answers.

usage: reports.py BUILD-DIRECTORY
"""

import os
import pathlib
import subprocess
import sys
import tempfile

MILLION = 1_000_000
MOST_MB = 64
MOST_GROWTH = 15
MOST_OPEN_MS = 1500
MOST_ANSWER_MS = 1000
HELPERS = pathlib.Path(__file__).resolve().parent.parent / "helpers"
DEPTH = 100
ACTIONS = {
    "zoom": "all('.frame')[20].click()",
    "search": "($('#search').value = 'function1.*7', $('#search').dispatchEvent(new Event('input')))",
    "reset": "$('#reset').click()",
    "invert": "$('#invert').click()",
    "show callers": "$('#functions tbody tr').click()",
    "pick a thread": "pick('#thread', 'server (101)')",
}


def measure(*command: str) -> tuple[float, float, int]:
    """Returns the CPU seconds, the peak megabytes, and the bytes that were written."""
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
    with open(f"/proc/{child.pid}/io") as file:
        written = int(dict(line.split(": ") for line in file)["wchar"])
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / MILLION, written


def measure_outputs(build: pathlib.Path, title: str, captures: dict[str, str], extensions: list[str]) -> list[str]:
    """The second capture is ten times as large as the first. The last column is what went to temporary files."""
    faults = []
    print(f"{title:26}", *(f"{name:>28}" for name in captures))
    for extension in extensions:
        results = []
        for capture in captures.values():
            output = f"{capture}.{extension}"
            time, size, written = measure(str(build / "kstrobe"), "report", capture, "-o", output)
            results.append((time, size, (written - os.path.getsize(output)) / MILLION))
            if extension in ("script", "folded", "svg"):
                os.unlink(output)
        print(f"report -o .{extension:15}", *(f"{time:6.2f} s {size:3.0f} MB {disk:4.0f} MB temp" for time, size, disk in results))
        if max(size for _, size, _ in results) >= MOST_MB or results[1][0] > MOST_GROWTH * results[0][0]:
            faults.append(f"{title}: .{extension} takes too much memory, or its time grows too fast")
    return faults


def write_capture(path: str, *command: str) -> str:
    with open(path, "wb") as file:
        subprocess.run(command, check=True, stdout=file)
    return path


def time_page(path: str, browser: str) -> list[str]:
    """The page is open once its first picture is on the screen. The middle one of three such times counts."""
    painted = "await new Promise(requestAnimationFrame), await new Promise(setTimeout)"
    opened = f"show (async () => ({painted}, Math.round(performance.now())))()"
    steps = [f"show (async (start) => ({action}, {painted}, Math.round(performance.now() - start)))(performance.now())"
             for action in ACTIONS.values()]
    printed = subprocess.run([str(HELPERS / "browser.py"), f"file://{path}", opened, "paste", opened, "paste", opened, *steps], check=True,
                             capture_output=True, text=True, env={**os.environ, "KSTROBE_BROWSER": browser}).stdout.split()
    openings, times = list(map(int, printed[:3])), dict(zip(ACTIONS, map(int, printed[3:])))
    print(f"The page in {browser}, in ms: open {', '.join(printed[:3])};", ", ".join(f"{name} {time}" for name, time in times.items()))
    slow = [name for name, time in times.items() if time > MOST_ANSWER_MS] + ["open"] * (sorted(openings)[1] >= MOST_OPEN_MS)
    return [f"in {browser}, the page takes too long to {name}" for name in slow]


def main() -> None:
    build, faults = pathlib.Path(sys.argv[1]), []
    with tempfile.TemporaryDirectory() as directory:
        crowds = {f"{millions}M samples": write_capture(f"{directory}/crowd{millions}", str(build / "selftests/bench/crowd"),
                                                        str(millions * MILLION)) for millions in (1, 10)}
        faults += measure_outputs(build, "Over 100,000 stacks", crowds, ["txt", "folded", "svg", "pb.gz", "html"])
        time, size, _ = measure("go", "tool", "pprof", "-top", "-symbolize=none", f"{directory}/crowd1.pb.gz")
        print(f"{'pprof -top, on .pb.gz':26} {time:6.2f} s {size:3.0f} MB")
        print("The pages have", " and ".join(f"{os.path.getsize(f'{crowd}.html') / MILLION:.0f} MB" for crowd in crowds.values()))
        for browser in ("chromium", "firefox"):
            faults += time_page(f"{directory}/crowd1.html", browser)

        deep = {f"{stacks:,} stacks": write_capture(f"{directory}/deep{stacks}", str(HELPERS / "capture.py"), "--length", "100",
                                                    f"cpu-clock app|main samples={stacks} new_frames={DEPTH}")
                for stacks in (20_000, 200_000)}
        faults += measure_outputs(build, f"New stacks of {DEPTH} frames", deep,
                                  ["kstrobe", "txt", "folded", "svg", "pb.gz", "html", "script"])
    if faults:
        sys.exit("; ".join(faults))


if __name__ == "__main__":
    main()
