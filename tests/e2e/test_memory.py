"""Runs that do not fit into the daemon's memory together take turns."""

import json
import sys

import pytest
from conftest import CHECK, statuses, wait_until
from test_verify import PROGRAM, VERIFIER

from tools.talk import Talk

# One such run fits, and two do not. It answers once `go` is there, so that runs must meet.
TIGHT = "memory_mib: 200"
LARGE = "hold=120 after=go "


def wait_for_a_waiter(daemon):
    """Every request has a core to itself in these tests, so it can only wait for memory."""
    wait_until(lambda: len(daemon.pids("*.in")) >= 2 and daemon.ask("status")[0]["waiting"])


def ends_of(check):
    return [run["status"] for run in check["runs"]]


def test_files_take_turns_and_no_run_is_blamed(site):
    daemon = site({"a": LARGE + "sat"}, 4, TIGHT)
    query = daemon.write("q.smt2")
    clients = [daemon.begin("solve", query, "--json") for _ in range(4)]
    wait_for_a_waiter(daemon)
    daemon.write("go")
    assert [json.loads(client.stdout.read())["verdict"] for client in clients] == ["sat"] * 4
    logged = [end for entry in daemon.ask("history") for end in ends_of(entry)]
    assert set(logged) == {"sat", "censored"}


def test_sessions_take_turns_and_keep_their_state(site):
    daemon = site({"a": LARGE + "sat value=7"}, 2, TIGHT)
    with Talk(daemon.stand_in()) as one, Talk(daemon.stand_in()) as other:
        for talk in (one, other):
            talk.send("(declare-const x Int)(check-sat)")
        wait_for_a_waiter(daemon)
        daemon.write("go")
        assert [talk.line() for talk in (one, other)] == ["sat\n"] * 2
        assert [talk.say("(get-value (x))") for talk in (one, other)] == ["((x 7))"] * 2


def test_tasks_take_turns(site):
    daemon = site({}, 2, TIGHT)
    program = (
        "import os, time\n"
        f"open(f'{daemon.folder}/v.{{os.getpid()}}.in', 'w')\n"
        "kept = b'x' * (120 << 20)\n"  # last, since it may be evicted from here on
        f"while not os.path.exists('{daemon.folder}/go'): time.sleep(0.005)\n"
        "print('verdict: true')"
    )
    script = daemon.write("verifier.py", program.encode())
    daemon.add("v", "", command=[sys.executable, "-IS", str(script)], verifier=VERIFIER)
    daemon.stop()
    daemon.start()
    task = daemon.write("p.c", PROGRAM)
    clients = [daemon.begin("verify", task, "--json") for _ in range(2)]
    wait_for_a_waiter(daemon)
    daemon.write("go")
    assert [json.loads(client.stdout.read())["verdict"] for client in clients] == ["true"] * 2


def test_a_collection_has_one_whole_run_of_each_solver(site):
    daemon = site({"a": LARGE + "sat", "b": LARGE + "sat"}, 4, TIGHT)
    files = [daemon.write(f"{name}.smt2") for name in "pq"]
    client = daemon.begin("collect", *files, "--dataset", "d", "--json")
    wait_for_a_waiter(daemon)
    daemon.write("go")
    assert [ends_of(json.loads(line)) for line in client.stdout] == [["sat", "sat"]] * 2


@pytest.mark.parametrize("sizes", [(130, 100), (100, 130)])
def test_the_solvers_of_one_race_take_turns(site, sizes):
    """Whichever is evicted first comes back, although the other is not over."""
    solvers = {
        "stuck": f"hold={sizes[0]} hang",
        "good": f"hold={sizes[1]} after=go sat",
    }
    daemon = site(solvers, 2, TIGHT)
    client = daemon.begin("solve", daemon.write("q.smt2"), "--json")
    wait_until(lambda: len(daemon.pids("good.*.in")) >= 2 or len(daemon.pids("stuck.*.in")) >= 2)
    daemon.write("go")
    check = json.loads(client.stdout.read())
    assert check["verdict"] == "sat" and set(ends_of(check)) == {"sat", "censored"}


def test_a_run_that_never_ends_keeps_nobody_out(site):
    daemon = site({"a": "hold=120 hang-on=hard after=go sat"}, 2, TIGHT + "\nhorizon_s: 0.5")
    daemon.begin("solve", daemon.write("hard.smt2", b"(assert hard)" + CHECK))
    daemon.hanging(1)
    client = daemon.begin("solve", daemon.write("q.smt2"))
    wait_until(lambda: sum("hard" in text for text in daemon.inputs("a")) >= 2)
    wait_until(lambda: sum("hard" not in text for text in daemon.inputs("a")) >= 2)
    daemon.write("go")
    assert client.wait() == 0


def test_an_evicted_run_gets_its_whole_limit_again(site):
    daemon = site({"a": "hold=120 hang"}, 2, TIGHT)
    query = daemon.write("q.smt2")
    clients = [daemon.begin("solve", query, "--json", "--timeout", 1.5) for _ in range(2)]
    checks = [json.loads(client.stdout.read()) for client in clients]
    assert [check["reason"] for check in checks] == ["timeout; a: timeout"] * 2
    *lost, last = max((check["runs"] for check in checks), key=len)
    assert last["wall_s"] > 1.5 - lost[0]["wall_s"] / 2


def test_a_run_that_alone_exceeds_the_total_is_a_memout(site):
    daemon = site({"a": "hold=260 hang"}, 2, TIGHT + "\nrun_memory_mib: 1000")
    query = daemon.write("q.smt2")
    clients = [daemon.begin("solve", query, "--json") for _ in range(2)]
    assert [statuses(json.loads(client.stdout.read())) for client in clients] == [
        {"a": "memout"}
    ] * 2
