"""Learning with no operator: replayed on SMT-COMP's results, and live."""

import os
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools import compare, stream
from tools.bench import competition, curve, selection
from tools.bench.corpus import Corpus, read_rows
from tools.bench.pages import RESULTS, publish
from tools.daemon import Daemon

LEAST_RATIO = 0.7

LIMIT_S = 1.0
MOST_REQUESTS, MOST_MINUTES, NEW_QUERIES = 2000, 20, 300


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
                for seed in compare.SEEDS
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
            compare.percent_with_range(ratios(runs), 0),
            compare.percent_with_range([run.background_share for run in runs], 0),
        ]
        for scenario, runs in results.items()
    ]
    headings = "Stream | Never learning | Learning for a third | vsel | Informed | vsel to informed"
    publish(RESULTS, "replay", f"{headings} | Background CPU to serving", rows)
    (RESULTS.parent / "learning-curve.svg").write_text(curve.draw(results))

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
    expected = competition.expected_of(corpus, queries[:NEW_QUERIES])
    untrained, promoted = (compare.par2(each, expected, LIMIT_S) for each in both)
    compare.print_table([untrained, promoted], untrained)
    return promoted.total_s < untrained.total_s and not promoted.wrong
