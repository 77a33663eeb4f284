"""What audits cost live requests: a daemon that always has some to run takes turns, request by
request, with one that has none. During the other's turn it is stopped, with its audits."""

import os
import random
import signal
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tools.bench.corpus import Corpus, read_rows
from tools.bench.trivial import TRIVIAL
from tools.compare import DECIDED, seconds
from tools.daemon import Daemon, children

PAIRS = 200
MOST_SLOWDOWN = 1.05
PAUSE_S = 0.15  # before each request: long enough for audits to have resumed


def auditing_below(pid: int) -> list[int]:
    with suppress(OSError):
        if os.getpriority(os.PRIO_PROCESS, pid) == 19:
            return [pid]
        return [found for child in children(pid) for found in auditing_below(child)]
    return []


@contextmanager
def stopped(daemon: Daemon) -> Iterator[None]:
    daemon.process.send_signal(signal.SIGSTOP)
    pids = auditing_below(daemon.process.pid)
    try:
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGSTOP)
        yield
    finally:
        for pid in [*pids, daemon.process.pid]:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGCONT)


def latency(daemon: Daemon, query: Path) -> float:
    time.sleep(PAUSE_S)
    return seconds(daemon.run, "solve", query, "--timeout", 1, "--no-cache")


def compare(name: str, queries: list[Path], hard: Path, busy: Daemon, quiet: Daemon) -> bool:
    without_s, with_s, audited = [], [], 0
    for query in queries:
        while not busy.ask("status")[0]["pending_audits"]:
            busy.ask("solve", hard, "--timeout", 3, "--no-cache")
        with stopped(busy):
            without_s.append(latency(quiet, query))
        with_s.append(latency(busy, query))
        audited += bool(auditing_below(busy.process.pid))
    ratio = statistics.median(with_s) / statistics.median(without_s)
    paired = statistics.median(one / other for one, other in zip(with_s, without_s))
    print(
        f"{name}: median {1000 * statistics.median(without_s):.1f} ms; {ratio:.3f} times that with "
        f"audits (pair by pair {paired:.3f}), which ran in {audited} of {len(queries)} turns; "
        f"target {MOST_SLOWDOWN}"
    )
    return ratio <= MOST_SLOWDOWN and audited > 0.9 * len(queries)


def run(corpus: Corpus, scratch: Path) -> bool:
    folder = corpus.unpacked("smt-comp") / "queries"
    rows = [row for row in read_rows(folder.parent / "runs.csv") if row["logic"] == "QF_LIA"]
    rows = [row for row in rows if row["solver"].startswith("z3")]
    hard = next(folder / row["query"] for row in rows if row["answer"] not in DECIDED)
    easy = [
        folder / r["query"] for r in rows if r["answer"] in DECIDED and float(r["wall_s"]) < 0.3
    ]
    trivial = scratch / "trivial.smt2"
    trivial.write_text(TRIVIAL)
    (scratch / "vseld.yaml").write_text("audit_cpu: 1000\nvet_solvers: false")
    with Daemon(scratch) as busy, Daemon(scratch / "quiet", quiet=True) as quiet:
        sample = random.Random(0).choices(easy, k=PAIRS)
        met = compare("Easy competition queries", sample, hard, busy, quiet)
        return compare("A trivial query", PAIRS * [trivial], hard, busy, quiet) and met
