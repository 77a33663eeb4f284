"""The evaluator gives ground terms the values that Z3 and cvc5 give them."""

import re
import shutil
import subprocess
from pathlib import Path
from random import Random

import pytest

from tools.daemon import PROGRAMS
from tools.random_terms import DECLARATIONS, FORMS, Terms

EACH = 12  # terms for each form
OPERATORS = Path(__file__).parents[2] / "daemon/term/operators.h"
COMMANDS = {
    "z3": ["z3", "-in", "-t:2000"],
    "cvc5": ["cvc5", "-i", "--fp-exp", "--arrays-exp", "--tlimit-per=2000"],
}
# The other solver vouches for these.
UNKNOWN_TO = {
    "z3": ("divisible", "replace_re", "replace_all"),
    "cvc5": ("(rem ", "(= {A}", "(= {C}"),
}


def values_of(terms, folder):
    script = folder / "terms.smt2"
    script.write_text(DECLARATIONS["L"] + "".join(f"(assert (= {t} {t}))\n" for t in terms))
    command = [PROGRAMS / "tests" / "terms", "values", script]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()


def test_the_generator_has_every_operator():
    names = set(re.findall(r'X\(\w+, "(.*?)"', OPERATORS.read_text()))
    generator = Terms(Random(0))
    literals = [generator.literal(sort) for sort in "BGMFA" * 200]
    written = " ".join([*sum(FORMS.values(), []), *literals, "ite"])
    assert len(names) > 100
    assert names - set(re.findall(r"[^\s()]+", written)) == {"str.power"}  # only models have it


@pytest.mark.parametrize("sort", ["B", "I", "R", "V", "W", "S", "G", "F", "L"])
@pytest.mark.parametrize("solver", ["z3", "cvc5"])
def test_values_agree(solver, sort, folder):
    if not shutil.which(solver):
        pytest.skip(f"{solver} is not installed")
    generator = Terms(Random(f"{solver} {sort}"), without=UNKNOWN_TO[solver])
    forms = generator.forms(sort) * EACH
    wrapping = "(str.in_re {S} %s)" if sort == "G" else "%s"
    terms = [
        generator.fill(wrapping % form, i // len(set(forms)) % 3) for i, form in enumerate(forms)
    ]
    known = [each for each in zip(forms, terms, values_of(terms, folder)) if each[2] != "?"]

    script = "(set-logic ALL)" + DECLARATIONS["L"]
    script += "".join(f"(push)(assert (distinct {t} {v}))(check-sat)(pop)\n" for _, t, v in known)
    done = subprocess.run(COMMANDS[solver], input=script, capture_output=True, text=True)
    verdicts = done.stdout.splitlines()
    assert len(verdicts) == len(known), [line for line in verdicts if "sat" not in line]
    assert [each[1:] for each, verdict in zip(known, verdicts) if verdict == "sat"] == []
    assert {each[0] for each, verdict in zip(known, verdicts) if verdict == "unsat"} == set(forms)
