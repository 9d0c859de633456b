#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Prints each place where the manual of the checkout TOP is at odds with itself, the source or the command.

usage: check_manual.py TOP links|options|messages
"""

import pathlib
import re
import subprocess
import sys
from typing import Iterator

TOP = pathlib.Path(sys.argv[1])
MANUAL = TOP / "Documentation"
PAGES = [TOP / "README.md", TOP / "CHANGELOG.md", *sorted(MANUAL.rglob("*.md"))]
STRING = r'"((?:[^"\\]|\\.)*)"'


def prose(page: pathlib.Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page: pathlib.Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links() -> Iterator[str]:
    reached = {TOP / "README.md"}
    for page in PAGES:
        for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)):
            path, _, anchor = link.partition("#")
            target = (page.parent / path).resolve() if path else page
            reached.add(target)
            if not target.exists() or anchor and anchor not in anchors(target):
                yield f"{page.name}: the link {link} leads nowhere"
    yield from (f"no link leads to {page.name}" for page in PAGES if page.resolve() not in reached)


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def options_in(text: str) -> set[str]:
    return set(re.findall(r"(?<![\w-])(--[a-z][a-z-]*|-[a-zA-Z])(?![\w-])", text))


def man_page(subcommand: str) -> str:
    source = (MANUAL / "man" / f"kstrobe-{subcommand}.1.scd").read_text()
    return re.sub(r"^; include (.*)", lambda line: (MANUAL / "man/shared" / f"{line[1]}.scd").read_text(), source, flags=re.M)


def options() -> Iterator[str]:
    for subcommand in re.findall(r"^  ([a-z]\S*)", output_of("kstrobe", "--help"), re.M):
        usage = output_of("kstrobe", subcommand, "--help")
        # The completions find an option in the same way.
        offered = options_in(" ".join(re.findall(r"^ +(?:-., )?--\S+", usage, re.M)))
        page = man_page(subcommand)
        # An option's paragraph has a line of its own, and then indented text.
        described = options_in(" ".join(re.findall(r"^\*-.*(?=\n\t)", page, re.M)))
        yield from (f"kstrobe-{subcommand}(1) has no paragraph for {option}" for option in offered - described)
        yield from (f"'kstrobe {subcommand} --help' lacks {option}" for option in described - offered)
        if "\n# EXAMPLES\n" not in page:
            yield f"kstrobe-{subcommand}(1) has no examples"
        for source in PAGES:
            for use in re.findall(rf"kstrobe {subcommand} ([^`|;&\n]*)", source.read_text()):
                unknown = options_in(re.sub(r"\$\(.*?\)", "", use.split(" -- ")[0])) - offered
                yield from (f"{source.name}: {subcommand} has no option {option}" for option in unknown)


def messages() -> Iterator[str]:
    page = (MANUAL / "troubleshooting.md").read_text()
    for source in sorted((TOP / "user").rglob("*.c")):
        text = source.read_text()
        for call in re.findall(r"\bkstrobe_warn\((.*?)\);\n", text, re.S):
            phrases = [phrase.strip(" ,;:") for string in re.findall(STRING, call) for phrase in re.split(r"%[a-z]*", string)]
            longest = max(phrases, key=len, default="")
            if longest and not any(len(phrase) > len(longest) / 2 and phrase in page for phrase in phrases):
                yield f"{source.name}: the warning '{longest}' is not explained"
        for reason in re.findall(rf"(?:\[KSTROBE_END_\w+\]|\.reason) = {STRING}", text):
            if f"\n| `{reason}` |" not in page:
                yield f"{source.name}: the cut reason '{reason}' is not explained"
    yield from (f"a cell is empty in: {row}" for row in page.splitlines() if re.search(r"\| +\|", row))


if __name__ == "__main__":
    faults = list({"links": links, "options": options, "messages": messages}[sys.argv[2]]())
    if faults:
        sys.exit("\n".join(faults))
