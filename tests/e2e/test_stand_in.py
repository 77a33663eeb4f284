"""vsel-smt under the name of a solver, beside that solver."""

import re
import shutil
import subprocess

import pytest
from conftest import CHECK

from tools import stand_in
from tools.daemon import PROGRAMS
from tools.talk import Talk

NIBBLE = "(set-logic QF_BV)(declare-const n (_ BitVec 4))(assert (= (bvnot n) #x3))(check-sat)"
CLASH = "(set-logic QF_BV)(assert (! false :named clash))(check-sat)"
# No solver finds the factors of this prime.
FACTORS = f"""(set-logic QF_BV)(declare-const x (_ BitVec 90))(declare-const y (_ BitVec 90))
    (assert (= (bvmul ((_ zero_extend 90) x) ((_ zero_extend 90) y)) (_ bv{2**107 - 1} 180)))
    (check-sat)"""


def require(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def named(daemon, name, *flags):
    link = daemon.folder / name
    if not link.exists():
        link.symlink_to(PROGRAMS / "vsel-smt")
    return [str(word) for word in [link, "--socket", daemon.socket, *flags]]


def run(daemon, command_line, script):
    file = daemon.folder / "query.smt2"
    file.write_text(script)
    command = named(daemon, *command_line.split(), file)
    return subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)


@pytest.mark.parametrize("name", stand_in.PERSONAS)
def test_generated_sessions_get_the_solvers_own_replies(real, name):
    require(name)
    findings = stand_in.Findings()
    for seed in range(10, 40):
        stand_in.try_session(real, name, seed, findings)
    assert findings.replies > 500
    assert not findings.contradictions + findings.differences


@pytest.mark.parametrize(
    "command, ours, theirs",
    [
        ("(get-value (n))", "((n #xc))", "((n #b1100))"),
        ("(get-unsat-core)", "(a b)", "(\na\nb\n)"),
        ("(get-model)", "(\n  (define-fun n () Real 2)\n)", "(\n  (define-fun n () Real 2.0)\n)"),
        ("(get-model)", "(\n(define-fun n () Int 2)\n)", "(model\n(define-fun n () Int 2))"),
        ("(get-value (n))", "((n @const_1))", "((n Thing!val!1))"),
    ],
)
def test_the_comparison_sees_a_difference_in_format(command, ours, theirs):
    assert stand_in.have_same_format(command, theirs, theirs, {"n"})
    assert not stand_in.have_same_format(command, ours, theirs, {"n"})


@pytest.mark.parametrize(
    "command_line, script, printed",
    [
        ("z3 -model", NIBBLE, "sat\n(\n  (define-fun n () (_ BitVec 4)\n    #xc)\n)\n"),
        ("z3 -model", CLASH, "unsat\n"),
        (
            "z3 dump_models=true",
            NIBBLE + '(echo "end")',
            "sat\n(\n  (define-fun n () (_ BitVec 4)\n    #xc)\n)\nend\n",
        ),
        ("z3 smtlib2_compliant=true", '(check-sat)(push 1)(echo "a")', 'sat\nsuccess\n"a"\n'),
        ("cvc5 --dump-models", NIBBLE, "sat\n(\n(define-fun n () (_ BitVec 4) #b1100)\n)\n"),
        ("cvc5 --dump-unsat-cores", CLASH, "unsat\n(\nclash\n)\n"),
        ("z3 --model --T:60", CLASH, "unsat\n"),
        ("z3 model_evaluator.completion=true", NIBBLE + "(get-value (n))", "sat\n((n #xc))\n"),
        ("z3 --solver cvc5 model_compress=false", NIBBLE, "sat\n"),
        ("z3 print-success=true smtlib2_compliant=false", "(push 1)", "success\n"),
        ("cvc5 --stats", NIBBLE, "sat\n"),
        ("cvc5 -v", NIBBLE, "sat\n"),
        ("cvc5 -iq --decision justification -s5", NIBBLE, "sat\n"),
        (
            "bitwuzla --print-model -M 2000 -v 1",
            NIBBLE,
            "sat\n(\n  (define-fun n () (_ BitVec 4) #b1100)\n)\n",
        ),
        ("bitwuzla --bv-output-format 10", NIBBLE + "(get-value (n))", "sat\n((n (_ bv12 4)))\n"),
        ("yices-smt2 --timeout 20", NIBBLE + "(get-model)", "sat\n(= n #b1100)\n"),
    ],
)
def test_flags_are_read_as_the_solver_reads_them_installed_or_not(
    real, command_line, script, printed
):
    done = run(real, command_line, script)
    assert (done.returncode, done.stdout, done.stderr) == (0, printed, "")


@pytest.mark.parametrize("command_line", ["z3 -dimacs", "cvc5 --parse-only", "bitwuzla -p"])
def test_a_flag_for_another_job_is_refused(real, command_line):
    done = run(real, command_line, NIBBLE)
    assert done.returncode == 2 and command_line.split()[1] in done.stderr and not done.stdout


def test_every_option_of_cvc5_that_takes_a_value_is_known_to_take_one(real):
    usage = subprocess.run(["cvc5", "--help"], capture_output=True, text=True).stdout
    listed = "".join(re.findall(r"^  --.*", usage, re.MULTILINE))
    options = sorted(set(re.findall(r"(--[a-z0-9-]+)=", listed)))
    assert len(options) > 100
    for option in options:
        done = subprocess.run(named(real, "cvc5", option), capture_output=True, text=True, input="")
        assert re.search("needs a value|run the solver itself", done.stderr), option


@pytest.mark.parametrize("flag", ["--arrays-exp", "--ext-rew-prep=use", "--decision=internal"])
def test_a_flag_that_only_tunes_leaves_the_others_in_the_race(real, flag):
    assert run(real, f"cvc5 --solver z3 {flag}", NIBBLE).stdout == "sat\n"
    assert run(real, f"cvc5 --cross-check {flag}", CLASH).stdout == "unsat\n"


@pytest.mark.parametrize(
    "command_line, reason",
    [
        ("z3 -t:100", '"timeout"'),
        ("cvc5 --tlimit-per 100", "timeout"),
        ("bitwuzla -T 100", "timeout"),
        ("yices-smt2 -t 1", "timeout"),
    ],
)
def test_a_limit_ends_a_check_and_the_reason_is_in_the_solvers_words(real, command_line, reason):
    done = run(real, command_line, FACTORS + "(get-info :reason-unknown)")
    assert done.stdout == f"unknown\n(:reason-unknown {reason})\n"


@pytest.mark.parametrize(
    "dialect", ["(set-option :smt.relevancy 2)", "(set-option :pp.bv_literals true)"]
)
@pytest.mark.parametrize("query", [NIBBLE, FACTORS], ids=["solved", "timeout"])
def test_statistics_have_the_solvers_own_keys(real, dialect, query):
    script = f"(set-option :timeout 200){dialect}{query}(get-info :all-statistics)"
    assert ":rlimit-count" in run(real, "z3", script).stdout
    assert ":rlimit-count" in real.run("solve", "-", stdin=script.encode()).stdout


@pytest.mark.parametrize(
    "script, term",
    [
        ("(declare-const x!1 Int)(assert (or (> x!1 30) (< x!1 (- 50))))", "x!1"),
        ("(declare-fun g (Int) Int)(assert (> (g 1) 3))(assert (< (g 2) (- 9)))", "(g 77)"),
    ],
)
def test_a_question_that_only_the_callers_solver_knows_is_about_the_model_shown(real, script, term):
    with Talk(named(real, "z3")) as talk:
        assert talk.say(f"(set-logic QF_UFLIA){script}(check-sat)") == "sat"
        model, value = talk.say("(get-model)"), talk.say(f"(eval {term})")
    with Talk(["z3", "-in"]) as judge:
        assert judge.say(f"{model[1:-1]}(simplify {term})") == value


def test_a_cached_verdict_has_its_model_under_a_shorter_limit(real):
    script = """(set-logic QF_BV)(declare-const x (_ BitVec 16))(declare-const y (_ BitVec 16))
        (assert (bvult x y))
        (assert (= (bvmul ((_ zero_extend 16) x) ((_ zero_extend 16) y)) (_ bv3004793567 32)))"""
    for flags, question, reply in (([], "", "sat"), (["-t:1"], "(get-value (x))", "sat\n((x #")):
        with Talk(named(real, "z3", "--solver", "z3", *flags)) as talk:
            assert talk.say(f"{script}(check-sat){question}").startswith(reply)


def test_the_callers_solver_answers_a_file_that_ends_in_a_question_it_lacks(real):
    require("yices-smt2")
    script = """(set-option :produce-unsat-assumptions true)(set-logic QF_UF)(get-info :name)
        (declare-const p Bool)(assert (not p))(check-sat-assuming (p))(get-unsat-assumptions)"""
    printed = run(real, "yices-smt2 --incremental", script).stdout
    assert printed == '(:name "Yices")\nunsat\n(p)\n'


def test_values_of_a_declared_sort_are_named_as_the_callers_solver_names_them(real):
    script = "(set-logic QF_UF)(declare-sort Pet 0)(declare-const cat Pet)(declare-const dog Pet)"
    for name, value in (("z3", r"Pet!val!\d"), ("cvc5", r"\(as @Pet_\d Pet\)")):
        with Talk(named(real, name)) as talk:
            assert talk.say(script + "(assert (distinct cat dog))(check-sat)") == "sat"
            assert re.fullmatch(rf"\(\(cat {value}\)\)", talk.say("(get-value (cat))"))


@pytest.mark.parametrize(
    "flags, option", [(["-T:1"], b""), (["-t:1000"], b""), ([], b"(set-option :timeout 1000)")]
)
def test_a_solvers_limit_runs_while_the_check_waits_for_a_core(site, flags, option):
    """So twelve checks on one core cannot each have had their second."""
    daemon = site({"slow": "hang"}, cores=1, slow={"options": {"limit_ms": "timeout"}})
    file = daemon.write("endless.smt2", option + CHECK)
    command = daemon.stand_in(*flags, file)
    clients = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(12)]
    assert [client.communicate()[0] for client in clients] == [b"unknown\n"] * 12
    assert sum(check["wall_s"] for check in daemon.ask("history")) < 9


@pytest.mark.parametrize("flags", [[], ["--version"], ["--help"]])
def test_output_that_cannot_be_written_is_a_failure(site, flags):
    daemon = site({"quick": "sat"})
    for _ in range(15):
        with open("/dev/full", "w") as full:
            done = subprocess.run(
                daemon.stand_in(*flags), input=CHECK, stdout=full, stderr=subprocess.PIPE
            )
        assert done.returncode == 2 and b"cannot write to standard output" in done.stderr
