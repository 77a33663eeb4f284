"""The queries and sessions of real tools: train on half of them, and answer the other half beside
the rivals."""

import functools
import random
from contextlib import ExitStack
from pathlib import Path

from tools import compare
from tools.bench import entrants, rivals
from tools.bench.corpus import Corpus, read_rows
from tools.bench.pages import publish_scores

LIMIT_S = 2.0


def total_time(
    contender: compare.Contender, checks: list[int], expected: list[list[str]]
) -> compare.Score:
    """A script costs the limit unless every check gets a reply, be it `unknown`, and none is wrong.
    `solved` counts the scripts with every check decided."""
    score = compare.Score(contender, [], 0, 0)
    for got, wall_s, count, right in zip(contender.verdicts, contender.times_s, checks, expected):
        wrong = any(map(compare.are_opposed, got, right))
        whole = len(got) >= count and not wrong
        score.costs_s.append(wall_s if whole else LIMIT_S)
        score.solved += whole and "unknown" not in got
        score.wrong += wrong
    return score


def run(corpus: Corpus, scratch: Path) -> bool:
    folder = corpus.unpacked("smt-tools")
    rows = {folder / row["file"]: row for row in read_rows(folder / "index.csv")}
    training, test = list(rows)[0::2], list(rows)[1::2]
    for half in (training, test):
        random.Random(0).shuffle(half)
        del half[corpus.size(len(half)) :]
    dataset = f"tools-{len(training)}"
    print(f"{len(training)} scripts to train on and {len(test)} others, {LIMIT_S} s each")
    entrants.collect(dataset, training, LIMIT_S)

    single, incremental = rivals.installed(), rivals.installed(incremental=True)

    def count_checks(script: Path) -> int:
        return int(rows[script]["check_sats"])

    @functools.cache
    def commands(script: Path) -> compare.Commands:
        several = count_checks(script) > 1 or "push" in rows[script]["uses"]
        return rivals.for_script(incremental if several else single, script)

    for script in test:  # so that nobody is timed reading it for this
        commands(script)
    with ExitStack() as running:
        daemons = entrants.Entrants(scratch, dataset, running)
        contenders = [
            *(compare.alone(name, commands) for name in single),
            rivals.raced(commands, count_checks, 2, "all raced"),
            rivals.raced(
                lambda script: rivals.without_yices(commands(script)),
                count_checks,
                2,
                "raced, no Yices",
            ),
            rivals.jsi(scratch, commands, 2),
            daemons.machsmt(),
            daemons.enter("vsel, untrained", 2),
            daemons.enter("vsel, trained", 2, method="schedule"),
            daemons.enter("vsel, untrained, no Yices", 2, rivals.YICES),
            daemons.enter("vsel, trained, no Yices", 2, rivals.YICES, "schedule"),
        ]
        compare.compete(contenders, test, LIMIT_S)

    checks = [count_checks(script) for script in test]
    scores = [total_time(each, checks, contenders[0].verdicts) for each in contenders]
    best = compare.best_of(scores[: len(single)])
    publish_scores(corpus, "real-tools", "Decided | Against Z3 | Total, s", scores, best)
    return all(
        [
            compare.meets(
                f"{ours.contender.name}, to {best.contender.name}", ours.costs_s, best.costs_s, 1
            )
            and not ours.wrong
            for ours in scores[-4:]
        ]
    )
