#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""The share of whole stacks in a program that has just started, under default settings.

usage: first_second.py [ffmpeg | dgemm]...

Each program is recorded as the command, as the child of a script, and as a bystander of "record -a". Only in the first case
can the recorder know its libraries beforehand. The stacks are judged as in the survey.
"""

import os
import pathlib
import re
import subprocess
from collections.abc import Callable

import lab
import wholeness

LEAST_PERCENT = 99.9
# A word that no shell takes for a program keeps the recorder from foreseeing this script's.
SCRIPT = ("sh", "-c", '"$@"; true', "sh")
FFMPEG = ("ffmpeg -v error -y -f lavfi -i testsrc2=size=640x360:duration=0.4 -c:v libx264 -threads 4 out.mp4").split()
DGEMM = ["python3", "-S", "-c", """from ctypes import *; n = 500; a, c = ((c_double * n * n)() for _ in "ac"); one = c_double(1)
for _ in range(20): CDLL("libopenblas.so.0").cblas_dgemm(101, 111, 111, n, n, n, one, a, n, a, n, one, c, n)"""]


def judge(title: str, samples: list[str]) -> bool:
    frames = wholeness.outermost_frames("\n\n".join(samples))
    whole = wholeness.count_whole(frames, {wholeness.start_of_threads()})
    met = bool(frames) and 100 * whole >= LEAST_PERCENT * len(frames)
    print(f"{title}: {whole:,} whole of {len(frames):,}, {'within' if met else 'UNDER'} {LEAST_PERCENT}%",
          wholeness.commonest_mark(frames), flush=True)
    if not met:
        print(next((sample for sample in samples if "[cut: " in sample), ""))
    return met


def record(*arguments: str) -> list[str]:
    output = lab.run("kstrobe", "record", "-o", "kstrobe.data", *arguments).output
    if lab.number(r"(\d+) lost", output):
        raise SystemExit(f"kstrobe lost samples: {output}")
    return lab.run("kstrobe", "script", "kstrobe.data").output.split("\n\n")


def part(name: str, command: list[str]) -> Callable[[], bool]:
    def measure() -> bool:
        subprocess.run(command, check=True)
        results = [judge(f"{name} as the command", record("--", *command)),
                   judge(f"{name} from a script", record("--", *SCRIPT, *command))]
        samples = record("-a", "--", *SCRIPT, *command)
        own = {sample for sample in samples if re.match(r"\s*kstrobe ", sample)}
        return all([*results, judge(f"{name} under record -a", [sample for sample in samples if sample not in own]),
                    judge("the recorder itself", [sample for sample in samples if sample in own])])
    return measure


if __name__ == "__main__":
    # As in survey.sh, OpenBLAS needs to be told where it is, and what CPU it has.
    os.environ["LD_LIBRARY_PATH"] = str(next(pathlib.Path("/usr/lib").glob("*/openblas-pthread"), ""))
    if os.uname().machine == "x86_64":
        os.environ["OPENBLAS_CORETYPE"] = "Haswell"
    lab.main({"ffmpeg": part("ffmpeg", FFMPEG), "dgemm": part("dgemm", DGEMM)})
