"""The corpus's cases, each a trap for a portfolio, give their expected results every time."""

import json
import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from tools.bench.corpus import Corpus, read_rows
from tools.daemon import Daemon, Result

LIMIT_S = 2


def output(result: Result) -> str:
    return "".join(line["output"] for line in result.lines)


def reason(result: Result) -> str:
    return str(result.lines[-1]["reason"])


# What each text in the column `also` asks for, given the result and the script.
ALSO: dict[str, Callable[[Result, str], object]] = {
    "": lambda result, script: True,
    "(strict); a core with low and high": lambda result, script: (
        re.search(r"\(strict\)\s*\((?=[^)]*low)(?=[^)]*high)", output(result))
    ),
    "names line 4": lambda result, script: "line 4" in reason(result),
    "names balanse and line 4": lambda result, script: re.match("line 4.*balanse", reason(result)),
    "the echo is passed on": lambda result, script: output(result) == '"unsat"\nsat\n',
    "reason timeout": lambda result, script: reason(result).startswith("timeout"),
    "((n 7))": lambda result, script: "((n 7))" in output(result),
    "((cost 42))": lambda result, script: "((cost 42))" in output(result),
    "says that there is no check-sat": lambda result, script: "no check-sat" in result.stderr,
    "one reply to every command": lambda result, script: (
        output(result).count("\n") == script.count("\n")
    ),
    "returns in about 0.2 s": lambda result, script: 0.2 <= result.lines[0]["wall_s"] < 0.3,
    "an error reply to get-value": lambda result, script: "unsat\n(error" in output(result),
    "no file is made": lambda result, script: not list(Path().rglob("*.txt")),
}


def as_result(status: int, printed: str, stderr: str, wall_s: float) -> Result:
    """What vsel-smt printed, in the shape of solve's lines. An error counts as a verdict only if
    it comes before any other; the reason for an unknown is asked for separately."""
    lines = printed.split("\n")
    verdicts = [line for line in lines if line in ("sat", "unsat", "unknown")]
    errors = [line.removeprefix('(error "') for line in lines if line.startswith("(error")]
    reason = errors[0] if errors else "timeout" * ("(:reason-unknown timeout)" in lines)
    checks = [
        {"verdict": verdict, "output": printed * (i == 0), "reason": reason, "wall_s": wall_s}
        for i, verdict in enumerate(verdicts or ["error"] * bool(errors))
    ]
    return Result(status, "\n".join(map(json.dumps, checks)), stderr)


def with_vselctl(daemon: Daemon, path: Path, flags: list[str]) -> Result:
    return daemon.run("solve", path, *flags, "--json")


def as_file(daemon: Daemon, path: Path, flags: list[str]) -> Result:
    started = time.monotonic()
    done = subprocess.run(
        daemon.stand_in(*flags, path), capture_output=True, text=True, check=False
    )
    wall_s = time.monotonic() - started
    # A file cannot be asked for its reason, so the time has to show it.
    reason = "(:reason-unknown timeout)\n" * (wall_s >= LIMIT_S)
    return as_result(done.returncode, done.stdout + reason, done.stderr, wall_s)


def commands_in(script: bytes) -> Iterator[bytes]:
    start = depth = 0
    for token in re.finditer(rb'"[^"]*"|\|[^|]*\||;[^\r\n]*|[()]', script):
        depth += (token[0] == b"(") - (token[0] == b")")
        if token[0] == b")" and depth == 0:
            yield script[start : token.end()]
            start = token.end()
    yield script[start:]


def command_by_command(daemon: Daemon, path: Path, flags: list[str]) -> Result:
    """The pipe stays open until every check has been answered, or the script is cut short."""
    started = time.monotonic()
    pipe = subprocess.PIPE
    printed = b""
    with subprocess.Popen(daemon.stand_in(*flags), stdin=pipe, stdout=pipe, stderr=pipe) as solver:
        assert solver.stdin and solver.stdout and solver.stderr
        for command in commands_in(path.read_bytes()):
            solver.stdin.write(command)
            solver.stdin.flush()
            while command.lstrip().startswith(b"(check-sat"):
                line = solver.stdout.readline()
                printed += line
                if line == b"unknown\n":
                    solver.stdin.write(b"(get-info :reason-unknown)")
                if re.match(rb"(un)?sat\n|unknown|\(error|$", line):
                    break
            if command.strip() == b"(exit)":
                solver.wait()
                break
        solver.stdin.close()
        printed += solver.stdout.read()
        stderr = solver.stderr.read().decode()
    return as_result(solver.returncode, printed.decode(), stderr, time.monotonic() - started)


def run(corpus: Corpus, scratch: Path) -> bool:
    folder = corpus.folder / "cases" / "smt"
    rows = read_rows(folder / "expected.csv")
    failures = 0
    home = Path.cwd()
    os.chdir(scratch)  # where the daemon's solvers would write
    with Daemon(scratch) as daemon:
        for way, rounds in ((with_vselctl, 20), (as_file, 2), (command_by_command, 2)):
            for cache in ((), ("--no-cache",)):
                failed = 0
                for row in rows * rounds:
                    path = folder / row["file"]
                    result = way(daemon, path, ["--timeout", str(LIMIT_S), *cache])
                    script = path.read_text(errors="replace")
                    if result.verdicts != row["verdicts"].split() or not ALSO[row["also"]](
                        result, script
                    ):
                        print(f"{row['file']}: {result}")
                        failed += 1
                how = " ".join([*way.__name__.split("_"), *cache])
                print(f"{len(rows)} cases, {rounds} rounds, {how}: {failed} failures")
                failures += failed
    os.chdir(home)
    return not failures
