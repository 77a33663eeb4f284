"""Sibyl beside PyTorch Geometric and pySMT, and beside the other methods."""

import random
import re
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from statistics import median

import numpy as np

from tools.bench import selection, tables
from tools.bench.corpus import Corpus, read_rows
from tools.bench.pages import publish
from tools.compare import DECIDED, are_opposed, seconds
from tools.daemon import PROGRAMS, ROOT, Daemon, Json, Word

PAGE = ROOT / "docs" / "comparison.md"
SAMPLE, MOST_NODES = 60, 20_000
PEER_LOGICS = ("QF_LIA", "QF_BV", "QF_LRA", "QF_NRA", "QF_UF", "QF_IDL")
FAITHFUL = "sibyl:loss=rank,size=no"
NETWORKS = [(2, True, "rank"), (2, True, "cost"), (4, False, "rank"), (0, True, "cost")]
TOLERANCE = 1e-4
TARGETS = {"graphs": 50, "with the first pass": 0, "scoring": 5, "an epoch": 3}
BIT_OPERATORS = "bvadd bvsub bvmul bvand bvor bvxor bvshl bvlshr bvudiv bvurem bvsdiv bvashr"
SERVED = 40
MOST_GROWTH = 15  # at ten times the size

LOGICS = ("QF_LIA", "QF_SLIA", "QF_FP")
ABLATED = "QF_SLIA"
RIVALS = ["machsmt", "pairwise", "schedule", "sibyl-schedule"]


def token_names() -> list[str]:
    return re.findall(r" X\((\w+)\)", (ROOT / "daemon" / "smt" / "graph.h").read_text())


def run_ours(folder: Path, *words: Word) -> tuple[list[float], int]:
    """The seconds of its stages, and its peak memory in KiB."""
    command = [str(word) for word in [PROGRAMS / "tests" / "sibyl", *words]]
    *times, peak = subprocess.check_output(command, cwd=folder).split()
    return [float(word) for word in times], int(peak)


def sample_graphs(corpus: Corpus, scratch: Path) -> list[Json]:
    from tools.bench import sibyl_peer as peer

    folder = corpus.unpacked("smt-comp")
    queries = [row for row in read_rows(folder / "queries.csv") if row["logic"] in PEER_LOGICS]
    paths = [
        folder / "queries" / row["query"] for row in random.Random(0).sample(queries, 2 * SAMPLE)
    ]
    with Daemon(scratch, quiet=True) as daemon:
        graphs = daemon.run("features", "--graph", "--json", *paths).lines
    small = (graph for graph in graphs if len(graph["nodes"]) <= MOST_NODES)
    return list(islice((graph for graph in small if peer.pysmt_reads(Path(graph["file"]))), SAMPLE))


def check_numbers(graphs: list[Json], scratch: Path) -> bool:
    from tools.bench import sibyl_peer as peer

    worst = [0.0, 0.0]
    for number, (layers, jumping, loss) in enumerate(NETWORKS):
        some = graphs[number :: len(NETWORKS)]
        method = f"sibyl:size=no,layers={layers},jumping={'yes' if jumping else 'no'},loss={loss}"
        run_ours(scratch, "check", method, 1, *(graph["file"] for graph in some))
        parameters = np.fromfile(scratch / "parameters0", np.float32)
        network = peer.Network(layers, jumping)
        network.load(parameters)
        for index, graph in enumerate(some):
            network.whole.zero_grad()
            scores = network.scores(peer.tensors(graph, token_names()))
            peer.loss(scores, index, loss == "cost").backward()
            theirs = {
                "scores": scores.detach().numpy(),
                "gradient": network.gradient(len(parameters)),
            }
            for place, (name, values) in enumerate(theirs.items()):
                ours = np.fromfile(scratch / f"{name}{index}", np.float32)
                worst[place] = float(np.max([worst[place], np.abs(ours - values).max()]))
    print(f"Furthest from PyTorch Geometric: a score {worst[0]:.1e}, a gradient {worst[1]:.1e}")
    return all(each <= TOLERANCE for each in worst)


def check_speed(graphs: list[Json], scratch: Path) -> bool:
    from tools.bench import sibyl_peer as peer

    paths, tokens = [Path(graph["file"]) for graph in graphs], token_names()
    started = time.perf_counter()
    walked = [peer.walk_with_pysmt(path) for path in paths]
    walking_s = time.perf_counter() - started
    same = sum(
        types == Counter(map(tokens.index, graph["nodes"]))
        and links == sum(edge[2] != 1 for edge in graph["edges"])
        for graph, (types, links) in zip(graphs, walked)
    )
    print(f"{same} of {len(graphs)} graphs have the same tokens and links as pySMT's")

    tensors, met = [peer.tensors(graph, tokens) for graph in graphs], True
    for threads in (1, 2):
        peer.set_threads(threads)
        network = peer.Network(2, True)
        peer.train_epoch(network, tensors[:2])
        theirs = [
            walking_s,
            walking_s,
            *(seconds(f, network, tensors) for f in (peer.score_all, peer.train_epoch)),
        ]
        ours, _ = run_ours(scratch, "time", f"{FAITHFUL},epochs=1,validation=0", threads, *paths)
        for (name, target), ours_s, theirs_s in zip(TARGETS.items(), ours, theirs):
            ratio = theirs_s / ours_s
            print(
                f"{threads} thread(s), {name}: {ours_s:.3f} s, {theirs_s:.2f} s: "
                f"{ratio:.0f} times as fast" + (f"; target {target}" if target else "")
            )
            met &= ratio >= target
    return met


def write_tangle(path: Path, terms: int, sort: str, operators: str) -> None:
    """Random terms over earlier ones, so that hardly any two nodes can be merged."""
    chance = random.Random(0)
    lines = [f"(set-logic {'QF_LIA' if sort == 'Int' else 'ALL'})(declare-const t0 {sort})"]
    for n in range(1, terms):
        term = f"({chance.choice(operators.split())} t{n - 1} t{chance.randrange(n)})"
        lines.append(f"(define-fun t{n} () {sort} {term})")
    path.write_text("\n".join([*lines, f"(assert (= t{terms - 1} t0))(check-sat)"]))


def check_growth(usual: int, scratch: Path) -> bool:
    figures = []
    for terms in (2, usual, 10 * usual):
        write_tangle(scratch / "tangle.smt2", terms, "(_ BitVec 8)", BIT_OPERATORS)
        words = ["time", f"{FAITHFUL},epochs=1,validation=0", "1", "tangle.smt2"]
        runs = [run_ours(scratch, *words) for _ in range(5)]
        figures.append(np.array([*np.min([times for times, _ in runs], 0), runs[0][1]]))
    growth = (figures[2] - figures[0]) / (figures[1] - figures[0])
    cells = [f"{name} {each:.1f}" for name, each in zip([*TARGETS, "memory"], growth)]
    print(f"From {usual} nodes that do not merge to ten times as many: {', '.join(cells)} times")
    return bool(growth.max() <= MOST_GROWTH)


def run_peer(corpus: Corpus, scratch: Path) -> bool:
    graphs = sample_graphs(corpus, scratch)
    sizes = [len(graph["nodes"]) for graph in graphs]
    print(f"{len(graphs)} graphs of {sum(sizes)} nodes, median {median(sizes):.0f}")
    checks = [check_numbers(graphs, scratch), check_speed(graphs, scratch)]
    return check_growth(sum(sizes) // len(sizes), scratch) and all(checks)


def import_split(corpus: Corpus, daemon: Daemon) -> None:
    """The three logics as `train` and `test`, with a fifth of the queries in that."""
    folder = corpus.unpacked("smt-comp")
    rows = [row for row in read_rows(folder / "runs.csv") if row["logic"] in LOGICS]
    queries = sorted({row["query"] for row in rows})
    tested = set(random.Random(0).sample(queries, len(queries) // 5))
    for name in ("train", "test"):
        some = [row for row in rows if (row["query"] in tested) == (name == "test")]
        selection.import_rows(daemon, some, name, folder / "queries")


def gap_over(scores: list[dict[str, Json]], method: str, key: str) -> int:
    """Of the logics together, each weighing as much as its gap."""
    gaps = [each["single-best"]["par2"] - each["virtual-best"]["par2"] for each in scores]
    return round(100 * float(np.average([each[method][key] for each in scores], weights=gaps)))


def tabulate_methods(daemon: Daemon) -> bool:
    methods = [FAITHFUL, "sibyl", *RIVALS]
    split = ["--dataset", "train", "--test", "test"]
    scores = [tables.evaluate(daemon, methods, *split, "--logic", logic) for logic in LOGICS]
    rows: list[list[object]] = []
    for method in ["fixed-schedule", *methods]:
        cells = [
            f"{gap_over(some, method, 'gap_closed')} / {gap_over(some, method, 'bare_gap_closed')}"
            for some in [*([each] for each in scores), scores]
        ]
        overheads = " / ".join(f"{1000 * each[method]['median_overhead_s']:.1f}" for each in scores)
        rows.append([method, *cells, overheads])
    publish(
        PAGE, "methods", f"Method | {' | '.join(LOGICS)} | Together | Median overhead, ms", rows
    )
    return gap_over(scores, "sibyl", "gap_closed") > gap_over(scores, "machsmt", "gap_closed")


def tabulate_ablation(daemon: Daemon) -> None:
    names = {
        jumping: [
            f"sibyl:layers={layers},jumping={jumping if layers else 'yes'}" for layers in range(5)
        ]
        for jumping in ("yes", "no")
    }
    options = ["--dataset", "train", "--test", "test", "--logic", ABLATED, "--no-overhead"]
    scores = tables.evaluate(daemon, names["yes"] + names["no"], *options)
    rows: list[list[object]] = [
        [f"jumping={jumping}", *(tables.gap(scores[name]) for name in each)]
        for jumping, each in names.items()
    ]
    publish(PAGE, "ablation", "Layers | 0 | 1 | 2 | 3 | 4", rows)


def tabulate_pooled(corpus: Corpus, daemon: Daemon) -> None:
    selection.import_results(corpus, daemon)
    options = ["--dataset", "smt-comp", "--split", "grouped", *selection.LOGIC_OPTIONS]
    scores = tables.evaluate(daemon, ["schedule", "sibyl-schedule"], *options)
    rows = [
        [name, round(s["par2"]), round(s["standard_error"]), tables.gap(s), s["solved"]]
        for name, s in scores.items()
        if name in ("schedule", "sibyl-schedule")
    ]
    publish(
        PAGE, "pooled", "Method | PAR-2 | Standard error, from the best | Gap closed | Solved", rows
    )


def run_tables(corpus: Corpus, scratch: Path) -> bool:
    with Daemon(scratch, quiet=True) as daemon:
        import_split(corpus, daemon)
        met = tabulate_methods(daemon)
        tabulate_ablation(daemon)
        tabulate_pooled(corpus, daemon)
    return met


def serve_queries(daemon: Daemon, rows: list[dict[str, str]], folder: Path) -> bool:
    expected = {str(folder / row["query"]): row["expected"] for row in rows}
    checks = daemon.ask("solve", *random.Random(0).sample(list(expected), SERVED), "--timeout", 1)
    decided = [check for check in checks if check["verdict"] in DECIDED]
    wrong = sum(are_opposed(check["verdict"], expected[check["file"]]) for check in decided)
    planned = sum(bool(entry["model"]) for entry in daemon.ask("history", "--limit", SERVED))
    print(f"{len(decided)} of {SERVED} queries decided, {wrong} wrongly; Sibyl planned {planned}")
    return planned > 0 and not wrong


def run_live(corpus: Corpus, scratch: Path) -> bool:
    """The daemon serves real queries with Sibyl, and trivial ones while it plans a large graph."""
    folder = corpus.unpacked("smt-comp")
    rows = [row for row in read_rows(folder / "runs.csv") if row["logic"] == "QF_LIA"]
    write_tangle(scratch / "large.smt2", 99_000, "Int", "+ - * div mod")
    with Daemon(scratch, quiet=True) as daemon:
        selection.import_rows(daemon, rows, "all", folder / "queries")
        mappings = ["--map", "z3-4.8.17=z3", "--map", "cvc5=cvc5"]
        daemon.ask("train", "--dataset", "all", "--method", "sibyl:layers=4,epochs=3", *mappings)
        met = serve_queries(daemon, rows, folder / "queries")

        (scratch / "trivial.smt2").write_text("(check-sat)")
        trivial = ("solve", scratch / "trivial.smt2", "--no-cache")
        idle, busy = [seconds(daemon.ask, *trivial) for _ in range(20)], []
        with ThreadPoolExecutor() as pool:
            planning = pool.submit(daemon.ask, "select", scratch / "large.smt2", "--explain")
            while not planning.done():
                busy.append(seconds(daemon.ask, *trivial))
        (plan,) = planning.result()
    print(
        f"While a graph of 99,000 nodes took {plan['overhead_s']:.2f} s, {len(busy)} trivial "
        f"queries took {1000 * median(busy):.0f} ms at the median and "
        f"{1000 * max(busy):.0f} ms at most, against {1000 * median(idle):.0f} ms before"
    )
    return (
        met
        and "ranks first" in " ".join(plan["explanation"])
        and max(busy) < plan["overhead_s"] / 2
    )
