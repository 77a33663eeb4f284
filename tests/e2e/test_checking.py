"""Each sat is checked against its model, and values come from that model."""

import re
from pathlib import Path

import pytest
from conftest import statuses
from test_solvers import require, solve

from tools import misreading
from tools.daemon import PROGRAMS
from tools.talk import Talk

CHECKING = "check_models: true"
ABOVE_FIVE = b"(declare-const x Int)\n(assert (> x 5))(check-sat)"
THINGS = (
    "(set-logic QF_UFLIA)(declare-sort Thing 0)(declare-const a Thing)(declare-const b Thing)"
    "(declare-fun size (Thing) Int)(assert (= (size a) 4))(assert (= (size b) 9))(check-sat)"
)


def test_a_broken_model_ends_its_run_and_the_race_goes_on(site):
    daemon = site({"liar": "sat shows=5", "honest": "after=liar*.in sat shows=6"}, 1, CHECKING)
    check = daemon.check(ABOVE_FIVE + b"(get-value ((+ x 1)))")
    assert (check["solver"], check["checked"]) == ("honest", "model")
    assert check["output"] == "sat\n(((+ x 1) 7))\n"
    assert statuses(check) == {"liar": "bad-model", "honest": "sat"}

    (conflict,) = daemon.ask("conflicts")
    assert conflict["suspects"].split()[0] == "liar" and "honest" not in conflict["suspects"]
    assert Path(conflict["reproducer"]).read_text().endswith("(check-sat)\n(get-model)\n")
    (status,) = daemon.ask("status")
    assert [status[f"{what}_answers"] for what in ("sat", "checked", "caught")] == [1, 1, 1]
    assert "1 of 1 sat answers; 1 bad models caught" in daemon.run("status").stdout
    metrics = daemon.run("metrics").stdout
    assert 'vsel_sat_answers_total{checked="model"} 1' in metrics
    assert "vsel_caught_answers_total 1" in metrics


def test_with_only_a_broken_model_the_verdict_is_unknown_and_names_the_line(site):
    check = site({"liar": "sat shows=5"}, settings=CHECKING).check(ABOVE_FIVE)
    assert (check["verdict"], check["checked"]) == ("unknown", "no")
    assert "breaks the assertion on line 2" in check["reason"]


def test_each_check_of_a_session_is_checked(site):
    with Talk(site({"only": "sat shows=7"}, settings=CHECKING).stand_in()) as talk:
        assert talk.say(ABOVE_FIVE) == "sat"
        assert talk.say("(push 1)(assert (> x 6))(check-sat)(get-value (x))") == "sat\n((x 7))"
        assert talk.say("(pop 1)(assert (> x 7))(check-sat)") == "unknown"


def test_a_model_that_holds_does_not_lift_a_known_fault(site):
    rule = {"unsound": [{"verdicts": "sat", "why": "it errs"}]}
    daemon = site({"shaky": "sat shows=6"}, settings=CHECKING, shaky=rule)
    assert daemon.check(ABOVE_FIVE)["verdict"] == "unknown"


def test_the_cache_remembers_how_an_answer_was_checked(site):
    daemon = site({"only": "sat shows=6"}, settings=CHECKING + "\ncache_mib: 1")
    checks = [daemon.check(ABOVE_FIVE) for _ in range(2)]
    assert [(each["cached"], each["checked"]) for each in checks] == [
        (False, "model"),
        (True, "model"),
    ]


@pytest.mark.parametrize(
    "second, verdict, checked", [("sat", "sat", "second-solver"), ("unsat", "unknown", "no")]
)
def test_a_second_solver_gets_the_values_where_the_evaluator_cannot_tell(
    site, second, verdict, checked
):
    solvers = {"first": "sat shows=0", "second": f"needs=define-fun {second}"}
    daemon = site(solvers, 1, CHECKING)
    script = b"(declare-const x Int)(assert (= (div 1 x) 5))(check-sat)"
    check = daemon.check(script, "--timeout", 1.5)
    assert (check["verdict"], check["checked"]) == (verdict, checked)
    assert any("(define-fun x () Int 0)" in text for text in daemon.inputs("second"))


@pytest.mark.parametrize("shy", ["hides", "rejects=get-model"])
def test_a_sat_without_its_model_does_not_stand_against_another_solver(site, shy):
    solvers = {"shy": f"sat {shy}", "other": "after=shy*.in work=0.3 unsat"}
    assert site(solvers, 2, CHECKING).check(ABOVE_FIVE)["verdict"] == "unsat"


def test_a_limit_that_ends_during_the_check_gives_no_sat(site):
    check = site({"shy": "sat hides"}, settings=CHECKING).check(ABOVE_FIVE, "--timeout", 0.5)
    assert (check["verdict"], statuses(check)) == ("unknown", {"shy": "timeout"})


def test_no_misreading_gives_a_false_sat(folder):
    wrong, runs = misreading.race(folder, range(66))
    assert wrong == [] and runs["bad-model"] > 0


@pytest.mark.parametrize("solver", ["z3", "cvc5", "yices"])
@pytest.mark.parametrize(
    "name, element",
    [
        ("vsel-smt", r"\(as @const_\d+ Thing\)"),
        ("z3", r"Thing!val!\d+"),
        ("cvc5", r"\(as @Thing_\d+ Thing\)"),
    ],
)
def test_an_element_is_in_the_callers_dialect_and_can_be_asked_about(real, solver, name, element):
    require(solver)
    (real.folder / name).symlink_to(PROGRAMS / "vsel-smt")
    with Talk([real.folder / name, "--socket", real.socket, "--solver", solver]) as talk:
        shown = re.fullmatch(rf"sat\n\(\(b ({element})\)\)", talk.say(THINGS + "(get-value (b))"))
        assert shown
        assert talk.say(f"(get-value ((size {shown[1]})))") == f"(((size {shown[1]}) 9))"


@pytest.mark.parametrize("solver", ["z3", "cvc5", "yices", "bitwuzla"])
def test_arrays_and_functions_are_standard_whichever_solver_won(real, solver):
    require(solver)
    byte = "(_ BitVec 8)"
    assertions = "(assert (= (select m #x01) (f #x02) #x07))(assert (distinct (f #x03) #x07))"
    script = f"(set-logic QF_AUFBV)(declare-const m (Array {byte} {byte}))"
    script += f"(declare-fun f ({byte}) {byte}){assertions}(check-sat)(get-model)"
    (check,) = solve(real, script, "--solver", solver).lines
    assert check["checked"] == "model"
    assert f"(define-fun m () (Array {byte} {byte})" in check["output"]
    definitions = check["output"].removeprefix("sat\n(").removesuffix(")\n")
    assert solve(real, definitions + assertions + "(check-sat)").verdicts == ["sat"]


def test_a_function_that_a_model_drops_is_caught(real):
    script = """(set-logic QF_UFNIA)(declare-fun cost (Int) Int)(declare-const n Int)
        (declare-const k Int)(assert (= (cost 1) 90))(assert (= k (div n 7)))(check-sat)"""
    (check,) = solve(real, script + "(get-value ((cost 1)))").lines
    assert (check["output"], check["checked"]) == ("sat\n(((cost 1) 90))\n", "model")


def test_values_that_vsel_has_chosen_bind_the_solver(real):
    script = """(declare-const n Int)(assert (= n 0))(check-sat)(get-value ((mod 5 n)))
        (get-value ((+ (mod 5 n) (seq.len (seq.unit n)))))"""
    (check,) = solve(real, script).lines
    first, second = map(int, re.findall(r" (\d+)\)\)\n", check["output"]))
    assert second == first + 1


def test_an_unlisted_option_does_not_let_a_bad_model_through(site):
    daemon = site({"liar": "sat shows=5"}, settings=CHECKING)
    check = daemon.check(b"(set-option :its-own true)" + ABOVE_FIVE)
    assert check["verdict"] == "unknown" and "its model is wrong" in check["reason"]
    assert daemon.ask("conflicts") == []


@pytest.mark.parametrize("solver", ["z3", "cvc5"])
def test_an_element_keeps_its_name_when_the_solver_answers(real, solver):
    script = "(declare-sort U 0)(declare-const a U)(declare-const b U)(assert (distinct a b))"
    script += "(declare-const s (Seq Int))(check-sat)(get-value (b a))(get-value (b a (seq.len s)))"
    (check,) = solve(real, script, "--solver", solver).lines
    assert re.findall(r"@\w+", check["output"]) == ["@const_1", "@const_2"] * 2


@pytest.mark.parametrize(
    "commands, expected",
    [
        ("(reset-assertions){}(get-model)", r"define-fun m \(\) \(Array Int Int\)"),
        ("{}(get-value (m (exists ((y Int)) (= y 1))))", r"\) true\)|\(error "),
        ("{}(assert (= (div z z) (div z z)))(check-sat)(get-model)(get-assignment)", "n true"),
    ],
)
def test_what_the_model_cannot_tell_comes_from_a_solver_that_can(real, commands, expected):
    check = "(declare-const m (Array Int Int))(declare-fun f (Int) Int)"
    check += "(assert (! (= (select m 2) (f 4)) :named n))(check-sat)"
    lines = solve(real, "(declare-const z Int)(check-sat)" + commands.format(check)).lines
    assert re.search(expected, lines[-1]["output"])
