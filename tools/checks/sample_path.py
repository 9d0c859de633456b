# SPDX-License-Identifier: GPL-2.0-only
"""Checks that nothing under kmod/sample/ can reach a kernel function that sleeps.

It follows the relocations of the module's objects, which must be built with -ffunction-sections, so
that each function is a section. Every kernel function that is reached must be on the list. On x86_64
an indirect call goes through a thunk, which is not listed, so no call escapes the graph.

usage: sample_path.py LIST DIRECTORY; the directory has the objects of kmod/.
"""
import re
import subprocess
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

CALLS = {"R_X86_64_PLT32", "R_AARCH64_CALL26", "R_AARCH64_JUMP26"}
# x86_64 keeps the calls that it may patch into any of an object's functions in this section.
ALTERNATIVES = ".altinstr_replacement"

Section = tuple[Path, str]


def readelf(option: str, path: Path) -> str:
    return subprocess.run(["readelf", "--wide", option, path], check=True, text=True,
                          stdout=subprocess.PIPE).stdout


def is_code(section: str) -> bool:
    return section.startswith(".text") or section == ALTERNATIVES


class Graph:
    """Says which symbols each section of code refers to, and in which section each function lies."""

    def __init__(self, objects: list[Path]) -> None:
        self.references: dict[Section, list[tuple[str, str]]] = {}
        self.locals: dict[tuple[Path, str], Section] = {}
        self.globals: dict[str, Section] = {}
        for path in objects:
            self.read_symbols(path)
            self.read_relocations(path)

    def read_symbols(self, path: Path) -> None:
        names = dict(re.findall(r"^ +\[ *(\d+)\] (\S+)", readelf("--sections", path), re.M))
        for name in filter(is_code, names.values()):
            self.locals[path, name] = (path, name)
            self.references[path, name] = [("", ALTERNATIVES)]
        for binding, index, name in re.findall(r" FUNC +(\w+) +\w+ +(\d+) (\S+)$",
                                               readelf("--syms", path), re.M):
            self.locals[path, name] = (path, names[index])
            if binding != "LOCAL":
                self.globals[name] = (path, names[index])

    def read_relocations(self, path: Path) -> None:
        for table in readelf("--relocs", path).split("Relocation section '.rela")[1:]:
            section = table[:table.index("'")]
            if is_code(section):
                self.references[path, section] += re.findall(r" (R_\w+) +\w+ (\S+)", table)

    def imports_from(self, roots: list[Section]) -> Iterator[tuple[str, list[str]]]:
        """Yields each kernel function that the roots can call, with a chain of calls that leads to it."""
        chains = {root: [root[1]] for root in roots}
        queue = list(roots)
        for section in queue:
            for kind, symbol in self.references.get(section, []):
                callee = self.locals.get((section[0], symbol), self.globals.get(symbol))
                if not callee and kind in CALLS:
                    yield symbol, chains[section]
                elif callee and callee not in chains:
                    chains[callee] = chains[section] + [callee[1]]
                    queue.append(callee)


def findings(allowed: list[str], directory: Path) -> Iterator[str]:
    graph = Graph([path for path in directory.rglob("*.o") if path.parent.name != "probetest"])
    roots = [section for section in graph.references if section[0].parent == directory / "sample"]
    if not any(name == ".text.kstrobe_sample_take" for _, name in roots):
        yield f"{directory}/sample has no objects that were built with -ffunction-sections"
    for symbol, chain in dict(graph.imports_from(roots)).items():
        if not any(fnmatchcase(symbol, pattern) for pattern in allowed):
            calls = " -> ".join(name.removeprefix(".text.") for name in chain)
            yield f"kmod/sample/ can reach {symbol}(), which tools/checks/sample-imports lacks: {calls}"


if __name__ == "__main__":
    patterns = re.sub("#.*", "", Path(sys.argv[1]).read_text()).split()
    sys.exit("\n".join(findings(patterns, Path(sys.argv[2]))) or 0)
