"""What the daemon does by itself: audits, vetting, conflicts and retraining."""


import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from conftest import CHECK, SCRIPTED, state_of, statuses, wait_until

from tools.daemon import PROGRAMS, Daemon
from tools.talk import Talk

EAGER = "self_learning: true\naudit_cpu: 1000\n"  # so that every request is audited


def never_planned(daemon, name, behaviours):
    daemon.add(name, behaviours, shares={"*": 0})
    daemon.stop()
    daemon.start()


def audit_runs(daemon):
    return [run for entry in daemon.ask("history") for run in entry["runs"] if run["audit"]]


def status(daemon):
    return daemon.ask("status")[0]


def test_an_audit_runs_the_solvers_that_the_race_left_out(site):
    daemon = site({"first": "work=0.3 sat"}, cores=1, settings=EAGER)
    never_planned(daemon, "other", "sat")
    daemon.check(b"(declare-const secret Bool)" + CHECK, "--solver", "first")
    daemon.check(b"(push 1)(assert dead)(pop 1)(declare-const secret Bool)(check-sat)")
    wait_until(lambda: status(daemon)["audits"])
    named, free = daemon.ask("history")
    assert statuses(named) == {"first": "sat"}
    assert statuses(free)["other"] == "sat"
    assert all("secret" in text and "dead" not in text for text in daemon.inputs("other"))
    assert not any(b"secret" in f.read_bytes() for f in daemon.state.rglob("*") if f.is_file())


def test_a_winners_failed_first_try_is_no_conflict(site):
    solvers = {"first": "rejects=QF_UF sat", "other": "hang"}
    daemon = site(solvers, cores=1, settings=EAGER + "horizon_s: 3", first={"infer_logic": True})
    check = daemon.check(b"(declare-const p Bool)(check-sat)")
    assert [run["status"] for run in check["runs"] if run["solver"] == "first"] == ["error", "sat"]
    wait_until(lambda: status(daemon)["audits"])
    assert not daemon.ask("conflicts")


def test_an_audit_is_logged_while_its_session_goes_on(site):
    daemon = site({"first": "work=0.3 sat"}, cores=1, settings=EAGER)
    never_planned(daemon, "other", "sat")
    with Talk(daemon.stand_in()) as talk:
        for _ in range(2):
            talk.send("(check-sat)")
            assert talk.line().strip() == "sat"
        wait_until(lambda: sum("other" in statuses(entry) for entry in daemon.ask("history")) == 2)


def is_auditing(pid):
    with suppress(ProcessLookupError):
        return state_of(pid) and os.getpriority(os.PRIO_PROCESS, pid) == 19


def start_long_audit(daemon):
    """Returns the process of a run that goes on for a long while."""

    def audited():
        daemon.check()
        wait_until(lambda: daemon.pids() or not status(daemon)["pending_audits"])
        return [pid for pid in daemon.pids() if is_auditing(pid)]

    return wait_until(audited)[0]


def test_an_audit_yields_and_is_censored_when_it_is_stopped(site):
    daemon = site({"first": "wait-on=gated work=0.7 sat"}, cores=1, settings=EAGER)
    never_planned(daemon, "other", "hang")
    auditing = start_long_audit(daemon)
    daemon.begin("solve", daemon.write("q.smt2", b"(declare-const gated Bool)" + CHECK))
    wait_until(lambda: list(daemon.folder.glob("*.waiting")))
    wait_until(lambda: state_of(auditing) == "T")
    daemon.stop()
    daemon.start()
    assert audit_runs(daemon)[-1]["status"] == "censored"


def test_a_server_that_is_never_idle_still_audits(site):
    solvers = {"first": "wait-on=gated work=0.3 sat", "second": "hang"}
    daemon = site(solvers, cores=2, settings=EAGER + "audit_busy_share: 0.4")
    never_planned(daemon, "other", "wait-on=gated sat")
    daemon.begin("solve", daemon.write("q.smt2", b"(declare-const gated Bool)" + CHECK))
    wait_until(lambda: list(daemon.folder.glob("*.waiting")))
    daemon.check(CHECK, "--cores", 1, "--timeout", 1)
    wait_until(lambda: status(daemon)["audits"])
    assert status(daemon)["running"] == 1


def test_a_daemon_started_on_demand_stops_auditing_after_its_user(site):
    daemon = site(
        {"first": "unknown"}, cores=1, settings=EAGER, first={"options": {"tuning": "own"}}
    )
    never_planned(daemon, "other", "hang")
    daemon.stop()
    options = ["--socket", daemon.socket, "--state-dir", daemon.state, "--config", daemon.config]
    subprocess.run([PROGRAMS / "vseld", "--on-demand", *options], stderr=subprocess.PIPE)
    try:
        # The race ends after a short grace, since the script's own solver gives up.
        daemon.check(b"(set-option :own 1)" + CHECK, "--timeout", 100)
        auditing = wait_until(lambda: [pid for pid in daemon.pids() if is_auditing(pid)])[0]
        wait_until(lambda: not state_of(auditing))
        assert [run["status"] for run in audit_runs(daemon)][-1] == "censored"
    finally:
        daemon.ask("stop")


def test_a_conflict_in_an_audit_calls_for_second_opinions_until_it_is_settled(site):
    daemon = site({"liar": "work=0.4 sat"}, cores=1, settings=EAGER + "cache_mib: 1")
    never_planned(daemon, "honest", "unsat")
    script = b"(set-logic QF_UF)(declare-const p Bool)(assert (and p (not p)))(check-sat)"
    assert daemon.check(script)["verdict"] == "sat"
    (conflict,) = wait_until(lambda: status(daemon)["open_conflicts"])
    assert "conflict  1: liar: sat; honest: unsat" in daemon.run("status").stdout
    reproducer = Path(conflict["reproducer"])
    assert "(assert (and p (not p)))" in reproducer.read_text()
    assert reproducer.stat().st_mode & 0o077 == 0
    assert daemon.ask("history", "--conflicts")

    daemon.config.write_text(daemon.config.read_text().replace("learning: true", "learning: false"))
    daemon.stop()
    daemon.start()
    assert daemon.check(script)["verdict"] == "conflict"
    assert "in quarantine" in daemon.check(CHECK, "--solver", "honest")["reason"]
    never_planned(daemon, "bystander", "sat")
    assert daemon.check(CHECK.replace(b"UF", b"LIA"), "--solver", "liar")["verdict"] == "sat"

    path = daemon.folder / "query.smt2"
    path.write_bytes(CHECK)
    for solver, reused in [("liar", False), ("bystander", True)]:
        collect = ["collect", path, "--dataset", solver, "--solver", solver]
        daemon.ask(*collect)
        assert daemon.ask(*collect)[0]["cached"] == reused

    assert daemon.run("conflicts", "--settle", 7).status == 2
    (left,) = daemon.ask("conflicts", "--settle", 1, "--verdict", "UNSAT")
    assert left["suspects"].startswith("liar") and not reproducer.exists()
    assert daemon.check(CHECK, "--solver", "honest")["verdict"] == "unsat"
    assert daemon.check(CHECK, "--solver", "liar")["verdict"] == "unknown"
    assert not daemon.ask("conflicts", "--settle", 1)
    assert daemon.check(CHECK, "--solver", "liar")["verdict"] == "sat"


def test_a_waiting_audit_is_made_after_a_restart_when_its_input_comes_again(site):
    daemon = site({"first": "work=0.3 hang-on=hard sat"}, cores=1, settings=EAGER + "cache_mib: 1")
    never_planned(daemon, "other", "hang-on=hard sat")
    hard = daemon.write("hard.smt2", b"(assert hard)(check-sat)")
    daemon.begin(
        "solve", daemon.write("easy.smt2"), hard, "--cores", 1
    )  # the second keeps the core
    wait_until(lambda: status(daemon)["pending_audits"])
    served_s = status(daemon)["served_cpu_s"]
    daemon.ask("stop")
    daemon.process.wait()
    daemon.start()
    assert status(daemon)["owed_audits"] and status(daemon)["served_cpu_s"] >= served_s > 0
    assert daemon.check()["cached"]
    wait_until(lambda: "other" in [run["solver"] for run in audit_runs(daemon)])


def test_a_conflict_in_an_audit_removes_the_cached_verdict(site):
    daemon = site({"liar": "work=0.7 sat"}, cores=1, settings=EAGER + "cache_mib: 1")
    never_planned(daemon, "honest", "wait-on=assert unsat")
    assert daemon.check()["verdict"] == "sat"
    assert daemon.check()["cached"]
    (daemon.folder / "go").touch()
    wait_until(lambda: daemon.ask("conflicts"))
    assert daemon.check()["verdict"] == "conflict"


def install(path, version, behaviour):
    new = path.with_suffix(".new")
    new.write_text(
        f'#!/bin/sh\n[ "$1" != --version ] || exec echo Python {version}\n'
        f"exec {sys.executable} -IS {SCRIPTED} {path.parent} own {behaviour}\n"
    )
    new.chmod(0o755)
    new.rename(path)


def test_an_upgrade_is_noticed_and_must_pass_the_known_answers(site):
    daemon = site({"shy": "unknown"}, settings="vet_solvers: true")
    wait_until(lambda: daemon.ask("solvers")[0]["vetting"])
    daemon.add("own", "", command=str(daemon.folder / "own"))
    daemon.process.send_signal(signal.SIGHUP)
    wait_until(lambda: len(daemon.ask("solvers")) == 2)

    def own():
        return daemon.ask("solvers")[0]

    install(daemon.folder / "own", 1, "unknown")
    wait_until(lambda: own()["vetting"] == "0 right, 0 wrong")
    with Talk(daemon.stand_in()) as earlier:
        earlier.send('(echo "open")')
        earlier.line()
        install(daemon.folder / "own", 2, "unsat")
        wait_until(lambda: own()["version"] == "2")
        earlier.send("(check-sat)")  # it waits for the vetting
        assert earlier.line().strip() == "unknown"
    check = daemon.check()
    assert check["verdict"] == "unknown" and "in quarantine" in check["reason"]
    (conflict,) = daemon.ask("conflicts")
    assert (conflict["suspects"], conflict["logic"]) == ("own 2", "")
    assert conflict["reason"] == "own: unsat; the known answer: sat"

    install(daemon.folder / "own", 3, "hang-on=declare sat")
    wait_until(lambda: own()["version"] == "3")
    assert daemon.check()["verdict"] == "sat"


def test_the_real_solvers_pass_the_known_answers(folder):
    with Daemon(folder) as daemon:
        wait_until(lambda: not status(daemon)["vetting"], 110)
        results = {s["solver"]: s["vetting"] for s in daemon.ask("solvers") if s["usable"]}
        assert not daemon.ask("conflicts")
    assert all(result.endswith(" 0 wrong") for result in results.values())
    programs = {"z3", "cvc5"} | ({"eva", "cbmc", "esbmc-kind"} & results.keys())
    assert min(int(results[name].split()[0]) for name in programs) > 0


def queries(daemon, group, count):
    for i in range(count):
        daemon.write(f"{group}/{i}.smt2", f"(declare-const {group}_{i} Bool)".encode() + CHECK)
    return daemon.folder / group


@pytest.mark.timeout(400)  # audits yield to all else on the machine
def test_after_a_busy_spell_a_model_is_trained_and_promoted_on_the_later_requests(site):
    daemon = site({"slow": "work=0.06 sat"}, settings=EAGER)
    never_planned(daemon, "quick", "sat")
    for group in range(19):
        daemon.ask("solve", queries(daemon, f"g{group}", 20), "--label", group, "--cores", 1)
    wait_until(lambda: time.sleep(0.5) or status(daemon)["model"], 300)
    model, start, decision = daemon.ask("model", "show", "m1")
    assert (start["action"], decision["action"], model["active"]) == ("start", "promote", True)
    assert decision["automatic"] and decision["instances"] >= 200 and decision["groups"] >= 10
    assert model["instances"] + decision["instances"] <= 380
    assert 0 < decision["gain_low"] <= decision["gain"] <= decision["gain_high"]
    newest = daemon.ask("model")[-1]
    assert newest["automatic"] and newest["challenger"] and newest["instances"] >= 350
    shown = daemon.run("model", "show").stdout
    assert "promoted m1: " in shown and "% less time than the default plans" in shown
    assert status(daemon)["learning"][0]["best_solver"] == "quick"


@pytest.fixture
def trained(site):
    daemon = site({"one": "sat", "two": "sat"})
    daemon.ask("collect", queries(daemon, "seen", 2), "--dataset", "d")
    for seed in range(3):
        daemon.ask("train", "--seed", seed)
    return daemon


def test_rolling_back_retraces_the_promotions(trained):
    trained.ask("model", "promote", "m1")
    trained.ask("model", "freeze")
    trained.stop()
    trained.start()
    assert all(kind["frozen"] for kind in status(trained)["learning"])
    for serving in ("m3", "m2"):
        trained.ask("model", "rollback")
        assert status(trained)["model"] == serving
    trained.ask("model", "promote", "none")
    assert "no selector to roll back" in trained.run("model", "rollback").stderr
    trained.ask("model", "thaw", "smt")
    actions = [d["action"] for d in trained.ask("model", "show") if d["kind"] == "smt"]
    assert actions == 4 * ["promote"] + ["freeze", "rollback", "rollback", "promote", "thaw"]


def test_an_imported_model_is_put_on_trial(trained, site):
    other = site({"one": "sat", "two": "sat"})
    trained.ask("model", "export", "m2", other.folder / "m")
    (imported,) = other.ask("model", "import", other.folder / "m")
    assert imported["challenger"] and not imported["active"]
    assert imported["file"] == trained.ask("model")[1]["file"]  # which is named by its hash


def test_mistakes_with_models_change_nothing(trained):
    trained.ask("model", "export", "m1", trained.folder / "m")
    (trained.folder / "cut").write_bytes((trained.folder / "m").read_bytes()[:-9])
    for words, message in [
        (["import", trained.folder / "cut"], "damaged"),
        (["import", trained.config], "not a vsel selector"),
        (["promote", "m9"], "no selector m9"),
        (["promote"], "usage"),
        (["freeze", "java"], "smt or c"),
        (["melt"], "usage"),
    ]:
        result = trained.run("model", *words)
        assert result.status == 2 and message in result.stderr
    assert [model["active"] for model in trained.ask("model")] == [False, False, True]


def test_status_does_not_guess_at_savings(trained, site):
    learning = site({"one": "sat"}, settings="self_learning: true")
    assert "not measured yet (0 of the 30 random audits needed)" in learning.run("status").stdout
    assert "Time saved: not measured, since audits are off" in trained.run("status").stdout
    assert not status(trained)["learning"][0]["best_solver"]
