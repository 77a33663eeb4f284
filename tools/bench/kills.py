"""kill -9 at random moments of solving, import, training and migration."""

import contextlib
import json
import os
import random
import select
import shutil
import sqlite3
import subprocess
import time
from collections import Counter
from pathlib import Path
from typing import IO

from tools.bench.corpus import Corpus
from tools.bench.server import between
from tools.daemon import PROGRAMS, ROOT, Daemon

KILLS, INPUTS, OLD_REQUESTS = 100, 60, 30_000


def ask_log(state: Path, sql: str) -> list[tuple[object, ...]]:
    with contextlib.closing(sqlite3.connect(state / "vsel.db")) as log:
        return log.execute(sql).fetchall()


def write_inputs(folder: Path) -> None:
    rows = ["query,solver,answer,wall_s,timeout_s"]
    for n in range(INPUTS):
        (folder / f"{n}.smt2").write_bytes(between(n, n + 2))
        rows += [f"{n}.smt2,{solver},sat,{1 + (n + i) % 3},10" for i, solver in enumerate("abc")]
    (folder / "runs.csv").write_text("\n".join(rows))


def write_old_log(state: Path) -> None:
    """In the first format, and large enough that its upgrade takes a while."""
    state.mkdir()
    with contextlib.closing(sqlite3.connect(state / "vsel.db")) as log:
        log.executescript(
            f"""PRAGMA journal_mode = WAL; {(ROOT / "migrations/0001-log.sql").read_text()};
            PRAGMA application_id = {0x7673656C}; PRAGMA user_version = 1;
            INSERT INTO feature_sets VALUES (1, 'f');
            INSERT INTO inputs VALUES (1, 'smt', zeroblob(32), 'QF_UF', 1, 1, zeroblob(4), 0);
            WITH RECURSIVE n(i) AS (VALUES (1) UNION SELECT i + 1 FROM n WHERE i < {OLD_REQUESTS})
            INSERT INTO requests SELECT i, i, 'solve', 0, 1, 'q', '', 1, NULL, '', 'unknown',
                60, 0, 0, 0, 1, NULL FROM n"""
        )


class Trial:
    """Each step is killed after `delay_s`, and says whether it was cut short."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        write_inputs(folder)
        write_old_log(folder / "old")
        (folder / "d").mkdir()
        (folder / "d" / "vseld.yaml").write_text("solvers_off: [cvc5, z3-*, eva, cbmc, esbmc]\n")
        self.daemon = Daemon(folder / "d", quiet=True)
        self.daemon.ask("import", folder / "runs.csv", "--dataset", "base")
        self.count = 0
        self.took_s = 0.0
        self.least = {"base": INPUTS}
        self.models: set[str] = set()

    def wait(self, pid: int, delay_s: float, *others: IO[bytes]) -> None:
        """Until the process ends or one of the others has output, at most."""
        started = time.monotonic()
        with open(os.pidfd_open(pid), "rb") as end:
            select.select([end, *others], [], [], delay_s)
        self.took_s = time.monotonic() - started

    def interrupt(self, delay_s: float, *words: str | Path) -> tuple[bool, list[str]]:
        self.count += 1
        command = self.daemon.command(*words, "--json")
        client = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        self.wait(client.pid, delay_s)
        self.daemon.process.kill()
        self.daemon.process.wait()
        said = client.communicate()[0].splitlines()
        self.daemon.start()
        return client.returncode != 0, said

    def solving(self, delay_s: float) -> bool:
        name = f"solved{self.count}"
        cut, said = self.interrupt(delay_s, "collect", self.folder, "--dataset", name)
        self.least[name] = sum('"verdict": "sat"' in line for line in said)
        return cut

    def importing(self, delay_s: float) -> bool:
        name = f"imported{self.count}"
        cut, _ = self.interrupt(delay_s, "import", self.folder / "runs.csv", "--dataset", name)
        self.least[name] = 0 if cut else INPUTS
        return cut

    def training(self, delay_s: float) -> bool:
        cut, said = self.interrupt(delay_s, "train", "--dataset", "base", f"--seed={self.count}")
        self.models |= {json.loads(line)["model"] for line in said}
        return cut

    def migrating(self, delay_s: float) -> bool:
        home = self.folder / "upgraded"
        shutil.rmtree(home, ignore_errors=True)
        shutil.copytree(self.folder / "old", home / "state")
        (home / "vseld.yaml").write_text("builtin_solvers: false\n")
        paths = [
            f"--socket={home}/vsel.sock",
            f"--state-dir={home}/state",
            f"--config={home}/vseld.yaml",
        ]
        with subprocess.Popen([PROGRAMS / "vseld", *paths], stderr=subprocess.PIPE) as process:
            assert process.stderr
            self.wait(process.pid, delay_s, process.stderr)
            process.kill()
        cut = ask_log(home / "state", "PRAGMA user_version") == [(1,)]
        with Daemon(home, quiet=True) as daemon:
            assert daemon.ask("status")[0]["logged_requests"] == OLD_REQUESTS
        assert ask_log(home / "state", "PRAGMA integrity_check") == [("ok",)]
        return cut

    def check(self) -> None:
        assert ask_log(self.daemon.state, "PRAGMA integrity_check") == [("ok",)]
        (status,) = self.daemon.ask("status")
        sizes = {each["name"]: each["inputs"] for each in status["datasets"]}
        assert not status["problems"]
        assert all(sizes.get(name, 0) >= least for name, least in self.least.items())
        assert all(size == INPUTS for name, size in sizes.items() if name.startswith("imported"))
        stored = [each["model"] for each in self.daemon.ask("model")]
        assert self.models <= set(stored)
        for model in stored[-2:]:
            self.daemon.ask("select", self.folder / "0.smt2", "--model", model)


def run(_: Corpus, scratch: Path) -> bool:
    trial = Trial(scratch)
    chance = random.Random(0)
    cuts: Counter[str] = Counter()
    try:
        for step in (trial.solving, trial.importing, trial.training, trial.migrating):
            step(60)
            whole_s = trial.took_s
            while cuts[step.__name__] < KILLS // 4:
                cut = step(chance.uniform(0, 1.1 * whole_s))
                cuts[step.__name__ if cut else "just after the reply"] += 1
                trial.check()
    finally:
        trial.daemon.stop()
    print(f"Kills: {dict(cuts)}. The log passed its check each time, and nothing was lost.")
    return True
