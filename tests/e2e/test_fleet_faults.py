"""A fleet whose broker or workers fail, and settings that would be unsafe."""

import json
import os
import platform
import signal
import subprocess

import pytest
from conftest import CHECK, lent_to, state_of, wait_until
from peer import Peer
from test_fleet import LEADS

from tools.daemon import PROGRAMS
from tools.fleet import Broker, fleet_of, free_port, joined

SOLVERS = {"near": "hang", "far": "after=go sat"}


def problems(daemon):
    return " ".join(daemon.ask("status")[0]["problems"])


def begin_offloading(site, broker, solvers=SOLVERS):
    """Gives a request that only the asker's own `far` can answer, once that may go."""
    asker = joined(site(solvers, 1, broker.settings(offload=True), near=LEADS))
    return asker, asker.begin("solve", asker.write("q.smt2"))


def finish(asker, client):
    asker.write("go")
    assert client.stdout.read().count(": sat (far") == 1


@pytest.mark.parametrize(
    "who, how, said",
    [
        ("worker", signal.SIGKILL, "is gone"),
        ("worker", signal.SIGSTOP, "does not answer"),
        ("broker", signal.SIGKILL, "no connection to the fleet's broker"),
        ("broker", signal.SIGSTOP, "no connection to the fleet's broker"),
    ],
)
def test_a_request_is_solved_here_after_a_failure(site, broker, who, how, said):
    busy = {"near": "work=100", "far": "work-until=go sat"}
    worker = joined(site(busy, 1, broker.settings(work=True)))
    asker, client = begin_offloading(site, broker, busy)
    guest = lent_to(worker)
    victim = (worker if who == "worker" else broker).process
    victim.send_signal(how)
    wait_until(lambda: said in problems(asker))
    finish(asker, client)
    victim.send_signal(signal.SIGCONT)
    wait_until(lambda: not state_of(guest))
    if (who, how) == ("worker", signal.SIGKILL):
        worker.stop()
        worker.start()


def test_a_worker_that_gives_no_cpu_time_is_dropped(site, broker):
    worker = joined(site(SOLVERS, 1, broker.settings(work=True)))
    asker, client = begin_offloading(site, broker)
    guest = lent_to(worker)
    wait_until(lambda: state_of(guest) == "S")
    os.kill(guest, signal.SIGSTOP)  # which its daemon does not know
    wait_until(lambda: "said that it was idle, but gave a run only" in problems(asker))
    wait_until(lambda: not state_of(guest))
    assert 'vsel_fleet_problem{with="worker"} 1' in asker.run("metrics").stdout
    doctor = asker.begin("doctor")
    finish(asker, client)
    assert "fault  fleet     the worker" in doctor.stdout.read()


@pytest.mark.parametrize("words", [["solve"], ["collect", "--dataset", "d"]])
def test_a_goal_does_not_time_out_on_a_worker_that_has_fallen_silent(site, broker, words):
    worker = Peer(broker, works=True)
    asker = joined(site({"one": "after=go work=0.2 sat"}, 1, broker.settings(offload=True)))
    files = [asker.write(f"{number}.smt2") for number in range(4)]
    client = asker.begin(*words, *files, "--timeout", 2, "--json")
    while worker.hear("ask", "start").HasField("ask"):
        worker.say(grant={"solvers": [f"one 3 {platform.machine()}"]})
    asker.write("go")
    assert [json.loads(line)["verdict"] for line in client.stdout] == ["sat"] * 4


def test_a_worker_whose_solver_only_sleeps_is_kept(site, broker):
    worker = joined(site(SOLVERS, 1, broker.settings(work=True)))
    asker = joined(site(SOLVERS, 1, broker.settings(offload=True)))
    assert asker.check(CHECK, "--timeout", 4)["verdict"] == "unknown"
    assert worker.pids("*.in") and not fleet_of(asker)["lost"]


def test_a_worker_ends_the_runs_of_an_asker_that_has_died(site, broker):
    worker = joined(site(SOLVERS, 1, broker.settings(work=True)))
    asker, client = begin_offloading(site, broker)
    guest = lent_to(worker)
    asker.process.kill()
    wait_until(lambda: not state_of(guest) and not fleet_of(worker)["lent_cores"])
    asker.stop()
    asker.start()


def test_a_daemon_starts_and_stops_without_its_broker_and_joins_when_that_comes(site, broker):
    broker.kill()
    daemon = site({"one": "sat"}, 1, broker.settings(cache="write", offload=True, work=True))
    assert daemon.check()["verdict"] == "sat"
    wait_until(lambda: "nothing answers there" in problems(daemon))
    assert "vsel_fleet_connected 0" in daemon.run("metrics").stdout
    broker.start()
    assert not problems(joined(daemon))
    broker.process.send_signal(signal.SIGSTOP)


@pytest.mark.parametrize("first", [{"version": "99.0"}, {"protocol": 2}])
def test_daemons_of_different_versions_refuse_each_other(site, broker, first):
    newer = Peer(broker, works=True, **first)
    asker, client = begin_offloading(site, broker)
    newer.hear("ask")
    newer.say(grant={"solvers": [f"far 3 {platform.machine()}"]})
    newer.hear("end")
    assert "the worker elsewhere runs vsel" in problems(asker)
    finish(asker, client)
    newer.socket.shutdown(2)

    worker, newer = joined(site(SOLVERS, 1, broker.settings(work=True))), Peer(broker, **first)
    newer.say(ask={})
    assert newer.hear("end").protocol == 1
    assert "install the same version" in problems(worker)


@pytest.mark.parametrize(
    "report", [{"taken": 1 << 40}, {"cpu_s": float("nan")}, {"run": 77}, b"\xff\xff"]
)
def test_a_worker_that_talks_nonsense_is_dropped(site, broker, report):
    worker = Peer(broker, works=True)
    asker, client = begin_offloading(site, broker)
    worker.hear("ask")
    worker.say(grant={"solvers": [f"far 3 {platform.machine()}"]})
    run = worker.hear("start").start.run
    if isinstance(report, bytes):
        worker.publish(worker.other, report)
    else:
        worker.say(report={"run": run, **report})
    worker.hear("end")
    assert fleet_of(asker)["lost"] == 1
    finish(asker, client)


@pytest.mark.parametrize(
    "start, said",
    [
        ({"configuration": "sh"}, "no profile has it"),
        ({"configuration": "far", "words": ["-c", "print()"]}, "does not have the flag -c"),
        ({"configuration": "far", "words": ["/etc/hostname"]}, "does not have the flag /etc"),
        ({"configuration": "far", "files": {"entry": "main"}}, "cannot be offloaded"),
    ],
)
def test_a_worker_runs_only_its_own_solvers_with_their_own_flags(site, broker, start, said):
    worker, asker = joined(site(SOLVERS, 1, broker.settings(work=True))), Peer(broker)
    asker.say(ask={})
    asker.hear("grant")
    asker.say(start={"run": 1, "memory_bytes": 1 << 30, **start})
    assert said in asker.hear("report").report.failure and not worker.pids("*.in")


@pytest.mark.parametrize(
    "settings, said",
    [
        ("fleet: {work: true}", "fleet.url: this key is missing"),
        ("fleet: {url: 'nats://localhost', cache: yes}", "expected off, read or write"),
        ("fleet: {url: 'localhost:4222', offload: true}", "expected nats://HOST:PORT"),
        ("fleet: {url: 'nats://a:secret@localhost', offload: true}", "fleet.password_file"),
        ("fleet: {url: 'nats://192.0.2.1', cache: read}", "not on loopback needs TLS"),
        ("fleet: {url: 'nats://127.0.0.1.invalid', cache: read}", "not on loopback needs TLS"),
        ("fleet: {url: 'nats://localhost', cache: read}\nsubmit_group: 61001", "several users"),
        ("fleet: {url: 'nats://localhost', cache: read, user: a, password_file: open}", "chmod o="),
        ("fleet: {url: 'nats://localhost', cache: read, user: a}", "both user and password_file"),
        (
            "fleet: {url: 'nats://192.0.2.1', work: on, user: a, password_file: own}\nsandbox: no",
            "need the sandbox",
        ),
    ],
)
def test_unsafe_or_mistaken_settings_are_refused(folder, settings, said):
    for name, mode in [("open", 0o644), ("own", 0o600)]:
        (folder / name).write_text("secret\n")
        (folder / name).chmod(mode)
    (folder / "vseld.yaml").write_text(f"builtin_solvers: false\n{settings}")
    words = ["--config", folder / "vseld.yaml", "--state-dir", folder, "--socket", folder / "s"]
    done = subprocess.run([PROGRAMS / "vseld", *words], capture_output=True, text=True, timeout=60)
    assert done.returncode == 2 and said in done.stderr and "secret" not in done.stderr


def test_a_url_alone_joins_nothing(site):
    daemon = site(
        {"one": "sat"}, 1, f"fleet: {{url: 'nats://127.0.0.1:{free_port()}', cache: off}}"
    )
    assert not daemon.ask("status")[0].get("fleet") and daemon.check(CHECK)["verdict"] == "sat"


def test_only_the_right_certificate_name_and_password_connect(site, folder, broker):
    with Broker(folder / "ours", "localhost") as ours, Broker(
        folder / "other", "localhost"
    ) as other:
        saved = ours.folder / "ci/password"
        saved.write_bytes(b"\xef\xbb\xbf" + saved.read_bytes().replace(b"\n", b"\r\n"))
        joined(site(SOLVERS, 1, ours.settings("ci", offload=True)))
        for changes, said in [
            ({"ca_file": str(other.folder / "ca.pem")}, "SSL"),
            ({"url": f"nats://127.0.0.1:{ours.port}"}, "SSL"),
            ({"password_file": str(saved)}, "Authorization"),
            ({"url": f"nats://127.0.0.1:{broker.port}"}, "does not use TLS"),
        ]:
            daemon = site(SOLVERS, 1, ours.settings(offload=True, **changes))
            assert said in wait_until(lambda: problems(daemon))
