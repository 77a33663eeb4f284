"""How many sat answers are checked, and that no false one gets through."""

import subprocess
from collections import Counter
from pathlib import Path

from tools import misreading
from tools.bench.corpus import Corpus, read_rows
from tools.daemon import PROGRAMS, Daemon, Json

QUERIES, LIMIT_S, LEAST_CHECKED = 10_000, 1, 0.9
CORPORA = ("smt-syntax", "smt-tools", "proofs", "smt-comp")


def run_misreading(_: Corpus, scratch: Path) -> bool:
    wrong, statuses = misreading.race(scratch, range(QUERIES))
    print(f"{QUERIES} unsatisfiable queries; {len(wrong)} were called sat", *wrong[:5], sep="\n")
    print(f"The misreader's runs: {dict(statuses.most_common())}")
    return not wrong and statuses["bad-model"] > QUERIES // 10


def may_be_sat(folder: Path) -> list[Path]:
    if folder.name == "proofs":  # the others are known to be unsat
        return sorted((folder / "stainless").rglob("*.smt2"))
    if folder.name != "smt-comp":
        return sorted(folder.rglob("*.smt2"))
    rows = read_rows(folder / "runs.csv")
    return sorted({folder / "queries" / row["query"] for row in rows if row["answer"] == "sat"})


def has_quantifier(path: str) -> bool:
    text = Path(path).read_bytes()
    return b"(forall" in text or b"(exists" in text


def solve_all(daemon: Daemon, paths: list[Path]) -> list[Json]:
    options = ["--json", "--no-cache", "--cores", "1", "--timeout", str(LIMIT_S)]
    batches = (paths[at : at + 1000] for at in range(0, len(paths), 1000))
    return [line for batch in batches for line in daemon.run("solve", *batch, *options).lines]


def run(corpus: Corpus, scratch: Path) -> bool:
    """A rejected model is listed, for a person to tell whose fault it is."""
    met = True
    for name in CORPORA:
        folder = corpus.unpacked(name)
        command = [f"{PROGRAMS}/tests/terms", "again", *map(str, folder.rglob("*.smt2"))]
        changed = subprocess.run(command, capture_output=True, check=True).stdout.decode().split()
        print(f"{name}: {len(changed)} of {len(command) - 2} files change when printed", *changed)

        with Daemon(scratch / name, quiet=True) as daemon:
            checks = solve_all(daemon, may_be_sat(folder))
        answers = [check for check in checks if check["verdict"] == "sat"]
        quantified = set(filter(has_quantifier, {check["file"] for check in answers}))
        how = Counter(check["checked"] for check in answers if check["file"] not in quantified)
        others = Counter(check["checked"] for check in answers if check["file"] in quantified)
        print(f"  sat without quantifiers: {dict(how)}; with: {dict(others)}")
        for check in checks:
            for each in check["runs"]:
                if each["status"] == "bad-model":
                    print(
                        f"  rejected: {each['solver']} on {Path(check['file']).relative_to(folder)}"
                    )
        met &= not changed and how["no"] <= (1 - LEAST_CHECKED) * how.total()
    return met
