"""vsel out of the box, with its built-in selector, on queries that the selector has not seen."""

import multiprocessing
import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from tools import compare, shipped
from tools.bench import cactus, competition, real_tools, rivals, split
from tools.bench.corpus import Corpus, read_rows
from tools.bench.pages import RESULTS, publish_scores, results_page
from tools.daemon import Daemon

HARD_QUERIES, HARD_FROM_S, HARD_LIMIT_S = 100, 1, 20


def enter(
    running: ExitStack, scratch: Path, name: str, cores: int, settings: str = ""
) -> compare.Contender:
    folder = scratch / "".join(filter(str.isalnum, name))
    folder.mkdir()
    (folder / "vseld.yaml").write_text(settings)
    with compare.on_cores(cores):
        return compare.through(name, running.enter_context(Daemon(folder, quiet=True)), cores)


def enter_fixed_schedule(running: ExitStack, scratch: Path) -> compare.Contender:
    contender = enter(running, scratch, "fixed schedule, one core", 1, "builtin_selector: false")
    assert contender.daemon
    (selector,) = contender.daemon.ask("model", "import", shipped.FIXED_SCHEDULE)
    contender.daemon.ask("model", "promote", selector["model"])
    return contender


def z3_alone() -> compare.Contender:
    return compare.alone("z3", lambda _: compare.PLAIN_SOLVERS)


def agreed_verdicts(contenders: Sequence[compare.Contender], known: Sequence[str]) -> list[str]:
    """Where the corpus has none, that of the first contender that has one."""
    said = zip(*(contender.verdicts for contender in contenders))
    return [
        next((v for v in (right, *sum(each, [])) if v in compare.DECIDED), "unknown")
        for right, each in zip(known, said)
    ]


def enter_main_four(running: ExitStack, scratch: Path) -> list[compare.Contender]:
    return [
        z3_alone(),
        rivals.raced(lambda _: rivals.installed(), lambda _: 1, 2, "all raced"),
        enter(running, scratch, "vsel, one core", 1),
        enter(running, scratch, "vsel, two cores", 2),
    ]


def judge(
    corpus: Corpus,
    name: str,
    contenders: list[compare.Contender],
    queries: list[Path],
    limit_s: float,
) -> tuple[bool, list[compare.Score]]:
    """Once their daemons have stopped."""
    expected = agreed_verdicts(contenders, competition.expected_of(corpus, queries))
    scores = [compare.par2(contender, expected, limit_s) for contender in contenders]
    z3, raced, one, two, *_ = scores
    publish_scores(corpus, name, "Solved | Wrong | PAR-2", scores, z3)
    cpu_ratio = two.contender.cpu_s / raced.contender.cpu_s
    print(f"Two cores, to the CPU time of all raced: {cpu_ratio:.2f}; target 1")
    met = [
        compare.meets("Two cores, to Z3", two.costs_s, z3.costs_s, 0.52),
        compare.meets("Two cores, to all raced", two.costs_s, raced.costs_s, 0.7),
        compare.meets("One core, to Z3", one.costs_s, z3.costs_s, 0.56),
    ]
    return all(met) and cpu_ratio <= 1 and not any(score.wrong for score in scores[2:]), scores


def run(corpus: Corpus, scratch: Path) -> bool:
    queries = competition.draw(corpus, True, competition.TEST)
    with ExitStack() as running:
        contenders = [
            *enter_main_four(running, scratch),
            enter(running, scratch, "vsel, two cores, no Yices", 2, f"solvers_off: {rivals.YICES}"),
            enter_fixed_schedule(running, scratch),
        ]
        compare.compete(contenders, queries, competition.LIMIT_S)
    met, scores = judge(corpus, "portfolio", contenders, queries, competition.LIMIT_S)
    z3, _, one, *_, fixed = scores
    if results_page(corpus):
        (RESULTS.parent / "speed.svg").write_text(cactus.draw(scores, z3, competition.LIMIT_S))
    return compare.meets("One core, to the fixed schedule", one.costs_s, fixed.costs_s, 0.9) and met


def time_z3_on_last_core(queries: list[Path]) -> tuple[list[list[str]], list[float], float]:
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    z3 = z3_alone()
    compare.compete([z3], queries, HARD_LIMIT_S)
    return z3.verdicts, z3.times_s, z3.clients_cpu_s


def run_hard(corpus: Corpus, scratch: Path) -> bool:
    hard: list[Path] = []
    for path in competition.draw(corpus, True, split.TEST_POOL):
        if len(hard) == HARD_QUERIES:
            break
        if not set(z3_alone().answer(path, HARD_FROM_S)) & set(compare.DECIDED):
            hard.append(path)
    with ExitStack() as running:
        z3, raced, one, two = contenders = enter_main_four(running, scratch)
        compare.compete([raced, two], hard, HARD_LIMIT_S)
        # The two that need one core run side by side, which saves a quarter of the time.
        with multiprocessing.get_context("fork").Pool(1) as pool:
            timing = pool.apply_async(time_z3_on_last_core, [hard])
            compare.compete([one], hard, HARD_LIMIT_S)
            z3.verdicts, z3.times_s, z3.clients_cpu_s = timing.get()
    return judge(corpus, "portfolio-hard", contenders, hard, HARD_LIMIT_S)[0]


def beats(
    what: str,
    pair: list[compare.Contender],
    proofs: list[Path],
    limit_s: float,
    target: float,
) -> bool:
    compare.compete(pair, proofs, limit_s)
    ours, theirs = (compare.par2(each, ["unsat"] * len(proofs), limit_s) for each in pair)
    print(f"{what}: of {len(proofs)}, {ours.solved} proved to {theirs.solved}; {ours.wrong} wrong")
    rival = theirs.contender.name
    return compare.meets(f"{what}, to {rival}", ours.costs_s, theirs.costs_s, target) > ours.wrong


def beats_on_tools(corpus: Corpus, pair: list[compare.Contender]) -> bool:
    folder, (_, scripts) = corpus.unpacked("smt-tools"), split.tools(corpus)
    checks = {
        folder / row["file"]: int(row["check_sats"]) for row in read_rows(folder / "index.csv")
    }
    compare.compete(pair, scripts, real_tools.LIMIT_S)
    counts = [checks[script] for script in scripts]
    ours, z3 = (real_tools.total_time(each, counts, pair[1].verdicts) for each in pair)
    print(f"smt-tools: of {len(scripts)}, {ours.solved} decided to {z3.solved}; {ours.wrong} wrong")
    return compare.meets("smt-tools, to z3", ours.costs_s, z3.costs_s, 0.6) and not ours.wrong


def run_tools(corpus: Corpus, scratch: Path) -> bool:
    (_, dafny), (_, spark) = (split.proofs(corpus, tool) for tool in ("dafny/unstable", "spark"))
    both = rivals.raced(lambda _: compare.PLAIN_SOLVERS, lambda _: 1, 2, "Z3 and cvc5 raced")
    with ExitStack() as running:
        ours = [enter(running, scratch, f"vsel {number}", 2) for number in range(3)]
        met = [
            beats("dafny/unstable", [ours[0], z3_alone()], dafny, 5, 0.5),
            beats("SPARK", [ours[1], both], spark, 2, 0.6),
            beats_on_tools(corpus, [ours[2], z3_alone()]),
        ]
    return all(met)
