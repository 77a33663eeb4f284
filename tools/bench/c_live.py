"""Li's experiment with real ESBMC: collect on half the tasks, train, and verify the other half."""

import csv
import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tools.bench.corpus import Corpus, read_rows
from tools.compare import DECIDED, are_opposed
from tools.daemon import Daemon, Json

TASKS = 300
LIMIT_S = 2
RUNS_FILE = "esbmc-runs.csv"
LEAST_GAIN = 1.21
FAMILIES = ("array", "float", "loop")
DEFAULT_FLAGS = "esbmc"
STRATEGIES = "falsify.50by1|incr.@(50by1|200by4|400by16|1600by64)|kind.@(50by1|100by2|400by16)"
CONFIGURATIONS = f"{DEFAULT_FLAGS}?(.z3.floatbv.@({STRATEGIES}))"
OPTIONS = ("--property", "unreach-call", "--timeout", str(LIMIT_S), "--json")


@dataclass
class Tally:
    right: int = 0
    wrong: int = 0
    total_s: float = 0
    par2: float = 0

    def add(self, verdict: str, expected: str, wall_s: float) -> None:
        right = verdict == expected and wall_s <= LIMIT_S
        self.right += right
        self.wrong += are_opposed(verdict, expected)
        self.total_s += wall_s
        self.par2 += wall_s if right else 2 * LIMIT_S


def tally_collected(checks: list[Json], expected: dict[str, str]) -> dict[str, Tally]:
    """Each configuration alone, under vsel's rules of trust, and the best on each task."""
    tallies: dict[str, Tally] = {}
    best = Tally()
    for check in checks:
        right = expected[check["file"]]
        for run in check["runs"]:
            verdict = run["status"] if run["trusted"] else "unknown"
            tallies.setdefault(run["solver"], Tally()).add(verdict, right, run["wall_s"])
        times = [r["wall_s"] for r in check["runs"] if r["trusted"] and r["status"] == right]
        best.add(right if times else "unknown", right, min(times, default=LIMIT_S))
    return {**tallies, "virtual best": best}


def save_runs(checks: list[Json], expected: dict[str, str], folder: Path, path: Path) -> None:
    """As `import` reads them, for the tables of methods."""
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["task", "property", "tool", "answer", "expected", "wall_s", "timeout_s"])
        for check in checks:
            task, right = Path(check["file"]).relative_to(folder), expected[check["file"]]
            for run in check["runs"]:
                doubted = run["status"] in DECIDED and not run["trusted"]
                answer = "unknown" if doubted else run["status"]
                table.writerow(
                    [task, "unreach-call", run["solver"], answer, right, run["wall_s"], LIMIT_S]
                )


def verify_half(home: Path, core: int, tasks: list[str]) -> list[tuple[str, str, float]]:
    """Timed from outside, on one core, with the model of the other half."""
    results = []
    with Daemon(home, ["--cores", 1], ("taskset", "-c", str(core))) as daemon:
        daemon.ask("train", "--method", "schedule", "--dataset", f"half{1 - core}")
        for task in tasks:
            started = time.monotonic()
            (verdict,) = daemon.run("verify", task, *OPTIONS).verdicts
            results.append((task, verdict, time.monotonic() - started))
    return results


def run(corpus: Corpus, scratch: Path) -> bool:
    folder = corpus.unpacked("sv-comp")
    expected = {
        str(folder / row["task"]): row["expected"]
        for row in read_rows(folder / "tasks.csv")
        if row["property"] == "unreach-call" and row["family"].startswith(FAMILIES)
    }
    tasks = random.Random(0).sample(list(expected), TASKS)
    halves = [tasks[0::2], tasks[1::2]]

    (scratch / "0").mkdir()
    (scratch / "0" / "vseld.yaml").write_text("solvers_off: [cbmc, eva, esbmc-*]")
    checks = []
    with Daemon(scratch / "0", ["--cores", 2], quiet=True) as daemon:
        if not any(s["usable"] and s["solver"] == DEFAULT_FLAGS for s in daemon.ask("solvers")):
            print("ESBMC is not installed")
            return False
        for number, half in enumerate(halves):
            options = ["--dataset", f"half{number}", "--solver", CONFIGURATIONS, *OPTIONS]
            checks += daemon.run("collect", *half, *options).lines
    save_runs(checks, expected, folder, folder.parent / RUNS_FILE)
    shutil.copytree(scratch / "0", scratch / "1")

    tallies = tally_collected(checks, expected)
    best_fixed = min(tally.par2 for name, tally in tallies.items() if name != "virtual best")
    ours = tallies["vsel, one core"] = Tally()
    with ThreadPoolExecutor() as pool:
        for results in pool.map(verify_half, [scratch / "0", scratch / "1"], [0, 1], halves):
            for task, verdict, wall_s in results:
                ours.add(verdict, expected[task], wall_s)

    print(f"{TASKS} tasks, {LIMIT_S} s each\n{'':34}right  wrong  total s    PAR-2")
    for name, each in tallies.items():
        print(f"{name:34}{each.right:5}{each.wrong:7}{each.total_s:9.1f}{each.par2:9.1f}")
    gain = ours.right / tallies[DEFAULT_FLAGS].right
    print(f"Right verdicts: {gain:.2f} times those of the default flags; target {LEAST_GAIN}")
    print(f"PAR-2: {ours.par2 / best_fixed:.2f} times the best fixed configuration's; target 1")
    return gain >= LEAST_GAIN and ours.par2 < best_fixed and not ours.wrong
