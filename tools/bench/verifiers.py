"""C tasks: the untrained portfolio beside each verifier and variant. Those run through a daemon
too, which gives it the task in its own terms and holds its verdict to the same rules."""

import random
from contextlib import ExitStack
from pathlib import Path

from tools import compare
from tools.bench import entrants
from tools.bench.corpus import Corpus, read_rows
from tools.bench.pages import publish_scores
from tools.daemon import Daemon

TASKS, LIMIT_S = 60, 2.0


def verifying(name: str, daemon: Daemon, cores: int, *options: str) -> compare.Contender:
    def answer(task: Path, limit_s: float) -> list[str]:
        asked = ["--property", "unreach-call", "--timeout", str(limit_s), "--no-cache", "--json"]
        return daemon.run("verify", task, *asked, *options).verdicts

    return compare.Contender(name, answer, cores, daemon)


def run(corpus: Corpus, scratch: Path) -> bool:
    folder = corpus.unpacked("sv-comp")
    rows = [row for row in read_rows(folder / "tasks.csv") if row["property"] == "unreach-call"]
    rows = random.Random(0).sample(rows, corpus.size(TASKS))
    with ExitStack() as running:
        daemons = entrants.Entrants(scratch, "", running)
        ours = [
            verifying(name, daemons.start(name, cores, (), ""), cores)
            for name, cores in [("vsel, one core", 1), ("vsel, two cores", 2)]
        ]
        assert ours[0].daemon
        solvers = ours[0].daemon.ask("solvers")
        alone = [
            verifying(name, daemons.start(name, 1, (), ""), 1, "--solver", name)
            for name in (s["solver"] for s in solvers if s["usable"] and s["kind"] == "c")
        ]
        if not alone:
            print("No verifier is installed")
            return False
        compare.compete(alone + ours, [folder / row["task"] for row in rows], LIMIT_S)

    print(f"{len(rows)} tasks, {LIMIT_S} s each")
    expected = [row["expected"] for row in rows]
    scores = [compare.par2(contender, expected, LIMIT_S) for contender in alone + ours]
    best = compare.best_of(scores[: len(alone)])
    publish_scores(corpus, "verifiers", "Solved | Wrong | PAR-2", scores, best)
    faster = compare.meets("vsel, two cores, to the best", scores[-1].costs_s, best.costs_s, 1)
    return faster and not any(score.wrong for score in scores)
