#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Carries HTTP from a browser on the host to a server in a guest, which has no network, through a directory that they share.

usage: relay.py host            listens on loopback, and writes its port to the file "port"
       relay.py guest PORT      serves the host's requests and commands, until there is a file "end"
       relay.py run COMMAND     on the host: runs a shell command in the guest, and waits for it

Each works in the current directory. A request that the server refuses or drops has an empty reply.
"""

import contextlib
import os
import pathlib
import socket
import socketserver
import subprocess
import sys
import threading
import time
import uuid

POLL_SECONDS = 0.05


def put(path: pathlib.Path, content: bytes) -> None:
    """The other side sees all of the file or none."""
    part = path.with_suffix(".part")
    part.write_bytes(content)
    part.rename(path)


def ask(kind: str, content: bytes) -> bytes:
    name = pathlib.Path(uuid.uuid4().hex)
    reply = name.with_suffix(".reply")
    put(name.with_suffix(kind), content)
    while not reply.exists():
        time.sleep(POLL_SECONDS)
    return reply.read_bytes()


class Forwarder(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        lines = []
        while (line := self.rfile.readline()).strip():
            lines.append(line)
        if lines:
            with contextlib.suppress(ConnectionError):
                self.wfile.write(ask(".request", b"".join(lines) + b"\r\n"))


def answer(path: pathlib.Path, content: bytes, port: int) -> None:
    reply = b""
    if path.suffix == ".command":
        reply = b"%d" % subprocess.run(["sh", "-c", content]).returncode
    else:
        with contextlib.suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)) as server:
            server.sendall(content)
            reply = server.makefile("rb").read()
    put(path.with_suffix(".reply"), reply)


def serve_guest(port: int) -> None:
    while not os.path.exists("end"):
        for path in pathlib.Path().iterdir():
            if path.suffix in (".request", ".command"):
                content = path.read_bytes()
                path.unlink()
                threading.Thread(target=answer, args=(path, content, port), daemon=True).start()
        time.sleep(POLL_SECONDS)


def main() -> None:
    if sys.argv[1] == "guest":
        serve_guest(int(sys.argv[2]))
    elif sys.argv[1] == "run":
        sys.exit(int(ask(".command", sys.argv[2].encode())))
    else:
        with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Forwarder) as server:
            put(pathlib.Path("port"), b"%d\n" % server.server_address[1])
            server.serve_forever()


if __name__ == "__main__":
    main()
