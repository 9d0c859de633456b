#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Real Python and JavaScript programs: the share of whole stacks, and an audit of their names.

usage: scripts.py [PROGRAM]...

A stack is inside the interpreter if it has a script's frame, Python's evaluation loop, or generated code. It is
whole if it is not cut, and each of those has a name, unless that is the innermost one and has yet to get its frame.
"""

import collections
import functools
import os
import pathlib
import re
import sysconfig
import types
from collections.abc import Callable, Iterator

import lab

LIBRARY = pathlib.Path(sysconfig.get_path("stdlib"))
TYPESCRIPT = pathlib.Path("/usr/share/nodejs/typescript")
SOURCES = (LIBRARY, pathlib.Path("/usr/lib/python3/dist-packages"), TYPESCRIPT, lab.WORKLOADS)
FRAME = re.compile(r"(.*) \((.*?)(?::(\d+))?\)_\[j\]")
UNNAMED = re.compile(r"_PyEval_EvalFrameDefault|\[unknown\](_\[j\])?$")
PROGRAMS = {
    "pydoc": ["python3", "-m", "pydoc", "-w", "argparse", "asyncio", "decimal", "unittest"],
    "tokenize": ["python3", "-m", "tokenize", str(LIBRARY / "_pydecimal.py")],
    "numpy": ["python3", lab.workload("service.py"), "arrays"],
    "asyncio": ["python3", lab.workload("service.py"), "serve"],
    "garbage": ["python3", lab.workload("service.py"), "garbage"],
    "churn": ["python3", lab.workload("calls.py"), "churn"],
    "tsc": ["node", str(TYPESCRIPT / "bin/tsc"), "--noLib", "--noEmit", str(TYPESCRIPT / "lib/lib.es5.d.ts")],
    "node-churn": ["node", "--expose-gc", lab.workload("calls.js"), "churn"],
}


@functools.cache
def files_by_name() -> dict[str, list[pathlib.Path]]:
    files = collections.defaultdict(list)
    for directory in SOURCES:
        for path in directory.rglob("*.[pj][ys]"):
            files[path.name].append(path)
    return files


def places_in(code: types.CodeType) -> Iterator[tuple[str, int]]:
    yield from ((code.co_qualname, line or 0) for _, _, line in code.co_lines())
    yield code.co_qualname, code.co_firstlineno
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from places_in(constant)


@functools.cache
def python_places(path: pathlib.Path) -> set[tuple[str, int]]:
    return set(places_in(compile(path.read_bytes(), path, "exec")))


@functools.cache
def javascript_functions(path: pathlib.Path) -> set[str]:
    return set(re.findall(r"([\w$]+)(?=\(| ?[:=] (?:function|\())", path.read_text()))


def has_function(path: pathlib.Path, name: str, line: int) -> bool:
    if path.suffix == ".py":
        return (name, line) in python_places(path)
    return name == "(anonymous)" or re.split(r"[. ]", name)[-1] in javascript_functions(path)


def audit(frame: str, caller: str) -> bool | None:
    """Says whether the frame's source has such a function, in Python on that line. Gives None if there is no source."""
    match = FRAME.fullmatch(frame)
    if not match:
        return None
    name, source, line = match.groups()
    if name.startswith("made_"):
        return caller.startswith("odd " if int(name[-1]) % 2 else "even ")
    paths = files_by_name().get(re.sub(r"<frozen (?:.*\.)?(\w+)>", r"\1.py", source))
    return any(has_function(path, name, int(line or 0)) for path in paths) if paths else None


def is_whole(frames: list[str]) -> bool:
    own = [frame for frame in frames if frame.endswith("_[j]") or UNNAMED.match(frame)]
    return not frames[1].startswith("[cut: ") and own[-1] != "[unknown]_[j]" and not any(map(UNNAMED.match, own[:-1]))


def measure(name: str) -> bool:
    lab.run("kstrobe", "record", "-F", "1999", "--lines", "-o", "out.folded", "--", *PROGRAMS[name])
    inside = whole = 0
    verdicts = {}
    for line in pathlib.Path("out.folded").read_text().splitlines():
        stack, count = line.rsplit(" ", 1)
        frames = stack.split(";")
        named = [frame for frame in frames if frame.endswith("_[j]")]
        if named or any(map(UNNAMED.match, frames)):
            inside += int(count)
            whole += int(count) * is_whole(frames)
        verdicts.update({(frame, caller): audit(frame, caller) for frame, caller in zip(named, ["", *named])})
    audited = {frame for (frame, _), verdict in verdicts.items() if verdict is not None}
    wrong = {frame for (frame, _), verdict in verdicts.items() if verdict is False}
    print(f"{name}: {whole} of {inside} whole ({100 * whole / inside:.2f}%); {len(wrong)} of {len(audited)} frames wrong",
          *sorted(wrong)[:10], flush=True)
    return whole >= 0.999 * inside and not wrong


if __name__ == "__main__":
    # The guest's packages are only unpacked, so they lack the links of Debian's alternatives.
    os.environ["LD_LIBRARY_PATH"] = f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/openblas-pthread"
    parts: dict[str, Callable[[], bool]] = {name: functools.partial(measure, name) for name in PROGRAMS}
    lab.main(parts)
