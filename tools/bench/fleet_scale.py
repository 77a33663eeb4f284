"""Fifty daemons on one broker, with a solver that only sleeps: where does scaling stop?"""

import json
import os
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from tools.bench.corpus import Corpus
from tools.bench.pages import publish, results_page
from tools.daemon import Daemon
from tools.fleet import Broker, joined

BATCH_S, MOST_QUERIES = 8, 6000

# Each row: the daemons, the cores of each, and the time of a query.
ROWS = [
    (2, 1, 1),
    (10, 1, 1),
    (50, 1, 1),
    (50, 1, 0.3),
    (50, 1, 0.1),
    (50, 1, 0.03),
    (50, 4, 1),
    (50, 20, 1),
]

# The script's one symbol says how long to sleep.
SLEEPER = r"""
while read -r line; do
    case $line in
    '(echo '*) line=${line#'(echo '}; echo "${line%')'}" ;;
    *'|'*) line=${line#*|}; sleep "${line%%|*}" ;;
    '(check-sat'*) echo unsat ;;
    esac
done"""
PROFILE = {
    "name": "sleeper",
    "command": ["bash", "-c", SLEEPER],
    "version": {"flags": "--version", "pattern": r"version (\d+)"},
    "logics": "*",
}


def start(folder: Path, broker: Broker, cores: int, fleet: dict[str, object]) -> Daemon:
    (folder / "solvers").mkdir(parents=True)
    (folder / "solvers" / "sleeper.yaml").write_text(json.dumps(PROFILE))
    settings = "builtin_solvers: false\nbuiltin_selector: false\ncache_mib: 0\nmax_queued: 4096\n"
    (folder / "vseld.yaml").write_text(settings + broker.settings("", 0, **fleet))
    return joined(Daemon(folder, ["--cores", cores], quiet=True))


def cpu_s(pid: int) -> float:
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def machine_cpu_s() -> float:
    ticks = list(map(int, Path("/proc/stat").read_text().split()[1:8]))
    return (sum(ticks) - ticks[3] - ticks[4]) / os.sysconf("SC_CLK_TCK")


def measure(scratch: Path, count: int, cores: int, query_s: float) -> Sequence[object]:
    total = count * cores
    queries = total * min(round(BATCH_S / query_s), MOST_QUERIES // total)
    (scratch / "in").mkdir(parents=True)
    for number in range(queries):
        (scratch / "in" / f"{number}.smt2").write_text(
            f"(declare-const |{query_s}| Bool)(check-sat)"
        )
    with ExitStack() as running:
        broker = running.enter_context(Broker(scratch / "broker"))
        asker = running.enter_context(
            start(scratch / "0", broker, cores, {"offload": True, "cores": total})
        )
        for number in range(1, count):
            running.enter_context(start(scratch / str(number), broker, cores, {"work": True}))
        pids = (broker.process.pid, asker.process.pid)
        before = [time.monotonic(), *map(cpu_s, pids), machine_cpu_s()]
        verdicts = asker.run("solve", scratch / "in", "--json").verdicts
        after = [time.monotonic(), *map(cpu_s, pids), machine_cpu_s()]
    assert verdicts == ["unsat"] * queries
    wall_s, *used_s = (end - begin for begin, end in zip(before, after))
    print(f"{queries} queries on {total} cores in {wall_s:.1f} s", flush=True)
    return [
        f"{count} daemons",
        total,
        query_s,
        f"{queries / wall_s:.0f}",
        f"{queries * query_s / wall_s / total:.2f}",
        *(f"{1000 * each / queries:.2f}" for each in used_s),
    ]


def run(corpus: Corpus, scratch: Path) -> bool:
    """It has no mark, but fails on a missing or wrong verdict."""
    rows = [list(measure(scratch / str(number), *row)) for number, row in enumerate(ROWS)]
    costs = "Broker's CPU, ms | Asker's | Whole machine's"
    headings = f"Fleet | Cores | A query, s | Queries a second | Share of the ideal | {costs}"
    publish(results_page(corpus), "fleet-scale", headings, rows)
    return True
