"""vsel out of the box on C tasks that its selector has not seen, beside the released vsel and the
best single configurations."""

import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tools import compare
from tools.bench import split
from tools.bench.corpus import KEPT, Corpus
from tools.bench.pages import publish, results_page
from tools.daemon import PROGRAMS, ROOT, Daemon, Json

LIMIT_S = 3
TASKS = {"unreach-call": 150, "no-overflow": 60, "valid-memsafety": 45, "termination": 45}
RELEASE = "5f85a2c"

# These solve the most training tasks.
SINGLE_CONFIGURATIONS = ("cbmc-growing", "cbmc-130", "cbmc-12")


@dataclass
class Task:
    path: Path
    checked: str
    expected: str


def build_release() -> Path:
    source = KEPT / RELEASE
    source.mkdir(exist_ok=True)
    if not (source / "build").exists():
        files = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=files, cwd=source, check=True)
        subprocess.check_output(["meson", "setup", "build", "-Dtests=false"], cwd=source)
    subprocess.check_output(["ninja", "-C", "build"], cwd=source)
    return source / "build"


def start(folder: Path, programs: Path = PROGRAMS) -> Daemon:
    folder.mkdir()
    (folder / "vseld.yaml").write_text("cache_mib: 0")
    return Daemon(folder, quiet=True, programs=programs)


def verify(daemon: Daemon, task: Task, *options: str) -> Json:
    """Timed from outside. A late verdict does not count, unless it is wrong."""
    started = time.monotonic()
    asked = ["--property", task.checked, "--timeout", str(LIMIT_S), "--json", *options]
    (check,) = daemon.run("verify", task.path, *asked).lines
    if compare.are_opposed(check["verdict"], task.expected):
        print(f"OPPOSED: {task.path} {task.checked}: {check['verdict']} by {check['solver']}")
    elif time.monotonic() - started > LIMIT_S:
        check["verdict"] = "unknown"
    return check


def count_right(tasks: Sequence[Task], checks: Sequence[Json], *properties: str) -> int:
    pairs = zip(tasks, checks)
    return sum(t.expected == c["verdict"] for t, c in pairs if t.checked in (properties or TASKS))


def count_wrong(tasks: Sequence[Task], checks: Sequence[Json]) -> int:
    return sum(compare.are_opposed(t.expected, c["verdict"]) for t, c in zip(tasks, checks))


def confirms_enough(daemon: Daemon, tasks: Sequence[Task], checks: Sequence[Json]) -> bool:
    def is_sequential(task: Task) -> bool:
        (line,) = daemon.run("features", task.path, "--property", task.checked, "--json").lines
        return not line["features"]["thread_starts"]

    found = [c for t, c in zip(tasks, checks) if c["verdict"] == "false" and is_sequential(t)]
    confirmed = [check["checked"] for check in found].count("execution")
    print(f"Sequential bugs confirmed by execution: {confirmed} of {len(found)}; target 80%")
    return confirmed >= 0.8 * len(found)


def run(corpus: Corpus, scratch: Path) -> bool:
    tasks = [
        Task(path, checked, verdict)
        for checked, count in TASKS.items()
        for path, verdict in list(split.c_tasks(corpus, True, checked).items())[:count]
    ]
    release = build_release()
    with compare.on_cores(2), start(scratch / "new") as new, start(scratch / "old", release) as old:
        ours, released = zip(*((verify(new, task), verify(old, task)) for task in tasks))
        checks = {"vsel": ours, f"vsel {RELEASE}": released}
        # Each of these needs one core, so two tasks run side by side.
        with ThreadPoolExecutor(2) as pool:
            for name in SINGLE_CONFIGURATIONS:
                checks[name] = tuple(pool.map(lambda t: verify(new, t, "--solver", name), tasks))
        rows: list[list[object]] = [
            [
                name,
                *(count_right(tasks, each, checked) for checked in TASKS),
                count_right(tasks, each),
                count_wrong(tasks, each),
            ]
            for name, each in checks.items()
        ]
        columns = " | ".join(f"`{checked}`, of {count}" for checked, count in TASKS.items())
        publish(
            results_page(corpus),
            "portfolio-c",
            f"Contender | {columns} | As labelled | Against the label",
            rows,
        )
        confirms = confirms_enough(new, tasks, ours)

    right, before, *alone = (count_right(tasks, each) for each in checks.values())
    print(f"To the release: {right / before:.2f}; target 1.45")
    print(f"To the best single configuration: {right / max(alone):.2f}; target 1.3")
    is_enough = right >= 1.45 * before and right >= 1.3 * max(alone)
    return is_enough and confirms and not count_wrong(tasks, ours)
