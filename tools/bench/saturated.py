"""A batch of competition queries from four times as many clients as cores, beside each solver under
`xargs -P`."""

import shlex
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from tools import compare
from tools.bench import competition, entrants, rivals
from tools.bench.corpus import Corpus

CORES, CLIENTS = 2, 8
QUERIES, BATCHES = 200, 4


def finish(
    command: Sequence[str], at_once: int, batch: list[Path], scratch: Path
) -> tuple[float, list[str]]:
    """The time of the whole batch, and each query's verdict."""
    outputs = [scratch / f"{number}.out" for number in range(len(batch))]
    script = f'{shlex.join(command)} "$1" >"$2"; true'  # xargs stops at a command that crashes
    took_s = compare.seconds(
        subprocess.run,
        ["xargs", "-0", "-n2", f"-P{at_once}", "sh", "-c", script, "sh"],
        input=b"\0".join(bytes(path) for pair in zip(batch, outputs) for path in pair),
        stderr=subprocess.DEVNULL,
        check=True,
    )
    return took_s, [[*compare.verdicts_in(each.read_bytes()), "unknown"][0] for each in outputs]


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
        solved, wrong = dict.fromkeys(contenders, 0), dict.fromkeys(contenders, 0)
        for batch in (queries[first::BATCHES] for first in range(BATCHES)):
            expected = competition.expected_of(corpus, batch)
            for name, (command, at_once) in contenders.items():
                with compare.on_cores(CORES):
                    took_s, verdicts = finish(command, at_once, batch, scratch)
                times_s[name].append(took_s)
                solved[name] += len(verdicts) - verdicts.count("unknown")
                wrong[name] += sum(map(compare.are_opposed, verdicts, expected))

    print(f"{len(queries)} queries in {BATCHES} batches, {limit_s} s each")
    for name in contenders:
        took_s = sum(times_s[name])
        print(f"{name:28}{solved[name]:5} answered, {wrong[name]} wrongly, in {took_s:.1f} s")
    best = max(alone, key=solved.__getitem__)  # one that refuses most queries is soon done
    return all(
        [
            compare.meets(f"{name}, to {best}", times_s[name], times_s[best], 1)
            and solved[name] >= solved[best]
            and not wrong[name]
            for name in contenders
            if name not in alone
        ]
    )
