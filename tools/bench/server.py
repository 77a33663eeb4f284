"""A shared server under load: many clients, a flood by one user, and inputs at the limits."""

import os
import random
import statistics
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from tools.bench.corpus import Corpus
from tools.daemon import Daemon, resident_mib
from tools.wire import Wire, frame, upload

CLIENTS, REQUESTS, ROUNDS = 200, 100_000, 10
MOST_IDLE_MIB, MOST_GROWTH = 30, 1.1
FLOODERS, SAMPLES, MOST_SLOWDOWN = 16, 500, 5
GROUP, FLOODER, OTHER = 61001, 61010, 61011
ADDRESS_SPACE_GIB = 4


def between(low: int, high: int) -> bytes:
    return b"(set-logic QF_LIA)(declare-const x Int)(assert (< %d x %d))(check-sat)" % (low, high)


def metric(daemon: Daemon, name: str) -> float:
    return next(float(each["value"]) for each in daemon.ask("metrics") if each["name"] == name)


def one_request(wire: Wire, chance: random.Random) -> str:
    """Most queries recur. Some are new, malformed, or cancelled half sent."""
    kind = chance.random()
    low = chance.randrange(10**9 if kind < 0.03 else 50)
    gap = chance.choice([1, 2])
    if kind > 0.98:
        wire.send(frame(1, solve={}) + upload(1, b"(assert", last=False) + frame(1, cancel={}))
        done = wire.finish()[1]
        return "cancelled" if done.code in (done.CANCELLED, done.BUSY) else "WRONG"
    verdicts, done = wire.solve(b"(assert (" if kind > 0.96 else between(low, low + gap))
    if done.code == done.BUSY and "max_queued" in done.message:
        return "busy"
    expected = "error" if kind > 0.96 else "sat" if gap == 2 else "unsat"
    return expected if verdicts == [expected] else "WRONG"


def run_load(_: Corpus, scratch: Path) -> bool:
    (scratch / "vseld.yaml").write_text("cache_mib: 1\n")
    with Daemon(scratch, quiet=True) as daemon:
        pid = daemon.process.pid
        idle_mib = resident_mib(pid)

        def client(seed: int) -> Counter[str]:
            chance = random.Random(seed)
            with Wire(daemon.socket) as wire:
                return Counter(
                    one_request(wire, chance) for _ in range(REQUESTS // CLIENTS // ROUNDS)
                )

        ends: Counter[str] = Counter()
        memory, descriptors, children = [], [], []
        for number in range(ROUNDS):
            with ThreadPoolExecutor(CLIENTS) as pool:
                ends = sum(pool.map(client, range(number * CLIENTS, (number + 1) * CLIENTS)), ends)
            time.sleep(2.5)
            open_now = len(os.listdir(f"/proc/{pid}/fd"))
            waiting = int(metric(daemon, "vsel_processes"))
            memory.append(resident_mib(pid))
            descriptors.append(open_now - 5 * waiting)
            children.append(waiting)
        listing = subprocess.run(["ps", "-o", "pid=", "--ppid", str(pid)], capture_output=True)
        sessions = b",".join(listing.stdout.split()).decode()
    left = subprocess.run(["ps", "-o", "pid=", "-s", sessions], capture_output=True).stdout.split()

    print(f"{sum(ends.values())} requests from {CLIENTS} clients: {dict(ends)}")
    print(f"MiB at the start: {idle_mib:.1f}; after each tenth:", *(f"{m:.1f}" for m in memory))
    print("Descriptors, without those of waiting solvers:", *descriptors)
    print("Waiting solvers:", *children, f"; processes left after the stop: {len(left)}")
    flat = len(set(descriptors)) == 1 and memory[-1] <= MOST_GROWTH * memory[ROUNDS // 2 - 1]
    tidy = max(children) <= 8 and not left
    return not ends["WRONG"] and flat and tidy and max(idle_mib, memory[-1]) < MOST_IDLE_MIB


def wire_of(user: int, daemon: Daemon) -> Wire:
    """The kernel notes who a client is when it connects."""
    os.setegid(GROUP)
    os.seteuid(user)
    try:
        return Wire(daemon.socket)
    finally:
        os.seteuid(0)
        os.setegid(0)


def factoring(seed: int) -> bytes:
    bounds = "".join(
        f"(declare-const {x} (_ BitVec 128))(assert (bvult (_ bv1 128) {x}))"
        f"(assert (bvult {x} (_ bv{2**63} 128)))"
        for x in "xy"
    )
    product = (2**61 - 1) * (2**62 - 57) + 2 * seed
    return (
        f"(set-logic QF_BV){bounds}(assert (= (bvmul x y) (_ bv{product} 128)))(check-sat)".encode()
    )


@contextmanager
def flood(daemon: Daemon) -> Iterator[None]:
    over = threading.Event()

    def keep_asking(seed: int, wire: Wire) -> None:
        with wire:
            while not over.is_set():
                wire.solve(factoring(seed), timeout_s=0.5, no_cache=True)

    with ThreadPoolExecutor(FLOODERS) as pool:
        wires = [wire_of(FLOODER, daemon) for _ in range(FLOODERS)]
        asking = [pool.submit(keep_asking, seed, wire) for seed, wire in enumerate(wires)]
        time.sleep(1)
        try:
            yield
        finally:
            over.set()
        for each in asking:
            each.result()


def latencies_ms(wire: Wire) -> list[float]:
    times = []
    for number in range(SAMPLES + 5):
        time.sleep(0.03)
        started = time.monotonic()
        verdicts, _ = wire.solve(between(number, number + 2), no_cache=True)
        times.append(1000 * (time.monotonic() - started))
        assert verdicts == ["sat"]
    return times[5:]


def run_fairness(_: Corpus, scratch: Path) -> bool:
    if os.geteuid() != 0:
        print("Only root can act as two users.")
        return False
    scratch.chmod(0o755)
    (scratch / "vseld.yaml").write_text(f"submit_group: {GROUP}\n")
    with Daemon(scratch, quiet=True) as daemon:
        Wire(daemon.socket).socket.close()  # which compiles the protocol, as root
        with wire_of(OTHER, daemon) as wire:
            times = {"idle": latencies_ms(wire)}
            with flood(daemon):
                queued = metric(daemon, "vsel_queued")
                times["flooded"] = latencies_ms(wire)
    tails = {name: statistics.quantiles(each, n=100)[98] for name, each in times.items()}
    for name, each in times.items():
        print(
            f"{name}: median {statistics.median(each):.1f} ms, 99th percentile {tails[name]:.1f} ms"
        )
    ratio = tails["flooded"] / tails["idle"]
    print(f"With {queued:.0f} hard queries queued: {ratio:.2f} times; target {MOST_SLOWDOWN}")
    return queued > 0 and ratio <= MOST_SLOWDOWN


def nested(depth: int) -> bytes:
    term = b"(not " * depth + b"p" + b")" * depth
    return b"(set-logic QF_UF)(declare-const p Bool)(assert %s)(check-sat)" % term


def refusals(daemon: Daemon, scratch: Path) -> Iterator[tuple[str, str]]:
    """Each limit's name, and what the daemon or its client said."""
    yield "max_input_mib", daemon.run("solve", scratch / "huge.smt2").stderr
    yield "max_nesting", daemon.run("solve", scratch / "deeper.smt2", "--json").stdout
    yield "max_output_mib", daemon.run(
        "solve", scratch / "loud.smt2", "--solver", "loud", "--json"
    ).stdout
    with Wire(daemon.socket) as wire:
        wire.send(b"".join(frame(number, solve={}) for number in range(1, 1026)))
        yield "max_queued", wire.finish()[1].message


def run_limits(_: Corpus, scratch: Path) -> bool:
    with (scratch / "huge.smt2").open("wb") as file:
        file.truncate(2**30 + 1)
    (scratch / "deeper.smt2").write_bytes(nested(1_000_001))
    (scratch / "deep.smt2").write_bytes(nested(100_000))
    (scratch / "loud.smt2").write_bytes(b"(set-logic LOUD)(check-sat)")
    with (scratch / "large.smt2").open("wb") as file:
        file.write(b"(set-logic QF_LIA)(declare-const x Int)\n")
        while file.tell() < 200e6:
            file.write(b"(assert (or (= x 1)%s))\n" % (b" (= x 1)" * 1000))
        file.write(b"(check-sat)")
    (scratch / "solvers").mkdir()
    (scratch / "solvers" / "loud.yaml").write_text(
        "name: loud\ncommand: [sh, -c, 'cat /dev/zero >&2']\nlogics: LOUD\n"
        "version: {flags: [-c, echo 1], pattern: (1)}\n"
    )
    good = True
    capped = ("prlimit", f"--as={ADDRESS_SPACE_GIB << 30}")
    with Daemon(scratch, prefix=capped, quiet=True) as daemon:
        Wire(daemon.socket).socket.close()
        started = time.monotonic()
        for name, said in refusals(daemon, scratch):
            took_s = time.monotonic() - started
            print(f"{name}: {'refused' if name in said else said} after {took_s:.2f} s")
            good &= name in said and took_s < 1
            started = time.monotonic()
        print(
            f"The daemon took at most {resident_mib(daemon.process.pid, 'VmHWM'):.0f} MiB for that."
        )
        for name in ("deep", "large"):
            started = time.monotonic()
            (check,) = daemon.ask("solve", scratch / f"{name}.smt2", "--timeout", 120)
            took_s = time.monotonic() - started
            print(f"{name}: {check['verdict']} {check['reason']} after {took_s:.1f} s")
            good &= check["verdict"] == "sat"
    return good
