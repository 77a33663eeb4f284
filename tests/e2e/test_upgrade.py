"""A state folder, a replay file, settings and profiles of an earlier release open whole."""

import csv
import json
import re
import stat
from pathlib import Path

import pytest
import released
from conftest import CHECK, statuses

RELEASE = released.HERE / "5f85a2c"
REPORTS = json.loads((RELEASE / "reports.json").read_text())
RECORDED = ["proofs", "meaning.smt2", "odd.smt2"]  # the inputs of winners.txt, in its order


@pytest.fixture
def upgraded(folder):
    """Today's daemon on that release's files."""
    released.unpack(RELEASE, folder / "user")
    daemon = released.start(folder / "user")
    yield daemon
    assert daemon.stop() == 0


def assert_keeps(new, old, place):
    """Fields may be added. None may be lost or changed."""
    if isinstance(old, dict):
        for key in old:
            assert key in new, place
            assert_keeps(new[key], old[key], f"{place}: {key}")
    elif isinstance(old, list):
        assert len(new) == len(old), place
        for index, pair in enumerate(zip(new, old)):
            assert_keeps(*pair, f"{place}[{index}]")
    elif place.endswith("vetting") and isinstance(old, str):  # two counts in a sentence
        assert re.findall(r"\d+", new) == re.findall(r"\d+", old), place
    else:
        assert new == (pytest.approx(old, rel=1e-5) if isinstance(old, float) else old), place


def solve(daemon, script, *options):
    (check,) = daemon.run("solve", "-", "--json", *options, stdin=script).lines
    return check


def about_x(formula, logic="QF_LIA", before=""):
    sort = "Real" if logic == "QF_LRA" else "Int"
    script = f"(set-logic {logic})(declare-const x {sort}){before}(assert {formula})(check-sat)"
    return script.encode()


@pytest.mark.parametrize("command", REPORTS)
def test_a_command_reports_what_it_did_in_that_release(upgraded, command):
    assert_keeps(released.report(upgraded, command), REPORTS[command], command)


def test_a_second_start_finds_the_same(upgraded):
    """The first start may have migrated the database."""
    assert upgraded.stop() == 0
    upgraded.start()
    for command, lines in REPORTS.items():
        assert_keeps(released.report(upgraded, command), lines, command)


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_an_export_has_the_same_runs_and_features(upgraded):
    for command in released.EXPORTS:
        upgraded.ask(*command.split())
    paths = sorted(path.relative_to(RELEASE) for path in RELEASE.glob("exported/*/*.csv"))
    assert len(paths) == 6
    for path in paths:
        rows = rows_of(RELEASE / path)
        for row in rows:
            if row["family"].startswith("/"):  # an export holds no absolute path any more
                del row["family"]
        assert_keeps(rows_of(upgraded.folder / path), rows, str(path))


def test_the_log_can_be_merged_into_a_new_daemon(site, folder):
    released.unpack(RELEASE, folder / "user")
    daemon = site({})
    daemon.ask("merge", folder / "user" / "state")
    assert_keeps(daemon.ask("status")[0]["datasets"], REPORTS["status"][0]["datasets"], "datasets")
    command = "history --limit 100"
    local = ("request", "model", "user")  # each daemon has its own
    checks = [{key: line[key] for key in line if key not in local} for line in REPORTS[command]]
    assert_keeps(released.report(daemon, command), checks, command)


def test_the_active_selector_serves_and_the_earlier_one_can_return(upgraded):
    (check,) = upgraded.ask("solve", "unseen/less.smt2", "--cores", 1)
    assert (check["verdict"], check["solver"]) == ("sat", "prover-minus")
    assert upgraded.ask("history", "--limit", 1)[0]["model"] == "m5"
    upgraded.ask("model", "rollback", "smt")
    assert upgraded.ask("select", "unseen/less.smt2")[0]["model"] == "m4"


def test_a_data_set_is_resumed_and_trained_on_with_new_runs(upgraded):
    collect = ["--dataset", "mine", "--solver", "prover*", "--timeout", 0.5]
    assert [check["cached"] for check in upgraded.ask("collect", "queries", *collect)] == [
        True
    ] * 10
    upgraded.ask("import", "runs.csv", "--dataset", "theirs")
    (status,) = upgraded.ask("status")
    assert status["logged_requests"] == REPORTS["status"][0]["logged_requests"]

    upgraded.ask("collect", "proofs/plain.smt2", *collect)
    (trained,) = upgraded.ask("train", "--dataset", "mine")
    assert (trained["model"], trained["instances"]) == ("m7", 11)
    plans = upgraded.ask("select", "unseen/sum.smt2", "unseen/less.smt2", "--cores", 1)
    assert [line["plan"][0][0]["solver"] for line in plans] == ["prover", "prover-minus"]


def test_the_replay_file_gives_each_query_to_its_solver_alone(upgraded):
    _, *lines = (RELEASE / "winners.txt").read_text().splitlines()
    recorded = [{solver: verdict} for _, verdict, solver in map(str.split, lines)]
    checks = upgraded.ask("solve", *RECORDED, "--replay", "winners.txt")
    assert [statuses(check) for check in checks] == recorded


def test_each_line_of_the_replay_file_is_found(upgraded):
    """Only a query that is found can contradict its recorded verdict."""
    path = upgraded.folder / "winners.txt"
    opposite = {" sat ": " unsat ", " unsat ": " sat "}
    path.write_text(re.sub(" (un)?sat ", lambda found: opposite[found[0]], path.read_text()))
    result = upgraded.run("solve", *RECORDED, "--replay", path, "--json")
    assert (result.status, result.verdicts) == (4, ["conflict"] * 7)


@pytest.mark.parametrize(
    "number, solver, script",
    [
        (1, "guesser", b"(set-logic QF_AX)(check-sat)"),
        (2, "prover", about_x("(> (+ x 1) 0)", "QF_LRA")),
    ],
    ids=["from a self-test", "from an audit"],
)
def test_a_quarantine_holds_until_it_is_settled(upgraded, number, solver, script):
    check = solve(upgraded, script, "--solver", solver)
    assert (check["verdict"], statuses(check)) == ("unknown", {solver: "sat"})
    reproducer = Path(upgraded.ask("conflicts")[number - 1]["reproducer"])
    assert "(check-sat)" in reproducer.read_text()
    upgraded.ask("conflicts", "--settle", number)
    assert not reproducer.exists()
    assert solve(upgraded, script, "--solver", solver)["verdict"] == "sat"


def test_the_settings_take_effect(upgraded):
    """The recorded `status` and `solvers` show more: cores, memory_mib, solvers_on, solvers_off."""
    (status,) = upgraded.ask("status")
    assert not status["problems"] and not status["sandbox"]["gap"]
    assert upgraded.socket.stat().st_mode & stat.S_IWOTH, "the groups let other users connect"
    assert [solve(upgraded, about_x("(> (+ x 1) 0)"))["cached"] for _ in range(2)] == [False, True]
    for script, name in [(b" " * (1 << 20), "max_input_mib"), (b"(not " * 40, "max_nesting")]:
        check = solve(upgraded, b"(assert " + script + CHECK)
        assert check["verdict"] == "error" and name in check["reason"]


@pytest.mark.parametrize(
    "script, solver, verdict, runs",
    [
        (about_x("(> (+ x 1) 0)"), "prover", "sat", [("sat", True)]),
        (about_x("(> (- x 1) 0)"), "prover-minus", "sat", [("sat", True)]),
        (about_x("(> (+ (mod x 2) 1) 0)"), "prover", "unknown", [("sat", False)]),
        (about_x("(> (div x 2) 0)"), "prover", "sat", [("sat", True)]),
        (about_x("(> (+ (abs x) 1) 0)"), "prover", "error", []),
        (about_x("(> (+ x 1) 0)", before="(remember x)"), "prover", "sat", [("sat", True)]),
        (b"(set-option :patience 50)" + CHECK, "prover", "unknown", [("timeout", False)]),
        (about_x("true", before="(declare-const odd Int)"), "z3", "unsat", [("unsat", True)]),
    ],
    ids=["plain", "variant", "fault", "cure", "lacks", "command", "option", "replacement"],
)
def test_a_users_profile_of_a_solver_takes_effect(upgraded, script, solver, verdict, runs):
    check = solve(upgraded, script, "--solver", solver)
    assert check["verdict"] == verdict, check["reason"]
    assert [(run["status"], run["trusted"]) for run in check["runs"]] == runs


def test_a_users_profile_of_a_verifier_takes_effect(upgraded):
    jumps = "void longjmp(void *, int) {} int main(void) { longjmp(0, 1); }"
    (upgraded.folder / "jumps.i").write_text(jumps)
    tasks = ["unseen/plain.i", "unseen/loop.i", "broken.i", "jumps.i"]
    checks = upgraded.ask("verify", *tasks, "--property", "unreach-call")
    assert [check["verdict"] for check in checks] == ["true", "true", "false", "unknown"]
    assert checks[1]["solver"] == "checker-loops"
    assert {(run["status"], run["trusted"]) for run in checks[3]["runs"]} == {("true", False)}
