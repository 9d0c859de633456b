#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""A debuginfod server on loopback that misbehaves. It prints its port, and lists the requests on standard error.

usage: debuginfod_stand_in.py refuse | hang | send FILE | loopback

It answers every request with 404, with nothing, or with the file. With "loopback", it only brings that interface up.
"""

import fcntl
import http.server
import pathlib
import socket
import struct
import sys
import threading
from typing import Any

SIOCSIFFLAGS, IFF_UP = 0x8914, 1


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        print(self.path, file=sys.stderr, flush=True)
        if sys.argv[1] == "hang":
            threading.Event().wait()
        body = pathlib.Path(sys.argv[2]).read_bytes() if sys.argv[1] == "send" else b""
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments: Any) -> None:
        pass


def main() -> None:
    if sys.argv[1] == "loopback":
        fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
        return
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(server.server_port, flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main()
