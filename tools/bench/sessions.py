"""vsel-smt beside Z3 itself, with the cache off: the same answers, and what they cost."""

import time
from collections.abc import Sequence
from pathlib import Path

from tools.bench.corpus import Corpus, read_rows
from tools.compare import DECIDED, PAUSE_S, meets, verdicts_of
from tools.daemon import Daemon
from tools.talk import Talk

Z3_LIMIT_S = 10
ROUNDS = 25


def timed_verdicts(command: Sequence[str | Path], limit_s: float) -> tuple[list[str], float]:
    started = time.monotonic()
    return verdicts_of(command, limit_s), time.monotonic() - started


def easy_session(daemon: Daemon) -> bool:
    def timed(command: Sequence[str]) -> float:
        time.sleep(PAUSE_S)
        started = time.monotonic()
        with Talk(command) as talk:
            talk.send(
                "(set-logic QF_LIA)(declare-const x Int)(declare-const y Int)(assert (< 0 x y))"
            )
            for i in range(1000):
                talk.send(f"(push 1)(assert (< (+ x y) {i % 7 + i // 7 * (i % 2)}))(check-sat)")
                if talk.line().strip() not in DECIDED:
                    raise RuntimeError(f"{command[0]} gave no verdict")
                talk.send("(pop 1)")
        return time.monotonic() - started

    commands = daemon.stand_in("--no-cache"), ["z3", "-in"]
    ours_s, z3_s = zip(*([timed(each) for each in commands] for _ in range(ROUNDS)))
    return meets("A session of 1,000 easy checks, to Z3", ours_s, z3_s, 1.25)


def run(corpus: Corpus, scratch: Path) -> bool:
    with Daemon(scratch) as daemon:
        return easy_session(daemon)


def run_tools(corpus: Corpus, scratch: Path) -> bool:
    """Every script of real tools that Z3 finishes."""
    folder = corpus.unpacked("smt-tools")
    finished = differing = 0
    several = []
    with Daemon(scratch) as daemon:
        for row in read_rows(folder / "index.csv"):
            theirs, z3_s = timed_verdicts(["z3", folder / row["file"]], Z3_LIMIT_S)
            if z3_s >= Z3_LIMIT_S:
                continue
            ours, ours_s = timed_verdicts(
                daemon.stand_in("--no-cache", folder / row["file"]), 10 * Z3_LIMIT_S
            )
            finished += 1
            if len(ours) != len(theirs) or any(
                b in DECIDED and a != b for a, b in zip(ours, theirs)
            ):
                print(f"{row['file']}: {ours[:9]}, but Z3 {theirs[:9]}", flush=True)
                differing += 1
            if int(row["check_sats"]) > 1:
                several.append((ours_s, z3_s))
    print(f"Z3 finishes {finished} scripts in {Z3_LIMIT_S} s; vsel-smt falls short on {differing}")
    with_ours, with_z3 = zip(*several)
    what = f"The {len(several)} with several checks, to Z3"
    return meets(what, with_ours, with_z3, 1) and not differing
