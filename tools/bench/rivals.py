"""What people would use instead of vsel: one solver, all of them at once, or jsi."""

import json
import os
import selectors
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tools.compare import DECIDED, PLAIN_SOLVERS, Commands, Contender, verdicts_in

SOLVERS = {**PLAIN_SOLVERS, "yices": ["yices-smt2"], "bitwuzla": ["bitwuzla"]}
NOT_IN_DEBIAN = ["yices*", "bitwuzla*"]  # for the setting solvers_off
YICES = ["yices*"]  # the same; vsel-get-solvers leaves it out
INCREMENTAL_FLAGS = {"cvc5": ["--incremental"], "yices": ["--incremental"]}


def installed(incremental: bool = False) -> Commands:
    return {
        name: command + (INCREMENTAL_FLAGS.get(name, []) if incremental else [])
        for name, command in SOLVERS.items()
        if shutil.which(command[0])
    }


def for_script(commands: Commands, script: Path) -> Commands:
    """cvc5 needs a flag for constant arrays, which weakens it elsewhere."""
    more = ["--arrays-exp"] if b"(as const" in script.read_bytes() else []
    return {name: words + more * (name == "cvc5") for name, words in commands.items()}


def without_yices(commands: Commands) -> Commands:
    return {name: command for name, command in commands.items() if name != "yices"}


def race(commands: Commands, script: Path, checks: int, limit_s: float) -> list[str]:
    """The first to answer all checks and decide one wins; or else the one that said most."""
    deadline = time.monotonic() + limit_s
    fallback: list[str] = []
    with ExitStack() as running, selectors.DefaultSelector() as outputs:
        for command in commands.values():
            solver = running.enter_context(
                subprocess.Popen(
                    [*command, script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
                )
            )
            running.callback(solver.kill)
            assert solver.stdout
            outputs.register(solver.stdout, selectors.EVENT_READ, bytearray())
        while outputs.get_map() and (ready := outputs.select(deadline - time.monotonic())):
            for key, _ in ready:
                if more := os.read(key.fd, 1 << 16):
                    key.data.extend(more)
                    continue
                outputs.unregister(key.fileobj)
                verdicts = verdicts_in(key.data)
                if len(verdicts) >= checks and set(verdicts) & set(DECIDED):
                    return verdicts
                fallback = max(fallback, verdicts, key=len)
    return fallback


def raced(
    commands: Callable[[Path], Commands], checks: Callable[[Path], int], cores: int, name: str
) -> Contender:
    return Contender(
        name, lambda path, limit_s: race(commands(path), path, checks(path), limit_s), cores
    )


def jsi_command(scratch: Path, commands: Commands) -> list[str]:
    """It gets the same command lines as the other rivals, through a home of its own."""
    home = scratch / f"jsi-{len(str(commands))}"
    if not home.exists():
        (home / ".jsi" / "daemon").mkdir(parents=True)
        definitions = {
            name: {"executable": program, "model": None, "args": flags}
            for name, (program, *flags) in commands.items()
        }
        (home / ".jsi" / "solvers.json").write_text(json.dumps(definitions))
    # Without site packages Python starts sooner; jsi and all that it needs are on PYTHONPATH.
    return ["env", f"HOME={home}", sys.executable, "-S", "-m", "jsi"]


def jsi(scratch: Path, commands: Callable[[Path], Commands], cores: int) -> Contender:
    def answer(path: Path, limit_s: float) -> list[str]:
        options = ["--timeout", str(limit_s), "--output", str(scratch), str(path)]
        command = [*jsi_command(scratch, commands(path)), *options]
        return verdicts_in(subprocess.run(command, capture_output=True).stdout)

    return Contender("jsi", answer, cores)


@contextmanager
def jsi_daemon(scratch: Path) -> Iterator[Path]:
    """Gives its socket, which answers the path of a file."""
    command = jsi_command(scratch, installed())
    folder = Path(command[1].removeprefix("HOME=")) / ".jsi" / "daemon"
    subprocess.run([*command, "--daemon"], stdout=subprocess.DEVNULL, check=True)
    deadline = time.monotonic() + 10
    while not (folder / "server.sock").exists():
        if time.monotonic() > deadline:
            raise RuntimeError(f"jsi did not start: {(folder / 'server.err').read_text()}")
        time.sleep(0.1)

    try:
        yield folder / "server.sock"
    finally:
        os.kill(int((folder / "server.pid").read_text()), signal.SIGTERM)
