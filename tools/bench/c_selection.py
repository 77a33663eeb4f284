"""How much of the gap in tasks solved the selector closes on recorded SV-COMP results."""

from collections import Counter
from pathlib import Path

from tools.bench.corpus import Corpus, read_rows
from tools.compare import DECIDED, SEEDS, percent_with_range
from tools.daemon import Daemon

YEARS = {"2018": "unreach-call", "2025": "no-data-race"}
TARGETS = {"random": 0.7, "grouped": 0}


def best_tool(rows: list[dict[str, str]]) -> tuple[str, int, int]:
    """In hindsight: its name, and its right and wrong answers."""
    answers = [row for row in rows if row["answer"] in DECIDED]
    right = Counter(row["tool"] for row in answers if row["answer"] == row["expected"])
    wrong = Counter(row["tool"] for row in answers if row["answer"] != row["expected"])
    ((tool, solved),) = right.most_common(1)
    return tool, solved, wrong[tool]


def compare_year(daemon: Daemon, year: str, rows: list[dict[str, str]]) -> bool:
    tool, solved, wrong = best_tool(rows)
    most = len({row["task"] for row in rows if row["answer"] == row["expected"]})
    print(f"{year}: {tool} solves {solved} with {wrong} wrong, and the virtual best {most}")
    met = True
    for split, target in TARGETS.items():
        options = ["--dataset", "sv", "--logic", YEARS[year], "--split", split]
        scores = [
            score
            for seed in SEEDS
            for score in daemon.ask("evaluate", *options, "--seed", seed)
            if score["method"] == "schedule"
        ]
        gaps = [(score["solved"] - solved) / (most - solved) for score in scores]
        wrongs = [score["wrong"] for score in scores]
        print(
            f"  {split:8} gap closed {percent_with_range(gaps)}, target {target:.0%}; "
            f"wrong {min(wrongs)} to {max(wrongs)}"
        )
        met &= min(gaps) >= target and max(wrongs) <= wrong
    return met


def run(corpus: Corpus, scratch: Path) -> bool:
    folder = corpus.unpacked("sv-comp")
    rows = read_rows(folder / "runs.csv")
    with Daemon(scratch) as daemon:
        daemon.ask("import", folder / "runs.csv", "--dataset", "sv")
        print(f"Mean (least to most) over {len(SEEDS)} seeds")
        return all([compare_year(daemon, y, [r for r in rows if r["year"] == y]) for y in YEARS])
