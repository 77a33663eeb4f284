"""What reading, features and planning cost, beside `wc -w` on the same files."""

import os
import statistics
import subprocess
from collections.abc import Sequence
from pathlib import Path

from tools.bench.corpus import Corpus
from tools.bench.selection import import_results
from tools.compare import ONE_CORE, seconds
from tools.daemon import Daemon, resident_mib

ROUNDS = 3
MIB = 2**20


def wall_s(command: Sequence[str | Path]) -> float:
    environment = {**os.environ, "LC_ALL": "C"}
    return seconds(subprocess.run, command, stdout=subprocess.DEVNULL, env=environment, check=True)


def speed(queries: Path, scratch: Path) -> bool:
    """Client and daemon share one core, so the transfer and the JSON are charged too."""
    count = [*ONE_CORE, "find", str(queries), "-name", "*.smt2", "-exec", "wc", "-w", "{}", "+"]
    with Daemon(scratch, prefix=ONE_CORE, quiet=True) as daemon:
        pairs = [
            (wall_s(daemon.command("features", queries, "--json")), wall_s(count))
            for _ in range(ROUNDS)
        ]
    ours, theirs = (min(times) for times in zip(*pairs))
    print(f"features {ours:.2f} s, wc -w {theirs:.2f} s: ratio {ours / theirs:.2f}; target 1")
    return bool(ours <= theirs)


def memory(scratch: Path) -> bool:
    """Many short commands, each with a new name, are the dearest input for its size."""
    per_byte = []
    for commands in (200_000, 2_000_000):
        script = "".join(
            f"(declare-const x{i} Int)(assert (< x{i} (+ x{i // 2} 7)))\n" for i in range(commands)
        ).encode()
        with Daemon(scratch) as daemon:
            idle = resident_mib(daemon.process.pid, "VmHWM")
            daemon.run("features", "-", stdin=script)
            per_byte.append((resident_mib(daemon.process.pid, "VmHWM") - idle) * MIB / len(script))
        print(f"{len(script) / MIB:.0f} MiB of input: {per_byte[-1]:.1f} bytes of memory a byte")
    return per_byte[1] <= 1.25 * per_byte[0]


def overhead(corpus: Corpus, queries: Path, scratch: Path) -> bool:
    with Daemon(scratch) as daemon:
        import_results(corpus, daemon)
        model = daemon.ask("train", "--method", "schedule", "--dataset", "smt-comp")[0]["model"]
        medians = {
            cores: statistics.median(
                line["overhead_s"] * 1000
                for line in daemon.ask(
                    "select", queries, "--model", model, "--cores", cores, "--timeout", 1200
                )
            )
            for cores in (1, 2)
        }
    for cores, median in medians.items():
        print(f"features and a plan for {cores} core(s): median {median:.2f} ms; target 1 ms")
    return bool(max(medians.values()) < 1)


def run(corpus: Corpus, scratch: Path) -> bool:
    queries = corpus.unpacked("smt-comp") / "queries"
    return all([speed(queries, scratch), memory(scratch), overhead(corpus, queries, scratch)])
