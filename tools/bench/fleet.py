"""Two daemons on hosts of their own: what a fleet gains, and what it costs."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tools import compare
from tools.bench import competition, split, trivial
from tools.bench.corpus import Corpus
from tools.daemon import Daemon
from tools.fleet import Broker, Hosts, Relay, fleet_of, joined

HARD_QUERIES, HARD_FROM_S, HARD_TO_S, LIMIT_S = 16, 1, 5, 20
REUSE_LIMIT_S = 0.5
DELAY_S = 0.05
EVERYTHING = {"cache": "write", "offload": True, "work": True}


def start(folder: Path, settings: str, prefix: tuple[str, ...] = ()) -> Daemon:
    folder.mkdir(exist_ok=True)
    (folder / "vseld.yaml").write_text(settings)
    return Daemon(folder, prefix=prefix, quiet=True, environment={"TMPDIR": str(folder)})


@contextmanager
def two_hosts(scratch: Path, settings: str = "") -> Iterator[tuple[Hosts, Broker, Daemon, Daemon]]:
    """Each daemon is held to one core. The broker has a third host, and uses TLS."""
    with ExitStack() as running:
        hosts = running.enter_context(Hosts(3))
        broker = running.enter_context(Broker(scratch / "b", hosts.address(0), hosts.prefix(0)))
        first, second = (
            running.enter_context(
                start(
                    scratch / f"host{host}",
                    broker.settings("server", 0, **EVERYTHING) + settings,
                    (*hosts.prefix(host), "taskset", "-c", str(core)),
                )
            )
            for host, core in zip((1, 2), sorted(os.sched_getaffinity(0)))
        )
        yield hosts, broker, joined(first), joined(second)


def find_hard(corpus: Corpus, daemon: Daemon) -> list[Path]:
    """SMT-COMP's times only spare the daemon the queries that are far too easy or too hard."""
    times, hard = split.competition_times(corpus), []
    for path in competition.draw(corpus, True, len(times)):
        if 0.5 <= min(times[path]) <= HARD_TO_S:
            (check,) = daemon.ask("solve", path, "--no-cache", "--timeout", HARD_TO_S)
            hard += [path] * (check["verdict"] != "unknown" and check["wall_s"] > HARD_FROM_S)
        if len(hard) == HARD_QUERIES:
            break
    return hard


def time_batch(daemon: Daemon, queries: list[Path], expected: list[str]) -> float:
    started = time.monotonic()
    checks = daemon.ask("solve", *queries, "--no-cache", "--timeout", LIMIT_S)
    took_s, verdicts = time.monotonic() - started, [check["verdict"] for check in checks]
    assert not any(map(compare.are_opposed, verdicts, expected))
    print(f"A batch in {took_s:.1f} s, with {verdicts.count('unknown')} unsolved")
    return took_s


def run_offload(corpus: Corpus, scratch: Path) -> bool:
    with (
        compare.on_cores(2),
        two_hosts(scratch) as (_, _, asker, _),
        start(scratch / "alone", "", compare.ONE_CORE) as alone,
        start(scratch / "large", "") as large,
    ):
        queries = find_hard(corpus, large)
        expected = competition.expected_of(corpus, queries)
        speedup = time_batch(alone, queries, expected) / time_batch(asker, queries, expected)
        print(f"A batch, as fast as with one daemon alone: {speedup:.2f} times; target 1.7")
        contenders = [compare.through("two daemons", asker, 2), compare.through("one", large, 2)]
        compare.compete(contenders, queries, LIMIT_S)
        print(fleet_of(asker))
    ours, theirs = (compare.par2(each, expected, LIMIT_S) for each in contenders)
    print(*(f"{a:.2f}/{b:.2f}" for a, b in zip(ours.costs_s, theirs.costs_s)))
    is_close = compare.meets("One at a time, to two cores", ours.costs_s, theirs.costs_s, 1.1)
    return speedup >= 1.7 and is_close and not ours.wrong


def run_reuse(corpus: Corpus, scratch: Path) -> bool:
    queries = competition.draw(corpus, True, competition.TEST)
    with compare.on_cores(2), two_hosts(scratch) as (_, _, first, second):
        checks = first.ask("solve", *queries, "--timeout", REUSE_LIMIT_S)
        solved = [check for check in checks if check["verdict"] in compare.DECIDED]
        again = [second.ask("solve", each["file"], "--timeout", LIMIT_S)[0] for each in solved]
    missed_ms = [round(1000 * check["wall_s"], 1) for check in again if not check["cached"]]
    print(f"Reused: {len(solved) - len(missed_ms)} of {len(solved)}; target 95%")
    print(f"The others took, in ms: {sorted(missed_ms)}")
    agree = [check["verdict"] for check in again] == [check["verdict"] for check in solved]
    return agree and len(missed_ms) <= 0.05 * len(solved)


def run_trivial(corpus: Corpus, scratch: Path) -> bool:
    """Each query is new, so that a daemon would look it up and store it."""
    with ExitStack() as running:
        running.enter_context(compare.on_cores(2))
        near, far, silent = (running.enter_context(Broker(scratch / name)) for name in "abc")
        ports = {
            "a broker": near.port,
            f"{1000 * DELAY_S:.0f} ms each way": Relay(far.port, DELAY_S).port,
            "no answer": Relay(silent.port, 1e6).port,
        }
        settings = {name: near.settings("", port, **EVERYTHING) for name, port in ports.items()}
        daemons = {
            name: running.enter_context(start(scratch / str(number), each))
            for number, (name, each) in enumerate({"no fleet": "", **settings}.items())
        }
        for name in list(ports)[:2]:
            joined(daemons[name])
        contenders = {name: trivial.program(each.stand_in()) for name, each in daemons.items()}
        times_s = trivial.time_streams(contenders, scratch, 4 * trivial.ROUNDS)
    met = [compare.meets(name, times_s[name], times_s["no fleet"], 1.05) for name in ports]
    return all(met)
