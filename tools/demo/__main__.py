"""Solves, tunes, and then times vsel beside each solver on queries that it has not seen. Last, it
verifies a C program."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

from tools import compare
from tools.daemon import ROOT, Daemon, Word
from tools.demo.queries import FAMILIES, SITE_FAMILIES, Family

LIMIT_S = 1
TUNING_S = 60
TRAINING_EACH = 12
TEST_EACH = 3


def write_queries(
    folder: Path, families: list[Family], each: int, chance: Random
) -> dict[Path, str]:
    verdicts = {}
    for number in range(each):
        for family in families:
            path = folder / family.__name__ / f"{number}.smt2"
            path.parent.mkdir(parents=True, exist_ok=True)
            text, verdicts[path] = family(chance)
            path.write_text(text + "(check-sat)\n")
    return verdicts


def show(daemon: Daemon, *words: Word) -> None:
    """Prints a vselctl command and its output. An unknown verdict is no failure here."""
    print("\n$ vselctl", *words, flush=True)
    done = subprocess.run(
        daemon.command(*words), cwd=daemon.folder, stdout=subprocess.PIPE, text=True, check=False
    )
    print(done.stdout.rstrip(), flush=True)
    if done.returncode > 1:
        sys.exit(done.returncode)


def demonstrate(daemon: Daemon, untuned: Daemon) -> bool:
    chance = Random(0)
    write_queries(daemon.folder / "old", SITE_FAMILIES, TRAINING_EACH, chance)
    families = FAMILIES + SITE_FAMILIES
    test = write_queries(daemon.folder / "new", families, TEST_EACH, chance)
    samples = [path.relative_to(daemon.folder) for path in list(test)[: len(families)]]
    print(f"\nThe queries are of {len(families)} kinds, chosen because solvers differ on them.")
    show(daemon, "solve", *samples, "--timeout", LIMIT_S)

    print(f"\nNow vsel tunes for the last {len(SITE_FAMILIES)} kinds, on other queries of those.")
    show(daemon, "tune", "old", "--timeout", LIMIT_S, "--budget", TUNING_S)
    show(daemon, "evaluate", "--dataset", "tuned")
    show(daemon, "select", *samples[len(FAMILIES) :], "--cores", 1, "--timeout", LIMIT_S)

    print(
        f"\nTiming vsel and each solver on {len(test)} new queries, {LIMIT_S} s each ...",
        flush=True,
    )
    alone = [compare.alone(name, lambda _: compare.PLAIN_SOLVERS) for name in compare.PLAIN_SOLVERS]
    ours = [
        compare.through("vsel out of the box", untuned, 2),
        compare.through("vsel tuned", daemon, 2),
        compare.through("vsel tuned, one core", daemon, 1),
    ]
    compare.compete(alone + ours, list(test), LIMIT_S)
    scores = [compare.par2(contender, list(test.values()), LIMIT_S) for contender in alone + ours]
    compare.print_table(scores, compare.best_of(scores[: len(alone)]))
    print("\nPAR-2 is the total time in seconds, with twice the limit for each unsolved query.")

    shutil.copy(ROOT / "examples" / "ring.c", daemon.folder)
    show(daemon, "verify", "ring.c", "--property", "assertions,no-overflow,valid-memsafety")
    print("\nTry your own: build/vselctl solve FILE.smt2, or build/vselctl verify FILE.c")
    return not any(score.wrong for score in scores[len(alone) :])


with (
    tempfile.TemporaryDirectory() as scratch,
    Daemon(Path(scratch) / "tuned", quiet=True) as first,
    Daemon(Path(scratch) / "untuned", quiet=True) as second,
):
    sys.exit(0 if demonstrate(first, second) else "vsel gave a wrong verdict")
