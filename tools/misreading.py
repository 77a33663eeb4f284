"""Unsatisfiable queries, raced with a solver that misreads them and has the first turn."""

from __future__ import annotations

import json
import sys
from collections import Counter
from pathlib import Path
from random import Random

from tools.daemon import Daemon
from tools.random_terms import DECLARATIONS, SORTS, Terms

THEORIES = ("B", "BI", "BIR", "BVW", "BIA", "BVC", "BIU", "BIL", "BIS", "BISG", "BVFM")
FUNCTIONS = {"I": "(f {I})", "V": "(g {V})", "U": "(h {U})"}
# What some of the solvers lack.
UNUSUAL = ("divisible", "(rem ", "replace_re", "replace_all", "sbv_to_int", "o {V}", "o {W}")


def query(seed: int) -> str:
    """It asserts a formula and, spelled another way, its negation."""
    chance = Random(seed)
    sorts = THEORIES[seed % len(THEORIES)]
    lines = [DECLARATIONS[sort] for sort in sorts if sort in DECLARATIONS]
    leaves = {}
    for sort in sorts.replace("G", ""):
        leaves[sort] = ["x", "y"] if sort == sorts[-1] else [f"{sort}1", f"{sort}2"]
        lines += [f"(declare-const {name} {SORTS[sort]})" for name in leaves[sort]]
        if sort in FUNCTIONS:
            lines.append(f"(declare-fun {FUNCTIONS[sort][1]} ({SORTS[sort]}) {SORTS[sort]})")
            leaves[sort].append(FUNCTIONS[sort])
    terms = Terms(chance, sorts, leaves, UNUSUAL)
    about_theory = [form for form in terms.forms("B") if f"{{{sorts[-1]}}}" in form]
    formula = terms.fill(chance.choice(about_theory or terms.forms("B")), 2)
    lines += [f"(assert {formula})", f"(assert (=> {formula} false))", "(check-sat)\n"]
    return "\n".join(lines)


def add_misreader(folder: Path) -> None:
    profile = {
        "name": "misreader",
        "command": [sys.executable, "-IS", str(Path(__file__).with_name("misreading_solver.py"))]
        + ["z3", "-in"],
        "version": {"flags": "--version", "pattern": r"Python (\d+)"},
        "logics": "*",
        "latency_ms": {"start": 0.01, "check": 0.01},
        "shares": {"*": 1000},
    }
    (folder / "solvers").mkdir(parents=True)
    (folder / "solvers" / "misreader.yaml").write_text(json.dumps(profile))
    (folder / "vseld.yaml").write_text("sandbox: false\n")


def race(folder: Path, seeds: range) -> tuple[list[str], Counter[str]]:
    """The queries that were called sat, and how the misreader's runs ended."""
    add_misreader(folder)
    (folder / "queries").mkdir()
    for seed in seeds:
        (folder / "queries" / f"{seed}.smt2").write_text(query(seed))
    with Daemon(folder, quiet=True) as daemon:
        options = ["--json", "--cores", "1", "--timeout", "0.5"]
        checks = daemon.run("solve", folder / "queries", *options).lines
    if len(checks) != len(seeds):
        raise RuntimeError(f"{len(checks)} answers to {len(seeds)} queries")
    runs = (run for check in checks for run in check["runs"] if run["solver"] == "misreader")
    wrong = [Path(check["file"]).read_text() for check in checks if check["verdict"] == "sat"]
    return wrong, Counter(run["status"] for run in runs)
