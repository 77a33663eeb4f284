"""A stream of trivial queries: beside the rivals, and with a large log."""

import random
import sqlite3
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from tools import compare
from tools.bench import rivals
from tools.bench.corpus import Corpus
from tools.daemon import Daemon

TRIVIAL = "(set-logic QF_LIA)(declare-const x Int)(assert (< 2 x 9))(check-sat)\n"
ROUNDS, IN_A_ROW = 24, 40
LOGGED_RUNS, RUNS_EACH = 1_000_000, 4

Ask = Callable[[Path], bytes]


def program(command: Sequence[str]) -> Ask:
    return lambda path: subprocess.run([*command, path], capture_output=True).stdout


def netcat(address: Path) -> Ask:
    """jsi's own client is in Python, and would take most of the time."""
    command = ["nc", "-U", str(address)]
    return lambda path: subprocess.run(command, input=bytes(path), capture_output=True).stdout


def time_streams(contenders: dict[str, Ask], scratch: Path, rounds: int) -> dict[str, list[float]]:
    """The mean of each round. Many come in a row, so that starting the next solver is not hidden
    behind a rival's turn."""
    queries = [scratch / f"{number}.smt2" for number in range(IN_A_ROW)]
    times_s: dict[str, list[float]] = {name: [] for name in contenders}
    chance = random.Random(0)
    for _ in range(rounds):
        for path in queries:
            path.write_text(TRIVIAL.replace("9", str(chance.randrange(9, 10**9))))
        for name in chance.sample(list(contenders), len(contenders)):
            time.sleep(0.1)
            started = time.monotonic()
            for path in queries:
                if not contenders[name](path).startswith(b"sat\n"):
                    raise RuntimeError(f"{name} did not say sat")
            times_s[name].append((time.monotonic() - started) / IN_A_ROW)
    for name, each in times_s.items():
        print(f"{name:28}{1000 * statistics.mean(each):7.2f} ms")
    return times_s


def run(corpus: Corpus, scratch: Path) -> bool:
    commands = rivals.installed()
    commands.pop("bitwuzla", None)  # it has no integers
    (scratch / "bare").mkdir()
    (scratch / "bare" / "vseld.yaml").write_text(f"solvers_off: {rivals.NOT_IN_DEBIAN}")
    with (
        compare.on_cores(2),
        Daemon(scratch / "all", quiet=True) as daemon,
        Daemon(scratch / "bare", quiet=True) as bare,
        rivals.jsi_daemon(scratch) as jsi,
    ):
        contenders = {
            **{name: program(command) for name, command in commands.items()},
            "jsi's daemon": netcat(jsi),
            "vsel": program(daemon.stand_in("--no-cache")),
            "vsel, Z3 and cvc5": program(bare.stand_in("--no-cache")),
        }
        times_s = time_streams(contenders, scratch, corpus.size(ROUNDS))
    return all(
        [
            compare.meets(f"{ours}, to {theirs}", times_s[ours], times_s[theirs], target)
            for ours, theirs, target in [
                ("vsel", "z3", 0.5),
                ("vsel, Z3 and cvc5", "z3", 0.5),
                ("vsel", "jsi's daemon", 0.25),
            ]
        ]
    )


def copy_rows(log: sqlite3.Connection, table: str, source: str, **changes: str) -> None:
    columns = [row[1] for row in log.execute(f"PRAGMA table_info({table})")]
    values = ", ".join(changes.get(column, column) for column in columns)
    log.execute(f"INSERT INTO {table} SELECT {values} FROM {source}")


def swell(path: Path, runs: int) -> int:
    """Copies the log's one request, as if each copy had been of another input."""
    with closing(sqlite3.connect(path)) as log, log:
        for name, count in [("copies", runs // RUNS_EACH), ("turns", RUNS_EACH)]:
            log.execute(f"CREATE TEMP TABLE {name} (n INTEGER PRIMARY KEY)")
            log.executemany(f"INSERT INTO {name} VALUES (?)", ((n + 2,) for n in range(count)))
        copy_rows(log, "inputs", "copies, inputs", id="n", hash="randomblob(32)")
        uid = "CAST(printf('%016x', n) AS BLOB)"
        copy_rows(log, "requests", "copies, requests", id="n", input="n", uid=uid)
        copy_rows(log, "checks", "copies, checks", request="n")
        copy_rows(log, "runs", "copies, turns, runs", id="NULL", request="copies.n")
        return int(log.execute("SELECT count(*) FROM runs").fetchone()[0])


def run_large_log(corpus: Corpus, scratch: Path) -> bool:
    """With the default settings, so that whatever learning does with the log counts too."""
    with Daemon(scratch / "full") as daemon:
        daemon.run("solve", "-", stdin=TRIVIAL.encode())
    runs = swell(daemon.state / "vsel.db", corpus.size(LOGGED_RUNS))
    print(f"{runs} runs, {(daemon.state / 'vsel.db').stat().st_size >> 20} MiB")
    with compare.on_cores(2), Daemon(scratch / "full") as full, Daemon(scratch / "empty") as empty:
        contenders = {
            "a large log": program(full.stand_in("--no-cache")),
            "an empty log": program(empty.stand_in("--no-cache")),
        }
        large_s, empty_s = time_streams(contenders, scratch, 3 * corpus.size(ROUNDS)).values()
    return compare.meets("A large log, to an empty one", large_s, empty_s, 1.1)
