"""The cache and pruning, mostly with the real solvers."""

import hashlib
import re
import signal
import struct
import subprocess
import time

import pytest
from conftest import CHECK, statuses, wait_until

from tools import near_misses
from tools.daemon import PROGRAMS, Daemon
from tools.disguise import disguised
from tools.talk import Talk

ORDER = "(declare-const a Int)(declare-const b Int)(assert (< a b))(assert (< b a))(check-sat)"
SHAPES = """(declare-sort Shape 0)(declare-datatype Pair ((pair (left Int) (right Shape))))
    (declare-fun area (Shape) Int)(declare-const p Pair)(declare-const s Shape)
    (assert (= (area s) (+ (left p) 3) 10))(assert (distinct s (right p)))(check-sat)"""
DAFNY = "(set-option :smt.mbqi false)(set-option :auto_config false)(set-option :model.v2 true)"


@pytest.fixture
def own(folder):
    """A daemon with the real solvers, whose cache no other test has filled."""
    with Daemon(folder, quiet=True) as daemon:
        yield daemon


def solve(daemon, script, *options):
    (check,) = daemon.run("solve", "-", "--json", *options, stdin=script.encode()).lines
    return check


def stats(daemon):
    (line,) = daemon.ask("cache", "stats")
    return line


def axioms(count=100, weight=1):
    """In each link of a chain, a function is above the next one."""
    lines = [f"(declare-fun f{i} (Int) Int)" for i in range(count + 1)]
    for i in range(count):
        gap = weight if i > 50 else 1
        body = f"(>= (f{i} x) (+ (f{i + 1} x) {gap}))"
        lines.append(f"(assert (forall ((x Int)) (! {body} :pattern ((f{i} x)))))")
    return "\n".join(lines)


def goal(steps, relation="<="):
    return f"(assert ({relation} (f0 7) (f{steps} 7)))(check-sat)"


def test_a_verdict_outlives_a_restart_and_a_disguise(own):
    assert not solve(own, ORDER)["cached"]
    own.stop()
    own.start()
    renamed = "(declare-const z Int)(declare-const y Int)(declare-const unused Bool)"
    check = solve(own, renamed + "(assert (< z y))(assert (< y z))(check-sat)")
    assert (check["verdict"], check["cached"], check["runs"]) == ("unsat", True, [])
    assert solve(own, disguised(ORDER, 1))["cached"]
    found = stats(own)
    assert (found["checks"], found["hits"], found["hits_by_subset"]) == (3, 2, 1)
    assert "2 of 3 checks reused" in own.run("status").stdout


def test_only_unsat_holds_for_a_superset_and_no_error_is_hidden(own):
    assert solve(own, "(declare-const a Int)(assert (> a 0))(check-sat)")["verdict"] == "sat"
    more = "(declare-const a Int)(assert (> a 0))(assert (< a 0))(check-sat)"
    assert solve(own, more)["verdict"] == "unsat"
    assert solve(own, "(assert (typo 1))" + more)["verdict"] == "error"


def test_a_cached_model_has_todays_names(own):
    question = "(get-value ((left p) (area s)))"
    assert solve(own, SHAPES + question)["output"] == "sat\n(((left p) 7)\n ((area s) 10))\n"
    renamed = SHAPES + question + "(get-model)"
    for old, new in [("Shape", "Form"), ("left", "first"), ("area", "|the size|"), ("p", "q")]:
        renamed = re.sub(rf"\b{old}\b", new, renamed)
    check = solve(own, renamed)
    assert (check["cached"], check["runs"], check["checked"]) == (True, [], "model")
    assert check["output"].startswith("sat\n(((first q) 7)\n ((|the size| s) 10))\n")
    assert "(define-fun |the size| ((x!0 Form)) Int" in check["output"]


def test_a_solver_is_asked_for_its_version_once(own):
    (own.folder / "z3").symlink_to(PROGRAMS / "vsel-smt")

    def ask(program, *words):
        script = b"(get-info :version)(get-info :name)"
        return subprocess.run([program, "-in", *words], input=script, capture_output=True).stdout

    first = ask(own.folder / "z3", "--socket", own.socket)
    own.stop()
    own.options = ["--log-level", "debug"]
    own.start()
    assert first == ask(own.folder / "z3", "--socket", own.socket) == ask("z3")
    assert "attempt z3" not in own.log.read_text()
    assert first == ask(own.folder / "z3", "--socket", own.socket, "--no-cache")
    assert "attempt z3" in own.log.read_text()


def test_no_near_miss_gets_a_wrong_verdict(own):
    findings = near_misses.compare(own, range(16))
    assert not findings.wrong
    assert findings.hits > 20 and sum(findings.opposite.values()) > 20


def test_a_pruned_proof_outlives_an_edit_elsewhere(own):
    first = solve(own, DAFNY + axioms() + goal(2), "--cores", 1)
    assert statuses(first) == {"z3-pruned": "unsat"}
    for _ in range(4):  # until most checks hit, a solver may beat the look-up
        assert solve(own, DAFNY + axioms() + goal(2))["cached"]
    assert solve(own, DAFNY + axioms(120, weight=5) + goal(2))["cached"]
    broken = axioms().replace("(+ (f2 x) 1)", "(+ (f2 x) (- 1))")
    assert solve(own, DAFNY + broken + goal(2))["verdict"] != "unsat"


def pigeons(count, unrelated):
    """They take a while to refute, and need none of the bounds on `other`."""
    names = [f"p{i}" for i in range(count)]
    lines = [f"(declare-const {name} Int)" for name in [*names, "other"]]
    lines += [f"(assert (< other (+ p0 {unrelated})))"]
    lines += [f"(assert ; a hole\n (< 0 {name} {count}))" for name in names]
    return "".join(lines) + f"(assert (distinct {' '.join(names)}))(check-sat)"


def test_an_idle_core_narrows_a_proof_to_what_it_needs(folder):
    """On a busy machine a background run may time out, so each miss is another chance."""
    (folder / "vseld.yaml").write_text("vet_solvers: false\nsolvers_off: yices*\naudit_cpu: 1\n")
    with Daemon(folder) as daemon:
        for solved in range(1, 20):
            if solve(daemon, pigeons(7, unrelated=100 - solved))["cached"]:
                break
            time.sleep(3)
        assert (stats(daemon)["checks"], stats(daemon)["hits_by_subset"]) == (solved, 1)
        assert solve(daemon, pigeons(7, 100).replace("p3 7", "p3 8"))["verdict"] == "sat"


def test_what_pruning_has_left_out_is_still_proved(own):
    check = solve(own, DAFNY + axioms() + goal(12), "--cores", 1)
    assert (check["verdict"], statuses(check)["z3-pruned"]) == ("unsat", "unknown")


def test_a_failing_proof_gets_the_replies_of_its_own_solver(own):
    script = DAFNY + axioms() + "(push 1)" + goal(2, ">") + "(get-info :reason-unknown)(get-model)"
    itself = subprocess.run(["z3", "-in"], input=script, text=True, capture_output=True)
    with Talk(own.stand_in()) as talk:
        assert talk.say(script).split() == itself.stdout.split()
        assert talk.say("(pop 1)" + goal(2)) == "unsat"


def test_a_pruned_proof_gives_its_core(own):
    script = DAFNY + axioms() + "(assert (! (<= (f0 7) (f2 7)) :named goal))"
    check = solve(own, script + "(check-sat)(get-unsat-core)", "--cores", 1)
    assert (check["output"], statuses(check)) == ("unsat\n(goal)\n", {"z3-pruned": "unsat"})


def test_a_long_script_is_found_beside_its_race(own):
    script = DAFNY + axioms(2000) + goal(2)
    assert [solve(own, each)["cached"] for each in (script, script)] == [False, True]
    wait_until(lambda: stats(own)["entries"] >= 3)
    unsolvable = "(declare-const n Int)(assert (= (* n n n) (+ (* 33 (f9 n) (f9 n) (f9 n)) 2)))"
    assert (
        solve(own, disguised(script.replace("(check-sat)", unsolvable + "(check-sat)"), 1))[
            "verdict"
        ]
        == "unsat"
    )


CACHE = "cache_mib: 1"
SUM = b"(declare-const x Int)(assert (< (+ x 1 2 3 4 5 6) 0))"


def test_equal_goals_in_flight_are_solved_once(site):
    daemon = site({"a": "work=0.5 unsat"}, cores=4, settings=CACHE)
    paths = [
        daemon.write(f"{name}.smt2", ORDER.replace(" a", f" {name}").encode()) for name in "xyz"
    ]
    checks = daemon.ask("solve", *paths)
    assert sorted(check["cached"] for check in checks) == [False, True, True]


def test_the_winner_of_the_same_goal_opens_in_another_context(site):
    daemon = site({"a": "hang", "b": "work=0.1 sat"}, cores=1, settings=CACHE)
    assert statuses(daemon.check(SUM + b"(check-sat)")) == {"a": "censored", "b": "sat"}
    changed = b"(declare-const p Bool)(assert p)" + SUM + b"(check-sat)"
    assert statuses(daemon.check(changed)) == {"b": "sat"}
    assert stats(daemon)["missed_changed"] == 1


def reload(daemon):
    before = daemon.log.read_text().count("reloaded")
    daemon.process.send_signal(signal.SIGHUP)
    wait_until(lambda: daemon.log.read_text().count("reloaded") > before)


def test_a_new_rule_voids_a_solvers_verdicts_and_an_upgrade_does_not(site):
    daemon = site({"a": "sat"}, settings=CACHE)
    daemon.check()
    daemon.add("a", "sat", version={"flags": "--version", "pattern": r"Python (\d+\.\d+)"})
    reload(daemon)
    assert daemon.check()["cached"]
    daemon.add("a", "sat", unsound=[{"verdicts": "sat", "why": "it guesses"}])
    reload(daemon)
    assert daemon.check()["verdict"] == "unknown"
    assert stats(daemon)["missed_voided"] == 1


@pytest.mark.parametrize(
    "second, verdict, afterwards",
    [("unsat", "unsat", True), ("unknown", "unsat", True), ("sat", "conflict", False)],
)
def test_a_recheck_asks_another_solver_once(site, second, verdict, afterwards):
    daemon = site({"a": "unsat", "b": second}, cores=1, settings=CACHE)
    other = SUM + b"(check-sat)"
    for script in (CHECK, other):
        daemon.check(script, "--solver", "a")
    daemon.ask("cache", "recheck")
    assert daemon.check()["verdict"] == verdict
    assert daemon.check()["cached"] == afterwards
    assert sum("check-sat" in text for text in daemon.inputs("b")) == 2 - afterwards
    assert daemon.check(other, "--solver", "a")["cached"] == afterwards


def test_a_cache_moves_between_daemons_whole_or_not_at_all(site):
    daemon = site({"a": "unsat"}, settings=CACHE)
    daemon.check()
    file = daemon.folder / "kept" / "proofs.cache"
    assert daemon.ask("cache", "export", file)[0]["entries"] > 0
    daemon.ask("cache", "clear")
    for name, content, cause in [
        ("cut", file.read_bytes()[:-1], "damaged or cut off"),
        ("newer", b"vsel cache 999\n", "another version"),
        ("foreign", b"all: proofs\n", "not a cache"),
    ]:
        result = daemon.run("cache", "import", daemon.write(name, content))
        assert result.status == 2 and cause in result.stderr
    assert daemon.run("cache", "export", daemon.folder / "foreign").status == 2
    assert (daemon.folder / "foreign").read_bytes() == b"all: proofs\n"
    assert stats(daemon)["entries"] == 0
    daemon.ask("cache", "import", file)
    assert daemon.check()["cached"]


def test_a_crafted_cache_is_refused_or_ignored(site):
    def sealed(items):
        return heading + items + hashlib.blake2b(heading + items, digest_size=32).digest()

    daemon = site({"a": "unsat"}, settings=CACHE)
    daemon.check()
    file = daemon.folder / "proofs.cache"
    daemon.ask("cache", "export", file)
    daemon.ask("cache", "clear")
    heading, items = re.fullmatch(rb"(?s)(.*?\n)(.*).{32}", file.read_bytes()).groups()

    empty_authors = b"\x0a\x20" + bytes(32) + b"\x12\x80\x80\x08" + b"\x12\x00" * 65536
    file.write_bytes(sealed(struct.pack("<I", len(empty_authors)) + empty_authors))
    assert "damaged" in daemon.run("cache", "import", file).stderr

    c_verdicts, count = re.subn(rb"\x0a\x05unsat", lambda _: b"\x0a\x05false", items)
    assert count
    file.write_bytes(sealed(c_verdicts))
    assert daemon.ask("cache", "import", file)[0]["entries"] > 0
    check = daemon.check()
    assert (check["verdict"], check["cached"]) == ("unsat", False)


def test_a_damaged_cache_is_replaced_and_solving_goes_on(site):
    daemon = site({"a": "unsat"}, settings=CACHE)
    daemon.check()
    daemon.stop()
    (daemon.state / "cache.db").write_bytes(b"not a database, " * 1000)
    daemon.start()
    assert [daemon.check()["cached"] for _ in range(2)] == [False, True]
    assert "starts again empty" in daemon.ask("status")[0]["problems"][0]


def test_a_kill_leaves_no_wrong_entry(own):
    scripts = [near_misses.Writer(seed).script() for seed in range(0, 120, 4)]
    right = [verdict for verdict, _ in near_misses.solve(own, scripts, "--no-cache")]
    for entries in (5, 25):
        with subprocess.Popen(own.command("solve", own.folder), stdout=subprocess.DEVNULL):
            wait_until(lambda: stats(own)["entries"] >= entries)
            own.process.kill()
        own.process.wait()
        own.start()
    verdicts, hits = zip(*near_misses.solve(own, scripts))
    assert list(verdicts) == right and any(hits)
    assert not stats(own)["problem"]


def test_no_text_of_a_query_is_stored(own):
    solve(own, SHAPES + "(get-model)")
    own.stop()
    stored = b"".join(path.read_bytes() for path in own.state.glob("cache.db*"))
    assert b"define-fun" in stored and not re.search(b"Shape|area|assert", stored)
    own.start()
