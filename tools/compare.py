"""Times vsel and plain solvers on the same queries, taking turns query by query."""

from __future__ import annotations

import json
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tools.daemon import Daemon

DECIDED = ("sat", "unsat", "true", "false")

# Without these flags cvc5 rejects many string and floating-point queries.
PLAIN_SOLVERS = {"z3": ["z3"], "cvc5": ["cvc5", "--strings-exp", "--fp-exp"]}


@dataclass
class Contender:
    name: str
    solve: Callable[[Path, float], str]
    verdicts: list[str] = field(default_factory=list)
    costs: list[float] = field(default_factory=list)

    @property
    def solved(self) -> int:
        return sum(verdict in DECIDED for verdict in self.verdicts)

    @property
    def par2(self) -> float:
        return sum(self.costs)


def plain(name: str, command: Sequence[str]) -> Contender:
    def solve(query: Path, limit_s: float) -> str:
        try:
            done = subprocess.run(
                [*command, query], capture_output=True, timeout=limit_s, check=False
            )
        except subprocess.TimeoutExpired:
            return "unknown"
        return done.stdout.decode(errors="replace").partition("\n")[0]

    return Contender(name, solve)


def through(name: str, daemon: Daemon, cores: int) -> Contender:
    def solve(query: Path, limit_s: float) -> str:
        result = daemon.run(
            "solve", query, "--timeout", limit_s, "--cores", cores, "--no-cache", "--json"
        )
        return str(json.loads(result.stdout.partition("\n")[0])["verdict"])

    return Contender(name, solve)


def compete(contenders: Sequence[Contender], queries: Sequence[Path], limit_s: float) -> None:
    """Each is timed from outside, so vsel pays for its client and its planning."""
    for query in queries:
        for contender in contenders:
            started = time.monotonic()
            verdict = contender.solve(query, limit_s)
            wall_s = time.monotonic() - started
            if wall_s > limit_s:
                verdict = "unknown"
            contender.verdicts.append(verdict)
            contender.costs.append(wall_s if verdict in DECIDED else 2 * limit_s)


def count_wrong(contender: Contender, expected: Sequence[str]) -> int:
    return sum(
        got != right and {got, right} <= set(DECIDED)
        for got, right in zip(contender.verdicts, expected)
    )


def print_table(contenders: Sequence[Contender], expected: Sequence[str], best_par2: float) -> None:
    print(f"{'':28}{'solved':>8}{'wrong':>7}{'PAR-2':>9}{'to best solver':>16}")
    for contender in contenders:
        print(
            f"{contender.name:28}{contender.solved:>8}{count_wrong(contender, expected):>7}"
            f"{contender.par2:>9.1f}{contender.par2 / best_par2:>16.2f}"
        )
