#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Types the commands of a page of the manual into a shell on a terminal, and prints the transcript.

usage: follow.py PAGE [HEADING]

The commands are the lines of the page's console blocks that start with a prompt. With a heading, only that section is
followed. Each command must succeed, and must print each line that the page shows under it, apart from the numbers and the
spacing. "..." stands for anything.
"""

import dataclasses
import os
import pathlib
import pty
import re
import sys

PROMPT = re.compile(r"(?:\$|guest#) (.*)")
GUEST_PROMPT = "guest# "
SET_UP = "stty -echo cols 200; PS1='<status $?>'; PS2=\n"
ENDING = re.compile(r"<status (\d+)>$|" + GUEST_PROMPT + "$")
ESCAPE = re.compile(r"\033\[[0-9;?]*[a-zA-Z]")
NUMBER = re.compile(r"0x[0-9a-f]+|\b(?=[0-9]*[a-f])(?=[a-f]*[0-9])[0-9a-f]+\b|[-+]?[0-9]+(\.[0-9]+)?( [num]?s\b)?")


@dataclasses.dataclass
class Step:
    command: str
    shown: list[str]


def read_steps(page: str, heading: str) -> list[Step]:
    if heading:
        page = re.split(r"\n## ", page.split(f"\n## {heading}\n")[1])[0]
    steps: list[Step] = []
    for block in re.findall(r"^```console\n(.*?)^```", page, re.M | re.S):
        for line in block.replace("\\\n", "").splitlines():
            if prompt := PROMPT.fullmatch(line):
                steps.append(Step(prompt[1], []))
            elif line.strip():
                steps[-1].shown.append(line)
    return steps


class Shell:
    def __init__(self) -> None:
        pid, self.terminal = pty.fork()
        if not pid:
            os.execvpe("bash", ["bash", "--norc", "--noediting", "+o", "history"], os.environ | {"PS1": GUEST_PROMPT})
        self.run("")

    def run(self, keys: str) -> tuple[int, str]:
        """Returns the status and what is left on the screen. A new shell, such as a guest's, is set up first."""
        os.write(self.terminal, keys.encode())
        data = b""
        while not (ending := ENDING.search(text := ESCAPE.sub("", data.decode(errors="replace")))):
            data += os.read(self.terminal, 65536)
        if ending[1] is None:
            return self.run(SET_UP)[0], ""
        # A status line ends in a carriage return, and the next line is written over it.
        lines = [line.rstrip("\r").rsplit("\r", 1)[-1] for line in text[:ending.start()].split("\n")]
        return int(ending[1]), "\n".join(lines).strip("\n")


def shape(line: str) -> str:
    """Leaves out what differs from run to run: numbers and their units of time, a histogram's bars, and a tree's branches."""
    return " ".join(NUMBER.sub("0", line).rstrip("# ").replace("+ ", "").split())


def is_among(shown: str, printed: str) -> bool:
    pattern = ".*".join(re.escape(part.strip()) for part in shape(shown).split("..."))
    return any(re.fullmatch(pattern, shape(line)) for line in printed.split("\n"))


def main() -> None:
    steps = read_steps(pathlib.Path(sys.argv[1]).read_text(), " ".join(sys.argv[2:]))
    faults = [] if steps else ["there are no commands"]
    shell = Shell()
    for step in steps:
        status, printed = shell.run(step.command + "\n")
        print(f"$ {step.command}\n{printed}", flush=True)
        faults += [f"'{step.command}' did not print: {line}" for line in step.shown if not is_among(line, printed)]
        if status:
            faults.append(f"'{step.command}' ended with status {status}: {printed}")
            break
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
