"""The learners' accuracy and speed beside scikit-learn's, and the default's memory."""

import subprocess
import time
from pathlib import Path

import numpy as np

from tools import learners
from tools.bench.corpus import Corpus, read_rows
from tools.daemon import Daemon, children, resident_mib

CAO_FEATURES = slice(4, 40)  # of the columns of features.csv
MOST_DIFFERENCE = 0.02
LEAST_SPEED_UP = {"li-forest": 2}

INSTANCES, SOLVERS, FEATURES = 100_000, 8, 200
MOST_MIB = 1024


def load_pairs(corpus: Corpus, scratch: Path) -> learners.Data:
    """Cao's rows for the SV-COMP results of 2018, with a fifth of them to test on."""
    with Daemon(scratch, quiet=True) as daemon:
        daemon.ask("import", corpus.unpacked("sv-comp") / "runs.csv", "--dataset", "sv")
        daemon.ask("export", "--dataset", "sv", "--logic", "unreach-call", "-o", scratch / "sv")
    features = {
        row["task"]: np.log1p([float(cell) for cell in list(row.values())[CAO_FEATURES]])
        for row in read_rows(scratch / "sv" / "features.csv")
    }
    runs = read_rows(scratch / "sv" / "runs.csv")
    tools = sorted({run["solver"] for run in runs})
    rows = [[*features[run["task"]], *(run["solver"] == tool for tool in tools)] for run in runs]
    classes = {"true": 0, "false": 0, "timeout": 1}
    order = np.random.default_rng(0).permutation(len(runs))
    values = np.array(rows, np.float32)[order]
    labels = np.array([classes.get(run["answer"], 2) for run in runs])[order]
    cut = len(runs) * 4 // 5
    return learners.Data(values[:cut], labels[:cut], values[cut:], labels[cut:])


def run_learners(corpus: Corpus, scratch: Path) -> bool:
    data = load_pairs(corpus, scratch)
    print(f"{len(data.labels)} rows of {data.values.shape[1]} inputs; vsel's, then the peer's")
    met = True
    for threads in (1, 2):
        for method in learners.peers(threads):
            ours, theirs = learners.compare(method, data, scratch, threads)
            speed_up = theirs.training_s / ours.training_s
            print(
                f"{threads} thread(s) {method[:30]:30} accuracy {ours.quality:.3f} "
                f"{theirs.quality:.3f}; {ours.training_s:.3f} s {theirs.training_s:.3f} s; "
                f"{speed_up:.1f} times as fast"
            )
            met &= abs(ours.quality - theirs.quality) <= MOST_DIFFERENCE
            met &= speed_up >= LEAST_SPEED_UP.get(method, 1)
    return met


def write_table(path: Path, attributes: list[str], rows: list[str]) -> None:
    header = [f"@attribute {name} numeric" for name in ["instance_id", *attributes]]
    path.write_text("\n".join([*header, "@data", *rows]))


def write_scenario(folder: Path) -> None:
    """Each solver's time grows with two features of its own."""
    random = np.random.default_rng(0)
    values = random.integers(0, 1000, (INSTANCES, FEATURES))
    times = (values[:, :SOLVERS] * values[:, SOLVERS : 2 * SOLVERS] / 1e4) ** 2
    folder.mkdir()
    (folder / "description.txt").write_text(
        "scenario_id: large\nperformance_measures: runtime\nperformance_type: runtime\n"
        "algorithm_cutoff_time: 100\nfeature_steps: {all: {}}\n"
    )
    write_table(
        folder / "feature_values.arff",
        [f"f{number}" for number in range(FEATURES)],
        [f"{i % 50}/{i},{','.join(map(str, row))}" for i, row in enumerate(values.tolist())],
    )
    write_table(
        folder / "algorithm_runs.arff",
        ["algorithm", "runtime", "runstatus"],
        [f"{i % 50}/{i},s{s},{each:.3f},ok" for (i, s), each in np.ndenumerate(times)],
    )


def peak_mib_below(pid: int) -> float:
    """The highest peak among the descendants of a process."""
    peak = 0.0
    try:
        for child in children(pid):
            peak = max(peak, resident_mib(child, "VmHWM"), peak_mib_below(child))
    except (OSError, KeyError):
        pass  # it has just ended
    return peak


def run_memory(_: Corpus, scratch: Path) -> bool:
    write_scenario(scratch / "large")
    with Daemon(scratch, quiet=True) as daemon:
        daemon.ask("import", scratch / "large", "--dataset", "large")
        started, peak = time.monotonic(), 0.0
        with subprocess.Popen(daemon.command("train", "--dataset", "large")) as client:
            while client.poll() is None:
                peak = max(peak, peak_mib_below(daemon.process.pid))
                time.sleep(0.01)
    print(
        f"{INSTANCES} inputs, {SOLVERS} solvers, {FEATURES} features: "
        f"{time.monotonic() - started:.0f} s, at most {peak:.0f} MiB; target {MOST_MIB}"
    )
    return client.returncode == 0 and 0 < peak < MOST_MIB
