"""Random sessions beside one plain solver, while vsel's solvers are killed at random."""

import contextlib
import os
import signal
from pathlib import Path
from random import Random

import pytest

from tools.talk import Talk

NAMES = ["a", "b", "c", "d"]

# A sort, its operators, its relations, and how to write a small number in it.
THEORIES = [
    ("Int", ["+", "-"], ["<", "<=", "=", "distinct"], "{}"),
    ("Real", ["+", "-"], ["<", "<=", "=", "distinct"], "{}.5"),
    (
        "(_ BitVec 6)",
        ["bvadd", "bvmul", "bvxor"],
        ["bvult", "bvsle", "=", "distinct"],
        "(_ bv{} 6)",
    ),
]


def children(pid):
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (folder / "stat").read_text().rpartition(")")[2].split()[1] == str(pid):
                yield int(folder.name)


def kill_solvers(daemon):
    for supervisor in children(daemon.process.pid):
        for solver in children(supervisor):
            with contextlib.suppress(OSError):
                # Not a copy of the supervisor: LeakSanitizer hangs if its helper is killed.
                if Path(f"/proc/{solver}/exe").readlink().name != "vsel-supervise":
                    os.kill(solver, signal.SIGKILL)


def random_formula(chance, theory):
    _, operators, relations, number = theory

    def atom():
        left = f"({chance.choice(operators)} {chance.choice(NAMES)} {chance.choice(NAMES)})"
        right = chance.choice([*NAMES, number.format(chance.randrange(9))])
        return f"({chance.choice(relations)} {left} {right})"

    return f"({chance.choice(['and', 'and', 'or'])} {atom()} {atom()})"


@pytest.mark.parametrize("seed", range(6))
def test_verdicts_agree_and_models_hold(real, seed):
    chance = Random(seed)
    theory = THEORIES[seed % len(THEORIES)]
    start = (
        "".join(f"(declare-const {name} {theory[0]})" for name in NAMES) + "(declare-const p Bool)"
    )
    flags = ["--no-cache"] if seed < len(THEORIES) else []
    seen = set()

    with Talk(real.stand_in(*flags)) as ours, Talk(["z3", "-in"]) as plain:

        def ask(command):
            if chance.random() < 0.08:
                kill_solvers(real)
            return ours.say(command)

        def tell(command):
            assert ask(command) == plain.say(command) == ""

        tell(start)
        levels = 0
        for _ in range(120):
            choice = chance.random()
            if choice < 0.15 or not levels:
                count = chance.randint(1, 2)
                tell(f"(push {count})")
                levels += count
            elif choice < 0.25:
                count = chance.randint(1, levels)
                tell(f"(pop {count})")
                levels -= count
            elif choice < 0.27:
                tell(f"(reset){start}")
                levels = 0
            elif choice < 0.7:
                guard = chance.choice(["true", "true", "p"])
                tell(f"(assert (=> {guard} {random_formula(chance, theory)}))")
            else:
                check = chance.choice(["(check-sat)", "(check-sat-assuming (p))"])
                verdict = ask(check)
                assert verdict == plain.say(check)
                seen.add(verdict)
                if verdict == "sat":
                    pairs = [ask(f"(get-value ({name}))")[2:-2] for name in [*NAMES, "p"]]
                    model = "".join(f"(assert (= {pair}))" for pair in pairs)
                    assert plain.say(f"(push 1){model}{check}(pop 1)") == "sat", pairs
    assert seen == {"sat", "unsat"}
