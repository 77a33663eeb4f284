"""Learning with no operator: replayed on SMT-COMP's results, and live."""

import os
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools import compare, stream
from tools.bench import curve, live, selection, tables
from tools.bench.corpus import Corpus, read_rows
from tools.bench.sessions import TRIVIAL
from tools.daemon import ROOT, Daemon

PAGE = ROOT / "docs" / "unattended.md"
SEEDS = range(5)
LEAST_RATIO = 0.7

LIMIT_S = 1.0
MOST_REQUESTS, MOST_MINUTES, NEW_QUERIES = 2000, 20, 300
MOST_SLOWDOWN = 1.05


def spread(values: list[float]) -> str:
    mean, least, most = (
        round(100 * v) for v in (statistics.mean(values), min(values), max(values))
    )
    return f"{mean} ({least} to {most})"


def ratios(runs: list[stream.Run]) -> list[float]:
    return [run.last_third("ours") / run.last_third("informed") for run in runs]


def mean_gap(runs: list[stream.Run], column: str) -> float:
    return statistics.mean(run.last_third(column) for run in runs)


def run_replay(corpus: Corpus, scratch: Path) -> bool:
    with Daemon(scratch) as daemon:
        selection.import_results(corpus, daemon)

    def replay(scenario: str) -> list[stream.Run]:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            started = [
                pool.submit(
                    stream.replay,
                    daemon.state,
                    "smt-comp",
                    scratch,
                    scenario,
                    seed,
                    1,
                    selection.LOGICS,
                )
                for seed in SEEDS
            ]
        return [each.result() for each in started]

    results = {scenario: replay(scenario) for scenario in ("steady", "shift", "slow")}
    rows: list[list[object]] = [
        [
            scenario,
            *(
                round(100 * mean_gap(runs, column))
                for column in ("fixed", "stale", "ours", "informed")
            ),
            spread(ratios(runs)),
            spread([run.background_share for run in runs]),
        ]
        for scenario, runs in results.items()
    ]
    headings = "Stream | Never learning | Learning for a third | vsel | Informed | vsel to informed"
    tables.publish(PAGE, "replay", f"{headings} | Background CPU to serving", rows)
    (PAGE.parent / "learning-curve.svg").write_text(curve.draw(results))

    bad = replay("bad")
    print(f"The bad model, forced in, served {[run.rollback_delay() for run in bad]} queries")
    return (
        all(min(ratios(runs)) >= LEAST_RATIO for runs in results.values())
        and all(mean_gap(runs, "ours") > mean_gap(runs, "stale") for runs in results.values())
        and all(run.background_share <= 1 for runs in results.values() for run in runs)
        and all(run.bad_model_is_refused() for run in bad)
    )


def feed(daemon: Daemon, queries: list[Path]) -> bool:
    """As one tool would that thinks for as long as it waits. Stops once a model serves."""
    started = time.monotonic()
    for count, query in enumerate(queries[:MOST_REQUESTS], 1):
        (check, *_) = daemon.ask("solve", query, "--timeout", LIMIT_S)
        time.sleep(check["wall_s"])
        minutes = (time.monotonic() - started) / 60
        if minutes > MOST_MINUTES or (count % 10 == 0 and daemon.ask("status")[0]["model"]):
            break
    print(f"After {count} requests and {minutes:.1f} minutes:")
    print(daemon.run("model", "show").stdout + daemon.run("status").stdout, flush=True)
    return minutes <= MOST_MINUTES and bool(daemon.ask("status")[0]["model"])


def run_live(corpus: Corpus, scratch: Path) -> bool:
    folder = corpus.unpacked("smt-comp")
    rows = read_rows(folder / "queries.csv")
    names = [row["query"] for row in rows if row["logic"] in selection.LOGICS]
    random.Random(0).shuffle(names)
    queries = [folder / "queries" / name for name in names]
    with Daemon(scratch / "site", ["--cores", 2]) as daemon:
        print(*(s["solver"] for s in daemon.ask("solvers") if s["usable"] and s["kind"] == "smt"))
        if not feed(daemon, queries[NEW_QUERIES:]):
            return False

    with (
        Daemon(scratch / "site", ["--cores", 2], quiet=True) as learned,
        Daemon(scratch / "fresh", ["--cores", 2], quiet=True) as fresh,
    ):
        both = [compare.through("untrained", fresh, 2), compare.through("promoted", learned, 2)]
        compare.compete(both, queries[:NEW_QUERIES], LIMIT_S)
    known = live.known_verdicts(folder)
    expected = [known.get(name, "unknown") for name in names[:NEW_QUERIES]]
    compare.print_table(both, expected, both[0].par2)
    return both[1].par2 < both[0].par2 and not compare.count_wrong(both[1], expected)


def stock_audits(daemon: Daemon, hard: Path) -> None:
    """Until both cores have long audits, and more are waiting."""
    while daemon.ask("status")[0]["pending_audits"] < 4:
        daemon.ask("solve", hard, "--timeout", 2, "--no-cache")


def median_latency(daemon: Daemon, queries: list[Path]) -> float:
    times = []
    for query in queries:
        time.sleep(0.05)
        started = time.monotonic()
        daemon.run("solve", query, "--timeout", LIMIT_S, "--no-cache")
        times.append(time.monotonic() - started)
    return statistics.median(times)


def run_latency(corpus: Corpus, scratch: Path) -> bool:
    """A daemon that has audits to run the whole time takes turns with one that has none."""
    folder = corpus.unpacked("smt-comp")
    rows = [row for row in read_rows(folder / "runs.csv") if row["solver"].startswith("z3")]
    rows = [row for row in rows if row["logic"] == "QF_LIA"]
    hard = next(folder / "queries" / r["query"] for r in rows if r["answer"] not in compare.DECIDED)
    easy = [r["query"] for r in rows if r["answer"] in compare.DECIDED and float(r["wall_s"]) < 0.3]
    (scratch / "trivial.smt2").write_text(TRIVIAL)
    workloads = {
        "Competition queries": [folder / "queries" / n for n in random.Random(0).sample(easy, 25)],
        "A trivial query": 25 * [scratch / "trivial.smt2"],
    }
    met = True
    for name, queries in workloads.items():
        slowdowns = []
        for turn in range(9):
            home = scratch / f"{name[0]}{turn}"
            home.mkdir()
            (home / "vseld.yaml").write_text("audit_cpu: 1000\nvet_solvers: false")
            with Daemon(scratch / "quiet", quiet=True) as quiet:
                median_latency(quiet, queries[:5])
                without_s = median_latency(quiet, queries)
            with Daemon(home) as busy:
                stock_audits(busy, hard)
                median_latency(busy, queries[:5])
                with_s = median_latency(busy, queries)
                met &= busy.ask("status")[0]["background_cores"] > 0
            slowdowns.append(with_s / without_s)
        slowdown = statistics.median(slowdowns)
        print(
            f"{name}: {1000 * without_s:.1f} ms; with audits {slowdown:.3f} times as long "
            f"({min(slowdowns):.2f} to {max(slowdowns):.2f}); target {MOST_SLOWDOWN}"
        )
        met &= slowdown <= MOST_SLOWDOWN
    return met
