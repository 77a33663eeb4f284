"""What tuning gains on families of which the shipped selector has seen nothing."""

import itertools
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from tools import compare
from tools.bench import competition, portfolio, split
from tools.bench.corpus import Corpus
from tools.daemon import Daemon

LIMIT_S, BUDGET_S, SERVING_S = 2, 300, 1800


def gain(
    corpus: Corpus, scratch: Path, family: str, teach: Callable[[Daemon, Sequence[Path]], None]
) -> float:
    """The PAR-2 on one half after learning from the other, to that without. It is infinite after a
    wrong verdict."""
    scratch.mkdir()
    with compare.on_cores(2), Daemon(scratch / "tuned") as daemon:
        features = split.features_of(daemon, split.family(corpus, family))
        seen, unseen = split.halves(list(features), list(map(split.twin_key, features.values())))
        teach(daemon, seen)
    with ExitStack() as running, compare.on_cores(2):
        tuned = running.enter_context(Daemon(scratch / "tuned", quiet=True))
        pair = [
            compare.through("tuned", tuned, 2),
            portfolio.enter(running, scratch, "untuned", 2),
        ]
        compare.compete(pair, unseen, LIMIT_S)
    expected = portfolio.agreed_verdicts(pair, competition.expected_of(corpus, unseen))
    after, before = (compare.par2(contender, expected, LIMIT_S) for contender in pair)
    print(
        f"{family}: of {len(unseen)}, {after.solved} solved to {before.solved};"
        f" PAR-2 {compare.ratio_with_spread(after.costs_s, before.costs_s)}",
        flush=True,
    )
    return float("inf") if after.wrong or before.wrong else after.total_s / before.total_s


def tune(daemon: Daemon, queries: Sequence[Path]) -> None:
    print(daemon.run("tune", *queries, "--timeout", LIMIT_S, "--budget", BUDGET_S).stdout, end="")


def serve(daemon: Daemon, queries: Sequence[Path]) -> None:
    """After each round of the queries, the daemon is idle for as long as that has taken."""
    ends_s = time.monotonic() + SERVING_S
    while time.monotonic() < ends_s:
        started_s = time.monotonic()
        for path in itertools.takewhile(lambda _: time.monotonic() < ends_s, queries):
            daemon.run("solve", path, "--timeout", LIMIT_S, "--no-cache")
        time.sleep(max(min(time.monotonic() - started_s, ends_s - time.monotonic()), 0))
    print(*(line for line in daemon.log.read_text().splitlines() if "tuned" in line), sep="\n")


def run(corpus: Corpus, scratch: Path) -> bool:
    ratios = [gain(corpus, scratch / family, family, tune) for family in split.UNSEEN_FAMILIES]
    good = sum(ratio <= 0.75 for ratio in ratios)
    print(f"At most 0.75: {good} of {len(ratios)}; the worst is {max(ratios):.2f}, for 1.1")
    return 2 * good > len(ratios) and max(ratios) <= 1.1


def run_unattended(corpus: Corpus, scratch: Path) -> bool:
    family = next(iter(split.UNSEEN_FAMILIES))
    return gain(corpus, scratch / family, family, serve) <= 0.85
