# SPDX-License-Identifier: GPL-2.0-only
"""A server with many processes, which does one piece of work at a time, when it is asked to.

PostgreSQL, Redis, nginx and Python serve requests. A shell in a container runs short
commands, and other processes only wait. Each start gives the same work.
"""

import contextlib
import os
import pathlib
import random
import re
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from typing import IO

import lab

POSTGRES = "/usr/lib/postgresql/15/bin"
AS_NOBODY = ("setpriv", "--reuid", "nobody", "--regid", "nogroup", "--clear-groups")
WAITERS = (["sort"], ["cat"], ["sh"], ["bash", "--norc"], ["perl", "-ne", ""], ["awk", "0"])
EACH_WAITER = 20

TABLES = """create table t as select i, md5(i::text) as name, i * 7919 % 101 as k from generate_series(1, 2000) i;
create index on t(i); create index on t(name); analyze t;
"""
QUERIES = (
    "select name from t where i = {};",
    "select max(upper(name)) from t where i between {0} and {0} + 30 and name ~ '[a-c]';",
    "select to_jsonb(a) from t a join t b using (name) where a.i = {};",
    "update t set k = k + 1 where i = {} returning k;",
)
REDIS = (
    "eval \"for i = 1, 20 do redis.call('zadd', 'z', i, 'm' .. i * {}) end\" 0",
    "eval \"return #cjson.encode(redis.call('zrange', 'z', 0, 60 + {} % 9))\" 0",
)
NGINX = """daemon off; user root; worker_processes 4; pid {0}/pid; events {{}}
http {{ access_log {0}/log; gzip on; gzip_types *; gzip_http_version 1.0; client_body_temp_path {0}/t;
    proxy_temp_path {0}/t; fastcgi_temp_path {0}/t; uwsgi_temp_path {0}/t; scgi_temp_path {0}/t;
    server {{ listen unix:{0}/nginx; root {0}; }} }}
"""
PYTHON = """import decimal, hashlib, json, sys, textwrap, urllib.parse
for line in sys.stdin:
    query = urllib.parse.parse_qs(urllib.parse.urlsplit(f"http://host/order?id={int(line)}&name=a%20b").query)
    items = sorted(({"id": i * 7919 % 101, "price": str(decimal.Decimal(i) / 7)} for i in range(6)), key=lambda item: item["id"])
    print(hashlib.sha256(textwrap.fill(json.dumps([query, items]), 60).encode()).hexdigest(), flush=True)
"""
COMMANDS = ("date", "ls -l /usr/bin", "grep -c root /page", "sed s/a/b/ /page", "awk -F: '{ print $3 }' /page | sort -n",
            "gzip -c /page | wc -c", "cat /page", "find /usr -name 'lib*'", "sh -c 'basename $(uname)'", "tar -cf - page")
# One command in fifty is such a larger one.
LARGER_COMMANDS = ("perl -e 'print map { $_ * 2 } 1 .. 99'", "git hash-object /page", "openssl dgst -sha256 /page",
                   "bash -c 'echo {1..99}'", "sqlite3 -init /dev/null :memory: 'select 1'")
PROGRAMS = "awk basename bash cat date find git grep gzip ls openssl perl sed sh sort sqlite3 tar uname wc".split()

Request = Callable[[int], None]


def install(directory: pathlib.Path) -> None:
    """Makes the database and the container. The guest's root is the host's, and each open() there waits for the host."""
    directory.chmod(0o777)
    subprocess.run([*AS_NOBODY, f"{POSTGRES}/initdb", "--no-sync", "--no-locale", "-A", "trust", directory / "database"],
                   check=True, stdout=subprocess.DEVNULL)
    subprocess.run([*AS_NOBODY, f"{POSTGRES}/postgres", "--single", "-F", "-D", directory / "database", "postgres"],
                   input=TABLES, text=True, check=True, capture_output=True)
    programs = [f"/usr/bin/{name}" for name in PROGRAMS]
    for path in {*programs, *re.findall(r"(/\S+) \(0x", lab.run("ldd", *programs).output), "/dev/null"}:
        copy = directory / "container" / path[1:]
        copy.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["cp", "-aL", path, copy], check=True)
    (directory / "container/etc").mkdir()
    lab.run("ldconfig", "-r", str(directory / "container"))
    shutil.copy("/etc/passwd", directory / "container/page")


def connect(path: pathlib.Path) -> socket.socket:
    client = socket.socket(socket.AF_UNIX)
    while client.connect_ex(str(path)):
        time.sleep(1)
    return client


def ask(to: IO[bytes], answers: IO[bytes], *lines: str) -> Request:
    """A request sends one of the @lines, with a number in it, and reads one line."""
    def request(number: int) -> None:
        os.write(to.fileno(), lines[number % len(lines)].format(number).encode() + b"\n")
        answer = answers.readline()
        if not answer or answer.startswith((b"-", b"failed")):
            raise RuntimeError(f"{lines} failed: {answer!r}")
    return request


class Server:
    def __init__(self, installation: pathlib.Path, directory: pathlib.Path, stack: contextlib.ExitStack) -> None:
        self.directory, self.stack = directory, stack
        self.random = random.Random(1)
        shutil.copy("/etc/passwd", directory / "page")
        for command in WAITERS * EACH_WAITER:
            self.start(*command)

        shell = self.start("chroot", str(installation / "container"), "/usr/bin/sh")
        commands = [ask(*shell, f"{{{{ {command.replace('{', '{{').replace('}', '}}')}; }}}} >/out && echo || echo failed")
                    for command in COMMANDS + LARGER_COMMANDS]
        # Each kind of work has its share of the requests, and so of the CPU's time.
        self.kinds: list[tuple[float, list[Request]]] = [
            (3, self.start_postgres(installation)),
            (2, self.start_redis()),
            (2, self.start_nginx()),
            (4, [ask(*self.start("python3", "-c", PYTHON), "{}") for _ in range(4)]),
            (1.47, commands[:len(COMMANDS)]),
            (0.03, commands[len(COMMANDS):]),
        ]

    def start(self, *command: str) -> tuple[IO[bytes], IO[bytes]]:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True,
                                   env={"PATH": "/usr/sbin:/usr/bin", "PYTHONHASHSEED": "0", "PERL_HASH_SEED": "0", "TZ": "UTC0"})
        self.stack.enter_context(process)
        self.stack.callback(os.killpg, process.pid, signal.SIGTERM)
        assert process.stdin and process.stdout
        return process.stdin, process.stdout

    def start_postgres(self, installation: pathlib.Path) -> list[Request]:
        subprocess.run(["cp", "-a", installation / "database", self.directory], check=True)
        self.start(*AS_NOBODY, f"{POSTGRES}/postgres", "-F", "-D", f"{self.directory}/database", "-h", "", "-k", str(self.directory),
                   "--autovacuum=off", "--log_min_messages=panic", "--authentication_timeout=600")
        client = ("-h", str(self.directory), "-U", "nobody", "-d", "postgres", "-q")
        while subprocess.run([f"{POSTGRES}/pg_isready", *client]).returncode:
            time.sleep(1)
        sessions = [self.start(f"{POSTGRES}/psql", *client, "-XAt", "-v", "ON_ERROR_STOP=1") for _ in range(8)]
        return [ask(*session, query) for session, query in zip(sessions, 2 * QUERIES)]

    def start_redis(self) -> list[Request]:
        self.start("redis-server", "--port", "0", "--unixsocket", f"{self.directory}/redis", "--save", "", "--logfile", os.devnull)
        stream = self.stack.enter_context(self.stack.enter_context(connect(self.directory / "redis")).makefile("rb"))
        return [ask(stream, stream, command) for command in REDIS]

    def start_nginx(self) -> list[Request]:
        def request(number: int) -> None:
            with connect(self.directory / "nginx") as client:
                client.sendall(b"GET /page?%d HTTP/1.0\r\nAccept-Encoding: gzip\r\n\r\n" % number)
                if b" 200 " not in client.recv(1 << 16, socket.MSG_WAITALL):
                    raise RuntimeError("nginx failed")

        (self.directory / "nginx.conf").write_text(NGINX.format(self.directory))
        self.start("nginx", "-e", "stderr", "-c", f"{self.directory}/nginx.conf")
        return [request]

    def warm_up(self) -> None:
        """Every mapped file is then wholly in the page cache, as after a deployment."""
        for _, requests in self.kinds:
            for request in requests * 3:
                request(1)
        maps = "".join(path.read_text() for path in pathlib.Path("/proc").glob("[0-9]*/maps"))
        subprocess.run(["cat", *set(re.findall(r" r-xp .* (/usr/\S+)$", maps, re.M))], check=True, stdout=subprocess.DEVNULL)

    def plan(self, count: int) -> list[tuple[Request, int]]:
        kinds = self.random.choices([requests for _, requests in self.kinds], [share for share, _ in self.kinds], k=count)
        return [(self.random.choice(requests), self.random.randrange(1, 1900)) for requests in kinds]


@contextlib.contextmanager
def running(installation: pathlib.Path) -> Iterator[Server]:
    directory = installation / "run"
    directory.mkdir()
    directory.chmod(0o777)
    with contextlib.ExitStack() as stack:
        stack.callback(shutil.rmtree, directory)
        server = Server(installation, directory, stack)
        server.warm_up()
        yield server
