"""The shipped profiles with the real solvers. Z3 and cvc5 must be installed."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tools.compare import verdicts_of
from tools.daemon import ROOT, Daemon, children
from tools.talk import Talk

# Each starts with a comment that gives its right verdict, and is named for the solver that errs.
KNOWN_FAULTS = sorted(Path(__file__).with_name("known_faults").iterdir())

PROGRAMS = {
    "z3": "z3",
    "cvc5": "cvc5",
    "yices": "yices-smt2",
    "bitwuzla": "bitwuzla",
    "mathsat": "mathsat",
}
BYTE = "(declare-const b (_ BitVec 8))"


def require(solver):
    if solver not in ("z3", "cvc5") and not shutil.which(PROGRAMS[solver]):
        pytest.skip(f"{PROGRAMS[solver]} is not installed")


def solve(daemon, script, *options):
    script = script if isinstance(script, bytes) else script.encode()
    return daemon.run("solve", "-", "--json", "--timeout", 60, "--no-cache", *options, stdin=script)


@pytest.fixture(params=PROGRAMS)
def alone(request, real):
    require(request.param)
    return lambda script: solve(real, script, "--solver", request.param)


def test_each_solver_gives_values_without_being_asked_to_keep_models(alone):
    (check,) = alone(f"{BYTE}(assert (= (bvadd b #x01) #x10))(check-sat)(get-value (b))").lines
    assert check["output"] == "sat\n((b #x0f))\n"


def test_each_solver_gives_the_same_model(alone):
    (check,) = alone(f"{BYTE}(assert (= (bvnot b) #x10))(check-sat)(get-model)").lines
    assert check["output"] == "sat\n(\n  (define-fun b () (_ BitVec 8) #xef)\n)\n"


def test_each_solver_answers_several_checks(alone):
    script = f"{BYTE}(check-sat)(push 1)(assert (bvult b b))(check-sat)(pop 1)(check-sat)(reset)"
    assert alone(script * 2).verdicts == ["sat", "unsat", "sat"] * 2


def test_each_solver_gives_cores(alone):
    script = f"{BYTE}(assert (! (bvult b #x05) :named few))(assert (! (bvugt b #x09) :named many))"
    (check,) = alone(script + "(check-sat)(get-unsat-core)").lines
    assert sorted(re.findall(r"\w+", check["output"])) == ["few", "many", "unsat"]


def test_each_solver_gives_its_unsat_assumptions_or_stays_out(alone):
    script = f"{BYTE}(declare-const p Bool)(assert (! (not p) :named no))(check-sat-assuming (p))"
    (check,) = alone(script + "(get-unsat-assumptions)").lines
    assert check["output"] == "unsat\n(p)\n" or "lacks get-unsat-assumptions" in check["reason"]


def test_each_solvers_error_has_the_scripts_line(alone):
    script = f"(set-info :source |\n\n|)\n(set-logic QF_BV)\n{BYTE}\n\n"
    script += "(assert (= b\n typo))\n(check-sat)"
    (check,) = alone(script).lines
    assert check["verdict"] == "error" and re.match(r"line 8: .*typo", check["reason"])


def test_no_solver_is_fooled_by_the_script_or_writes_for_it(alone, folder):
    script = f"""(set-option :regular-output-channel "{folder}/out")(set-info :status unsat)
        (set-option :trace true)(set-option :trace_file_name "{folder}/out")
        (set-option :out "{folder}/out")(set-option :nobody-knows-this 1)
        {BYTE}(echo "unsat")(check-sat)(exit)(assert false)(check-sat)"""
    assert [check["output"] for check in alone(script).lines] == ['"unsat"\nsat\n']
    assert not (folder / "out").exists()


@pytest.mark.parametrize("path", KNOWN_FAULTS, ids=lambda path: path.stem)
def test_a_known_fault_never_gives_a_wrong_verdict(real, path):
    solver = path.name.partition("-")[0]
    require(solver)
    right = path.read_text().split()[1]
    checks = real.run("solve", path, "--json", "--timeout", 3, "--solver", solver).lines
    assert checks
    for check in checks:
        if check["verdict"] == "error":  # this version cannot read the script
            flags = ["--strings-exp", "--fp-exp"] if solver == "cvc5" else []
            itself = subprocess.run([PROGRAMS[solver], *flags, path], capture_output=True)
            assert b"error" in itself.stdout + itself.stderr, check
        elif check["verdict"] != right:
            assert check["verdict"] == "unknown", check
            run = check["runs"][-1]
            if run["status"] == "crash":  # a cure has made Z3 check its own model
                assert "an invalid model" in check["reason"], check
            else:
                assert run["status"] in ("sat", "unsat", "bad-model", "unknown", "timeout"), check
                assert not run["trusted"], check


@pytest.mark.parametrize(
    "name", ["z3-rounding-mode-const-array-unsat", "cvc5-bag-some-sat", "cvc5-bag-some-unsat"]
)
def test_a_rewrite_gives_the_right_verdict_also_later_in_a_session(real, name):
    comment, logic, script = KNOWN_FAULTS[0].with_name(f"{name}.smt2").read_text().split("\n", 2)
    with Talk(real.stand_in("--no-cache")) as talk:
        assert talk.say(f"{logic}(check-sat)") == "sat"
        said = talk.say(script)
    unknown_operator = "bag.some" in script and version_of(real, "cvc5") < (1, 3)
    assert said.startswith("(error") if unknown_operator else said == comment.split()[1]


def version_of(daemon, solver):
    (version,) = [line["version"] for line in daemon.ask("solvers") if line["solver"] == solver]
    return tuple(map(int, version.split(".")))


@pytest.mark.parametrize(
    "script, optimum",
    [
        (
            """(declare-const x Real)(declare-const y Real)(declare-const z Real)
            (assert (and (<= z (/ 1 1009)) (<= z (/ 4 1000003)) (>= x (- 5)) (<= z (- 0.5))))
            (assert (<= (+ (* 4 y) (* (/ 6 1000003) x)) (- 0.6)))
            (assert (>= (+ (* 4 x) (* (- 5) z)) (/ (- 4) 99999999977)))(maximize (- y))""",
            "oo",
        ),
        (
            """(declare-const a Int)(declare-const b Int)
            (assert (and (<= 0 a 9) (<= 0 b 9) (<= (+ a b) 10)))(maximize (* a b))""",
            "25",
        ),
    ],
    ids=["unbounded", "product"],
)
def test_an_optimum_is_right(real, script, optimum):
    (check,) = solve(real, script + "(check-sat)(get-objectives)").lines
    assert re.fullmatch(rf"sat\n\(objectives\s+\(.* {optimum}\)\s+\)\n", check["output"])


def test_an_optimum_that_is_not_reached_is_right_or_unknown(real):
    script = "(declare-const r Real)(assert (< r 1.0))(maximize r)(check-sat)(get-objectives)"
    (check,) = solve(real, script).lines
    if version_of(real, "z3") <= (4, 8, 14):
        assert check["verdict"] == "unknown" and "approached" in check["reason"]
    else:
        assert check["verdict"] == "sat" and "epsilon" in check["output"]


@pytest.mark.parametrize(
    "script, value",
    [
        (
            "(set-logic QF_NRA)(declare-const w Real)(assert (and (> w 0.0) (= (* w w) 5.0)))",
            r"\(root-obj .*",
        ),
        (
            """(declare-const row (Array Int Int))(declare-const w Bool)
            (assert (= w (forall ((k Int)) (< (select row k) (select row (+ k 1))))))
            (assert (= (select row 2) (select row 3)))""",
            "false",
        ),
        (
            """(set-logic QF_UFNIA)(declare-fun g (Int) Int)(declare-const a Int)
            (declare-const b Int)(declare-const c Int)(define-fun w () Int (g a))
            (assert (and (= (g a) 77) (= b (div c 5))))""",
            "77",
        ),
    ],
    ids=["root", "quantifier", "function"],
)
def test_a_value_is_exact_whichever_solver_wins(real, script, value):
    with Talk(real.stand_in()) as talk:
        assert talk.say(script + "(check-sat)") == "sat"
        assert re.fullmatch(rf"\(\(w {value}\)\)", talk.say("(get-value (w))"))


def test_a_variant_evaluates_a_formula_that_its_solver_left_as_it_was(real):
    script = """(set-logic ALIA)(declare-const w Bool)(declare-const a (Array Int Int))
        (assert (= w (forall ((k Int)) (> (select a k) (select a (+ k 1))))))
        (assert (< (select a 2) (select a 3)))"""
    script += "(check-sat)(get-value (w))"
    (check,) = solve(real, script, "--solver", "z3*", "--cores", 1).lines
    assert check["output"] == "sat\n((w false))\n"


@pytest.mark.parametrize("square", ["5.0", "4.00000000001"])
@pytest.mark.parametrize("sign", ["<", ">"])
def test_a_rounded_value_is_not_given(real, square, sign):
    require("yices")
    script = (
        f"(set-logic QF_NRA)(declare-const w Real)(assert (and ({sign} w 0) (= (* w w) {square})))"
    )
    (check,) = solve(real, script + "(check-sat)(get-value (w))", "--solver", "yices").lines
    assert check["output"] == 'sat\n(error "line 1: no solver gave an exact value")\n'


def test_a_model_of_floats_holds_after_earlier_checks(real):
    zero = "(_ -zero 8 24)"
    left = f"(ite p (fp.neg (ite p (fp.neg u) {zero})) (ite q {zero} (fp.abs v)))"
    fact = f"(fp.leq {left} (ite p (fp.neg v) u))"
    script = "(set-logic QF_FP)(declare-const u Float32)(declare-const v Float32)"
    script += "(declare-const p Bool)(declare-const q Bool)(check-sat-assuming (p q))"
    script += f"(assert {fact})" + f"(check-sat)(get-value ({fact}))" * 3
    checks = solve(real, script, "--solver", "z3").lines
    assert [check["output"] for check in checks[1:]] == [f"sat\n(({fact} true))\n"] * 3


def test_cvc5_takes_sets_with_cardinalities(real):
    script = "(declare-const s (Set Int))(assert (set.member -1 s))(assert (= (set.card s) 3))"
    assert solve(real, script + "(check-sat)", "--solver", "cvc5").verdicts == ["sat"]


def test_cvc5_takes_constant_arrays_and_negative_literals(real):
    script = """(declare-const a (Array Int Int))(assert (= a ((as const (Array Int Int)) 4)))
        (assert (= (select a -2) -4))(check-sat)"""
    assert solve(real, script, "--solver", "cvc5").verdicts == ["unsat"]


@pytest.mark.parametrize("shifts, normalises", [("", True), ("(assert (= b (bvshl b b)))", False)])
def test_a_workaround_is_applied_only_where_it_is_needed(real, shifts, normalises):
    require("bitwuzla")
    with Talk(real.stand_in("--solver", "bitwuzla")) as talk:
        assert talk.say(f"{BYTE}{shifts}(check-sat)") == "sat"
        (supervisor, *_) = children(real.process.pid)
        command = Path(f"/proc/{supervisor}/cmdline").read_text()
    assert ("--pp-normalize=false" not in command) == normalises


def test_a_warning_is_no_crash(real):
    require("bitwuzla")
    script = "(set-logic QF_UFBV)(declare-sort S 0)(declare-const s S)(declare-const t S)"
    (check,) = solve(
        real, script + "(assert (distinct s t))(check-sat)", "--solver", "bitwuzla"
    ).lines
    assert [run["status"] for run in check["runs"]] in (["unknown"], ["sat"])


def test_an_option_that_adds_output_spoils_no_verdict(real):
    script = "(set-option :solver.lemmas2console true)(declare-const x Int)(declare-const y Int)"
    script += "(assert (or (< x y) (< y x)))(push 1)(assert (<= x y x))(check-sat)"
    assert solve(real, script, "--solver", "z3").verdicts == ["unsat"]


@pytest.mark.parametrize(
    "solver, since, script, output",
    [
        (
            "z3",
            (4, 13),
            "(declare-type-var T)(declare-fun same (T) T)(assert (forall ((t T)) (= (same t) t)))"
            "(assert (not (same true)))(check-sat)",
            "unsat\n",
        ),
        ("z3", (4, 13), "(set-simplifier solve-eqs)(assert false)(check-sat)", "unsat\n"),
        (
            "z3",
            (4, 14),
            "(declare-const n Int)(assert (> n 0))(minimize n)(set-initial-value n 3)(check-sat)",
            "sat\n",
        ),
        (
            "cvc5",
            (1, 1),
            "(set-option :produce-unsat-cores true)(set-logic ALL)(assert (! false :named no))"
            "(check-sat)(get-timeout-core)",
            "unsat\nunsat\n(\nno\n)\n",
        ),
    ],
)
def test_a_newer_command_works_where_the_solver_has_it(real, solver, since, script, output):
    (check,) = solve(real, script).lines
    too_old = version_of(real, solver) < since and "(error" in check["output"]
    assert check["output"] == output or too_old


def test_the_reproducer_of_a_conflict_has_the_earlier_checks(folder):
    require("yices")
    (folder / "vseld.yaml").write_text("solvers_off: [bitwuzla, cvc5]\ncheck_models: false")
    with Daemon(folder, quiet=True) as daemon:
        if version_of(daemon, "yices") > (2, 6, 5):
            pytest.skip("this Yices does not have the fault")
        script = KNOWN_FAULTS[0].with_name("yices-assuming-sat.smt2")
        first, second = daemon.run("solve", script, "--json", "--cross-check").lines
        (stored,) = daemon.ask("conflicts")
    assert (first["verdict"], second["verdict"]) == ("unsat", "conflict")
    assert "yices" in stored["suspects"] and "z3" in stored["suspects"]
    for reproducer in (second["reproducer"], stored["reproducer"]):
        assert verdicts_of(["yices-smt2", "--incremental", reproducer], 60) == ["unsat", "sat"]
        assert verdicts_of(["z3", reproducer], 60) == ["unsat", "unsat"]


@pytest.mark.parametrize(
    "script, output",
    [
        (
            "(declare-const n Int)(assert (< n 9))(maximize n)(check-sat)(get-value (n))",
            "sat\n((n 8))\n",
        ),
        ('(declare-const |two\nlines| String)(assert (= |two\nlines| ")"))(check-sat)', "sat\n"),
        (
            "(declare-const s String)"
            '(assert (str.in_re s (re.diff (re.range "a" "c") (re.range "a" "b"))))'
            "(check-sat)(get-value (s))",
            'sat\n((s "c"))\n',
        ),
        (b"\xef\xbb\xbf; caf\xe9\r\n(assert false)\r\n(check-sat)", "unsat\n"),
        ("(assert " + "(not " * 20000 + "true" + ")" * 20001 + "(check-sat)", "sat\n"),
    ],
    ids=["own-command", "multiline", "regex", "windows", "deep"],
)
def test_the_portfolio_answers(real, script, output):
    assert [check["output"] for check in solve(real, script).lines] == [output]


@pytest.mark.parametrize("logic, sort", [("QF_LIA", "Int"), ("QF_LRA", "Real")])
def test_a_negative_literal_is_a_number_to_every_solver(real, logic, sort):
    script = f"(set-logic {logic})(declare-const x {sort})(assert (< -2 x -3))(check-sat)"
    assert solve(real, script, "--solver", "cvc5").verdicts == ["unsat"]


@pytest.mark.parametrize("solver", ["z3", "cvc5"])
def test_a_script_may_have_its_own_sort_named_string(real, solver):
    script = "(declare-sort String 0)(declare-const s String)(assert (= s s))"
    output = solve(real, script + "(check-sat)(get-model)", "--solver", solver).lines[0]["output"]
    assert output.startswith("sat\n") and "(define-fun s () String " in output


@pytest.mark.parametrize("solver", ["z3", "cvc5"])
def test_a_definition_after_the_check_sees_the_model(real, solver):
    script = f"""{BYTE}(declare-const p Bool)(assert (= b #x05))(check-sat-assuming (p))
        (define-fun c () (_ BitVec 8) (bvnot b))(get-value (c p))(get-unsat-core)"""
    output = solve(real, script, "--solver", solver).lines[0]["output"]
    assert output.startswith("sat\n((c #xfa)\n (p true))\n")


def test_global_declarations_outlive_their_scope_and_its_assertions_do_not(alone):
    script = f"""(set-option :global-declarations true)(push 1){BYTE}
        (assert (! (bvult b b) :named old))(check-sat)(pop 1)(check-sat)
        (assert (! (bvult b b) :named new))(check-sat)(get-unsat-core)"""
    assert [check["output"] for check in alone(script).lines] == [
        "unsat\n",
        "sat\n",
        "unsat\n(new)\n",
    ]


def test_a_change_of_meaning_does_not_leak_through_the_cache(real):
    query = f"{BYTE}(push 1)(assert (distinct (bvudiv b #x00) #xff))(check-sat)"
    option = "(set-option :rewriter.hi_div0 {})"
    scripts = [
        option.format("false") + query + option.format("true") + "(check-sat)",
        option.format("true") + query,
    ]
    verdicts = [real.run("solve", "-", "--json", stdin=each.encode()).verdicts for each in scripts]
    assert verdicts == [["sat", "unsat"], ["unsat"]]


def test_checks_that_enumerate_are_not_cached(real):
    script = (
        """(set-option :opt.priority pareto)(declare-const x Int)(assert (<= 0 x 1))
        (maximize x)(minimize x)"""
        + "(check-sat)" * 3
    )
    assert real.run("solve", "-", "--json", stdin=script.encode()).verdicts == [
        "sat",
        "sat",
        "unsat",
    ]


def test_one_bad_follow_up_spoils_no_other(real):
    script = f"{BYTE}(assert (= b #x01))(check-sat)(get-value (typo))(get-value (b))"
    assert re.fullmatch(
        r'sat\n\(error ".*typo.*"\)\n\(\(b #x01\)\)\n', solve(real, script).lines[0]["output"]
    )


def test_a_solver_that_joins_after_a_reset_gets_no_dead_commands(real):
    script = (
        "(push 1)(check-sat)(pop 1)(reset)(assert (= (rem 4 3) 1))(set-option :odd 1)(check-sat)"
    )
    assert solve(real, script).verdicts == ["sat", "sat"]


def test_an_absent_solvers_option_still_changes_the_meaning(folder):
    (folder / "vseld.yaml").write_text("solvers_off: z3")
    with Daemon(folder) as daemon:
        (check,) = solve(daemon, "(set-option :rewriter.hi_div0 false)(check-sat)").lines
    assert check["verdict"] == "error" and "can change the meaning" in check["reason"]


def test_every_variant_runs_and_agrees(real):
    scripts = [
        "(declare-const x Int)(assert (< 2 x 3))",
        "(declare-const x Int)(assert (< (* x x) 0))",
        "(assert (forall ((x Int)) (> x 0)))" * 50,
        '(declare-const s String)(assert (= s "a" "b"))',
    ]
    seen = set()
    for script in scripts:
        result = real.run(
            "collect", "-", "--dataset", "d", "--json", stdin=f"{script}(check-sat)".encode()
        )
        seen |= {run["solver"] for run in result.lines[0]["runs"] if run["status"] == "unsat"}
    assert seen >= {
        line["solver"]
        for line in real.ask("solvers")
        if re.fullmatch(r"(z3|cvc5)[^+]*", line["solver"])
    }


def test_no_solver_is_named_in_the_c_that_runs_them():
    for path in (ROOT / "daemon").rglob("*.[ch]"):
        assert not re.search("|".join(PROGRAMS), path.read_text(), re.IGNORECASE), path
