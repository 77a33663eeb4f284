"""Features of real C tasks: how many yield them, what they cost, and Li's counts beside Clang's."""

import random
import re
import subprocess
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from tools.bench.corpus import Corpus, read_rows
from tools.compare import ONE_CORE, seconds
from tools.daemon import Daemon

CLANG = "clang-19"
SAMPLE = 200
LEAST_SHARE = 0.99
LI_COUNTS = (
    "ForStmt WhileStmt IfStmt SwitchStmt DoStmt LabelStmt DeclStmt VarDecl FunctionDecl CallExpr "
    "ImplicitCastExpr DeclRefExpr"
).split()

Task = dict[str, str]


def clang(folder: Path, task: Task, *flags: str) -> list[str | Path]:
    model = "-m64" if task["data_model"] == "LP64" else "-m32"
    return [CLANG, "-fsyntax-only", "-Wno-everything", model, *flags, folder / task["input"]]


def coverage(daemon: Daemon, folder: Path, tasks: Sequence[Task]) -> bool:
    result = daemon.run("features", *(folder / task["task"] for task in tasks), "--json")
    reasons = result.stderr.splitlines()
    for reason in reasons:
        print(reason.replace(f"{folder}/", "")[:200])
    share = len(result.lines) / len(tasks)
    print(f"{len(result.lines)} of {len(tasks)} tasks yield features ({share:.1%}; target 99%)")
    print(f"{len(reasons)} state a reason why not")
    return share >= LEAST_SHARE and len(result.lines) + len(reasons) == len(tasks)


def speed(daemon: Daemon, folder: Path, tasks: Sequence[Task]) -> bool:
    """vsel pays for its client, the preprocessor, the daemon and the extractor, all on one core."""

    def wall_s(command: Sequence[str | Path]) -> float:
        return seconds(subprocess.run, command, capture_output=True)

    ours_s = clang_s = 0.0
    for task in tasks:
        ours_s += wall_s(daemon.command("features", folder / task["task"]))
        clang_s += wall_s([*ONE_CORE, *clang(folder, task)])
    ratio = ours_s / clang_s
    print(f"{len(tasks)} tasks: {ours_s:.1f} s, clang {clang_s:.1f} s: ratio {ratio:.2f}; target 2")
    return ratio <= 2


def counts(daemon: Daemon, folder: Path, tasks: Sequence[Task]) -> bool:
    """Only tasks without #include: the two preprocessors would not see the same headers."""
    compared = 0
    differing: Counter[str] = Counter()
    for task in tasks:
        ours = daemon.run("features", folder / task["task"], "--json").lines
        if task["needs_system_headers"] != "0" or not ours:
            continue
        dump = subprocess.run(
            clang(folder, task, "-Xclang", "-ast-dump"), capture_output=True, check=False
        )
        theirs = Counter(re.findall(rb"^[ |`]*-(?:array_filler: )?(\w+) 0x", dump.stdout, re.M))
        compared += 1
        for kind in LI_COUNTS:
            if ours[0]["features"][kind] != theirs[kind.encode()]:
                print(f"{task['task']}: {ours[0]['features'][kind]} {kind}, ", end="")
                print(f"but Clang {theirs[kind.encode()]}")
                differing[task["task"]] += 1
    print(f"All 12 counts agree with Clang's dump on {compared - len(differing)} of {compared}")
    return not differing


def run(corpus: Corpus, scratch: Path) -> bool:
    folder = corpus.unpacked("sv-comp")
    tasks = list({row["task"]: row for row in read_rows(folder / "tasks.csv")}.values())
    sample = random.Random(0).sample(tasks, SAMPLE)
    with Daemon(scratch / "all") as daemon:
        met = [coverage(daemon, folder, tasks), counts(daemon, folder, sample)]
    with Daemon(scratch / "one", prefix=ONE_CORE, quiet=True) as daemon:
        return all([*met, speed(daemon, folder, sample)])
