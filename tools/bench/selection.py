"""How much of the gap the selector closes on recorded SMT-COMP results."""

import csv
from pathlib import Path

from tools.bench.corpus import Corpus, read_rows
from tools.compare import SEEDS, percent_with_range
from tools.daemon import Daemon

LOGICS = ("QF_LIA", "QF_SLIA", "QF_FP", "QF_LRA", "QF_NRA", "QF_NIA")
LOGIC_OPTIONS = [word for logic in LOGICS for word in ("--logic", logic)]

# Families that differ only in name or in constants count as one.
SAME_FAMILY = {
    "dillig": "CAV_2009_benchmarks",
    "slacks": "CAV_2009_benchmarks",
    "20180326-Bromberger": "CAV_2009_benchmarks",
    "rings_preprocessed": "rings",
    "tropical-matrix": "arctic-matrix",
}

TARGETS = {("random", 1): 0.78, ("random", 2): 0.90, ("grouped", 1): 0.80, ("grouped", 2): 0.75}


def import_rows(daemon: Daemon, rows: list[dict[str, str]], dataset: str, inputs: Path) -> None:
    path = daemon.folder / "runs.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        for row in rows:
            writer.writerow({**row, "family": SAME_FAMILY.get(row["family"], row["family"])})
    daemon.ask("import", path, "--dataset", dataset, "--inputs", inputs)


def import_results(corpus: Corpus, daemon: Daemon) -> None:
    folder = corpus.unpacked("smt-comp")
    import_rows(daemon, read_rows(folder / "runs.csv"), "smt-comp", folder / "queries")


def run(corpus: Corpus, scratch: Path) -> bool:
    met = True
    with Daemon(scratch) as daemon:
        import_results(corpus, daemon)
        print(f"Gap closed, in percent: mean (least to most) over {len(SEEDS)} seeds")
        for (split, cores), target in TARGETS.items():
            gaps: dict[str, list[float]] = {"fixed-schedule": [], "schedule": []}
            for seed in SEEDS:
                for score in daemon.ask(
                    "evaluate",
                    "--dataset",
                    "smt-comp",
                    *LOGIC_OPTIONS,
                    "--split",
                    split,
                    "--cores",
                    cores,
                    "--seed",
                    seed,
                ):
                    gaps.get(score["method"], []).append(score["gap_closed"])
            cells = [f"{method} {percent_with_range(each)}" for method, each in gaps.items()]
            print(f"{split:8} {cores} core(s): {', '.join(cells)}; target {target:.0%}", flush=True)
            met &= min(gaps["schedule"]) >= target
    return met
