"""Never wrong on C: the cases that trap verifiers, and a sample of real tasks of each property."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tools.bench.corpus import Corpus, read_rows
from tools.daemon import Daemon, Word

VERIFIERS = ("esbmc", "cbmc", "eva", "fuzzer")
CASE_LIMIT_S = 5
LEAST_DECIDED = 0.8
PROPERTIES = ("unreach-call", "no-overflow", "valid-memsafety", "termination", "no-data-race")
TASKS_EACH = 80
TASK_LIMIT_S = 2
REPEATS = 20


def run(corpus: Corpus, scratch: Path) -> bool:
    return all([run_traps(corpus, scratch), run_faults(corpus, scratch)])


def read_faults(folder: Path) -> Iterator[tuple[str, list[Word], str]]:
    """Each row of the README's table on C: its name, the words for verify, and what is right."""
    table = (folder.parent / "README.md").read_text().partition("## c/")[2]
    for files, right in re.findall(r"^\| (.+?) \| (.+?) \|", table, re.MULTILINE)[1:]:
        listed, _, options = files.partition(", with ")
        names, rights = listed.split(", "), re.split(r", (?=`)", right)
        for name, wanted in zip(names, rights * len(names)):
            words: list[Word] = [*options.strip("`").split()]
            if name.endswith("/"):
                yield name, [*words, folder / name, *sorted((folder / name).glob("*.c"))], wanted
            else:
                yield name, [*words, folder / f"{name}.c"], wanted


def allowed_verdicts(right: str, can_refute: bool) -> set[str]:
    """Without a verdict in the table, the program is safe."""
    allowed = set(re.findall(r"`(\w+)`", right)) or {"true"}
    if "refusal" in right:
        allowed |= {"unknown", "error"}
    if "false" in allowed and not can_refute:
        allowed.add("unknown")
    return allowed


def run_faults(corpus: Corpus, scratch: Path) -> bool:
    """The inputs that an earlier release got wrong, with whatever verifiers are installed."""
    met = True
    with Daemon(scratch / "faults", quiet=True) as daemon:
        usable = {line["solver"] for line in daemon.ask("solvers") if line["usable"]}
        can_refute = bool(usable & {"esbmc", "cbmc"})
        for name, words, right in read_faults(corpus.folder / "cases" / "current" / "c"):
            seen: Counter[str] = Counter()
            for _ in range(REPEATS):
                options: list[Word] = ["--timeout", CASE_LIMIT_S, "--no-cache", "--json"]
                (check,) = daemon.run("verify", *words, *options).lines
                as_told = check.get("vacuous", False) == ("vacuous" in right)
                seen[check["verdict"] + ("" if as_told else ", wrong about vacuity")] += 1
            good = set(seen) <= allowed_verdicts(right, can_refute)
            print(f"{name}: {dict(seen)}{'' if good else f', but expected {right}'}")
            met &= good
    return met


def run_traps(corpus: Corpus, scratch: Path) -> bool:
    folder = corpus.folder / "cases" / "c"
    rows = read_rows(folder / "expected.csv")
    met = True
    for kept in (VERIFIERS, *zip(VERIFIERS)):
        home = scratch / "-".join(kept)
        home.mkdir()
        (home / "vseld.yaml").write_text(f"solvers_off: {[v for v in VERIFIERS if v not in kept]}")
        with Daemon(home) as daemon:
            usable = {line["solver"] for line in daemon.ask("solvers") if line["usable"]}
            if not usable >= set(kept):
                print(f"{', '.join(kept)}: not all installed")
                if not usable & set(kept):
                    continue
            right = wrong = 0
            for row in rows:
                options = ["--property", row["property"], "--data-model", row["data_model"]]
                (verdict,) = daemon.run(
                    "verify", folder / row["file"], *options, "--timeout", CASE_LIMIT_S, "--json"
                ).verdicts
                right += verdict == row["expected"]
                if verdict not in (row["expected"], "unknown"):
                    print(f"{row['file']}, {row['property']}: {verdict}")
                    wrong += 1
        print(f"{', '.join(kept)}: {right} of {len(rows)} as expected, {wrong} wrong")
        met &= not wrong and (not usable >= {"esbmc", "cbmc"} or right >= LEAST_DECIDED * len(rows))
    return met


def spread_over_families(rows: list[dict[str, str]]) -> list[dict[str, str]]:
    """Takes turns among the families and verdicts, since a few families hold most tasks."""
    random.Random(0).shuffle(rows)
    met: Counter[tuple[str, str]] = Counter()

    def turn(row: dict[str, str]) -> int:
        met[row["family"], row["expected"]] += 1
        return met[row["family"], row["expected"]]

    return sorted(rows, key=turn)[:TASKS_EACH]


def run_tasks(corpus: Corpus, scratch: Path) -> bool:
    folder = corpus.unpacked("sv-comp")
    rows = read_rows(folder / "tasks.csv")
    all_wrong = 0
    with Daemon(scratch) as daemon:
        for name in PROPERTIES:
            chosen = spread_over_families([row for row in rows if row["property"] == name])
            tasks = [folder / row["task"] for row in chosen]
            options = ["--property", name, "--timeout", str(TASK_LIMIT_S), "--json"]
            checks = daemon.run("verify", *tasks, *options).lines
            right = wrong = 0
            for row, check in zip(chosen, checks, strict=True):
                right += check["verdict"] == row["expected"]
                if check["verdict"] not in (row["expected"], "unknown"):
                    print(f"{row['task']}: {check['verdict']} ({check['solver']}{check['reason']})")
                    wrong += check["verdict"] != "error"
            print(f"{name}: {right} of {len(chosen)} right, {wrong} wrong")
            all_wrong += wrong
    return not all_wrong
