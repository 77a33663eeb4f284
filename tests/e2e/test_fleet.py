"""Daemons that lend each other cores, through a real nats-server."""

import json
import platform
import re
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest
from conftest import CHECK, attempt, curious, lent_to, state_of, wait_until
from test_tune import QUICK, kept, query, tune, with_queries
from test_verify import lab, verify  # noqa: F401

from tools.daemon import PROGRAMS, Daemon, children
from tools.fleet import Broker, Hosts, fleet_of, free_port, joined

# `far` answers only on a daemon whose folder has the file `go`, and the tests put that on workers.
SOLVERS = {"near": "hang", "far": "after=go says=sat"}
LEADS = {"shares": {"*": 500}}  # so that `near` is never the one that moves
HARD = b"(declare-const hard Bool)" + CHECK


def pair(site, broker, solvers=SOLVERS, settings="", **profiles):
    asker = site(solvers, 1, broker.settings(offload=True) + settings, near=LEADS, **profiles)
    worker = site(solvers, 1, broker.settings(work=True) + settings, **profiles)
    worker.write("go")
    return joined(asker), joined(worker)


def test_a_slow_goal_gets_a_lane_on_a_worker_and_the_losers_end(site, broker):
    asker, worker = pair(site, broker)
    check = asker.check()
    assert (check["verdict"], check["solver"]) == ("sat", "far")
    assert asker.inputs("near") and "(check-sat)" in worker.inputs("far")[0]
    wait_until(lambda: not any(map(state_of, asker.pids("*.in") + worker.pids("*.in"))))
    wait_until(lambda: not fleet_of(worker)["lent_cores"])
    assert fleet_of(asker)["borrowed"] and not fleet_of(asker)["problems"]
    assert not worker.ask("history")


def test_a_winner_here_ends_the_workers_run(site, broker):
    asker, worker = pair(site, broker, {"near": "after=go unsat", "far": "hang"})
    (worker.folder / "go").unlink()
    client = asker.begin("solve", asker.write("q.smt2"))
    wait_until(lambda: any(map(state_of, worker.pids("*.in"))))
    asker.write("go")
    assert "unsat" in client.stdout.read()
    wait_until(lambda: not any(map(state_of, worker.pids("*.in"))))


@pytest.mark.parametrize(
    "settings, options", [({"cache": "read"}, []), ({"offload": True}, ["--cores", 1])]
)
def test_nothing_leaves_without_the_setting_or_beyond_the_requests_cores(
    site, broker, settings, options
):
    asker = joined(site(SOLVERS, 1, broker.settings(**settings)))
    worker = joined(site(SOLVERS, 1, broker.settings(work=True)))
    worker.write("go")
    assert asker.check(CHECK, "--timeout", 1, *options)["verdict"] == "unknown"
    assert not worker.pids("*.in")


def test_a_daemon_works_only_with_the_setting(site, broker):
    asker = joined(site(SOLVERS, 1, broker.settings(offload=True), near=LEADS))
    other = joined(site(SOLVERS, 1, broker.settings(offload=True, cache="write")))
    other.write("go")
    assert asker.check(CHECK, "--timeout", 1)["verdict"] == "unknown"
    other.config.write_text(re.sub("offload", "work", other.config.read_text()))
    other.process.send_signal(signal.SIGHUP)
    assert asker.check()["verdict"] == "sat"


def test_goals_that_wait_for_a_core_run_on_a_worker_within_their_limits(site, broker):
    asker, worker = pair(site, broker, {"one": "hang-on=hard after=go says=sat"})
    blocker = asker.write("0.smt2", HARD)
    files = [
        asker.write(f"{i}.smt2", query(i, "easy", v)) for i, v in enumerate(["sat", "unsat"], 1)
    ]
    result = asker.run("solve", blocker, *files, blocker, "--json", "--timeout", 4)
    assert result.verdicts == ["unknown", "sat", "unsat", "unknown"]
    assert sum("easy" in text for text in worker.inputs("one")) == 2


def test_a_session_asks_a_remote_winner_for_its_model(site, broker):
    asker, worker = pair(site, broker, {**SOLVERS, "near": "hang-on=hard sat"})
    script = b"(declare-const x Int)(check-sat)(declare-const hard Int)(check-sat)(get-model)"
    said = subprocess.run(asker.stand_in(), input=script, capture_output=True).stdout.decode()
    assert said.split() == ["sat", "sat", "(far", "x)"]
    assert any("(get-model)" in text for text in worker.inputs("far"))


def test_inputs_and_replies_are_larger_than_a_message(site, broker):
    size = 6 << 20
    asker, worker = pair(site, broker, {"near": "hang", "far": f"after=go sat model={size}"})
    name = "x" * size
    check = asker.check(f"(declare-const {name} Bool)(check-sat)(get-model)".encode())
    assert check["verdict"] == "sat" and name in check["output"]
    assert any(name in text for text in worker.inputs("far"))


def test_a_remote_model_is_checked_here(site, broker):
    solvers = {"near": "after=done unsat", "far": "after=go sat shows=7"}
    asker, worker = pair(site, broker, solvers, "check_models: true")
    assert asker.check(b"(declare-const x Int)(assert (= x 7))(check-sat)")["checked"] == "model"
    wrong = asker.write("q.smt2", b"(declare-const x Int)(assert (< x x))(check-sat)")
    client = asker.begin("solve", wrong)
    wait_until(lambda: sum("(get-model)" in text for text in worker.inputs("far")) == 2)
    wait_until(lambda: not any(map(state_of, worker.pids("far.*.in"))))
    asker.write("done")
    assert "unsat (near" in client.stdout.read()


def test_a_known_fault_holds_for_a_remote_answer(site, broker):
    fault = {"unsound": [{"verdicts": "sat", "why": "it guesses"}]}
    asker, worker = pair(site, broker, far=fault)
    client = asker.begin("solve", asker.write("q.smt2"), "--timeout", 4)
    said = client.stdout.read()
    assert "unknown" in said and "it guesses" in said and worker.inputs("far")


def test_a_c_task_is_verified_on_a_worker(lab, broker):  # noqa: F811
    verifiers = {"a": "hang", "b": "only-with-go false"}
    asker, worker = (
        joined(lab(verifiers, settings=broker.settings(**{part: True}), cores=1, a=LEADS))
        for part in ("offload", "work")
    )
    worker.write("go")
    check = verify(asker, "--property", "assertions", "--witness", asker.folder / "w")
    assert (check["verdict"], check["solver"]) == ("false", "b")
    assert "graphml" in (asker.folder / "w").read_text()


def test_a_workers_own_user_comes_first(site, broker):
    asker, worker = pair(site, broker, {"near": "hang", "far": "hang"})
    client = asker.begin("solve", asker.write("q.smt2"))
    guest = lent_to(worker)
    own = worker.begin("solve", worker.write("q.smt2", HARD))
    wait_until(
        lambda: any("hard" in text for text in worker.inputs("near")) and not state_of(guest)
    )
    assert not fleet_of(worker)["lent_cores"]
    own.terminate()
    client.terminate()


def test_a_remote_run_is_in_the_workers_sandbox(site, broker):
    asker = joined(curious(site, broker.settings(offload=True) + "sandbox: false", cores=1))
    worker = joined(curious(site, broker.settings(work=True), cores=1))
    secret = worker.write("secret")
    files = [
        asker.write("0.smt2", attempt("time.sleep(1000)")),
        asker.write("1.smt2", attempt(f"open('{secret}').read()")),
    ]
    client = asker.begin("solve", *files, "--timeout", 5)
    assert "(EACCES)" in client.stdout.read()


@pytest.mark.parametrize(
    "limit, padding, said",
    [
        ("run_memory_mib: 60", 0, ""),
        ("max_input_mib: 1", 2 << 20, "max_input_mib"),
        ("timeout_s: 0.1", 0, "timeout_s"),
    ],
)
def test_a_run_beyond_the_workers_limits_is_repeated_here(site, broker, limit, padding, said):
    solvers = {"one": "wait-on=hard hold=100 work=0.7 sat"}
    asker = joined(site(solvers, 1, broker.settings(offload=True)))
    worker = joined(site(solvers, 1, broker.settings(work=True) + limit))
    large = f"(declare-const x{'x' * padding} Bool)".encode() + CHECK
    client = asker.begin(
        "solve", asker.write("0.smt2", HARD), asker.write("1.smt2", large), "--json"
    )
    wait_until(lambda: any("const x" in text for text in asker.inputs("one")))
    asker.write("go")
    worker.write("go")
    checks = [json.loads(line) for line in client.stdout]
    assert [check["verdict"] for check in checks] == ["sat", "sat"]
    assert fleet_of(worker)["lent"] and said in asker.log.read_text()


def test_a_solver_that_crashes_only_on_a_worker_is_run_here(site, broker):
    asker, worker = pair(site, broker, {"near": "hang", "far": "exit-if=go work=0.5 sat"})
    assert asker.check()["verdict"] == "sat" and worker.inputs("far")
    assert "far has failed on the worker" in fleet_of(asker)["problems"][0]


def test_a_worker_without_the_solvers_is_named(site, broker):
    asker = joined(site({"one": "after=go sat", "two": "hang"}, 1, broker.settings(offload=True)))
    joined(site({"other": "unsat"}, 1, broker.settings(work=True)))
    client = asker.begin("solve", asker.write("q.smt2"))
    (problem,) = wait_until(lambda: fleet_of(asker)["problems"])
    assert "lacks the solvers" in problem and f"other 3 {platform.machine()}" in problem
    asker.write("go")
    assert "sat (one" in client.stdout.read()


def test_a_solver_that_the_worker_lacks_keeps_its_turns_here(site, broker):
    solvers = {"near": "hang", "local": "work=0.5 sat", "far": "hang"}
    asker = joined(site(solvers, 1, broker.settings(offload=True)))
    joined(site({"far": "hang"}, 1, broker.settings(work=True)))
    assert asker.check(CHECK, "--timeout", 20)["solver"] == "local"


@pytest.mark.skipif(not Hosts.are_possible(), reason="it needs the right to make namespaces")
def test_hosts_use_tls_log_each_others_runs_and_outlast_a_partition(site, folder):
    with Hosts(3) as hosts, Broker(folder / "broker", hosts.address(0), hosts.prefix(0)) as broker:
        asker, worker = (
            joined(curious(site, broker.settings(role, **part), cores=1, prefix=hosts.prefix(host)))
            for host, role, part in [(1, "ci", {"offload": True}), (2, "worker", {"work": True})]
        )
        files = [asker.write(f"{i}.smt2", attempt(f"time.sleep(1.{i})")) for i in range(2)]
        asker.ask("collect", *files, "--dataset", "d")
        with closing(sqlite3.connect(asker.state / "vsel.db")) as log:
            runs = sorted(log.execute("SELECT host, status FROM runs"))
        assert runs == [("host1", "sat"), ("host2", "sat")]

        client = asker.begin("solve", *files)
        wait_until(lambda: fleet_of(worker)["lent"] > 1 and fleet_of(worker)["lent_cores"])
        hosts.set_reachable(2, False)
        assert client.stdout.read().count(": sat (") == 2
        wait_until(lambda: not children(worker.process.pid) and not fleet_of(worker)["connected"])
        hosts.set_reachable(2, True)
        joined(worker)


def test_a_tuning_runs_its_trials_on_a_worker(site, broker):
    asker = joined(with_queries(site, QUICK, cores=1, settings=broker.settings(offload=True)))
    worker = joined(with_queries(site, QUICK, settings=broker.settings(work=True)))
    assert "quick" in kept(tune(asker))[0]
    assert any("hard" in text for text in worker.inputs("one"))


@pytest.mark.skipif(not shutil.which("z3"), reason="z3 is not installed")
def test_one_command_gives_a_broker_and_two_daemons(folder):
    command = [PROGRAMS / "vsel-fleet", "start", folder / "a fleet", f"localhost:{free_port()}"]
    factors = folder / "factors.smt2"
    factors.write_text(
        "(declare-const x (_ BitVec 32))(declare-const y (_ BitVec 32))"
        "(assert (= (bvmul x y) (_ bv16350337 32)))(assert (bvult #x00000001 x))"
        "(assert (bvult x #x00002000))(assert (bvult y #x00002000))(check-sat)"
    )

    def ask(name, *words):
        socket = folder / "a fleet" / f"{name}.sock"
        return subprocess.check_output(
            [PROGRAMS / "vselctl", "--socket", socket, *words], text=True
        )

    for _ in range(2):  # the second start finds the folder set up
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as fleet:
            try:
                assert "are running" in fleet.stdout.readline()
                assert "factors.smt2: " in ask("one", "solve", factors)
                assert re.search(r"fleet +connected to", ask("two", "status"))
            finally:
                fleet.terminate()
        assert fleet.returncode == 0 and not (folder / "a fleet" / "one.sock").exists()
    refused = subprocess.run([*command[:3], "other:1"], capture_output=True, text=True)
    assert refused.returncode == 2 and "another address" in refused.stderr


@pytest.mark.parametrize("solver", ["z3", "cvc5", "bitwuzla", "yices", "cbmc", "esbmc", "fuzzer"])
def test_a_worker_takes_the_real_solvers_command_lines(folder, broker, solver):
    """A collection has the asker's one core for its first input, so the next goes to the worker."""
    for name, settings in [("asker", {"offload": True}), ("worker", {"work": True})]:
        (folder / name).mkdir()
        (folder / name / "vseld.yaml").write_text(
            broker.settings(**settings) + "solvers_on: fuzzer"
        )
    bits = (
        "(set-logic QF_BV)(declare-const x (_ BitVec 8))(assert (= x #x0%d))(check-sat)(check-sat)"
    )
    program = "int nondet_int(void); int main(void) { return 8 / (nondet_int() - %d); }"
    with (
        Daemon(folder / "asker", ["--cores", 1], quiet=True) as asker,
        Daemon(folder / "worker", quiet=True) as worker,
    ):
        (line,) = [line for line in asker.ask("solvers") if line["solver"] == solver]
        if line["reason"]:
            pytest.skip(f"{solver} is not installed")
        text, ending, right = (
            (bits, "smt2", "sat") if line["kind"] == "smt" else (program, "c", "false")
        )
        files = [folder / f"{number}.{ending}" for number in range(6)]
        for number, path in enumerate(files):
            path.write_text(text % number)
        joined(asker), joined(worker)
        words = ["--solver", solver, "--dataset", "d", "--property", "no-undefined-behaviour"]
        assert {check["verdict"] for check in asker.ask("collect", *files, *words)} == {right}
        assert fleet_of(asker)["borrowed"] and not fleet_of(asker)["problems"]
