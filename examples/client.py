"""Solves a script by speaking vsel's protocol, with nothing of vsel's but vsel.proto.

    protoc --python_out=. vsel.proto
    python3 client.py SOCKET FILE.smt2
"""

import socket
import struct
import sys
from collections.abc import Iterator
from typing import BinaryIO

from vsel_pb2 import Chunk, Done, Hello, Reply, Request, Solve

CHUNK_BYTES = 128 * 1024


def send(daemon: socket.socket, request: Request) -> None:
    body = request.SerializeToString()
    daemon.sendall(struct.pack(">I", len(body)) + body)


def receive(stream: BinaryIO) -> Iterator[Reply]:
    while header := stream.read(4):
        yield Reply.FromString(stream.read(struct.unpack(">I", header)[0]))


def solve(daemon: socket.socket, script: BinaryIO) -> str | None:
    """Prints each check, and returns what went wrong, if anything did."""
    send(daemon, Request(hello=Hello(protocol=1)))
    send(daemon, Request(id=1, solve=Solve(timeout_s=10)))
    while data := script.read(CHUNK_BYTES):
        send(daemon, Request(id=1, chunk=Chunk(data=data)))
    send(daemon, Request(id=1, chunk=Chunk(last=True)))

    for reply in receive(daemon.makefile("rb")):
        if reply.HasField("output"):
            sys.stdout.buffer.write(reply.output)
        elif reply.HasField("check"):
            print(f"; by {reply.check.solver or 'nobody'}", flush=True)
        elif reply.HasField("done"):
            return None if reply.done.code == Done.OK else str(reply.done.message)
    return "the daemon closed the connection"


with socket.socket(socket.AF_UNIX) as connection, open(sys.argv[2], "rb") as file:
    connection.connect(sys.argv[1])
    sys.exit(solve(connection, file))
