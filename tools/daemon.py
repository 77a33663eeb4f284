"""A private vseld, and vselctl pointed at it."""

from __future__ import annotations

import json
import os
import resource
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = Path(os.environ.get("VSEL_PROGRAMS", ROOT / "build")).resolve()

Word = str | int | float | Path
Json = dict[str, Any]
Found = TypeVar("Found")


def wait_until(condition: Callable[[], Found], patience_s: float = 60) -> Found:
    deadline = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def children_cpu_s() -> float:
    """Of the processes that have been waited for, and of all that those waited for."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def resident_mib(pid: int, key: str = "VmRSS") -> float:
    """Its peak, with the key VmHWM."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return int(dict(line.split(":", 1) for line in lines)[key].split()[0]) / 1024


def children(pid: int) -> list[int]:
    return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str

    @property
    def lines(self) -> list[Json]:
        return [json.loads(line) for line in self.stdout.split("\n") if line]

    @property
    def verdicts(self) -> list[str]:
        return [line["verdict"] for line in self.lines]


class Daemon:
    """Keeps its socket, settings, state and log in one folder. `prefix` goes before each
    command, as taskset does. A `quiet` one does no background work, which would disturb a timing.
    It looks for solvers only on PATH, unless VSEL_SOLVER_DIR is set.
    """

    def __init__(
        self,
        folder: Path,
        options: Sequence[Word] = (),
        prefix: Sequence[str] = (),
        environment: Mapping[str, str] | None = None,
        quiet: bool = False,
        programs: Path = PROGRAMS,
    ) -> None:
        self.folder = folder
        self.socket = folder / "vsel.sock"
        self.config = folder / "vseld.yaml"
        self.state = folder / "state"
        self.log = folder / "vseld.log"
        self.options = options
        self.prefix = prefix
        self.programs = programs
        self.cpu_s = 0.0  # with all its children, up to its last stop
        self.environment = {"VSEL_SOLVER_DIR": "", **os.environ, **(environment or {})}
        folder.mkdir(parents=True, exist_ok=True)
        with self.config.open("a") as settings:
            if quiet and "self_learning" not in self.config.read_text():
                settings.write("\nself_learning: false\nvet_solvers: false\n")
        self.start()

    def start(self) -> None:
        command: list[Word] = [*self.prefix, self.programs / "vseld", "--socket", self.socket]
        command += ["--state-dir", self.state, "--config", self.config, *self.options]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [str(word) for word in command], stderr=log, env=self.environment
            )
        while "listening on" not in self.log.read_text():
            try:
                self.process.wait(0.01)
            except subprocess.TimeoutExpired:
                continue
            raise RuntimeError(f"vseld did not start: {self.log.read_text()}")

    def stop(self) -> int:
        before_s = children_cpu_s()
        self.process.terminate()
        status = self.process.wait()
        self.cpu_s += children_cpu_s() - before_s
        return status

    def __enter__(self) -> Daemon:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def command(self, *words: Word) -> list[str]:
        whole = [*self.prefix, self.programs / "vselctl", "--socket", self.socket, *words]
        return [str(word) for word in whole]

    def run(self, *words: Word, stdin: bytes = b"") -> Result:
        done = subprocess.run(self.command(*words), input=stdin, capture_output=True, check=False)
        return Result(
            done.returncode,
            done.stdout.decode(errors="replace"),
            done.stderr.decode(errors="replace"),
        )

    def stand_in(self, *words: Word) -> list[str]:
        return [
            str(word)
            for word in [*self.prefix, self.programs / "vsel-smt", "--socket", self.socket, *words]
        ]

    def ask(self, *words: Word) -> list[Json]:
        """The JSON lines of a command that must not fail, though it may find no verdict."""
        result = self.run(*words, "--json")
        if result.status not in (0, 1, 10):
            raise RuntimeError(f"vselctl {words[0]} exited with {result.status}: {result.stderr}")
        return result.lines
