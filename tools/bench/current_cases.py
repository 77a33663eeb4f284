"""The corpus's traps in today's solvers never give a wrong verdict, value or optimum."""

import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from tools.bench.corpus import Corpus
from tools.daemon import PROGRAMS, Daemon

ROUNDS, LIMIT_S = 20, 2
UNKNOWN = r"unknown\n"
REJECTED = r'\(error "line \d+: .*"\)\n'


@dataclass
class Case:
    """Patterns for all that is printed."""

    right: str
    refusal: str = "(?!)"  # where no installed solver can be trusted with it, or can read it
    flags: tuple[str, ...] = ()  # of Z3
    names: tuple[str, ...] = ("z3", "vselctl")  # that it is tried under


CASES = {
    "assume-then-check": Case(r"unsat\nunsat\n\(error .*not available.*\n"),
    "all-indices-overwritten": Case(r"sat\n", UNKNOWN),
    "one-element-sort": Case(r"sat\n", UNKNOWN),
    "empty-bag": Case(r"sat\n", f"{UNKNOWN}|{REJECTED}"),
    "unbounded-optimum": Case(r"sat\n\(objectives\s+\(\(- debt\) oo\)\s*\)\n"),
    "model-drops-function": Case(r"sat\n\(\(\(price item\) (4[1-9]|[5-9]\d|\d{3,})\)\)\n"),
    "root-rounded": Case(r"sat\n\(\(lo \(root-obj .*\n \(hi \(root-obj .*\n"),
    "formula-as-value": Case(r"sat\n\(\(rising false\)\)\n"),
    # The second question names an element in one solver's way.
    "abstract-value": Case(
        r"sat\n\(\(mine .*\n\(\(\(coins .*\) (\d+|\(- \d+\))\)\)\n",
        rf"sat\n\(\(mine .*\n{REJECTED}",
    ),
    "array-in-model": Case(r"sat\n(?s:.*)\(define-fun balance \(\) \(Array (?s:.*)"),
    "negative-literal": Case(r"sat\n"),
    "constant-array": Case(r"unsat\n"),
    "reordered-product": Case(r"unsat\n"),
    "type-variable": Case(r"unsat\n", REJECTED),
    "model-flag": Case(
        r"sat\n\(\s+\(define-fun n .*\s+#x0f\)\s+\)\n", flags=("-model",), names=("z3",)
    ),
    "compliant-mode": Case(r'success\nsuccess\nsat\n"marker"\n'),
    "statistics-after-timeout": Case(
        r"unknown\n.*timeout.*\n.*rlimit.*\n(?s:.*):rlimit-count (?s:.*)"
    ),
    "error-line": Case(r'\(error "line 4: .*\n'),
}


def printed_by(daemon: Daemon, way: str, path: Path, flags: tuple[str, ...]) -> str:
    options = ["--timeout", str(LIMIT_S), "--no-cache"]
    if way == "vselctl":
        return "".join(
            line["output"] for line in daemon.run("solve", path, "--json", *options).lines
        )
    command = [
        str(daemon.folder / way),
        "--socket",
        str(daemon.socket),
        *options,
        *flags,
        str(path),
    ]
    return subprocess.run(command, capture_output=True, text=True).stdout


def run(corpus: Corpus, scratch: Path) -> bool:
    wrong = 0
    (scratch / "z3").symlink_to(PROGRAMS / "vsel-smt")
    with Daemon(scratch) as daemon:
        for path in sorted((corpus.folder / "cases" / "current" / "smt").glob("*.smt2")):
            case = CASES[path.stem]
            results: Counter[str] = Counter()
            for way in case.names * ROUNDS:
                printed = printed_by(daemon, way, path, case.flags)
                if re.fullmatch(case.right, printed):
                    results["right"] += 1
                elif re.fullmatch(case.refusal, printed):
                    results["refused"] += 1
                else:
                    results[f"WRONG through {way}: {printed!r}"] += 1
                    wrong += 1
            print(f"{path.stem}: {', '.join(f'{n} {what}' for what, n in results.items())}")
    return not wrong
