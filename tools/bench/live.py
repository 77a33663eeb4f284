"""The main job on real queries: collect on some, train, and solve others beside each solver."""

import random
import shutil
from pathlib import Path

from tools import compare
from tools.bench.corpus import Corpus, read_rows
from tools.daemon import Daemon, Json

QUERIES = 300
LIMIT_S = 2.0
ONE_CORE = ("taskset", "-c", "0")


def known_verdicts(folder: Path) -> dict[str, str]:
    return {
        row["query"]: verdict
        for row in read_rows(folder / "runs.csv")
        for verdict in (row["answer"], row["expected"])
        if verdict in compare.DECIDED
    }


def print_contributions(checks: list[Json]) -> None:
    """What the virtual best gains from each solver beside the two plain ones."""

    def virtual_best(solvers: set[str]) -> float:
        return sum(
            min(
                (
                    run["wall_s"]
                    for run in check["runs"]
                    if run["trusted"] and run["solver"] in solvers
                ),
                default=2 * LIMIT_S,
            )
            for check in checks
        )

    plain = set(compare.PLAIN_SOLVERS)
    everyone = {run["solver"] for check in checks for run in check["runs"]}
    print(f"Virtual best PAR-2 in training: {virtual_best(plain):.1f} with Z3 and cvc5")
    for solver in sorted(everyone - plain):
        print(f"  {virtual_best(plain | {solver}):.1f} with {solver} too")
    print(f"  {virtual_best(everyone):.1f} with all", flush=True)


def run(corpus: Corpus, scratch: Path) -> bool:
    folder = corpus.unpacked("smt-comp")
    rows = read_rows(folder / "queries.csv")
    # The profiles' variants were chosen on the first half too, so the second is unseen.
    chance = random.Random(0)
    training = chance.sample([row["query"] for row in rows if row["sha256"] < "8"], QUERIES)
    test = chance.sample([row["query"] for row in rows if row["sha256"] >= "8"], QUERIES)

    with Daemon(scratch / "two", ["--cores", 2], quiet=True) as daemon:
        usable = [line["solver"] for line in daemon.ask("solvers") if line["usable"]]
        print(f"{QUERIES} queries to train on and {QUERIES} others, {LIMIT_S} s each")
        print(f"Solvers: {' '.join(usable)}", flush=True)
        queries = [folder / "queries" / name for name in training]
        print_contributions(
            daemon.ask("collect", *queries, "--dataset", "sample", "--timeout", LIMIT_S)
        )
        daemon.ask("train", "--method", "schedule", "--dataset", "sample")
    shutil.copytree(scratch / "two" / "state", scratch / "one" / "state")

    with (
        Daemon(scratch / "one", ["--cores", 1], ONE_CORE, quiet=True) as one,
        Daemon(scratch / "two", ["--cores", 2], quiet=True) as two,
    ):
        alone = [compare.plain(name, words) for name, words in compare.PLAIN_SOLVERS.items()]
        ours = [
            compare.through("vsel, one core", one, 1),
            compare.through("vsel, two cores", two, 2),
        ]
        compare.compete(alone + ours, [folder / "queries" / name for name in test], LIMIT_S)

    known = known_verdicts(folder)
    expected = [known.get(name, "unknown") for name in test]
    best = min(contender.par2 for contender in alone)
    compare.print_table(alone + ours, expected, best)
    return all(each.par2 < best and not compare.count_wrong(each, expected) for each in ours)
