"""The daemon goes on through slow clients, a locked log and a full disk."""

import contextlib
import os
import sqlite3
import subprocess

import pytest
from conftest import CHECK, wait_until

from tools.wire import Wire, frame, upload

MODELS = b"(set-logic QF_UF)" + b"(check-sat)(get-model)" * 50


def problems(daemon):
    return " ".join(daemon.ask("status")[0]["problems"])


def test_a_script_waits_while_its_client_does_not_read(site):
    daemon = site({"a": "sat model=300000"})
    with Wire(daemon.socket) as slow:
        slow.send(frame(1, solve={"talk": True}) + upload(1, MODELS))
        wait_until(lambda: "get-model" in "".join(daemon.inputs("a")))
        wait_until(lambda: not daemon.ask("status")[0]["running"])
        assert daemon.inputs("a")[0].count("get-model") < 10
        assert daemon.check()["verdict"] == "sat"
        assert slow.finish()[0] == ["sat"] * 50


def test_a_client_that_only_sends_is_no_longer_read_until_it_reads(site):
    daemon = site({"a": "sat"}, settings="max_queued: 8")
    with Wire(daemon.socket) as slow:
        slow.socket.settimeout(0.5)
        sent = 0
        with pytest.raises(TimeoutError):
            for sent in range(100000):
                slow.send(frame(sent + 1, metrics={}))
        assert daemon.check()["verdict"] == "sat"
        slow.socket.settimeout(None)
        assert all(slow.finish()[1].code == 0 for _ in range(sent))


def test_the_replies_to_one_check_have_a_limit(site):
    daemon = site({"a": "sat model=300000"}, settings="max_output_mib: 1")
    result = daemon.solve(b"(check-sat)" + b"(get-model)" * 50)
    assert result.status == 2 and "max_output_mib" in result.stderr


def test_unfinished_inputs_and_connections_have_limits_that_give_way_again(site):
    daemon = site({"a": "sat"}, settings="max_held_mib: 1\nmax_connections: 2")
    padded = b" " * 600000 + CHECK
    with Wire(daemon.socket) as silent:
        silent.send(frame(1, solve={}) + upload(1, padded, last=False) + frame(2, metrics={}))
        silent.finish()
        assert "max_held_mib" in daemon.solve(padded).stderr
        with Wire(daemon.socket):
            assert "max_connections" in daemon.solve().stderr
    wait_until(lambda: daemon.solve(padded).status == 0)


def test_with_a_locked_log_it_answers_starts_and_says_so(site):
    daemon = site({"a": "sat"})
    with contextlib.closing(sqlite3.connect(daemon.state / "vsel.db")) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert daemon.check()["verdict"] == "sat"
        assert "locked" in problems(daemon)
        refusal = daemon.run("collect", daemon.write("q.smt2"), "--dataset", "d")
        assert refusal.status == 3 and "locked" in refusal.stderr
        assert daemon.stop() == 0
        daemon.start()
        assert daemon.check()["verdict"] == "sat"
    daemon.solve()
    assert not problems(daemon) and daemon.ask("history")
    assert not list(daemon.state.glob("damaged-*"))


def test_a_short_lock_loses_nothing(site):
    daemon = site({"a": "sat"})
    with contextlib.closing(sqlite3.connect(daemon.state / "vsel.db")) as other:
        other.execute("BEGIN EXCLUSIVE")
        daemon.solve()
    assert len(daemon.ask("history")) == 1


@pytest.fixture
def small_disk(folder):
    disk = folder / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=2m,nr_inodes=40", "none", disk]
    if os.geteuid() != 0 or subprocess.run(mount, check=False).returncode:
        pytest.skip("a small disk cannot be mounted here")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_with_a_full_disk_it_answers_starts_and_says_so(site, small_disk, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(small_disk))
    daemon = site({"a": "sat"})
    daemon.stop()
    daemon.state = small_disk / "state"
    daemon.start()
    daemon.solve()
    assert len(daemon.ask("history")) == 1
    for number in range(50):
        with contextlib.suppress(OSError):
            (small_disk / f"filler{number}").write_bytes(bytes(1 << 20))
    for _ in range(2):
        assert daemon.check()["verdict"] == "sat"
        assert "full" in problems(daemon)
        assert daemon.run("collect", daemon.write("q.smt2"), "--dataset", "d").status == 3
        assert "Make room" in daemon.run("doctor").stdout
        assert daemon.stop() == 0
        daemon.start()
    for filler in small_disk.glob("filler*"):
        filler.unlink()
    daemon.solve()
    assert not problems(daemon) and len(daemon.ask("history")) == 2
    assert not list(daemon.state.glob("damaged-*"))


def test_a_script_cannot_make_the_daemon_itself_say_too_much(site):
    daemon = site({"a": "sat"}, settings="max_output_mib: 1")
    option = b'(set-option :x "%s")'
    result = daemon.solve(option % (b"y" * 4000) + b"(get-option :x)" * 1000000)
    assert result.status == 2 and "max_output_mib" in result.stderr
    assert "at most 4096 bytes" in daemon.check(option % (b"y" * 5000) + CHECK)["reason"]


def test_acks_that_are_not_read_end_the_stream(site):
    daemon = site({"a": "sat"})
    with Wire(daemon.socket) as slow:
        slow.send(frame(1, solve={"stream": True}))
        slow.send(frame(1, chunk={"wants_ack": True}) * 100000)
        assert "acks at once" in slow.finish()[1].message


def test_a_backup_that_is_not_read_holds_no_core_and_comes_whole_later(site):
    daemon = site({"a": "sat"})
    (daemon.state / "models").mkdir()
    (daemon.state / "models" / "large").write_bytes(bytes(8 << 20))
    with Wire(daemon.socket) as slow:
        slow.send(frame(1, backup={}))
        received = len(slow.receive().file.data)
        wait_until(lambda: not daemon.ask("status")[0]["busy_cores"])
        assert [each["what"] for each in daemon.ask("status")[0]["requests"]] == ["backup"]
        while (piece := slow.receive().file).name == "models/large":
            received += len(piece.data)
        assert received == 8 << 20 and slow.finish()[1].code == 0
