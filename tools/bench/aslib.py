"""The share of the PAR10 gap that the default selector leaves on ASlib's scenarios."""

from pathlib import Path
from statistics import mean

from tools.bench.corpus import Corpus, read_rows
from tools.daemon import Daemon

TARGET = 0.26
RIVALS = ("rf_regression_gap_left", "run2survive_exp_gap_left")


def run(corpus: Corpus, scratch: Path) -> bool:
    folder = corpus.unpacked("aslib")
    rows = []
    print(f"{'':14}vsel   forest Run2Survive")
    with Daemon(scratch) as daemon:
        for published in read_rows(folder / "published.csv"):
            name = published["scenario"]
            daemon.ask("import", folder / name, "--dataset", name)
            score = daemon.ask("evaluate", "--dataset", name, "--method", "schedule")[-2]
            single, virtual = float(published["sbs_par10"]), float(published["vbs_par10"])
            left = (score["par10"] / score["instances"] - virtual) / (single - virtual)
            rows.append([left, *(float(published[rival]) for rival in RIVALS)])
            print(f"{name:14}" + "  ".join(f"{value:.3f}" for value in rows[-1]))
    means = [mean(column) for column in zip(*rows)]
    print(f"{'mean':14}" + "  ".join(f"{value:.3f}" for value in means) + f"; target {TARGET}")
    return bool(means[0] <= TARGET)
