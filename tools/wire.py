"""A client that speaks the protocol itself, for tests that vselctl is too well-behaved for."""

from __future__ import annotations

import functools
import importlib
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from tools.daemon import ROOT

CHUNK_BYTES = 128 * 1024


@functools.cache
def messages() -> Any:
    with tempfile.TemporaryDirectory() as folder:
        command = ["protoc", f"--python_out={folder}", f"-I{ROOT / 'proto'}", "vsel.proto"]
        subprocess.run(command, check=True)
        sys.path.append(folder)
        return importlib.import_module("vsel_pb2")


def frame(number: int, **body: Any) -> bytes:
    packed: bytes = messages().Request(id=number, **body).SerializeToString()
    return struct.pack(">I", len(packed)) + packed


def upload(number: int, text: bytes, last: bool = True) -> bytes:
    starts = range(0, max(len(text), 1), CHUNK_BYTES)
    return b"".join(
        frame(
            number, chunk={"data": text[at : at + CHUNK_BYTES], "last": last and at == starts[-1]}
        )
        for at in starts
    )


class Wire:
    def __init__(self, path: Path) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(str(path))
        self.incoming = self.socket.makefile("rb")
        self.send(frame(0, hello={"protocol": 1}))
        self.receive()

    def send(self, frames: bytes) -> None:
        self.socket.sendall(frames)

    def receive(self) -> Any:
        header = self.incoming.read(4)
        if not header:
            raise EOFError("the daemon closed the connection")
        return messages().Reply.FromString(self.incoming.read(struct.unpack(">I", header)[0]))

    def finish(self) -> tuple[list[str], Any]:
        """The verdicts up to the next Done, and that."""
        verdicts = []
        while not (reply := self.receive()).HasField("done"):
            if reply.HasField("check"):
                verdicts.append(reply.check.verdict)
        return verdicts, reply.done

    def solve(self, script: bytes, **options: Any) -> tuple[list[str], Any]:
        self.send(frame(1, solve=options) + upload(1, script))
        return self.finish()

    def __enter__(self) -> Wire:
        return self

    def __exit__(self, *_: object) -> None:
        self.incoming.close()
        self.socket.close()
