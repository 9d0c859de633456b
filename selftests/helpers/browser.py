#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Drives a page in headless Chromium, with a real mouse and keyboard.

usage: browser.py URL STEP...

A step is "click EXPRESSION", "hover EXPRESSION", "drag FROM TO EXPRESSION", "type TEXT", "key NAME",
"show EXPRESSION", "until EXPRESSION", "open URL" or "shoot FILE".
The values of "show" are printed, and so are each error on the console
and each request for anything but the page's own server or file.
"""

import base64
import fcntl
import json
import os
import subprocess
import sys
import tempfile
import time

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe"]
PATIENCE = 120
HELPERS = """
const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const named = (selector, text) => all(selector).find((one) => one.textContent.startsWith(text));
const frame = (text) => named(".frame", text);
const share = (text) => Math.round(100 * (frame(text)?.offsetWidth ?? 0) / $("#graph").offsetWidth);
const pick = (list, text) => {
    $(list).value = named(`${list} option`, text).value;
    $(list).dispatchEvent(new Event("change"));
    return $("#total").textContent;
};
"""


class Browser:
    def __init__(self, directory: str, url: str) -> None:
        # Chromium reads from descriptor 3, and writes to 4.
        pipes = [fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (*os.pipe(), *os.pipe())]
        os.dup2(pipes[0], 3)
        os.dup2(pipes[3], 4)
        self.process = subprocess.Popen(
            ["chromium", *FLAGS, f"--user-data-dir={directory}", *([] if os.geteuid() else ["--no-sandbox"])],
            pass_fds=(3, 4), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        for end in (3, 4, pipes[0], pipes[3]):
            os.close(end)
        self.to, self.source = pipes[1], pipes[2]
        self.url, self.buffer, self.count = url, b"", 0
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = {"sessionId": str(self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"])}
        for domain in ("Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setDeviceMetricsOverride", width=1400, height=800, deviceScaleFactor=1, mobile=False)
        self.open(url)

    def open(self, url: str) -> None:
        self.url = url
        self.call("Page.navigate", url=url)
        self.until(f"location.href === {json.dumps(url)} && document.readyState === 'complete'")

    def notice(self, method: str, params: dict[str, dict[str, str]]) -> None:
        if method in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"):
            print("console:", json.dumps(params))
        if method == "Network.requestWillBeSent" and not params["request"]["url"].startswith((self.url, "data:")):
            print("request:", params["request"]["url"])

    def call(self, method: str, **params: object) -> dict[str, object]:
        self.count += 1
        os.write(self.to, json.dumps({"id": self.count, "method": method, "params": params, **self.session}).encode() + b"\0")
        while True:
            while b"\0" not in self.buffer:
                more = os.read(self.source, 1 << 20)
                if not more:
                    sys.exit("Chromium has ended")
                self.buffer += more
            text, self.buffer = self.buffer.split(b"\0", 1)
            message = json.loads(text)
            if message.get("id") == self.count:
                return dict(message.get("result") or {})
            self.notice(message.get("method", ""), message.get("params", {}))

    def value(self, expression: str) -> str:
        answer = self.call("Runtime.evaluate", awaitPromise=True,
                           expression=f"(async () => {{ {HELPERS} return String(await ({expression})); }})()")
        result = answer.get("result")
        return str(result.get("value", result.get("description"))) if isinstance(result, dict) else ""

    def until(self, expression: str) -> None:
        deadline = time.monotonic() + PATIENCE
        while self.value(f"Boolean({expression})") != "true":
            if time.monotonic() > deadline:
                sys.exit(f"never true: {expression}")
            time.sleep(0.05)

    def use_mouse(self, expression: str, *events: tuple[str, float]) -> None:
        """Each event has its kind, and how far along the element it is."""
        box = json.loads(self.value(f"JSON.stringify(({expression}).getBoundingClientRect())"))
        for kind, at in events:
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1,
                      x=box["x"] + at * box["width"], y=box["y"] + box["height"] / 2)

    def drag(self, start: float, end: float, expression: str) -> None:
        self.use_mouse(expression, ("mouseMoved", start), ("mousePressed", start), ("mouseMoved", end),
                       ("mouseReleased", end))

    def step(self, verb: str, rest: str) -> None:
        if verb == "click":
            self.drag(0.5, 0.5, rest)
        elif verb == "hover":
            self.use_mouse(rest, ("mouseMoved", 0.5))
        elif verb == "drag":
            start, end, expression = rest.split(" ", 2)
            self.drag(float(start), float(end), expression)
        elif verb == "type":
            self.call("Input.insertText", text=rest)
        elif verb == "key":
            for kind in ("keyDown", "keyUp"):
                self.call("Input.dispatchKeyEvent", type=kind, key=rest)
        elif verb == "until":
            self.until(rest)
        elif verb == "open":
            self.open(rest)
        elif verb == "shoot":
            with open(rest, "wb") as file:
                file.write(base64.b64decode(str(self.call("Page.captureScreenshot")["data"])))
        else:
            print(self.value(rest))


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        browser = Browser(directory, sys.argv[1])
        try:
            for step in sys.argv[2:]:
                browser.step(*step.split(" ", 1))
            browser.value("new Promise(requestAnimationFrame)")
        finally:
            browser.process.terminate()
            browser.process.wait()


if __name__ == "__main__":
    main()
