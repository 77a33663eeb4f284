"""Real tools get the same results through vsel-smt as from Z3. yosys, Why3 and pySMT must be
installed. The tests of halmos, hevm, Boogie and Verus here only call a solver as those do."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from conftest import wait_until

from tools.daemon import PROGRAMS

INPUTS = Path(__file__).with_name("tool_inputs")
STAND_IN = str(PROGRAMS / "vsel-smt")
PATIENCE_S = 60


class Desk:
    """A folder to run tools in, beside a daemon, with links to vsel-smt named after solvers."""

    def __init__(self, daemon):
        self.daemon = daemon
        self.folder = daemon.folder
        self.links = self.folder / "links"
        self.links.mkdir()
        for name in ("z3", "cvc5"):
            (self.links / name).symlink_to(STAND_IN)

    def run(self, *words, linked=False):
        path = f"{self.links}:" * linked + os.environ["PATH"]
        done = subprocess.run(
            [str(word) for word in words],
            cwd=self.folder,
            env={**os.environ, "PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=PATIENCE_S,
        )
        print(*words, "\n", done.stdout)  # pytest shows it if the test fails
        return done

    def output(self, *words, linked=False):
        return self.run(*words, linked=linked).stdout

    def verdicts(self):
        """Of every check that the daemon has answered, oldest first."""
        return [check["verdict"] for check in self.daemon.ask("history", "--limit", 1000)]


@pytest.fixture
def desk(real, monkeypatch):
    monkeypatch.setenv("VSEL_SOCKET", str(real.socket))
    return Desk(real)


def require(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def model_check(desk, *options, linked):
    trace = desk.folder / "trace.vcd"
    trace.unlink(missing_ok=True)
    words = ["yosys-smtbmc", *options, "--noprogress", "-t", 8, "--dump-vcd", trace, "counter.smt2"]
    done = desk.run(*words, linked=linked)
    counts = []
    if trace.exists():
        wire = re.search(r"(\S+) count \$end", trace.read_text())[1]
        counts = [int(bits, 2) for bits in re.findall(rf"^b(\d+) {wire}$", trace.read_text(), re.M)]
    return done.returncode, re.findall(r"Status: (\w+)", done.stdout), counts


# With --unroll it defines each term that it wants the value of after the check.
@pytest.mark.parametrize("link, mode", [("z3", []), ("cvc5", []), ("z3", ["--unroll"])], ids=str)
@pytest.mark.parametrize(
    "bound, expected, verdicts",
    [(6, (0, ["PASSED"], []), {"unsat"}), (4, (1, ["FAILED"], [0, 1, 2, 3, 4]), {"unsat", "sat"})],
    ids=["holds", "fails"],
)
def test_yosys_smtbmc(desk, link, mode, bound, expected, verdicts):
    # Without async2sync, yosys 0.52 writes no assertions.
    steps = f"chparam -set BOUND {bound} counter; prep; async2sync; dffunmap"
    steps += "; write_smt2 -wires counter.smt2"
    made = desk.run("yosys", "-q", "-f", "verilog -formal", "-p", steps, INPUTS / "counter.v")
    assert made.returncode == 0
    assert model_check(desk, "-s", "z3", *mode, linked=False) == expected
    assert desk.verdicts() == []
    assert model_check(desk, "-s", link, *mode, "--timeout", PATIENCE_S, linked=True) == expected
    assert set(desk.verdicts()) == verdicts


# Why3 limits the address space of a prover, and AddressSanitizer reserves terabytes.
WHY3_PROVE = ["why3", "-C", "why3.conf", "prove", "--memlimit", 0]


def prove(desk, solver, file, limit_s):
    (desk.folder / "why3.conf").write_text(
        '[main]\nmagic = 14\n[prover]\nname = "it"\nversion = "1"\ndriver = "z3_471"\n'
        f'command = "{solver} -T:%t %f"\n'
    )
    output = desk.output(*WHY3_PROVE, "-P", "it", "-t", limit_s, file)
    return re.findall(r"Prover result is: (.*) \([\d.]+s", output)


def test_why3(desk):
    for solver in ("z3", STAND_IN):
        results = prove(desk, solver, INPUTS / "goals.mlw", PATIENCE_S)
        assert results == ["Valid", "Valid", "Unknown (sat)"]
    assert desk.verdicts() == ["unsat", "unsat", "sat"]


def test_why3_learns_that_its_time_limit_was_reached(desk):
    """Why3 sees a timeout in Z3's CPU time, so Z3's own result would depend on the load here."""
    results = prove(desk, STAND_IN, INPUTS / "factors.mlw", 1)
    assert desk.verdicts() == ["unknown"]
    assert results == ["Timeout"]


def test_why3_detects_a_link_as_z3(desk):
    desk.run("why3", "-C", "why3.conf", "config", "detect", linked=True)
    assert f'"{desk.links}/z3"' in (desk.folder / "why3.conf").read_text()
    output = desk.output(*WHY3_PROVE, "-P", "z3", INPUTS / "goals.mlw")
    assert re.findall(r"Prover result is: (\w+)", output) == ["Valid", "Valid", "Unknown"]
    assert desk.verdicts() == ["unsat", "unsat", "sat"]


def pysmt_problem(logic):
    """Terms, facts that leave them one value each, a fact against those, and the values."""
    from pysmt.shortcuts import BV, Int, Real, Symbol
    from pysmt.typing import BV8, INT, REAL

    if logic == "QF_BV":
        b = Symbol("b", BV8)
        return [b, b + 1], [(b * 3).Equals(1)], b < 100, [BV(171, 8), BV(172, 8)]
    sort, values = {
        "QF_LIA": (INT, [Int(-2), Int(5)]),
        "QF_LRA": (REAL, [Real((-1, 2)), Real((7, 2))]),
    }[logic]
    x, y = Symbol("x", sort), Symbol("y", sort)
    return [x, y], [(x + y).Equals(3), (y - x).Equals(values[1] - values[0])], x > y, values


@pytest.mark.parametrize("logic", ["QF_BV", "QF_LIA", "QF_LRA"])
def test_pysmt(desk, logic):
    from pysmt.logics import get_logic_by_name
    from pysmt.shortcuts import Solver, reset_env

    for command in (["z3", "-in"], [STAND_IN]):
        environment = reset_env()
        environment.enable_infix_notation = True
        environment.factory.add_generic_solver("it", command, [get_logic_by_name(logic)])
        terms, facts, objection, values = pysmt_problem(logic)
        with Solver(name="it", logic=logic) as solver:
            solver.add_assertions(facts)
            assert solver.solve()
            solver.push()
            solver.add_assertion(objection)
            assert not solver.solve()
            solver.pop()
            assert solver.solve()
            assert [solver.get_value(term) for term in terms] == values
    wait_until(lambda: len(desk.verdicts()) == 3)  # pySMT does not wait for its solver to end
    assert desk.verdicts() == ["sat", "unsat", "sat"]


# The result that triple.c must avoid, and the inputs that give it.
TRIPLES = pytest.mark.parametrize("avoided, culprits", [(43, []), (42, ["14"])])


def assert_c_result(desk, output, culprits, *, through_daemon):
    assert re.findall(r"^VERIFICATION (\w+)", output, re.M) == [
        "FAILED" if culprits else "SUCCESSFUL"
    ]
    assert re.findall(r"^ +x ?= ?(\d+)", output, re.M)[-1:] == culprits
    if through_daemon:
        assert desk.verdicts()[0] == ("sat" if culprits else "unsat")
    else:
        assert desk.verdicts() == []


def run_cbmc(desk, avoided, *options, linked=False):
    words = ["cbmc", INPUTS / "triple.c", f"-DAVOIDED={avoided}", "--trace", *options]
    return desk.output(*words, linked=linked)


@TRIPLES
def test_cbmc(desk, avoided, culprits):
    require("cbmc")
    for solver in ("z3 -in", STAND_IN):
        output = run_cbmc(desk, avoided, "--incremental-smt2-solver", solver)
        assert_c_result(desk, output, culprits, through_daemon=solver == STAND_IN)


@TRIPLES
def test_cbmc_through_a_link(desk, avoided, culprits):
    """It writes and reads the same files as for --external-smt2-solver, which 6.6 lacks."""
    require("cbmc")
    for linked in (False, True):
        output = run_cbmc(desk, avoided, "--z3", linked=linked)
        assert_c_result(desk, output, culprits, through_daemon=linked)


@TRIPLES
def test_esbmc(desk, avoided, culprits):
    require("esbmc")
    words = ["esbmc", INPUTS / "triple.c", f"-DAVOIDED={avoided}", "--smtlib"]
    for solver in ("z3 -in", STAND_IN):
        output = desk.output(*words, "--smtlib-solver-prog", solver)
        assert_c_result(desk, output, culprits, through_daemon=solver == STAND_IN)


def call_as_halmos(desk, solver, facts, cores):
    """halmos 0.3.3 adds a file's name to the command, and takes the verdict from the first line.
    With --cache-solver it guards each fact, names the guards, and asks for a core too."""
    lines = ["(set-option :produce-unsat-cores true)"] * cores
    lines += ["(set-logic QF_AUFBV)", "(declare-fun p_x_uint256_00 () (_ BitVec 256))"]
    for number, fact in enumerate(facts, 11):
        if cores:
            lines += [f"(declare-fun |{number}| () Bool)", f"(assert (=> |{number}| {fact}))"]
            lines += [f"(assert (! |{number}| :named <{number}>))"]
        else:
            lines += [f"(assert {fact})"]
    lines += ["(check-sat)", "(get-model)"] + ["(get-unsat-core)"] * cores
    (desk.folder / "1.smt2").write_text("\n".join(lines) + "\n")
    verdict, _, rest = desk.output(solver, desk.folder / "1.smt2").partition("\n")
    return verdict, " ".join(rest.split())


HALMOS_FACTS = [
    "(= (bvadd p_x_uint256_00 (_ bv1 256)) (_ bv43 256))",
    "(bvult p_x_uint256_00 (_ bv7 256))",
]


@pytest.mark.parametrize("cores", [False, True])
def test_halmos_finds_its_counterexample(desk, cores):
    spellings = [f"#x{42:064x}", f"#b{42:0256b}", "(_ bv42 256)"]
    for solver in ("z3", STAND_IN):
        verdict, rest = call_as_halmos(desk, solver, HALMOS_FACTS[:1], cores)
        assert verdict == "sat"
        assert any(f"(define-fun p_x_uint256_00 () (_ BitVec 256) {s})" in rest for s in spellings)
    assert desk.verdicts() == ["sat"]


@pytest.mark.parametrize("cores", [False, True])
def test_halmos_finds_its_proof_and_core(desk, cores):
    """It skips one error before the core, if that has no closing bracket within it."""
    for solver in ("z3", STAND_IN):
        verdict, rest = call_as_halmos(desk, solver, HALMOS_FACTS, cores)
        assert verdict == "unsat"
        error, _, core = rest.partition(")")
        assert error.startswith("(error ")
        assert core.strip() in (["(<11> <12>)", "(<12> <11>)"] if cores else [""])
    assert desk.verdicts() == ["unsat"]


@contextmanager
def conversation(program, flags):
    """Gives a function that sends commands and returns all that they print. An echo marks the end,
    as Verus does it, so a missing reply is a wrong result and not a wait."""
    command = [program, *flags.split()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, **pipes) as process:

        def say(commands):
            print(commands, '(echo "<<DONE>>")', sep="\n", file=process.stdin, flush=True)
            lines = []
            while (line := process.stdout.readline()) and "<<DONE>>" not in line:
                lines.append(line.rstrip("\n"))
            return lines

        try:
            yield say
        finally:
            process.kill()


def options(text):
    return "".join(f"(set-option :{option.replace('=', ' ')})" for option in text.split())


def test_hevm_hears_success_after_each_reset(desk):
    for program in ("z3", desk.links / "z3"):
        with conversation(program, "-st smt.threads=1 -in") as say:
            assert say(options("timeout=300000 print-success=true")) == ["success"]
            for fact, verdict in (("(bvult x x)", "unsat"), ("(= x #x09)", "sat")):
                script = f"(reset)(set-logic ALL)(declare-fun x () (_ BitVec 8))(assert {fact})"
                assert say(script + "(check-sat)") == ["success"] * 4 + [verdict]
            assert say("(get-value (x))") == ["((x #x09))"]
    assert desk.verdicts() == ["unsat", "sat"]


AXIOM = """(declare-fun f (Int) Int)(declare-const x Int)
    (assert (forall ((i Int)) (! (> (f i) i) :qid grows :pattern ((f i)))))"""
PROVABLE, UNPROVABLE = "(assert (not (> (f x) x)))", "(assert (not (> (f x) (+ x 1))))"
TRIGGERS_ONLY = options("auto_config=false smt.mbqi=false smt.case_split=3 smt.delay_units=true")
INCOMPLETE = '(:reason-unknown "(incomplete quantifiers)")'


def test_dafny_and_verus_see_the_version_of_z3(desk):
    for flag in ("-version", "--version"):
        assert desk.output("z3", flag, linked=True) == desk.output("z3", flag)
    with conversation("z3", "-in") as direct, conversation(desk.links / "z3", "-in") as linked:
        assert linked("(get-info :version)") == direct("(get-info :version)")


def test_boogie_and_verus_learn_why_a_goal_failed(desk):
    for program in ("z3", desk.links / "z3"):
        with conversation(program, "-smt2 -in") as say:
            assert say(TRIGGERS_ONLY + AXIOM + "(get-info :name)") == ['(:name "Z3")']
            assert say(f"(push 1){PROVABLE}(check-sat)(pop 1)") == ["unsat"]
            assert say(f"(push 1){UNPROVABLE}(check-sat)") == ["unknown"]
            assert say("(get-info :reason-unknown)") == [INCOMPLETE]
            assert re.fullmatch(r"\(:rlimit \d+\)", *say("(get-info :rlimit)"))
            assert say("(get-value ((- (f x) x)))") == ["(((- (f x) x) 1))"]
    assert desk.verdicts() == ["unsat", "unknown"]


@pytest.mark.parametrize(
    "commands, words",
    [
        ("(assert false)(check-sat)(get-model)", "model is not available"),
        ("(check-sat)(get-unsat-core)", "unsat core is not available"),
    ],
    ids=["model", "core"],
)
def test_boogie_in_batch_mode_knows_the_errors_that_it_expects(desk, commands, words):
    """It asks whatever the verdict, and takes an error in other words for a solver's failure."""
    for program in ("z3", desk.links / "z3"):
        with conversation(program, "-smt2 -in") as say:
            _, error = say(TRIGGERS_ONLY + options("produce-unsat-cores=true") + commands)
            assert words in error


def test_verus_starts_cvc5(desk):
    flags = "--no-interactive --produce-models --quant-dsplit=none --no-cbqi --user-pat=strict"
    for program in ("cvc5", desk.links / "cvc5"):
        with conversation(program, f"{flags} --rlimit 1666666") as say:
            start = "(set-logic ALL)" + options("incremental=true") + AXIOM
            assert say(f"{start}(push){PROVABLE}(check-sat)(pop)") == ["unsat"]
    assert desk.verdicts() == ["unsat"]
