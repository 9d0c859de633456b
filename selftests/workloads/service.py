# SPDX-License-Identifier: GPL-2.0-only
"""Python programs of the kinds that people run.

usage: service.py serve | arrays | garbage
"""

import asyncio
import json
import sys


async def answer(reader, writer):
    while line := await reader.readline():
        writer.write(json.dumps(sorted(json.loads(line), key=str)).encode() + b"\n")
        await writer.drain()
    writer.close()


async def ask(port):
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    for size in range(250):
        writer.write(json.dumps(list(range(size))).encode() + b"\n")
        await asyncio.wait_for(reader.readline(), 60)
    writer.close()


async def serve_clients():
    async with await asyncio.start_server(answer, "127.0.0.1") as server:
        await asyncio.gather(*(ask(server.sockets[0].getsockname()[1]) for _ in range(10)))


def serve():
    asyncio.run(serve_clients())


def arrays():
    import numpy

    for _ in range(20):
        matrix = numpy.random.rand(100, 100)
        numpy.linalg.inv(matrix @ matrix)
        numpy.apply_along_axis(lambda row: numpy.median(numpy.abs(numpy.fft.fft(row))), 0, matrix)


class Node:
    def __init__(self):
        self.cycle = [self, lambda: self]

    def __del__(self):
        self.cycle = None


def garbage():
    """The collector calls back into Python for each of these cycles."""
    for _ in range(30):
        [Node() for _ in range(10000)]


globals()[sys.argv[1]]()
