"""vsel-smt beside Z3 itself, with the cache off: the same answers, and what they cost."""

import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from tools.bench.corpus import Corpus, read_rows
from tools.compare import DECIDED, verdicts_of
from tools.daemon import Daemon
from tools.talk import Talk

Z3_LIMIT_S = 10


def timed_verdicts(command: Sequence[str | Path], limit_s: float) -> tuple[list[str], float]:
    started = time.monotonic()
    return verdicts_of(command, limit_s), time.monotonic() - started


def report(what: str, ours_s: float, theirs_s: float, target: float) -> bool:
    ratio = ours_s / theirs_s
    print(f"{what}: {ours_s:.4g} s, Z3 {theirs_s:.4g} s: ratio {ratio:.2f}; target {target}")
    return ours_s <= target * theirs_s


def medians(rounds: int, *timers: Callable[[], float]) -> list[float]:
    return [
        statistics.median(each)
        for each in zip(*([timer() for timer in timers] for _ in range(rounds)))
    ]


def easy_session(daemon: Daemon) -> bool:
    def timed(command: Sequence[str]) -> float:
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

    ours_s, z3_s = medians(
        9, lambda: timed(daemon.stand_in("--no-cache")), lambda: timed(["z3", "-in"])
    )
    return report("A session of 1,000 easy checks", ours_s, z3_s, 1.25)


def run(corpus: Corpus, scratch: Path) -> bool:
    with Daemon(scratch) as daemon:
        return easy_session(daemon)


def run_tools(corpus: Corpus, scratch: Path) -> bool:
    """Every script of real tools that Z3 finishes."""
    folder = corpus.unpacked("smt-tools")
    finished = differing = several = 0
    ours_total_s = z3_total_s = 0.0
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
                several += 1
                ours_total_s += ours_s
                z3_total_s += z3_s
    print(f"Z3 finishes {finished} scripts in {Z3_LIMIT_S} s; vsel-smt falls short on {differing}")
    return (
        report(f"The {several} with several checks", ours_total_s, z3_total_s, 1) and not differing
    )
