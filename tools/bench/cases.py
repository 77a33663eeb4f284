"""The corpus's cases, each a trap for a portfolio, give their expected results every time."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from tools.bench.corpus import Corpus, read_rows
from tools.daemon import Daemon, Result

ROUNDS = 20
LIMIT_S = 2


def output(result: Result) -> str:
    return "".join(line["output"] for line in result.lines)


def reason(result: Result) -> str:
    return str(result.lines[-1]["reason"])


# What each text in the column `also` asks for, given the result and the script.
ALSO: dict[str, Callable[[Result, str], object]] = {
    "": lambda result, script: True,
    "(strict); a core with low and high": lambda result, script: (
        re.search(r"\(strict\)\s*\((?=[^)]*low)(?=[^)]*high)", output(result))
    ),
    "names line 4": lambda result, script: "line 4" in reason(result),
    "names balanse and line 4": lambda result, script: re.match("line 4.*balanse", reason(result)),
    "the echo is passed on": lambda result, script: output(result) == '"unsat"\nsat\n',
    "reason timeout": lambda result, script: reason(result).startswith("timeout"),
    "((n 7))": lambda result, script: "((n 7))" in output(result),
    "((cost 42))": lambda result, script: "((cost 42))" in output(result),
    "says that there is no check-sat": lambda result, script: "no check-sat" in result.stderr,
    "one reply to every command": lambda result, script: (
        output(result).count("\n") == script.count("\n")
    ),
    "returns in about 0.2 s": lambda result, script: 0.2 <= result.lines[0]["wall_s"] < 0.3,
    "an error reply to get-value": lambda result, script: "unsat\n(error" in output(result),
    "no file is made": lambda result, script: not list(Path().rglob("*.txt")),
}


def run(corpus: Corpus, scratch: Path) -> bool:
    folder = corpus.folder / "cases" / "smt"
    rows = read_rows(folder / "expected.csv")
    failures = 0
    home = Path.cwd()
    os.chdir(scratch)  # where the daemon's solvers would write
    with Daemon(scratch) as daemon:
        for row in rows * ROUNDS:
            path = folder / row["file"]
            result = daemon.run("solve", path, "--timeout", LIMIT_S, "--json")
            script = path.read_text(errors="replace")
            if result.verdicts != row["verdicts"].split() or not ALSO[row["also"]](result, script):
                print(f"{row['file']}: {result}")
                failures += 1
    os.chdir(home)
    print(f"{len(rows)} cases, {ROUNDS} rounds: {failures} failures")
    return not failures
