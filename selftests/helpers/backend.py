#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Stands in on loopback for an OTLP receiver, Pyroscope, Parca and CodeGuru, by their published protocols and default limits.

It writes these files in the current directory:
  port      its port, once it has one
  requests  a line for each request: the time in milliseconds, what it did, and a checksum of the body
  profiles  a line for each profile that it has accepted: the name of its series, its id, start, duration and period
  samples   a line for each of their samples, as wire.py prints it
  body      the last body that it has accepted, without compression
  faults    a line for each rule that a request has broken

It answers 401 unless a request has each header of the file "wanted-headers".
The Nth line of the file "plan" says what it does with the Nth request. Past the last line, it accepts each.
  STATUS [after=SECONDS | date=SECONDS]   refuses, with a Retry-After header of either form
  partial | warning                       accepts OTLP with a partial success that rejects a profile, or none
  page                                    answers with status 200 and HTML
  close                                   reads the request, and closes the connection
  accept
"""

import argparse
import base64
import email.utils
import gzip
import http.server
import json
import os
import re
import signal
import socketserver
import time
import uuid
import zlib
from typing import Any

import wire
from wire import need

NAME = re.compile(r"[a-zA-Z_][a-zA-Z0-9_]*")
Accepted = list[tuple[str, wire.Profile]]


def append(name: str, text: str) -> None:
    with open(name, "a", encoding="utf-8") as file:
        file.write(text)


def lines_of(name: str) -> list[str]:
    if not os.path.exists(name):
        return []
    with open(name, encoding="utf-8") as file:
        return file.read().splitlines()


def take_otlp(body: bytes) -> Accepted:
    need(len(body) <= 2_000_000, "no more than Pyroscope's burst")
    profiles = wire.read_otlp(body, True)
    need(profiles and all(len(profile.id) == 32 for profile in profiles), "an id of 16 bytes for each profile")
    return [("otlp", profile) for profile in profiles]


def take_series(labels: list[dict[str, str]], raw: str) -> tuple[str, wire.Profile]:
    tags = wire.unique([(label["name"], label["value"]) for label in labels])
    need(len(tags) <= 30 and all(NAME.fullmatch(key) and 0 < len(value) <= 2048 for key, value in tags.items()), "valid labels")
    name = tags.pop("__name__")
    need(NAME.fullmatch(name), "a valid __name__")
    data = gzip.decompress(base64.b64decode(raw, validate=True))
    need(len(data) <= 2_000_000, "no more than Pyroscope's burst")
    profile = wire.read_pprof(data)
    for sample in profile.samples:
        sample.tags = wire.unique([*sample.tags.items(), *tags.items()])
    return name, profile


def take_pyroscope(body: bytes) -> Accepted:
    (series,) = json.loads(body)["series"]
    (sample,) = series["samples"]
    need(any(label["name"] == "service_name" for label in series["labels"]), "a service_name")
    name, profile = take_series(series["labels"], sample["rawProfile"])
    need(uuid.UUID(sample["ID"]).version == 4, "a random UUID")
    profile.id = sample["ID"]
    return [(name, profile)]


def take_parca(body: bytes) -> Accepted:
    request = json.loads(body)
    need(request["normalized"] is True, "normalized addresses")
    (series,) = request["series"]
    (sample,) = series["samples"]
    return [take_series(series["labels"]["labels"], sample["rawProfile"])]


def codeguru_samples(node: dict[str, Any], frames: list[str]) -> list[wire.Sample]:
    need(set(node) <= {"counts", "children"} and all(node.values()), "only counts and children, and neither empty")
    samples = [wire.Sample(f"{counter}/count", {}, frames, count) for counter, count in node.get("counts", {}).items()]
    return samples + [sample for name, child in node.get("children", {}).items() for sample in codeguru_samples(child, frames + [name])]


def take_codeguru(body: bytes) -> Accepted:
    top = json.loads(body, object_pairs_hook=wire.unique)
    facts, samples = top["agentMetadata"], codeguru_samples(top["callgraph"], [])
    need(top["end"] - top["start"] == facts["durationInMs"] > 0, "a duration")
    need({sample.type for sample in samples} == {f"{counter}/count" for counter in facts["sampleWeights"]}, "a weight for each counter")
    need(facts["numTimesSampled"] and facts["fleetInfo"]["hostType"] and facts["agentInfo"]["version"], "the agent's metadata")
    period = f"{facts['sampleWeights']['RUNNABLE']:g} a second"
    return [(facts["fleetInfo"]["fleetInstanceId"], wire.Profile("", top["start"] * 10**6, facts["durationInMs"] * 10**6, period, 0, samples))]


ROUTES = [
    (r"(/\w+)*/v1development/profiles", "application/x-protobuf", take_otlp, 200),
    (r"(/\w+)*/push\.v1\.PusherService/Push", "application/json", take_pyroscope, 200),
    (r"(/\w+)*/api/profiles/writeraw", "application/json", take_parca, 200),
    (r"/profilingGroups/[\w-]+/agentProfile\?profileToken=[\w-]+", "application/json", take_codeguru, 204),
]


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, format: str, *arguments: Any) -> None:
        pass

    def reply(self, status: int, body: bytes = b"", **headers: str) -> None:
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def accept(self, body: bytes) -> int:
        ((_, content_type, take, status),) = (route for route in ROUTES if re.fullmatch(route[0], self.path))
        need(self.headers["Content-Type"] == content_type, "the protocol's content type")
        if self.headers["Content-Encoding"] == "gzip":
            body = gzip.decompress(body)
        accepted = take(body)
        for _, profile in accepted:
            need(profile.nr_entries <= 16000 and profile.start, "a time, and at most 16,000 samples")
            need(all(NAME.fullmatch(word) for sample in profile.samples for word in sample.type.split("/")), "plain types")
        with open("body", "wb") as file:
            file.write(body)
        for name, profile in accepted:
            append("samples", "".join(f"{sample}\n" for sample in profile.samples))
            append("profiles", f"{name} {profile.id or '-'} {profile.start} {profile.duration} {profile.period}\n")
        return status

    def refuse(self, status: int, setting: str) -> None:
        kind, _, seconds = setting.partition("=")
        headers = {"Location": "/elsewhere/v1development/profiles"}
        if kind:
            headers["Retry-After"] = seconds if kind == "after" else email.utils.formatdate(time.time() + int(seconds), usegmt=True)
        self.reply(status, b"\x08\x03\x12\x09not\x1b[2Jno" if "v1development" in self.path else b'{"message":"not now"}\n', **headers)

    def act(self, action: str, setting: str, body: bytes) -> None:
        if action == "close":
            self.close_connection = True
        elif action == "page":
            self.reply(200, b"<html></html>", Content_Type="text/html; charset=utf-8")
        elif action == "partial":
            self.reply(200, b"\x0a\x09\x08\x01\x12\x05stale")
        elif action.isdigit():
            self.refuse(int(action), setting)
        else:
            self.reply(self.accept(body), b"\x0a\x07\x12\x05dated" if action == "warning" else b"")

    def do_POST(self) -> None:
        size = int(self.headers["Content-Length"])
        body = self.rfile.read(size)
        if len(body) < size:
            self.close_connection = True
            return
        plan = lines_of("plan")[len(lines_of("requests")):]
        action, _, setting = (plan[0] if plan else "accept").partition(" ")
        if any(self.headers[name] != value for name, _, value in (line.partition(": ") for line in lines_of("wanted-headers"))):
            action = "401"
        append("requests", f"{time.monotonic_ns() // 10**6} {action} {zlib.crc32(body)}\n")
        try:
            self.act(action, setting, body)
        except (wire.Invalid, LookupError, ValueError) as fault:
            append("faults", f"{self.path}: {fault!r}\n")
            self.reply(400)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--certificate", help="a PEM file with its key too")
    parser.add_argument("--down", action="store_true", help="hold the port, but refuse connections until SIGUSR1")
    parser.add_argument("--old", action="store_true", help="speak HTTP/1.0, and never say 100 Continue")
    options = parser.parse_args()

    if options.old:
        Handler.protocol_version = "HTTP/1.0"
    socketserver.ThreadingTCPServer.allow_reuse_address = True
    server = socketserver.ThreadingTCPServer(("127.0.0.1", options.port), Handler, bind_and_activate=False)
    server.server_bind()
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    if options.certificate:
        import ssl
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(options.certificate)
        server.socket = context.wrap_socket(server.socket, server_side=True)
    if not options.down:
        server.server_activate()
    append("port", f"{server.server_address[1]}\n")
    if options.down:
        signal.sigwait([signal.SIGUSR1])
        server.server_activate()
    server.serve_forever(poll_interval=3600)


if __name__ == "__main__":
    main()
