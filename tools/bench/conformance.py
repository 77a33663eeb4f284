"""Every script of the corpus is read, and the conformance suite gets its expected verdicts."""

from collections import defaultdict
from pathlib import Path

from tools.bench.corpus import Corpus, read_rows
from tools.compare import DECIDED, are_opposed
from tools.daemon import Daemon

LIMIT_S = 10


def reads_all(corpus: Corpus, daemon: Daemon) -> bool:
    good = True
    for name in ("smt-syntax", "smt-tools", "smt-comp"):
        folder = corpus.unpacked(name)
        result = daemon.run("select", folder, "--json")
        total = len(list(folder.rglob("*.smt2")))
        print(f"{name}: {len(result.lines)} of {total} read and planned\n{result.stderr}", end="")
        good &= result.status == 0 and len(result.lines) == total
    return good


def solves_suite(corpus: Corpus, daemon: Daemon) -> bool:
    folder = corpus.unpacked("smt-syntax")
    verdicts = defaultdict(list)
    for line in daemon.run("solve", folder, "--timeout", LIMIT_S, "--json").lines:
        verdicts[Path(line["file"])].append(line["verdict"])

    wrong = lost = solvable = 0
    for row in read_rows(folder / "expected.csv"):
        ours = verdicts[folder / row["file"]]
        alone = [row[solver].split() for solver in ("z3_4_8_12", "cvc5_1_0_3")]
        decided = [each for each in alone if each and set(each) <= set(DECIDED)]
        is_wrong = any(map(are_opposed, ours, row["expected"].split()))
        is_lost = bool(decided) and ours not in decided
        if is_wrong or is_lost:
            print(f"{row['file']}: {ours}, but expected {row['expected']!r}, alone {alone}")
        wrong += is_wrong
        lost += is_lost
        solvable += bool(decided)
    print(f"smt-syntax: {wrong} wrong; {solvable - lost} of the {solvable} that Z3 or cvc5 solves")
    return not wrong and not lost


def run(corpus: Corpus, scratch: Path) -> bool:
    with Daemon(scratch) as daemon:
        return all([reads_all(corpus, daemon), solves_suite(corpus, daemon)])
