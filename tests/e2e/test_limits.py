"""Time, memory and cores hold, and no process outlives its use."""

import json
import os
import signal
import time

import pytest
from conftest import CHECK, state_of, statuses, wait_until

from tools.wire import Wire, frame, upload

TIMED = {"options": {"limit_ms": "timeout"}}


def all_gone(pids):
    return wait_until(lambda: not any(map(state_of, pids)))


def awake(pids):
    return [pid for pid in pids if state_of(pid) not in (None, "T")]


def test_a_losers_whole_tree_dies(site):
    daemon = site({"loser": "fork hang", "winner": "after=go sat"})
    client = daemon.begin("solve", daemon.write("q.smt2"))
    pids = daemon.hanging(2)
    daemon.write("go")
    assert client.wait() == 0
    assert all_gone(pids)


def test_what_a_finished_solver_leaves_behind_dies(site):
    daemon = site({"a": "fork after=*.hanging exit=0"})
    assert statuses(daemon.check()) == {"a": "crash"}
    assert all_gone(daemon.hanging(1))


def test_killing_the_client_cancels_its_solvers_and_logs_them(site):
    daemon = site({"a": "fork hang", "b": "hang"})
    client = daemon.begin("solve", daemon.write("q.smt2"))
    pids = daemon.hanging(3)
    client.kill()
    assert all_gone(pids)
    assert statuses(daemon.ask("history")[0]) == {"a": "censored", "b": "censored"}


@pytest.mark.parametrize("cores", [1, 2])
def test_after_kill_9_no_solver_remains_and_the_daemon_restarts(site, cores):
    daemon = site({"a": "fork hang-on=hard sat", "b": "hang-on=hard sat"}, cores)
    daemon.solve()
    logged = daemon.ask("history")
    before = set(daemon.pids())
    client = daemon.begin("solve", daemon.write("q.smt2", b"(assert hard)(check-sat)"))
    wait_until(
        lambda: len([pid for pid in daemon.pids() if pid not in before and state_of(pid)]) == 3
    )
    daemon.process.kill()
    assert client.wait() == 3
    assert all_gone(daemon.pids())

    daemon.process.wait()
    daemon.start()
    assert daemon.ask("history") == logged
    assert daemon.check()["verdict"] == "sat"


@pytest.mark.parametrize(
    "script, options, settings",
    [
        (b"", ["--timeout", 0.2], ""),
        (b"(set-option :timeout 200)", [], ""),
        (b"(set-option :timeout 99999999)", ["--timeout", 0.2], ""),
        (b"", ["--timeout", 99999], "timeout_s: 0.2"),
    ],
)
def test_the_least_time_limit_holds(site, script, options, settings):
    check = site({"a": "hang"}, settings=settings, a=TIMED).check(script + CHECK, *options)
    assert check["reason"] == "timeout; a: timeout"
    assert check["wall_s"] >= 0.2


def test_every_check_is_answered_after_a_limit(site):
    daemon = site({"a": "needs=easy sat"}, a=TIMED)
    assert daemon.solve(CHECK * 3, "--timeout", 0.1).verdicts == ["unknown"] * 3
    script = b"(set-option :timeout 100)(check-sat)(set-option :timeout 0)(assert easy)(check-sat)"
    assert daemon.solve(script).verdicts == ["unknown", "sat"]


@pytest.mark.parametrize(
    "options, settings",
    [(["--memory", 100], ""), ([], "run_memory_mib: 100"), ([], "memory_mib: 100")],
)
def test_memory_is_limited_over_the_whole_tree(site, options, settings):
    (run,) = site({"a": "hog=200 hang"}, settings=settings).check(CHECK, *options)["runs"]
    assert run["status"] == "memout"
    assert run["peak_bytes"] > 100 << 20


def test_no_more_solvers_run_than_there_are_cores(site):
    daemon = site({"a": "hang", "b": "hang"})
    query = daemon.write("q.smt2")
    for _ in range(5):
        daemon.begin("solve", query)
    wait_until(lambda: daemon.ask("status")[0]["waiting"] == 3)
    daemon.hanging(5)
    wait_until(lambda: len(awake(daemon.pids("*.in"))) <= 2)
    status = daemon.ask("status")[0]
    assert (status["busy_cores"], status["running"], status["waiting"]) == (2, 2, 3)


def test_a_suspended_solver_stops_with_its_children_and_a_newcomer_runs(site):
    daemon = site({"a": "hang-on=long after=go sat"}, 1)
    daemon.add("b", "fork hang", logics="QF_LIA")
    daemon.process.send_signal(signal.SIGHUP)
    wait_until(lambda: len(daemon.ask("solvers")) == 2)
    long = daemon.write("long.smt2", b"(set-logic QF_LIA)(check-sat)")
    daemon.begin("solve", long, "--solver", "b")
    pids = daemon.hanging(2)
    newcomer = daemon.begin("solve", daemon.write("q.smt2"))
    wait_until(lambda: not awake(pids))
    daemon.write("go")
    assert newcomer.wait() == 0
    wait_until(lambda: len(awake(pids)) == 2)


def test_time_spent_waiting_counts_in_no_limit_and_no_run(site):
    """Two requests that share one core both time out, so together they take both limits."""
    daemon = site({"a": "hang"}, 1)
    query = daemon.write("q.smt2")
    started_s = time.monotonic()
    clients = [daemon.begin("solve", query, "--json", "--timeout", 1) for _ in range(2)]
    checks = [json.loads(client.stdout.read()) for client in clients]
    elapsed_s = time.monotonic() - started_s
    assert [check["reason"] for check in checks] == ["timeout; a: timeout"] * 2
    assert elapsed_s >= 2
    assert sum(check["runs"][0]["wall_s"] for check in checks) <= elapsed_s


def test_a_batch_uses_every_core_and_keeps_its_order(site):
    daemon = site({"a": "after=go sat"}, 3)
    files = [daemon.write(f"many/{i // 4}/{i:02}.smt2") for i in range(12)]
    daemon.write("many/notes.txt")
    client = daemon.begin("solve", daemon.folder / "many", "--json")
    wait_until(lambda: len(daemon.pids("*.in")) == 3)
    daemon.write("go")
    assert [json.loads(line)["file"] for line in client.stdout] == list(map(str, files))


def test_descriptors_are_given_back(site):
    daemon = site({"a": "sat", "b": "hang"})

    def count():
        return len(os.listdir(f"/proc/{daemon.process.pid}/fd"))

    daemon.ask("history")
    before = count()
    assert daemon.run("solve", *[daemon.write("q.smt2")] * 20, "--json").verdicts == ["sat"] * 20
    wait_until(lambda: count() <= before)


@pytest.mark.parametrize(
    "script, name",
    [(b" " * (1 << 20) + CHECK, "max_input_mib"), (b"(assert " + b"(not " * 50, "max_nesting")],
    ids=["size", "nesting"],
)
def test_input_past_a_limit_is_refused_by_the_limits_name(site, script, name):
    result = site({"a": "sat"}, settings="max_input_mib: 1\nmax_nesting: 50").solve(script)
    assert (result.status, result.verdicts) == (2, ["error"])
    assert name in result.lines[0]["reason"]


def test_a_full_queue_says_busy(site):
    daemon = site({"a": "hang"}, settings="max_queued: 1")
    daemon.begin("solve", daemon.write("q.smt2"))
    daemon.hanging(1)
    result = daemon.solve()
    assert result.status == 3 and "max_queued" in result.stderr


def test_looking_at_the_queue_takes_no_place_in_it(site):
    daemon = site({"a": "sat"}, settings="max_queued: 1")
    with Wire(daemon.socket) as wire:
        wire.send(frame(1, status={}) + frame(2, solve={}) + upload(2, CHECK))
        ends = [wire.finish() for _ in range(2)]
    assert [done.message for _, done in ends] == ["", ""]
    assert [verdict for verdicts, _ in ends for verdict in verdicts] == ["sat"]
