#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Checks that the page, the SVG and "kstrobe report" have the same totals, for random ranges, zooms and searches.

usage: same_totals.py SEED CAPTURE EVENT

It prints each disagreement, and at last how many views it compared, and how many of those had a match.
"""

import dataclasses
import json
import random
import re
import subprocess
import sys
import urllib.parse

import browser
import browsers

SHAPES = ["", "invert", "hide-inlined", "by-library"]
VIEWS = 10
FIGURES = "JSON.stringify([...['total', 'zoomed', 'matched'].map((id) => $('#' + id).dataset.weight), $('#search').ariaInvalid])"


@dataclasses.dataclass
class View:
    zoom: list[str]
    search: str
    totals: list[int]  # Those of the range, of the zoom, and of the matches in the zoom. An invalid search has none of the last.


def report(*options: str) -> list[tuple[list[str], int]] | None:
    """Returns the folded stacks, or None if the pattern is refused."""
    result = subprocess.run(["kstrobe", "report", "--format", "folded", *options], capture_output=True, text=True)
    if "is not a regular expression" in result.stderr:
        return None
    result.check_returncode()
    return [(stack.split(";"), int(count)) for stack, _, count in (line.rpartition(" ") for line in result.stdout.splitlines())]


def make_search(stack: list[str]) -> str:
    name, other = (re.sub(r"_\[[ikj]\]$", "", one) for one in random.choices(stack, k=2))
    start = random.randrange(len(name))
    part, word = name[start:start + random.randint(2, 12)], re.findall(r"\w+|$", other)[0]
    noise = random.choices([*"()[]{}*+?|^$.\\-,aemp1", "[[:upper:]]", "[^a-m]", "{2}", "{,1}", "\\<", "\\>", "\\w", "\\d"], k=random.randint(1, 4))
    return str(random.choice([name, part, f"^{word}$", f"{part}|{word}", word.upper(), f"(?i){word.upper()}", "<...>::", f"^{word[:3]}.*[a-z]$",
                              "".join(noise), word[:2] + "".join(noise)]))


def choose_view(options: list[str], stacks: list[tuple[list[str], int]], searches: bool) -> View:
    stack = random.choice(stacks)[0]
    zoom, search = stack[:random.choice([0, 1, 2, 3, len(stack)])], make_search(stack) if searches else ""
    found = report(*options, f"--match={search}") if search else None
    parts = [sum(count for path, count in some if path[:len(zoom)] == zoom) for some in (stacks, found) if some is not None]
    return View(zoom, search, [sum(count for _, count in stacks), *parts])


class Comparison:
    def __init__(self, driven: browsers.Browser, capture: str, event: str) -> None:
        self.browser, self.steps = driven, browser.Steps(driven)
        self.capture, self.event = capture, event
        self.views: list[View] = []

    def look(self, state: dict[str, str], view: View, keys: list[str]) -> list[float]:
        fragment = "&".join([*(f"{key}={urllib.parse.quote(value, safe='')}" for key, value in {**state, "search": view.search}.items()),
                             "zoom=" + ";".join(urllib.parse.quote(key, safe="") for key in keys)])
        self.browser.value(f"new Promise((done) => (addEventListener('hashchange', done), location.hash = '{fragment}&n={random.random()}'))")
        total, zoomed, matched, is_invalid = json.loads(self.browser.value(FIGURES))
        return [float(figure) for figure in (total, zoomed or total, "" if is_invalid == "true" else matched) if figure]

    @staticmethod
    def keys_of(view: View, shape: str, roots: set[str]) -> list[str]:
        """An address marks a thread's name. Its libraries have no kind."""
        keys = [f"{name}_[t]" if name in roots and (index == 0) != (shape == "invert") else name for index, name in enumerate(view.zoom)]
        return [key.removesuffix("_[k]") for key in keys] if shape == "by-library" else keys

    def check(self, where: str, view: View, figures: list[float], slack: int) -> None:
        if len(figures) != len(view.totals) or any(abs(figure - total) > slack for figure, total in zip(figures, view.totals)):
            print(f"{where} has {figures}, for {view}")

    def compare(self, shape: str) -> None:
        """The range is dragged out on the page, and given to the other two as the page states it."""
        self.steps.open(f"page.html#event={self.event}")
        self.steps.drag(f"{random.uniform(0.05, 0.45)} {random.uniform(0.5, 0.95)} $('#timeline')")
        time = "-".join(re.findall(r" from (\S+) s to (\S+) s", self.browser.value("text('#total')"))[0])
        chosen = [self.capture, "-e", self.event, f"--time={time}"]
        options = [*chosen, *([f"--{shape}"] if shape else [])]
        stacks = report(*options) or sys.exit(f"{time} has no samples")
        roots = {path[-1 if shape == "invert" else 0] for path, _ in stacks}
        # Among libraries, a viewer's search also finds their names, which --match does not.
        views = [choose_view(options, stacks, shape != "by-library") for _ in range(VIEWS)]

        # The page has time in nanoseconds. The other two round each distinct stack's to a microsecond.
        is_timed = self.event == "wall-clock"
        slack = sum(count for _, count in report(*chosen, "--weight=count") or []) if is_timed else 0
        for view in views:
            figures = self.look({"event": self.event, "range": time, shape: "1"}, view, self.keys_of(view, shape, roots))
            self.check(f"the page of {options}", view, [figure / (1000 if is_timed else 1) for figure in figures], slack)
        subprocess.run(["kstrobe", "report", *options, "-o", "graph.svg"], check=True, capture_output=True)
        self.steps.open("graph.svg")
        for view in views:
            self.check(f"the SVG of {options}", view, self.look({}, view, self.keys_of(view, shape, roots)), 0)
        self.views += views


def main() -> None:
    random.seed(int(sys.argv[1]))
    subprocess.run(["kstrobe", "report", sys.argv[2], "-o", "page.html"], check=True, capture_output=True)
    with browsers.start() as driven:
        comparison = Comparison(driven, sys.argv[2], sys.argv[3])
        for shape in SHAPES:
            comparison.compare(shape)
    views = comparison.views
    print(f"{len(views)} views, {sum(any(view.totals[2:]) for view in views)} with matches")


if __name__ == "__main__":
    main()
