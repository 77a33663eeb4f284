"""Which inputs the shipped selectors are made from, and which are kept for measuring them."""

import itertools
import math
import random
import re
import statistics
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from tools.bench import competition
from tools.bench.corpus import Corpus, read_rows
from tools.daemon import Daemon, Json

TEST_POOL = 600  # of competition queries, from which all of their tests are drawn

# By SMT-COMP's times. A query teaches nothing if every solver needs long. It teaches most if a
# typical one needs a while, and so more of those are drawn.
HOPELESS_S, TELLING_S, MORE_TELLING = 20, 1, 400

# Nothing of these is trained on. They were picked by SMT-COMP's results, for having many queries
# that some solver finds hard and another easy.
UNSEEN_FAMILIES = {
    "nec-smt": ["nec-smt"],
    "rings": ["rings", "rings_preprocessed"],
    "zankl": ["zankl"],
    "full_str_int": ["2019-full_str_int"],
    "AProVE": ["AProVE"],
    "scheduling": ["scheduling"],
}

# What the names of a tool's queries have in common if they are of one piece of source code.
SOURCES = {"spark": r"(.*\.ad[bs]_\d+)_.*", "dafny/unstable": r"d_[^-]*-(.*?)\.dfy.*"}


def halves(paths: Sequence[Path], groups: Sequence[object]) -> tuple[list[Path], list[Path]]:
    """For training and for testing. Each group stays whole."""
    sides = [zlib.crc32(str(group).encode()) % 2 for group in groups]
    training, test = ([p for p, side in zip(paths, sides) if side == each] for each in (0, 1))
    return training, test


def proofs(corpus: Corpus, tool: str) -> tuple[list[Path], list[Path]]:
    paths = sorted((corpus.unpacked("proofs") / tool).rglob("*.smt2"))
    return halves(paths, [re.sub(SOURCES[tool], r"\1", path.name) for path in paths])


def tools(corpus: Corpus) -> tuple[list[Path], list[Path]]:
    folder = corpus.unpacked("smt-tools")
    paths = [folder / row["file"] for row in read_rows(folder / "index.csv")]
    return paths[0::2], paths[1::2]


def family(corpus: Corpus, name: str) -> list[Path]:
    folder = corpus.unpacked("smt-comp")
    rows = read_rows(folder / "queries.csv")
    return [folder / "queries" / r["query"] for r in rows if r["family"] in UNSEEN_FAMILIES[name]]


def c_program(task: Path) -> tuple[str, str]:
    """Tasks of one folder whose names begin with the same word are variants of one program."""
    return task.parent.name, re.sub(r"^([^a-z]*[a-z]*).*", r"\1", task.name.lower())


def c_tasks(corpus: Corpus, for_test: bool, checked: str) -> dict[Path, str]:
    """Those with that property, in random order, with their verdicts. For training, a variant of
    each program comes before a second of any."""
    folder = corpus.unpacked("sv-comp")
    rows = [row for row in read_rows(folder / "tasks.csv") if row["property"] == checked]
    random.Random(0).shuffle(rows)
    verdicts = {folder / row["task"]: row["expected"] for row in rows}
    tasks = halves(list(verdicts), list(map(c_program, verdicts)))[for_test]
    if not for_test:
        counters = defaultdict[tuple[str, str], Iterator[int]](itertools.count)
        tasks.sort(key=lambda task: next(counters[c_program(task)]))
    return {task: verdicts[task] for task in tasks}


def features_of(daemon: Daemon, paths: Sequence[Path]) -> dict[Path, Json]:
    """Leaves out a script that has none."""
    return {Path(line["file"]): line for line in daemon.run("features", "--json", *paths).lines}


def twin_key(line: Json) -> tuple[object, ...]:
    """Near twins have one logic, and all their features are within about a fifth of each other."""
    return line["logic"], *(int(4 * math.log2(1 + abs(v))) for v in line["features"].values())


def competition_times(corpus: Corpus) -> dict[Path, list[float]]:
    folder, times = corpus.unpacked("smt-comp"), defaultdict(list)
    for row in read_rows(folder / "runs.csv"):
        solved = row["answer"] in ("sat", "unsat")
        times[folder / "queries" / row["query"]].append(
            float(row["wall_s"]) if solved else math.inf
        )
    return times


def competition_training(corpus: Corpus) -> list[Path]:
    times = competition_times(corpus)
    unseen = {path for name in UNSEEN_FAMILIES for path in family(corpus, name)}
    half = competition.draw(corpus, False, len(times))
    first, rest = (
        [path for path in part if path not in unseen and min(times[path]) < HOPELESS_S]
        for part in (half[: competition.TRAINING], half[competition.TRAINING :])
    )
    return first + [p for p in rest if statistics.median(times[p]) > TELLING_S][:MORE_TELLING]


def training(corpus: Corpus, daemon: Daemon) -> dict[Path, Json]:
    """With their features. None is a near twin of a test query."""
    pairs = [(competition_training(corpus), competition.draw(corpus, True, TEST_POOL))]
    pairs += [tools(corpus), *(proofs(corpus, tool) for tool in SOURCES)]
    kept: dict[Path, Json] = {}
    for paths, tests in pairs:
        taken = set(map(twin_key, features_of(daemon, tests).values()))
        kept |= {p: f for p, f in features_of(daemon, paths).items() if twin_key(f) not in taken}
    return kept
