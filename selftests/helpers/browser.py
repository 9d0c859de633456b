#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Drives a page in the headless browser that $KSTROBE_BROWSER names: chromium, the default, or firefox.

usage: browser.py [--dark] URL [STEP]...

With no STEP, each line of the input is one, less blank lines and comments. An EXPRESSION is JavaScript, which may use
browser_helpers.py. A URL may be the name of a file.

    click EXPRESSION, hover EXPRESSION    on the middle of that element
    drag FROM TO EXPRESSION               between two fractions of its width
    type TEXT, key NAME...                a name may start with "Shift+"
    open URL, reload, back, forward
    paste                                 opens the current address anew, with no history
    size WIDTH HEIGHT, shoot FILE
    show EXPRESSION                       prints its value
    expect EXPRESSION => TEXT             prints a complaint unless that is its value
    until EXPRESSION                      waits for it to be true
    run COMMAND                           in a shell
"""

import pathlib
import subprocess
import sys

import browsers


class Steps:
    """Each method is a step, and gets the rest of its line."""

    def __init__(self, browser: browsers.Browser) -> None:
        self.browser = browser

    def _use_mouse(self, expression: str, *events: tuple[str, float]) -> None:
        box = self.browser.value(f"(({{ x, y, width, height }}) => [x, y, width, height])(({expression}).getBoundingClientRect())")
        try:
            x, y, width, height = map(float, box.split(","))
        except ValueError:
            sys.exit(f"{expression}: {box}")
        self.browser.use_mouse(*((kind, round(x + at * width), round(y + height / 2)) for kind, at in events))

    def _travel(self, direction: str) -> None:
        """A step within one document is over once its own listener has run, and any other once the new one has loaded."""
        self.browser.value("window.isOld = true, addEventListener('popstate', () => window.isOld = false, { once: true }), "
                           f"addEventListener('pagehide', () => window.isOld = false), setTimeout(() => history.{direction}())")
        self.browser.await_new_document()

    def click(self, expression: str) -> None:
        self._use_mouse(expression, ("move", 0.5), ("down", 0.5), ("up", 0.5))

    def hover(self, expression: str) -> None:
        self._use_mouse(expression, ("move", 0.5))

    def drag(self, rest: str) -> None:
        start, end, expression = rest.split(" ", 2)
        self._use_mouse(expression, ("move", float(start)), ("down", float(start)), ("move", float(end)), ("up", float(end)))

    def type(self, text: str) -> None:
        for character in text:
            self.browser.press(character)

    def key(self, names: str) -> None:
        for name in names.split():
            self.browser.press(name.removeprefix("Shift+"), name.startswith("Shift+"))

    def open(self, url: str) -> None:
        self.browser.open(url if "://" in url else f"{pathlib.Path.cwd().as_uri()}/{url}")

    def paste(self, _: str) -> None:
        self.browser.open(self.browser.value("location.href"))

    def reload(self, _: str) -> None:
        self.browser.value("window.isOld = true, setTimeout(() => location.reload())")
        self.browser.await_new_document()

    def back(self, _: str) -> None:
        self._travel("back")

    def forward(self, _: str) -> None:
        self._travel("forward")

    def size(self, rest: str) -> None:
        width, height = map(int, rest.split())
        self.browser.resize(width, height)
        self.browser.until(f"innerWidth === {width} && innerHeight === {height}")
        self.browser.value("new Promise(requestAnimationFrame)")

    def shoot(self, path: str) -> None:
        pathlib.Path(path).write_bytes(self.browser.shoot())

    def show(self, expression: str) -> None:
        print(self.browser.value(expression))

    def expect(self, rest: str) -> None:
        expression, _, expected = rest.rpartition(" =>")
        if (value := self.browser.value(expression)) != expected.strip():
            print(f"{expression} is '{value}', and not '{expected.strip()}'")

    def until(self, expression: str) -> None:
        self.browser.until(expression)

    def run(self, command: str) -> None:
        subprocess.run(command, shell=True, check=True, stdin=subprocess.DEVNULL)


def main() -> None:
    is_dark = sys.argv[1] == "--dark"
    url, *lines = sys.argv[1 + is_dark:]
    lines = lines or [line.strip() for line in sys.stdin if line.strip() and not line.strip().startswith("#")]
    with browsers.start(is_dark) as browser:
        steps = Steps(browser)
        for line in [f"open {url}", *lines]:
            verb, _, rest = line.partition(" ")
            getattr(steps, verb)(rest)


if __name__ == "__main__":
    main()
