"""What a portfolio of a hundred configurations costs the daemon for each query."""

import random
import statistics
import time
from contextlib import ExitStack
from pathlib import Path

from tools import compare
from tools.bench import competition, selection, split
from tools.bench.corpus import Corpus
from tools.daemon import ROOT, Daemon

CONFIGURATIONS, TRAINING, QUERIES = 100, 300, 100
LOGIC, EASY_S, LIMIT_S, TARGET_MS = "QF_LIA", 0.2, 2, 1
SMALL_BYTES = 100_000  # larger training queries would only make the import slow


def start(running: ExitStack, folder: Path, names: list[str]) -> Daemon:
    """With Z3's own profile, and one variant for each name."""
    variants = "".join(
        f"  - {{name: {name}, flags: smt.random_seed={seed}}}\n" for seed, name in enumerate(names)
    )
    profile = (ROOT / "config" / "solvers" / "z3.yaml").read_text()
    (folder / "solvers").mkdir(parents=True)
    (folder / "solvers" / "z3.yaml").write_text(
        profile.replace("variants:\n", f"variants:\n{variants}")
    )
    (folder / "vseld.yaml").write_text("builtin_solvers: false\nsolvers_off: z3-*\n")
    return running.enter_context(Daemon(folder, ["--cores", 2], quiet=True))


def train(daemon: Daemon, names: list[str], folder: Path, queries: list[Path]) -> None:
    """The times are drawn at random, so that every configuration is worth planning for."""
    chance = random.Random(0)
    rows = []
    for path in queries:
        for name in names:
            wall_s = min(chance.lognormvariate(0.5, 1.5), LIMIT_S)
            row = {"query": str(path.relative_to(folder)), "family": "", "solver": name}
            row["answer"] = "sat" if wall_s < LIMIT_S else "timeout"
            rows.append(row | {"wall_s": str(wall_s), "timeout_s": str(LIMIT_S)})
    selection.import_rows(daemon, rows, "drawn", folder)
    maps = [word for name in names for word in ("--map", f"{name}={name}")]
    daemon.ask("train", "--method", "schedule", "--dataset", "drawn", *maps)


def cpu_ms(daemon: Daemon) -> float:
    """Of all its threads, and of none of its solvers."""
    threads = Path(f"/proc/{daemon.process.pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e6


def cost_ms(daemon: Daemon, query: Path) -> float:
    """A plan may still be in the making when the answer comes."""
    before_ms = cpu_ms(daemon)
    compare.through("vsel", daemon, 2).answer(query, LIMIT_S)
    time.sleep(compare.PAUSE_S)
    return cpu_ms(daemon) - before_ms


def choice_ms(daemon: Daemon, query: Path) -> float:
    (plan,) = daemon.ask("select", query, "--cores", 2, "--timeout", LIMIT_S)
    return float(1000 * plan["overhead_s"])


def added_ms(what: str, pairs: list[list[float]]) -> float:
    wide, narrow = (statistics.median(each) for each in zip(*pairs))
    added = statistics.median(many - few for many, few in pairs)
    print(f"{what}: {wide:.2f} ms with {CONFIGURATIONS}, {narrow:.2f} with 2; {added:.2f} added")
    return added


def run(corpus: Corpus, scratch: Path) -> bool:
    folder, times = corpus.unpacked("smt-comp") / "queries", split.competition_times(corpus)
    training, test = (
        [path for path in competition.draw(corpus, side, len(times)) if LOGIC in path.parts]
        for side in (False, True)
    )
    easy = [path for path in test if statistics.median(times[path]) < EASY_S][:QUERIES]
    small = [path for path in training if path.stat().st_size < SMALL_BYTES][:TRAINING]
    with ExitStack() as running:
        daemons = []
        for count in (CONFIGURATIONS, 2):
            names = [f"seed{number}" for number in range(count)]
            daemons.append(start(running, scratch / str(count), names))
            train(daemons[-1], names, folder, small)
        choices, costs = (
            [[measure(daemon, query) for daemon in daemons] for query in easy]
            for measure in (choice_ms, cost_ms)
        )
    print(f"Medians over {len(easy)} queries; target {TARGET_MS} ms added to the first")
    met = added_ms("Features, eligibility and a plan", choices) < TARGET_MS
    added_ms("All the daemon's CPU time, with starting further solvers", costs)
    return met
