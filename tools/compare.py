"""Times contenders on the same inputs and cores, taking turns input by input."""

from __future__ import annotations

import os
import random
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from tools.daemon import Daemon, Word, children_cpu_s

Commands = dict[str, list[str]]

DECIDED = ("sat", "unsat", "true", "false")
RESAMPLES = 1000
SEEDS = range(5)
ONE_CORE = ("taskset", "-c", "0")  # before a command
PAUSE_S = 0.03  # before each turn, for a daemon to end its losers and start waiting solvers

# Without these flags cvc5 rejects many string and floating-point queries.
PLAIN_SOLVERS = {"z3": ["z3"], "cvc5": ["cvc5", "--strings-exp", "--fp-exp"]}


@dataclass
class Contender:
    name: str
    answer: Callable[[Path, float], list[str]]  # the verdicts on an input, within a limit
    cores: int = 1
    daemon: Daemon | None = None  # that works for it alone
    verdicts: list[list[str]] = field(default_factory=list)
    times_s: list[float] = field(default_factory=list)
    clients_cpu_s: float = 0
    tidy: Callable[[], object] | None = None  # after each input, outside the timing

    @property
    def cpu_s(self) -> float:
        """Its daemon's part is known once that has stopped."""
        return self.clients_cpu_s + (self.daemon.cpu_s if self.daemon else 0)


@dataclass
class Score:
    contender: Contender
    costs_s: list[float]
    solved: int
    wrong: int

    @property
    def total_s(self) -> float:
        return sum(self.costs_s)


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Holds for whatever is started meanwhile, to its end."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def seconds(work: Callable[..., object], *arguments: object, **keywords: object) -> float:
    started = time.monotonic()
    work(*arguments, **keywords)
    return time.monotonic() - started


def verdicts_in(output: bytes) -> list[str]:
    lines = output.decode(errors="replace").split("\n")
    return [line for line in lines if line in (*DECIDED, "unknown")]


def verdicts_of(command: Sequence[Word], limit_s: float) -> list[str]:
    try:
        words = [str(word) for word in command]
        return verdicts_in(subprocess.run(words, capture_output=True, timeout=limit_s).stdout)
    except subprocess.TimeoutExpired:
        return []


def alone(name: str, commands: Callable[[Path], Commands]) -> Contender:
    """That solver, with the command line that each input needs."""
    return Contender(
        name, lambda path, limit_s: verdicts_of([*commands(path)[name], path], limit_s)
    )


def through(name: str, daemon: Daemon, cores: int) -> Contender:
    def answer(query: Path, limit_s: float) -> list[str]:
        command = daemon.stand_in("--no-cache", "--cores", cores, f"-T:{limit_s}", query)
        return verdicts_of(command, limit_s)

    return Contender(name, answer, cores, daemon)


def compete(contenders: Sequence[Contender], inputs: Sequence[Path], limit_s: float) -> None:
    """Each is timed from outside, so vsel pays for its client and its planning."""
    chance = random.Random(0)
    for path in inputs:
        for contender in chance.sample(contenders, len(contenders)):
            time.sleep(PAUSE_S)
            with on_cores(contender.cores):
                cpu_s, started = children_cpu_s(), time.monotonic()
                verdicts = contender.answer(path, limit_s)
                wall_s = time.monotonic() - started
            contender.clients_cpu_s += children_cpu_s() - cpu_s
            contender.verdicts.append(verdicts if wall_s <= limit_s else [])
            contender.times_s.append(wall_s)
            if contender.tidy:
                contender.tidy()


def are_opposed(one: str, other: str) -> bool:
    return one != other and {one, other} <= set(DECIDED)


def par2(contender: Contender, expected: Sequence[str], limit_s: float) -> Score:
    """Of inputs with one check each. A wrong verdict solves nothing."""
    score = Score(contender, [], 0, 0)
    for verdicts, wall_s, right in zip(contender.verdicts, contender.times_s, expected):
        verdict = verdicts[0] if verdicts else "unknown"
        wrong = are_opposed(verdict, right)
        solved = verdict in DECIDED and not wrong
        score.costs_s.append(wall_s if solved else 2 * limit_s)
        score.solved += solved
        score.wrong += wrong
    return score


def best_of(scores: Sequence[Score]) -> Score:
    return min(scores, key=lambda score: score.total_s)


def ratio_with_spread(ours: Sequence[float], theirs: Sequence[float]) -> str:
    """Of two sums over the same inputs, with the 95% interval from resampling those."""
    chance = random.Random(0)
    ratios = []
    for _ in range(RESAMPLES):
        drawn = chance.choices(range(len(ours)), k=len(ours))
        ratios.append(sum(ours[i] for i in drawn) / sum(theirs[i] for i in drawn))
    low, *_, high = statistics.quantiles(ratios, n=40)
    return f"{sum(ours) / sum(theirs):.2f} ({low:.2f} to {high:.2f})"


def percent_with_range(parts: Sequence[float], digits: int = 1) -> str:
    mean, least, most = (
        f"{100 * part:.{digits}f}" for part in (statistics.mean(parts), min(parts), max(parts))
    )
    return f"{mean} ({least} to {most})"


def meets(what: str, ours: Sequence[float], theirs: Sequence[float], target: float) -> bool:
    met = sum(ours) <= target * sum(theirs)
    print(f"{what}: {ratio_with_spread(ours, theirs)}; target {target}{'' if met else ': MISSED'}")
    return met


def print_table(scores: Sequence[Score], best: Score) -> None:
    print(f"{'':28}{'solved':>8}{'wrong':>7}{'PAR-2':>9}  to {best.contender.name}")
    for score in scores:
        print(
            f"{score.contender.name:28}{score.solved:>8}{score.wrong:>7}{score.total_s:>9.1f}"
            f"  {ratio_with_spread(score.costs_s, best.costs_s)}"
        )
