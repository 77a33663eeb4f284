"""Measures the published methods, and rewrites the tables of docs/comparison.md."""

from pathlib import Path

from tools.bench import c_live, selection
from tools.bench.corpus import Corpus
from tools.bench.pages import publish
from tools.daemon import ROOT, Daemon, Json, Word

PAGE = ROOT / "docs" / "comparison.md"

# Each paper's figures: accuracy on its test set, and for Li the mean F1 over the classes.
CAO = {
    "cao-svm": "76.0",
    "cao-bl:activation=relu": "74.6",
    "cao-bl:activation=sigmoid": "74.8",
    "cao-bl:activation=tanh": "75.1",
    "cao-mlp:activation=relu": "92.1",
    "cao-mlp:activation=sigmoid": "91.1",
    "cao-mlp:activation=tanh": "92.0",
    "cao-hybrid": "",
}
LI = {
    "li-tree": "84.0 / 73.8",
    "li-forest": "82.8 / 68.5",
    "li-knn": "81.8 / 67.7",
    "li-mlp": "73.2 / 63.1",
    "li-svm": "59.8 / 54.5",
}
# The gap closed on QF_Bitvec and on BMC, from the PAR-2 table in Sibyl's paper.
SIBYL = {"most-often-fastest": "0 / -37", "machsmt": "37 / -74", "medley-knn": "-298 / -955"}


def evaluate(daemon: Daemon, methods: list[str], *options: Word) -> dict[str, Json]:
    named = [word for method in methods for word in ("--method", method)]
    return {s["method"]: s for s in daemon.ask("evaluate", *named, *options)}


def percent(score: Json, *keys: str) -> str:
    return " / ".join(f"{100 * score[key]:.1f}" for key in keys if key in score)


def gap(score: Json) -> str:
    closed, low, high = (round(100 * score[f"gap_{key}"]) for key in ("closed", "low", "high"))
    return f"{closed} ({low} to {high})" if low != high else str(closed)


def tabulate_cao(daemon: Daemon, corpus: Corpus) -> None:
    daemon.ask("import", corpus.unpacked("sv-comp") / "runs.csv", "--dataset", "sv")
    paper = evaluate(daemon, list(CAO), "--split", "rows", "--dataset", "sv")
    grouped = evaluate(daemon, [*CAO, "schedule"], "--split", "grouped", "--dataset", "sv")
    publish(
        PAGE,
        "cao",
        "Method | Published accuracy | Split by run | Grouped | Training, s | Solved | Wrong",
        [
            [
                name,
                CAO.get(name, ""),
                percent(paper.get(name, {}), "accuracy"),
                percent(score, "accuracy"),
                f"{paper[name]['training_s']:.1f}" if name in paper else "",
                score["solved"],
                score["wrong"],
            ]
            for name, score in grouped.items()
        ],
    )


def tabulate_li(daemon: Daemon, runs: Path, tasks: Path) -> None:
    daemon.ask("import", runs, "--dataset", "esbmc", "--inputs", tasks)
    paper, grouped = (
        evaluate(daemon, [*LI, "schedule"], "--split", split, "--dataset", "esbmc", "--no-overhead")
        for split in ("random", "grouped")
    )
    publish(
        PAGE,
        "li",
        "Method | Published accuracy / F1 | Split by task | solved | Grouped | solved",
        [
            [name, LI.get(name, "")]
            + [
                cell
                for score in (paper[name], grouped[name])
                for cell in (percent(score, "accuracy", "f1"), score["solved"])
            ]
            for name in paper
        ],
    )


def tabulate_smt(daemon: Daemon, corpus: Corpus) -> None:
    selection.import_results(corpus, daemon)
    paper, grouped = (
        evaluate(
            daemon, ["all"], "--split", split, "--dataset", "smt-comp", *selection.LOGIC_OPTIONS
        )
        for split in ("random", "grouped")
    )
    publish(
        PAGE,
        "smt",
        "Method | Published gap closed | Split by query | solved | Grouped | solved",
        [
            [name, SIBYL.get(name, "")]
            + [
                cell
                for each in (paper, grouped)
                for cell in (gap(each[name]), each[name]["solved"])
            ]
            for name in paper
        ],
    )


def run(corpus: Corpus, scratch: Path) -> bool:
    tasks = corpus.unpacked("sv-comp")
    runs = tasks.parent / c_live.RUNS_FILE
    if not runs.exists():
        c_live.run(corpus, scratch)
    with Daemon(scratch / "tables") as daemon:
        if runs.exists():
            tabulate_li(daemon, runs, tasks)
        tabulate_cao(daemon, corpus)
        tabulate_smt(daemon, corpus)
    return runs.exists()
