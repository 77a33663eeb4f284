"""Short of descriptors or processes, the daemon says `busy` and why, and never a bare `unknown`."""

import contextlib
import json
import os
import resource
import shutil
import socket
import subprocess
import sys

import pytest
from conftest import CHECK, SCRIPTED, wait_until

from tools.daemon import PROGRAMS, Daemon, children
from tools.wire import Wire, frame

LIMIT = 100
NAMED = f"limit of {LIMIT} open files"


def limit_files(daemon):
    resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (LIMIT, LIMIT))


def ask(wire):
    """The verdict of one more check in its stream, or why it has ended."""
    wire.send(frame(1, chunk={"data": b"(check-sat)\n"}))
    while True:
        reply = wire.receive()
        if reply.HasField("check"):
            return reply.check.verdict
        if reply.HasField("done"):
            assert reply.done.code == reply.done.BUSY
            return reply.done.message


def open_stream(stack, daemon):
    wire = stack.enter_context(Wire(daemon.socket))
    wire.send(frame(1, solve={"stream": True}))
    return wire


def test_sessions_past_the_limit_are_busy_and_the_others_go_on(site):
    daemon = site({"slow": "hang", "a": "sat"}, settings="waiting_solvers: 4")
    limit_files(daemon)
    with contextlib.ExitStack() as stack:
        admitted = []
        for _ in range(LIMIT):  # those that are refused stay connected
            wire = open_stream(stack, daemon)
            answer = ask(wire)
            if answer == "sat":
                admitted.append(wire)
            else:
                assert answer.startswith("busy") and NAMED in answer
        assert 5 <= len(admitted) < LIMIT / 6
        assert [ask(wire) for wire in admitted] == ["sat"] * len(admitted)
        refusal = daemon.solve()
        assert refusal.status == 3 and NAMED in refusal.stderr
        assert NAMED in daemon.ask("status")[0]["problems"][0]
        assert 1 <= daemon.log.read_text().count(NAMED) < 20
    wait_until(lambda: not daemon.ask("status")[0]["problems"])
    assert daemon.check()["verdict"] == "sat"


def test_connections_past_the_limit_are_told_why(site):
    daemon = site({"a": "sat"})
    limit_files(daemon)
    with contextlib.ExitStack() as stack:
        session = open_stream(stack, daemon)
        assert ask(session) == "sat"
        for _ in range(2 * LIMIT):
            silent = stack.enter_context(socket.socket(socket.AF_UNIX))
            silent.connect(str(daemon.socket))
        assert NAMED.encode() in silent.recv(1000)
        assert ask(session) == "sat"
    wait_until(lambda: daemon.solve().status == 0)


def test_a_race_that_has_taken_all_descriptors_gives_some_to_a_newcomer(site):
    daemon = site({**{f"s{number}": "hang" for number in range(9)}, "last": "sat"})
    limit_files(daemon)
    daemon.begin("solve", daemon.write("q.smt2"), "--solver", "s*")
    wait_until(lambda: NAMED in daemon.log.read_text())
    assert daemon.check(CHECK, "--solver", "last")["verdict"] == "sat"


@pytest.fixture
def unprivileged(folder, monkeypatch):
    """A daemon of a user who has no other process. That user may not be able to read the build."""
    if os.geteuid() != 0:
        pytest.skip("only root can act as other users")
    folder.chmod(0o1777)
    for name in ("vseld", "vselctl", "vsel-smt", "vsel-supervise", "build_config.h"):
        shutil.copy(PROGRAMS / name, folder)
    # The leak check needs a thread of its own, for which there is no room.
    monkeypatch.setenv("ASAN_OPTIONS", os.environ["ASAN_OPTIONS"] + ":detect_leaks=0")
    monkeypatch.setattr("tools.daemon.PROGRAMS", folder)
    command = [sys.executable, "-IS", shutil.copy(SCRIPTED, folder), str(folder), "a", "sat"]
    version = {"flags": "--version", "pattern": r"Python (\d+)"}
    profile = {"name": "a", "command": command, "version": version, "logics": "*"}
    (folder / "solvers").mkdir()
    (folder / "solvers" / "a.yaml").write_text(json.dumps(profile))
    (folder / "vseld.yaml").write_text(
        "builtin_solvers: false\nsandbox: false\nwaiting_solvers: 0\ncache_mib: 0\n"
    )
    user = 1_000_000 + os.getpid()
    prefix = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
    with Daemon(folder, prefix=prefix, quiet=True) as daemon:
        yield daemon


def limit_processes(daemon, count):
    command = ["prlimit", "--pid", str(daemon.process.pid), f"--nproc={count}:"]
    subprocess.run([*daemon.prefix, *command], check=True)


@pytest.mark.parametrize("room", [0, 1], ids=["for no supervisor", "for no solver"])
def test_at_the_limit_of_processes_a_check_is_busy(unprivileged, room):
    daemon, pid = unprivileged, unprivileged.process.pid
    solve = ["solve", "-", "--json"]
    assert daemon.run(*solve, stdin=CHECK).verdicts == ["sat"]
    wait_until(lambda: not children(pid))
    client = 1
    limit_processes(daemon, len(os.listdir(f"/proc/{pid}/task")) + client + room)
    said = subprocess.run(daemon.stand_in(), input=CHECK, capture_output=True).stdout.decode()
    assert said.startswith('(error "busy') and "limit of processes" in said
    assert "limit of processes" in daemon.log.read_text()
    limit_processes(daemon, 1000)
    assert daemon.run(*solve, stdin=CHECK).verdicts == ["sat"]
