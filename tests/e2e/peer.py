"""Another daemon's end of a link, played by hand through the test's own broker."""

import importlib.util
import socket
import subprocess
import tempfile
from functools import cache

from tools.daemon import PROGRAMS, ROOT


@cache
def notes():
    with tempfile.TemporaryDirectory() as folder:
        source = ROOT / "daemon/fleet"
        subprocess.run(["protoc", f"--python_out={folder}", f"-I{source}", "fleet.proto"])
        found = importlib.util.spec_from_file_location("fleet_pb2", f"{folder}/fleet_pb2.py")
        module = importlib.util.module_from_spec(found)
        found.loader.exec_module(module)
    return module


class Peer:
    ADDRESS = "vsel.inbox.anyone.peer.1"

    def __init__(self, broker, works=False, **first):
        version = subprocess.check_output([PROGRAMS / "vseld", "--version"], text=True).split()[1]
        self.first = {"protocol": 1, "version": version, "host": "elsewhere", **first}
        notes()  # now, so that its first reply is prompt
        self.socket = socket.create_connection(("127.0.0.1", broker.port), timeout=60)
        self.stream = self.socket.makefile("rb")
        self.other, self.serial = "vsel.work", 0
        self.socket.sendall(f'CONNECT {{"verbose":false}}\r\nSUB {self.ADDRESS} 1\r\n'.encode())
        if works:
            self.watch("vsel.work workers")

    def watch(self, subject):
        self.socket.sendall(f"SUB {subject} 2\r\nPING\r\n".encode())
        while self.stream.readline() != b"PONG\r\n":
            pass

    def publish(self, subject, data, reply=ADDRESS):
        self.socket.sendall(f"PUB {subject} {reply} {len(data)}\r\n".encode() + data + b"\r\n")

    def overwrite(self, key, value):
        self.publish(key, value)
        while self.receive()[0] != self.ADDRESS:
            pass

    def say(self, **body):
        self.serial += 1
        first = self.first if self.serial == 1 else {}
        self.publish(
            self.other, notes().Note(serial=self.serial, **first, **body).SerializeToString()
        )

    def receive(self):
        """The subject, the address for a reply, and the bytes."""
        while not (line := self.stream.readline()).startswith(b"MSG"):
            assert line
            self.socket.sendall(b"PONG\r\n" if line == b"PING\r\n" else b"")
        _, subject, _, *reply, length = line.decode().split()
        return subject, "".join(reply), self.stream.read(int(length) + 2)[:-2]

    def hear(self, *kinds):
        """The next note of one of those kinds. An ask begins a new link."""
        while True:
            subject, reply, data = self.receive()
            note = notes().Note.FromString(data)
            if note.WhichOneof("body") in kinds:
                self.other, self.serial = reply, 0 if subject == "vsel.work" else self.serial
                return note
            if reply == self.other and not note.WhichOneof("body"):
                self.say()
