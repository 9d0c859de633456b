# SPDX-License-Identifier: GPL-2.0-only
"""Headless Chromium and Firefox behind one interface, with a real mouse and keyboard.

Chromium is driven by its DevTools protocol, and Firefox by WebDriver BiDi. Neither can look up a host's name.
Each prints the errors on a page's console, and each request for anything but the page's own server or file.
"""

import abc
import atexit
import base64
import contextlib
import fcntl
import json
import os
import pathlib
import socket
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from typing import Any

import browser_helpers

PATIENCE = 120
# For each key that is no character: its code on Windows, which Chromium wants, and its character in WebDriver.
KEYS = {"Backspace": (8, "\ue003"), "Tab": (9, "\ue004"), "Enter": (13, "\ue007"), "Shift": (16, "\ue008"),
        "Escape": (27, "\ue00c"), "PageUp": (33, "\ue00e"), "PageDown": (34, "\ue00f"), "End": (35, "\ue010"),
        "Home": (36, "\ue011"), "ArrowLeft": (37, "\ue012"), "ArrowUp": (38, "\ue013"), "ArrowRight": (39, "\ue014"),
        "ArrowDown": (40, "\ue015"), "Delete": (46, "\ue017")}

Message = dict[str, Any]


class Browser(abc.ABC):
    process: subprocess.Popen[bytes]

    def __init__(self) -> None:
        self.count = 0
        self.places = ["data:", "about:"]
        self.envelope: Message = {}

    @abc.abstractmethod
    def send(self, text: bytes) -> None: ...

    @abc.abstractmethod
    def receive(self) -> bytes: ...

    @abc.abstractmethod
    def notice(self, method: str, params: Message) -> None: ...

    @abc.abstractmethod
    def evaluate(self, script: str) -> str:
        """Returns the string that the script's promise gives, or else what went wrong."""

    @abc.abstractmethod
    def navigate(self, url: str) -> None: ...

    @abc.abstractmethod
    def resize(self, width: int, height: int) -> None: ...

    @abc.abstractmethod
    def use_mouse(self, *events: tuple[str, int, int]) -> None:
        """Each event is "move", "down" or "up", and a place."""

    @abc.abstractmethod
    def press(self, key: str, has_shift: bool = False) -> None: ...

    @abc.abstractmethod
    def shoot(self) -> bytes: ...

    def call(self, method: str, **params: object) -> Message:
        """Returns the result, which is empty after an error."""
        self.count += 1
        self.send(json.dumps({"id": self.count, "method": method, "params": params, **self.envelope}).encode())
        while (message := json.loads(self.receive())).get("id") != self.count:
            self.notice(message.get("method", ""), message.get("params", {}))
        return dict(message.get("result") or {})

    def check_request(self, url: str) -> None:
        if not url.startswith(tuple(self.places)):
            print("request:", url)

    def value(self, expression: str) -> str:
        return self.evaluate(f"(async () => {{ {browser_helpers.SCRIPT}; return String(await ({expression})); }})()")

    def until(self, expression: str) -> None:
        deadline = time.monotonic() + PATIENCE
        while self.value(f"Boolean({expression})") != "true":
            if time.monotonic() > deadline:
                sys.exit(f"never true: {expression}")
            time.sleep(0.05)

    def await_new_document(self) -> None:
        self.until("!window.isOld && location.href !== 'about:blank' && document.readyState === 'complete'")

    def open(self, url: str) -> None:
        """Loads the page anew, as a pasted link would, even if only the fragment differs."""
        self.places.append(url.split("#")[0])
        if self.value("location.href").split("#")[0] == url.split("#")[0]:
            self.navigate("about:blank")
            self.until("location.href === 'about:blank'")
        self.value("window.isOld = true")
        self.navigate(url)
        self.await_new_document()


class Chromium(Browser):
    FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
             "--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe",
             "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--window-size=1400,1000"]

    def __init__(self, directory: str, is_dark: bool) -> None:
        super().__init__()
        # Chromium reads from descriptor 3, and writes to 4.
        pipes = [fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (*os.pipe(), *os.pipe())]
        os.dup2(pipes[0], 3)
        os.dup2(pipes[3], 4)
        self.process = subprocess.Popen(
            ["chromium", *self.FLAGS, f"--user-data-dir={directory}", *([] if os.geteuid() else ["--no-sandbox"])],
            pass_fds=(3, 4), stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        atexit.register(self.process.kill)
        for end in (3, 4, pipes[0], pipes[3]):
            os.close(end)
        self.to, self.source, self.buffer = pipes[1], pipes[2], b""
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.envelope = {"sessionId": self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]}
        for domain in ("Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": "dark" if is_dark else "light"}])

    def send(self, text: bytes) -> None:
        os.write(self.to, text + b"\0")

    def receive(self) -> bytes:
        while b"\0" not in self.buffer:
            more = os.read(self.source, 1 << 20)
            if not more:
                sys.exit("Chromium has ended")
            self.buffer += more
        text, self.buffer = self.buffer.split(b"\0", 1)
        return text

    # A request that fails is the page's to report, as it is in Firefox.
    def notice(self, method: str, params: Message) -> None:
        is_logged = method == "Log.entryAdded" and params["entry"]["source"] != "network"
        if is_logged or method in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled"):
            print("console:", json.dumps(params)[:1000])
        if method == "Network.requestWillBeSent":
            self.check_request(params["request"]["url"])

    def evaluate(self, script: str) -> str:
        result = self.call("Runtime.evaluate", awaitPromise=True, expression=script).get("result", {})
        return str(result.get("value", result.get("description")))

    def navigate(self, url: str) -> None:
        self.call("Page.navigate", url=url)

    def resize(self, width: int, height: int) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def use_mouse(self, *events: tuple[str, int, int]) -> None:
        for kind, x, y in events:
            self.call("Input.dispatchMouseEvent", type={"move": "mouseMoved", "down": "mousePressed", "up": "mouseReleased"}[kind],
                      button="left", clickCount=1, x=x, y=y)

    def press(self, key: str, has_shift: bool = False) -> None:
        event = {"key": key, "modifiers": 8 * has_shift, "windowsVirtualKeyCode": KEYS[key][0] if key in KEYS else 0}
        self.call("Input.dispatchKeyEvent", type="keyDown", text="\r" if key == "Enter" else "" if key in KEYS else key, **event)
        self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def shoot(self) -> bytes:
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])


class Firefox(Browser):
    # Firefox turns off most of its own traffic when it is driven, and these turn off the rest.
    PREFERENCES = {"network.dns.disabled": True, "network.captive-portal-service.enabled": False,
                   "network.connectivity-service.enabled": False, "network.trr.mode": 5, "network.proxy.type": 0,
                   "dom.ipc.processPrelaunch.enabled": False, "browser.newtab.preload": False}

    def __init__(self, directory: str, is_dark: bool) -> None:
        super().__init__()
        preferences = {**self.PREFERENCES, "layout.css.prefers-color-scheme.content-override": int(not is_dark)}
        pathlib.Path(directory, "user.js").write_text("".join(
            f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items()))
        self.process = subprocess.Popen(
            ["firefox-esr", "--headless", "--no-remote", "--profile", directory, "--remote-debugging-port", "0", "about:blank"],
            env={**os.environ, "HOME": directory}, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        atexit.register(self.process.kill)
        self.connect(self.await_port(pathlib.Path(directory, "WebDriverBiDiServer.json")))
        self.call("session.new", capabilities={})
        # In the first tab, the address bar keeps the focus.
        self.context = self.call("browsingContext.create", type="tab")["context"]
        self.call("session.subscribe", events=["log.entryAdded", "network.beforeRequestSent"], contexts=[self.context])

    def await_port(self, announcement: pathlib.Path) -> int:
        deadline = time.monotonic() + PATIENCE
        while self.process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(FileNotFoundError, json.JSONDecodeError):
                return int(json.loads(announcement.read_text())["ws_port"])
            time.sleep(0.05)
        sys.exit("Firefox has not started")

    def connect(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.source = self.socket.makefile("rb")
        self.socket.sendall(f"GET /session HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                            f"Sec-WebSocket-Key: {'A' * 22}==\r\nSec-WebSocket-Version: 13\r\n\r\n".encode())
        while self.source.readline().strip():
            pass

    # A WebSocket's client has to mask what it sends. Any mask but zero will do.
    def send(self, text: bytes) -> None:
        length = (struct.pack(">B", 0x80 | len(text)) if len(text) < 126 else
                  struct.pack(">BH", 0xfe, len(text)) if len(text) < 1 << 16 else struct.pack(">BQ", 0xff, len(text)))
        self.socket.sendall(b"\x81" + length + b"\xff" * 4 + bytes(byte ^ 0xff for byte in text))

    def receive(self) -> bytes:
        header = self.source.read(2)
        if len(header) < 2:
            sys.exit("Firefox has ended")
        length = header[1] if header[1] < 126 else int.from_bytes(self.source.read(2 if header[1] == 126 else 8), "big")
        text = self.source.read(length)
        return text if header[0] & 0x80 else text + self.receive()

    def notice(self, method: str, params: Message) -> None:
        if method == "log.entryAdded":
            print("console:", json.dumps(params)[:1000])
        if method == "network.beforeRequestSent":
            self.check_request(params["request"]["url"])

    def evaluate(self, script: str) -> str:
        answer = self.call("script.evaluate", awaitPromise=True, expression=script, target={"context": self.context})
        return str(answer["result"].get("value") if "result" in answer else answer.get("exceptionDetails", {}).get("text"))

    def navigate(self, url: str) -> None:
        self.call("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def resize(self, width: int, height: int) -> None:
        self.call("browsingContext.setViewport", context=self.context, viewport={"width": width, "height": height})

    def perform(self, kind: str, actions: list[Message]) -> None:
        self.call("input.performActions", context=self.context, actions=[{"type": kind, "id": kind, "actions": actions}])

    def use_mouse(self, *events: tuple[str, int, int]) -> None:
        self.perform("pointer", [{"type": f"pointer{kind.title()}", "button": 0, "x": x, "y": y} for kind, x, y in events])

    def press(self, key: str, has_shift: bool = False) -> None:
        keys = [KEYS[one][1] if one in KEYS else one for one in ["Shift"] * has_shift + [key]]
        self.perform("key", [*({"type": "keyDown", "value": one} for one in keys), *({"type": "keyUp", "value": one} for one in keys[::-1])])

    def shoot(self) -> bytes:
        return base64.b64decode(self.call("browsingContext.captureScreenshot", context=self.context)["data"])


@contextlib.contextmanager
def start(is_dark: bool = False) -> Iterator[Browser]:
    """Starts the browser that $KSTROBE_BROWSER names, which is "chromium" by default, or "firefox"."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        browser = (Firefox if os.environ.get("KSTROBE_BROWSER") == "firefox" else Chromium)(directory, is_dark)
        try:
            browser.resize(1400, 800)
            yield browser
            browser.value("new Promise(requestAnimationFrame)")
        finally:
            browser.process.terminate()
            browser.process.wait()
