"""Kills of a worker or the broker, and partitions, while a daemon offloads real solvers' work."""

import contextlib
import itertools
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.bench.corpus import Corpus
from tools.bench.fleet import two_hosts
from tools.daemon import Daemon, wait_until
from tools.fleet import fleet_of, joined

KILLS, PARTITIONS, PARTITION_S = 100, 3, 6
BITS, BATCH = 14, 4


def factoring(chance: random.Random) -> tuple[str, list[str]]:
    """A session of two checks, with their verdicts by trial division."""
    script = (
        f"(set-logic QF_BV)(declare-const x (_ BitVec {BITS}))(declare-const y (_ BitVec {BITS}))"
    )
    product = f"(bvmul ((_ zero_extend {BITS}) x) ((_ zero_extend {BITS}) y))"
    verdicts = []
    for _ in range(2):
        number = chance.randrange(1 << 2 * BITS - 3, 1 << 2 * BITS - 2) | 1
        script += f"(push 1)(assert (= {product} (_ bv{number} {2 * BITS})))(check-sat)(pop 1)"
        factors = range((number >> BITS) + 1, 1 << BITS)
        verdicts.append("sat" if any(number % x == 0 for x in factors) else "unsat")
    return script, verdicts


def keep_asking(daemon: Daemon, scratch: Path, is_over: threading.Event) -> Counter[str]:
    chance, counts = random.Random(0), Counter[str]()
    while not is_over.is_set():
        expected = []
        for number in range(BATCH):
            script, verdicts = factoring(chance)
            (scratch / f"{number}.smt2").write_text(script)
            expected += [(str(scratch / f"{number}.smt2"), verdict) for verdict in verdicts]
        checks = daemon.run("solve", *sorted(scratch.glob("*.smt2")), "--json").lines
        counts["checks"] += len(expected)
        counts["BAD batches"] += [(check["file"], check["verdict"]) for check in checks] != expected
        counts["won on the worker"] += sum(
            run["host"] == "host2" and run["solver"] == check["solver"]
            for check in checks
            for run in check["runs"]
        )
    return counts


def runs_in(folder: Path) -> list[Path]:
    """Every solver works in a folder below its daemon's TMPDIR."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with contextlib.suppress(OSError):
            found += [link] * link.readlink().is_relative_to(folder)
    return found


def run(_: Corpus, scratch: Path) -> bool:
    chance, is_over, faults = random.Random(0), threading.Event(), Counter[str]()
    with (
        two_hosts(scratch, "waiting_solvers: 0\ncache_mib: 0") as (hosts, broker, asker, worker),
        ThreadPoolExecutor(1) as pool,
    ):
        asking = pool.submit(keep_asking, asker, scratch, is_over)
        kills = itertools.islice(itertools.cycle(["worker", "broker"]), KILLS)
        try:
            for fault in [*kills, *["partition"] * PARTITIONS]:
                time.sleep(chance.uniform(0, 0.3))
                wait_until(lambda: runs_in(worker.folder))
                if fault == "worker":
                    worker.process.kill()
                    worker.process.wait()
                    wait_until(lambda: not runs_in(worker.folder))
                    worker.start()
                elif fault == "broker":
                    broker.kill()
                    broker.start()
                else:
                    hosts.set_reachable(2, False)
                    time.sleep(PARTITION_S)
                    faults["runs left in a partition"] += len(runs_in(worker.folder))
                    hosts.set_reachable(2, True)
                faults[fault] += 1
                for daemon in (asker, worker):
                    joined(daemon)
        finally:
            is_over.set()
        counts = asking.result()
        time.sleep(1)
        left = len(runs_in(asker.folder) + runs_in(worker.folder))
        print(f"Faults: {dict(faults)}\nAnswers: {dict(counts)}\nSolvers left: {left}")
        print(fleet_of(asker))
    return not counts["BAD batches"] and not left and not faults["runs left in a partition"]
