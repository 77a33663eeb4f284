"""A batch of competition queries from four times as many clients as cores, beside each solver under
`xargs -P`."""

import subprocess
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from tools import compare
from tools.bench import competition, entrants, rivals
from tools.bench.corpus import Corpus

CORES, CLIENTS = 2, 8
QUERIES, BATCHES = 200, 4
GO_ON = ("sh", "-c", '"$@"; true', "sh")  # xargs stops at a command that crashes


def finish(command: Sequence[str], at_once: int, batch: list[Path]) -> tuple[float, int]:
    """The time of the whole batch, and how many got a verdict."""
    started = time.monotonic()
    done = subprocess.run(
        ["xargs", "-0", "-n1", f"-P{at_once}", *GO_ON, *command],
        input=b"\0".join(map(bytes, batch)),
        capture_output=True,
        check=True,
    )
    verdicts = compare.verdicts_in(done.stdout)
    return time.monotonic() - started, len(verdicts) - verdicts.count("unknown")


def run(corpus: Corpus, scratch: Path) -> bool:
    limit_s = competition.LIMIT_S
    training = competition.draw(corpus, False, competition.TRAINING)
    queries = competition.draw(corpus, True, QUERIES)
    entrants.collect(f"training-{len(training)}", training, limit_s)
    # More solvers than cores would only cost a rival verdicts, since its limit is on the wall.
    contenders = {
        name: (["timeout", "--foreground", "-sKILL", str(limit_s), *command], CORES)
        for name, command in rivals.installed().items()
    }
    alone = list(contenders)
    with ExitStack() as running:
        daemons = entrants.Entrants(scratch, f"training-{len(training)}", running)
        for name, method in [("vsel, untrained", ""), ("vsel, trained", "schedule")]:
            daemon = daemons.start(name, CORES, (), method)
            contenders[name] = daemon.stand_in("--no-cache", f"-T:{limit_s}"), CLIENTS
        times_s: dict[str, list[float]] = {name: [] for name in contenders}
        solved = dict.fromkeys(contenders, 0)
        for first in range(BATCHES):
            for name, (command, at_once) in contenders.items():
                with compare.on_cores(CORES):
                    took_s, count = finish(command, at_once, queries[first::BATCHES])
                times_s[name].append(took_s)
                solved[name] += count

    print(f"{len(queries)} queries in {BATCHES} batches, {limit_s} s each")
    for name in contenders:
        print(f"{name:28}{solved[name]:5} solved in {sum(times_s[name]):.1f} s")
    best = max(alone, key=solved.__getitem__)  # one that refuses most queries is soon done
    return all(
        [
            compare.meets(f"{name}, to {best}", times_s[name], times_s[best], 1)
            and solved[name] >= solved[best]
            for name in contenders
            if name not in alone
        ]
    )
