"""A real broker for tests and benchmarks, and the networks between it and its daemons."""

from __future__ import annotations

import asyncio
import json
import shutil
import socket
import subprocess
import threading
from collections.abc import Sequence
from pathlib import Path

from tools.daemon import PROGRAMS, Daemon, Json, wait_until

NATS_SERVER = shutil.which("nats-server") or "/usr/sbin/nats-server"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return int(taken.getsockname()[1])


def fleet_of(daemon: Daemon) -> Json:
    fleet: Json = daemon.ask("status")[0]["fleet"]
    return fleet


def joined(daemon: Daemon) -> Daemon:
    wait_until(lambda: bool(fleet_of(daemon)["connected"]))
    return daemon


class Broker:
    """With a `host`, it is set up by vsel-fleet, with TLS and a user for each kind of daemon.
    Otherwise it is open to all on loopback."""

    def __init__(self, folder: Path, host: str = "", prefix: Sequence[str] = ()) -> None:
        folder.mkdir(parents=True)
        self.folder, self.host, self.port = folder / "fleet", host, free_port()
        self.log = folder / "broker.log"
        secure = [str(PROGRAMS / "vsel-fleet"), "broker", str(self.folder), f"{host}:{self.port}"]
        plain = [NATS_SERVER, "-a", "127.0.0.1", "-p", str(self.port), "-js", "-sd", str(folder)]
        self.command = [*prefix, *(secure if host else plain)]
        self.start()

    def start(self) -> None:
        with self.log.open("w") as log:
            self.process = subprocess.Popen(self.command, stderr=log)
        wait_until(lambda: "is ready" in self.log.read_text() or self.process.poll() is not None)
        if self.process.returncode is not None:
            raise RuntimeError(f"the broker did not start: {self.log.read_text()}")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> Broker:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def settings(self, role: str = "server", port: int = 0, **fleet: object) -> str:
        """A line for vseld.yaml. Only what `fleet` names is switched on."""
        given = {"url": f"nats://{self.host or '127.0.0.1'}:{port or self.port}"}
        if self.host:
            files = {"password_file": "password", "ca_file": "ca.pem"}
            given |= {"user": role} | {k: str(self.folder / role / v) for k, v in files.items()}
        return f"fleet: {json.dumps(given | fleet)}\n"


class Relay:
    """Passes TCP on to a port on loopback, after a delay in each direction."""

    def __init__(self, target: int, delay_s: float) -> None:
        self.target, self.delay_s = target, delay_s
        self.loop = asyncio.new_event_loop()
        self.server = self.loop.run_until_complete(asyncio.start_server(self.join, "127.0.0.1"))
        self.port = int(self.server.sockets[0].getsockname()[1])
        threading.Thread(target=self.loop.run_forever, daemon=True).start()

    async def copy(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while data := await reader.read(1 << 16):
                self.loop.call_later(self.delay_s, writer.write, data)
        except ConnectionError:
            pass
        self.loop.call_later(self.delay_s, writer.close)

    async def join(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.target)
        await asyncio.gather(self.copy(reader, far_writer), self.copy(far_reader, writer))


class Hosts:
    """Network namespaces on one bridge, which is in the first. Nothing of them is seen outside."""

    APART = ["unshare", "--net", "--uts"]

    @classmethod
    def are_possible(cls) -> bool:
        probe = [*cls.APART, "ip", "link", "add", "bridge0", "type", "bridge"]
        return subprocess.run(probe, capture_output=True).returncode == 0

    def __init__(self, count: int) -> None:
        self.holders: list[subprocess.Popen[bytes]] = []
        for host in range(count):
            script = f"hostname host{host} && ip link set lo up && echo && exec cat"
            holder = subprocess.Popen(
                [*self.APART, "sh", "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
            assert holder.stdout and holder.stdout.readline()
            self.holders.append(holder)
            if host:
                self.ip(0, f"link add to{host} type veth peer name wire netns {holder.pid}")
                self.ip(0, f"link set to{host} master wire up")
            else:
                self.ip(0, "link add wire type bridge")
            self.ip(host, f"address add {self.address(host)}/24 dev wire")
            self.ip(host, "link set wire up")

    @staticmethod
    def address(host: int) -> str:
        return f"192.0.2.{host + 1}"

    def prefix(self, host: int) -> list[str]:
        return ["nsenter", "--net", "--uts", f"--target={self.holders[host].pid}"]

    def ip(self, host: int, words: str) -> None:
        subprocess.run([*self.prefix(host), "ip", *words.split()], check=True)

    def set_reachable(self, host: int, is_reachable: bool) -> None:
        """Its packets vanish, and no connection is told."""
        self.ip(0, f"link set to{host} {'master wire' if is_reachable else 'nomaster'}")

    def __enter__(self) -> Hosts:
        return self

    def __exit__(self, *_: object) -> None:
        for holder in self.holders:
            holder.communicate()
