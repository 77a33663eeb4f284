"""Competition queries across logics: collect on some, train, and solve others beside the rivals."""

import random
from contextlib import ExitStack
from pathlib import Path

from tools import compare
from tools.bench import entrants, rivals
from tools.bench.corpus import KEPT, Corpus, read_rows
from tools.bench.pages import publish, publish_scores, results_page
from tools.daemon import Daemon, Json

TRAINING, TEST = 1000, 200
LIMIT_S = 2.0
NEAR_VIRTUAL_BEST, REPLAY_TOLERANCE = 1.05, 0.1


def known_verdicts(folder: Path) -> dict[str, str]:
    return {
        row["query"]: verdict
        for row in read_rows(folder / "runs.csv")
        for verdict in (row["answer"], row["expected"])
        if verdict in compare.DECIDED
    }


def draw(corpus: Corpus, for_test: bool, count: int) -> list[Path]:
    """The profiles were tuned on the half that is trained on, so the other half is unseen."""
    folder = corpus.unpacked("smt-comp")
    rows = [row for row in read_rows(folder / "queries.csv") if (row["sha256"] >= "8") == for_test]
    random.Random(0).shuffle(rows)
    return [folder / "queries" / row["query"] for row in rows[: corpus.size(count)]]


def expected_of(corpus: Corpus, queries: list[Path]) -> list[str]:
    folder = corpus.unpacked("smt-comp")
    known = known_verdicts(folder)
    return [known.get(str(path.relative_to(folder / "queries")), "unknown") for path in queries]


def virtual_best(checks: list[Json], solvers: set[str]) -> list[float]:
    return [
        min(
            (run["wall_s"] for run in check["runs"] if run["trusted"] and run["solver"] in solvers),
            default=2 * LIMIT_S,
        )
        for check in checks
    ]


def solvers_in(checks: list[Json]) -> set[str]:
    return {run["solver"] for check in checks for run in check["runs"]}


def publish_variants(corpus: Corpus, checks: list[Json]) -> None:
    def gain(variant: str, beside: set[str]) -> str:
        with_it, without = (
            sum(virtual_best(checks, each)) for each in (beside | {variant}, beside)
        )
        return f"{100 * (1 - with_it / without):.1f}"

    rows: list[list[object]] = [
        [name, gain(name, set(compare.PLAIN_SOLVERS)), gain(name, set(rivals.SOLVERS))]
        for name in sorted(solvers_in(checks) - set(rivals.SOLVERS))
    ]
    headings = "Variant | Beside Z3 and cvc5 | Beside all four"
    publish(results_page(corpus), "variants", headings, rows)


def replay_agrees(live: compare.Score, training: str, test: str) -> bool:
    with Daemon(KEPT / "collected", quiet=True) as daemon:
        options = ["--dataset", training, "--test", test, "--cores", str(live.contender.cores)]
        (replayed,) = [s for s in daemon.ask("evaluate", *options) if s["method"] == "schedule"]
    ratio: float = live.total_s / replayed["par2"]
    print(f"{live.contender.name}, to its replay: {ratio:.2f}; target 0.9 to 1.1")
    return abs(ratio - 1) <= REPLAY_TOLERANCE


def beats_best(ours: compare.Score, best: compare.Score, ideal: list[float], most: float) -> bool:
    name = ours.contender.name
    by_far = compare.meets(f"{name}, to {best.contender.name}", ours.costs_s, best.costs_s, most)
    return by_far or compare.meets(
        "  or to the virtual best", ours.costs_s, ideal, NEAR_VIRTUAL_BEST
    )


def run(corpus: Corpus, scratch: Path) -> bool:
    training, test = draw(corpus, False, TRAINING), draw(corpus, True, TEST)
    old, new = f"training-{len(training)}", f"test-{len(test)}"
    print(f"{len(training)} queries to train on and {len(test)} others, {LIMIT_S} s each")
    publish_variants(corpus, entrants.collect(old, training, LIMIT_S))
    collected = {check["file"]: check for check in entrants.collect(new, test, LIMIT_S)}
    checks = [collected[str(path)] for path in test]

    commands = rivals.installed()
    with ExitStack() as running:
        daemons = entrants.Entrants(scratch, old, running)
        contenders = [
            *(compare.alone(name, lambda _: commands) for name in commands),
            rivals.raced(lambda _: commands, lambda _: 1, 2, "all raced"),
            rivals.jsi(scratch, lambda _: commands, 2),
            daemons.machsmt(),
            daemons.enter("vsel, one core", 1, method="schedule"),
            daemons.enter("vsel, two cores", 2, method="schedule"),
            daemons.enter("vsel, untrained", 2),
            daemons.enter("vsel, untrained, Z3 and cvc5", 2, rivals.NOT_IN_DEBIAN),
            rivals.raced(
                lambda _: rivals.without_yices(commands), lambda _: 1, 2, "raced, no Yices"
            ),
            daemons.enter("vsel, two cores, no Yices", 2, rivals.YICES, "schedule"),
            daemons.enter("vsel, untrained, no Yices", 2, rivals.YICES),
        ]
        compare.compete(contenders, test, LIMIT_S)

    expected = [
        check["verdict"] if known == "unknown" else known
        for known, check in zip(expected_of(corpus, test), checks)
    ]
    scores = [compare.par2(contender, expected, LIMIT_S) for contender in contenders]
    *alone, raced, jsi, _, one, two, untrained, bare, raced_three, three, untrained_three = scores
    best, ideal = compare.best_of(alone), virtual_best(checks, solvers_in(checks))
    publish_scores(corpus, "competition", "Solved | Wrong | PAR-2", scores, best)
    print(f"The virtual best, as collected: {compare.ratio_with_spread(ideal, best.costs_s)}")

    for ours, race in ((two, raced), (three, raced_three)):
        ratio = compare.ratio_with_spread(ours.costs_s, race.costs_s)
        print(f"{ours.contender.name}, to {race.contender.name}: {ratio}")
    cpu_ratio = two.contender.cpu_s / jsi.contender.cpu_s
    print(f"{two.contender.name}, to jsi's CPU time: {cpu_ratio:.3f}; target 0.7")
    better = compare.best_of([s for s in alone if s.contender.name in compare.PLAIN_SOLVERS])
    return all(
        [
            cpu_ratio <= 0.7,
            compare.meets(f"{two.contender.name}, to jsi", two.costs_s, jsi.costs_s, 1),
            beats_best(one, best, ideal, 0.8),
            beats_best(two, best, ideal, 0.65),
            compare.meets(
                f"{bare.contender.name}, to the better", bare.costs_s, better.costs_s, 0.85
            ),
            *(replay_agrees(each, old, new) for each in (one, two)),
            not any(each.wrong for each in (one, two, untrained, bare, three, untrained_three)),
        ]
    )
