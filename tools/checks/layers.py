# SPDX-License-Identifier: GPL-2.0-only
"""Checks that no folder includes a header from a folder above or beside it.

usage: layers.py LIST FILE...; tools/layers describes the list.
"""
import re
import sys
from collections.abc import Iterator
from pathlib import Path


def read_layers(path: str) -> dict[Path, int]:
    """Returns the line on which each folder is listed. A lower layer has a greater number."""
    layers = {}
    for number, line in enumerate(Path(path).read_text().splitlines()):
        if not line.startswith("#"):
            layers.update({Path(name): number for name in line.split()})
    return layers


def listed_folder(file: Path, layers: dict[Path, int]) -> Path | None:
    """A nested folder that is not listed belongs to the one around it, unless that is a tree's top."""
    for folder in file.parents:
        if folder in layers and (folder == file.parent or len(folder.parts) > 1):
            return folder
    return None


def included_files(file: Path) -> Iterator[tuple[int, Path]]:
    """Yields the line and the path of each header that the file includes from its own tree."""
    for number, line in enumerate(file.read_text().splitlines(), 1):
        if match := re.match(r'#\s*include "(.*)"', line):
            places = [folder / match[1] for folder in (file.parent, Path(file.parts[0]))]
            if found := next((place for place in places if place.exists()), None):
                yield number, found.resolve().relative_to(Path.cwd())


def objection(file: Path, header: Path, layers: dict[Path, int]) -> str | None:
    own, other = listed_folder(file, layers), listed_folder(header, layers)
    if not own or not other:
        return None
    if own != other:
        return None if layers[other] > layers[own] else f"{other} is no lower layer than {own}"
    if file.parent.is_relative_to(header.parent) or header.parent.is_relative_to(file.parent):
        return None
    return f"{header.parent} lies beside {file.parent}"


def findings(files: list[Path], layers: dict[Path, int]) -> Iterator[str]:
    for folder in sorted({file.parent for file in files if not listed_folder(file, layers)}):
        yield f"tools/layers lacks {folder}"
    for file in files:
        for number, header in included_files(file):
            if reason := objection(file, header, layers):
                yield f"{file}:{number}: includes {header}, but {reason}"


if __name__ == "__main__":
    sys.exit("\n".join(findings([Path(name) for name in sys.argv[2:]], read_layers(sys.argv[1]))) or 0)
