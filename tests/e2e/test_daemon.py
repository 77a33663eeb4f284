"""Starting, reloading and stopping; the protocol; the installed product."""

import json
import os
import re
import resource
import shutil
import signal
import socket
import stat
import struct
import subprocess
import sys

import pytest
from conftest import CHECK, state_of, wait_until

from tools.daemon import PROGRAMS, ROOT, Daemon

HELLO = b"\x00\x00\x00\x04\x12\x02\x08\x01"


def run(*words, **keywords):
    return subprocess.run(list(map(str, words)), capture_output=True, text=True, **keywords)


@pytest.fixture
def home(folder, monkeypatch):
    """A new user's folders. Afterwards that user's daemon is stopped."""
    if os.path.exists("/run/vsel/vsel.sock"):
        pytest.skip("a system daemon would answer instead")
    for name in ("XDG_RUNTIME_DIR", "XDG_STATE_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(folder / name))
    yield folder
    run(PROGRAMS / "vselctl", "stop")


def configure(home, text):
    path = home / "XDG_CONFIG_HOME/vsel/vseld.yaml"
    path.parent.mkdir(parents=True)
    path.write_text(text)


def own_pid():
    return json.loads(run(PROGRAMS / "vselctl", "status", "--json").stdout)["pid"]


def test_many_first_clients_start_one_private_daemon(home):
    command = [PROGRAMS / "vselctl", "status", "--json"]
    reading, writing = os.pipe()
    clients = [
        subprocess.Popen(command, stdout=subprocess.PIPE, pass_fds=[writing]) for _ in range(6)
    ]
    os.close(writing)
    (pid,) = {json.loads(client.communicate()[0])["pid"] for client in clients}
    assert os.read(reading, 1) == b"", "the daemon holds none of the caller's descriptors"
    os.close(reading)
    for path in home.glob("XDG_*/vsel/*"):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0

    assert run(PROGRAMS / "vselctl", "stop").stdout == "The daemon has stopped.\n"
    assert run(PROGRAMS / "vselctl", "stop").stdout == "No daemon is running.\n"
    assert own_pid() != pid


def test_the_users_daemon_comes_back_after_kill_9(home):
    pid = own_pid()
    os.kill(pid, signal.SIGKILL)
    assert own_pid() != pid


def test_the_users_daemon_exits_when_idle(home):
    configure(home, "idle_exit_s: 0.5")
    pid = own_pid()
    wait_until(lambda: not state_of(pid))


def test_a_tools_soft_limits_do_not_pass_to_the_daemon(home):
    run("prlimit", "--cpu=50:", PROGRAMS / "vselctl", "status", check=True)
    assert resource.prlimit(own_pid(), resource.RLIMIT_CPU)[0] == resource.RLIM_INFINITY


def test_a_daemon_under_a_tools_hard_limits_does_not_stay_for_others(home):
    result = run("prlimit", "--cpu=50", PROGRAMS / "vselctl", "status", "--json")
    wait_until(lambda: not state_of(json.loads(result.stdout)["pid"]))
    assert resource.prlimit(own_pid(), resource.RLIMIT_CPU)[0] == resource.RLIM_INFINITY


def test_a_mistake_in_the_settings_reaches_the_user_who_starts_the_daemon(home):
    configure(home, "\ncores: many")
    result = run(PROGRAMS / "vselctl", "status")
    assert result.returncode == 3 and "vseld.yaml:2: cores: expected" in result.stderr


def test_a_named_socket_is_never_started_on_demand(home):
    result = run(PROGRAMS / "vselctl", "status", env={**os.environ, "VSEL_SOCKET": f"{home}/none"})
    assert result.returncode == 3 and f"{home}/none" in result.stderr


def test_it_works_installed_and_moved_with_the_checkout_out_of_reach(home):
    run("meson", "install", "-C", PROGRAMS, "--no-rebuild", "--destdir", home / "to", check=True)
    prefix = shutil.move(next(home.glob("to/**/bin")).parent, home / "moved here")
    result = run(prefix / "bin/vselctl", "solve", "-", input=CHECK.decode(), cwd="/")
    assert result.stdout.startswith("-: sat")
    assert run(prefix / "bin/vselctl", "train").returncode == 0
    for line in run(prefix / "bin/vselctl", "solvers", "--json").stdout.splitlines():
        assert json.loads(line)["profile"].startswith(str(prefix))


def test_a_second_daemon_leaves_the_first_alone(site):
    daemon = site({"a": "sat"})
    result = run(PROGRAMS / "vseld", "--socket", daemon.socket, "--state-dir", daemon.folder / "b")
    assert result.returncode == 3 and "another vseld" in result.stderr
    assert daemon.check()["verdict"] == "sat"


def test_a_file_at_the_sockets_path_is_not_removed(folder):
    (folder / "precious").write_text("x")
    result = run(
        PROGRAMS / "vseld",
        "--socket",
        folder / "precious",
        "--state-dir",
        folder,
        "--config",
        os.devnull,
    )
    assert "is not a socket" in result.stderr and (folder / "precious").read_text() == "x"


def test_a_reload_takes_effect_and_a_bad_one_does_not(site):
    daemon = site({"a": "after=go sat"})
    running = daemon.begin("solve", daemon.write("q.smt2"))
    wait_until(lambda: daemon.inputs("a"))
    daemon.add("a", "unsat")
    daemon.process.send_signal(signal.SIGHUP)
    wait_until(lambda: "reloaded" in daemon.log.read_text())
    daemon.write("go")
    assert ": sat" in running.stdout.read()
    assert daemon.check()["verdict"] == "unsat"

    daemon.add("a", "sat", logic="*")
    daemon.process.send_signal(signal.SIGHUP)
    (problem,) = wait_until(lambda: daemon.ask("status")[0]["problems"])
    assert "a.yaml:1: logic: unknown key" in problem
    assert daemon.check()["verdict"] == "unsat"


def test_solvers_says_why_each_is_left_out(site):
    daemon = site(
        {"absent": "", "mute": "", "off": "", "old": "", "good": "sat"},
        settings="solvers_off: of*",
        absent={"command": "no-such-solver"},
        mute={"version": {"flags": "--version", "pattern": "Solver (.)"}},
        old={"version": {"flags": "--version", "pattern": r"Python (\d)", "at_least": "10"}},
    )
    reasons = {line["solver"]: line["reason"] for line in daemon.ask("solvers")}
    assert "no-such-solver was not found" in reasons["absent"]
    assert "did not state a version" in reasons["mute"]
    assert "solvers_off" in reasons["off"]
    assert reasons["old"] == "version 3 is older than 10"
    assert reasons["good"] == ""
    assert "older than 10" in daemon.check(CHECK, "--solver", "old")["reason"]


def test_stopping_tells_waiting_clients(site):
    daemon = site({"a": "hang"})
    client = daemon.begin("solve", daemon.write("q.smt2"))
    daemon.hanging(1)
    assert daemon.ask("stop") == [{"stopped": True}]
    assert client.wait() == 3
    assert daemon.process.wait() == 0 and not daemon.socket.exists()


def frame(body):
    return struct.pack(">I", len(body)) + body


@pytest.mark.parametrize(
    "sent, said",
    [
        (b"GET / HTTP/1.1\r\n", b"longer than 1 MiB"),
        (frame(b"\xff"), b"not a Request"),
        (frame(b"\x08\x01\x6a\x00"), b"must be hello"),
        (frame(b"\x12\x02\x08\x63"), b"speaks protocol 99"),
        (HELLO + frame(b"\x08\x01\x2a\x00") * 2, b"the same id"),
        (HELLO + frame(b"\x08\x01"), b"does not know that request"),
        (HELLO + frame(b"\x08\x01\x2a\x00") + frame(b"\x08\x01\x22\x00"), b"cancelled"),
    ],
)
def test_a_client_that_breaks_off_or_breaks_the_protocol_is_told(site, sent, said):
    daemon = site({"a": "sat"})
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(str(daemon.socket))
        client.sendall(sent)
        client.shutdown(socket.SHUT_WR)
        assert said in client.makefile("rb").read()
    assert daemon.check()["verdict"] == "sat"


def test_the_c_example_solves_and_holds_a_session(real):
    client = PROGRAMS / "tests/example-client"
    result = run(client, env={**os.environ, "VSEL_SOCKET": str(real.socket)})
    assert result.stdout.endswith(" says:\nsat\n((x 7))\nthe least is 8\n")
    result = run(
        client, env={**os.environ, "VSEL_SOCKET": str(real.socket), "VSEL_NO_CACHE": "perhaps"}
    )
    assert (result.returncode, result.stderr[:28]) == (1, "VSEL_NO_CACHE must be 1 or 0")


def test_the_python_example_needs_only_the_proto_file(site, folder):
    daemon = site({"a": "sat"})
    run("protoc", f"--python_out={folder}", f"-I{ROOT}/proto", "vsel.proto", check=True)
    example = [
        sys.executable,
        ROOT / "examples/client.py",
        daemon.socket,
        daemon.write("q", CHECK + b"(get-model)"),
    ]
    assert run(*example, env={"PYTHONPATH": str(folder)}).stdout == "sat\n(a x)\n; by a\n"


def test_the_debug_log_follows_a_request_under_the_id_that_status_shows(site):
    quiet = site({"a": "hang"})
    assert quiet.check(CHECK, "--timeout", 0.1)["verdict"] == "unknown"
    assert quiet.stop() == 0
    assert "->" not in quiet.log.read_text()

    with Daemon(quiet.folder, ["--log-level", "debug"]) as daemon:
        daemon.ask("solvers")  # so that the next request's id is not 1
        earlier = len(quiet.pids())  # on a busy machine, the first run ends before it hangs
        client = quiet.begin("solve", quiet.write("query.smt2"))
        quiet.hanging(earlier + 1)
        (request,) = daemon.ask("status")[0]["requests"]
        daemon.ask("cancel", request["request"])
        client.wait()
    moves = re.findall(f"request {request['request']}: (.*)", daemon.log.read_text())
    expected = [
        "request solve: new -> receiving",
        "session: waiting -> running",
        "goal: select -> race",
        "attempt a: waiting -> running",
        "request solve: working -> done",
        "attempt a: running -> finished",
        "round: opening -> idle",
        "session: solving -> closed",
    ]
    assert [move for move in moves if move in expected] == expected
    assert any(re.fullmatch(r"process .*, pid \d+: abandoned -> gone", move) for move in moves)


def test_the_debug_log_says_whose_verdict_counted(site):
    quiet = site({"a": "unsat"})
    assert quiet.stop() == 0
    with Daemon(quiet.folder, ["--log-level", "debug"]) as daemon:
        daemon.run("solve", "-", stdin=CHECK)
    assert "verdict unsat; winner a; confirmed by none; checked: no\n" in daemon.log.read_text()
