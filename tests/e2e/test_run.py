"""vselctl run."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import wait_until

from tools.daemon import ROOT, Daemon

UNSAT = "(declare-const {0} Int)(assert (< {0} {0}))(check-sat)\n"
HARD = """(set-logic QF_NIA)(declare-const x Int)(declare-const y Int)(declare-const z Int)
    (assert (= (+ (* x x x) (* y y y) (* z z z)) 33))(check-sat)"""


@pytest.fixture
def own(folder, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(folder / "home"))
    with Daemon(folder, quiet=True) as daemon:
        (folder / "x.smt2").write_text(UNSAT.format("x"))
        (folder / "y.smt2").write_text(UNSAT.format("y"))
        monkeypatch.chdir(folder)
        yield daemon


def test_every_solver_is_vsel_and_the_exit_status_is_kept(own):
    script = "z3 x.smt2; cvc5 --lang smt2 y.smt2; cat y.smt2 | yices-smt2; exit 7"
    result = own.run("run", "--", "sh", "-c", script)
    assert (result.status, result.stdout) == (7, "unsat\n" * 3)
    assert "vsel: 3 checks: 2 reused, 1 solved, 0 unknown\nvsel: solved by " in result.stderr


def test_the_commands_own_options_are_left_alone(own):
    result = own.run("run", "echo", "-DX", "--json", "--", "--help")
    assert result.stdout == "-DX --json -- --help\n"
    assert "no check has reached vsel" in result.stderr


def test_a_command_that_cannot_be_run_is_named(own):
    result = own.run("run", "--", "no-such-command")
    assert result.status == 127 and "cannot run no-such-command" in result.stderr
    assert own.run("run").status == 2


def test_a_signal_reaches_the_command(own):
    with subprocess.Popen(
        own.command("run", "--", "sh", "-c", "touch began; exec sleep 60")
    ) as run:
        wait_until((own.folder / "began").exists)
        run.send_signal(signal.SIGTERM)
    assert run.returncode == 128 + signal.SIGTERM


def summary(daemon, *words):
    result = daemon.run("run", "--json", *words)
    assert result.status == 0, result.stderr
    return json.loads(result.stdout.splitlines()[-1]), result.stderr


def test_one_file_carries_the_cache_to_a_runner_that_keeps_nothing(own):
    assert summary(own, "--cache", "ci/proofs", "--", "z3", "x.smt2")[0]["solved"] == 1
    own.ask("cache", "clear")
    second, _ = summary(own, "--cache", "ci/proofs", "--", "z3", "y.smt2")
    assert second["reused"] == 1 and second["saved_s"] > 0

    own.ask("cache", "clear")
    os.truncate("ci/proofs", 50)
    third, said = summary(own, "--cache", "ci/proofs", "--", "z3", "y.smt2")
    assert third["solved"] == 1 and "damaged or cut off" in said
    assert own.run("cache", "import", "ci/proofs").status == 0


def test_a_file_that_is_no_cache_is_left_as_it_is(own):
    found, said = summary(own, "--cache", "x.smt2", "--", "z3", "y.smt2")
    assert found["solved"] == 1 and "not overwritten" in said
    assert (own.folder / "x.smt2").read_text() == UNSAT.format("x")


def test_the_unknown_queries_are_kept_as_files_that_reproduce_them(own):
    (own.folder / "hard.smt2").write_text(f"{HARD}(reset){UNSAT.format('w')}")
    found, _ = summary(
        own, "--keep", "slow", "--slow", 30, "sh", "-c", "cat hard.smt2 | z3 -in -t:500"
    )
    (kept,) = (own.folder / "slow").iterdir()
    assert (found["unknown"], found["slowest"][0]["check"]) == (1, str(kept))
    assert kept.read_text().split() == HARD.replace(")(", ") (").split()


WHY3 = "why3 -C why3.conf"
DETECT = f"{WHY3} config detect >/dev/null 2>&1; sed -i '/^memlimit/s/=.*/= 0/' why3.conf"
EXAMPLE = "/usr/share/doc/why3-examples/examples/isqrt.mlw"
HALMOS = str(ROOT / "build" / "halmos")
DESIGN = "chparam -set BOUND 6 counter; prep; async2sync; dffunmap; write_smt2 counter.smt2"

# A program or file that must be there, a command, and what it must print. Debian's Boogie and Dafny
# have a path to Z3 built in. Why3's limit on the address space does not suit AddressSanitizer.
TOOLS = {
    "why3": (
        EXAMPLE,
        f"{DETECT}; {WHY3} prove -P z3 -a split_vc -t 60 {EXAMPLE} -T Simple",
        "Valid",
    ),
    "frama-c": (
        "frama-c",
        f"{DETECT}; WHY3CONFIG=why3.conf frama-c -wp -wp-prover z3 -wp-timeout 60 "
        "$INPUTS/contract.c",
        "Proved goals:    2 / 2",
    ),
    "cbmc": ("cbmc", "cbmc --z3 -DAVOIDED=0 $INPUTS/triple.c", "VERIFICATION"),
    "yosys-smtbmc": (
        "yosys",
        f"yosys -q -f 'verilog -formal' -p '{DESIGN}' $INPUTS/counter.v; yosys-smtbmc counter.smt2",
        "Status: PASSED",
    ),
    "boogie": (
        "boogie",
        "boogie /z3exe:$(command -v z3) $INPUTS/double.bpl",
        "1 verified, 1 error",
    ),
    "halmos": (
        HALMOS,
        f"PYTHONPATH={HALMOS} PATH=$PATH:$INPUTS /usr/bin/python3 -m halmos --solver yices"
        " --solver-timeout-branching 0",
        "1 passed; 1 failed",
    ),
    "dafny": (
        "dafny",
        "dafny /compile:0 /z3exe:$(command -v z3) $INPUTS/length.dfy",
        "2 verified, 1 error",
    ),
}


@pytest.mark.parametrize("tool", TOOLS)
def test_a_real_tool_reuses_its_proofs_after_a_restart(own, tool, monkeypatch):
    needed, command, expected = TOOLS[tool]
    if not shutil.which(needed) and not os.path.exists(needed):
        pytest.skip(f"{needed} is not installed")
    monkeypatch.setenv("INPUTS", str(Path(__file__).with_name("tool_inputs")))
    summaries = []
    for _ in range(2):
        result = own.run("run", "--json", "sh", "-c", command)
        assert expected in result.stdout, result
        summaries.append(json.loads(result.stdout.splitlines()[-1]))
        own.stop()
        own.start()
    first, second = summaries
    assert second["checks"] == first["checks"] and second["reused"] > first["reused"]
    assert not second["errors"]
