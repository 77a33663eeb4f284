"""Makes the selectors that come with vsel, and so its portfolio. An interrupted run resumes."""

import argparse
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from tools import compare
from tools.bench import split
from tools.bench.corpus import KEPT, Corpus
from tools.daemon import ROOT, Daemon

DATASET = "shipped"
LIMIT_S = 2
METHOD = "schedule:trees=40,pool=40,portable=yes"
SELECTORS = ROOT / "config" / "selectors"

# From the same runs, to measure what the features add.
FIXED_SCHEDULE = ROOT / "tools" / "bench" / "fixed.selector"
FIXED_METHOD = "fixed-schedule:pool=40,portable=yes"

# Each query is tuned for in the first group whose pattern matches its logic and path. The seconds
# of tuning follow the number of slow queries.
GROUPS = {
    "Dafny and the like": (r".*/(dafny|boogie|fstar).*", 200),
    "SPARK": (r".*/proofs/spark/.*", 240),
    "quantifiers": (r"(?!QF_).*", 600),
    "floats": (r"\w*FP.*", 200),
    "strings": (r"QF_S.*", 360),
    "bit-vectors": (r"\w*BV.*", 180),
    "nonlinear": (r"\w*N.*", 660),
    "linear": (r".*", 720),
}

# For each property, the number of C tasks and the seconds of tuning.
PROPERTIES = {
    "unreach-call": (120, 300),
    "no-overflow": (35, 0),
    "valid-memsafety": (30, 0),
    "termination": (25, 0),
    "no-data-race": (15, 0),
}


def grouped(corpus: Corpus, daemon: Daemon) -> dict[str, list[Path]]:
    groups = defaultdict(list)
    for path, line in split.training(corpus, daemon).items():
        text = f"{line['logic']} {path}"
        groups[next(g for g, (at, _) in GROUPS.items() if re.fullmatch(at, text))].append(path)
    return groups


def collect(daemon: Daemon, paths: Sequence[Path], *options: str) -> None:
    daemon.ask("model", "promote", "none")
    daemon.run("collect", *paths, "--dataset", DATASET, "--timeout", LIMIT_S, *options)


def tune(daemon: Daemon, group: str, paths: Sequence[Path], budget_s: float, *options: str) -> None:
    """A selector that has been trained on these inputs would be an unfair rival."""
    if budget_s:
        daemon.ask("model", "promote", "none")
        done = daemon.run("tune", *paths, "--timeout", LIMIT_S, "--budget", budget_s, *options)
        print(f"== {group}, {len(paths)} inputs\n{done.stdout}{done.stderr}", flush=True)


def export(daemon: Daemon, method: str, path: Path) -> None:
    (trained,) = daemon.ask("train", "--method", method)
    path.unlink(missing_ok=True)
    daemon.ask("model", "export", trained["model"], path)
    print(f"{path}: {trained['instances']} inputs, {path.stat().st_size} bytes")


def make_smt(daemon: Daemon, corpus: Corpus, effort: float) -> None:
    groups = grouped(corpus, daemon)
    collect(daemon, [path for paths in groups.values() for path in paths])
    for group, paths in groups.items():
        tune(daemon, group, paths, effort * GROUPS[group][1])
    export(daemon, METHOD, SELECTORS / "smt.selector")
    export(daemon, FIXED_METHOD, FIXED_SCHEDULE)


def make_c(daemon: Daemon, corpus: Corpus, effort: float) -> None:
    for checked, (count, budget_s) in PROPERTIES.items():
        tasks = list(split.c_tasks(corpus, False, checked))[:count]
        collect(daemon, tasks, "--property", checked)
        tune(daemon, checked, tasks, effort * budget_s, "--property", checked)
    export(daemon, METHOD, SELECTORS / "c.selector")


KINDS = {"smt": make_smt, "c": make_c}


def start(kind: str) -> Daemon:
    folder = KEPT / "shipped" / kind
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "vseld.yaml").write_text("builtin_selector: false\n")
    with compare.on_cores(2):
        return Daemon(folder, quiet=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev selector", description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that holds data/")
    parser.add_argument("--only", choices=KINDS, help="make only the selector of that kind")
    parser.add_argument("--effort", type=float, default=1, help="a factor on the time for tuning")
    arguments = parser.parse_args()
    for kind in [arguments.only] if arguments.only else KINDS:
        with start(kind) as daemon:
            KINDS[kind](daemon, Corpus(arguments.corpus.resolve(), quick=False), arguments.effort)


if __name__ == "__main__":
    main()
