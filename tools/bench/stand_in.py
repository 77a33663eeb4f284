"""Generated sessions through vsel-smt, under each solver's name, beside that solver."""

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tools import stand_in
from tools.bench.corpus import Corpus
from tools.daemon import Daemon

SESSIONS = 10_000


def try_persona(name: str, folder: Path) -> stand_in.Findings:
    findings = stand_in.Findings()
    with Daemon(folder / name, quiet=True) as daemon:
        for seed in range(SESSIONS):
            stand_in.try_session(daemon, name, seed, findings)
    return findings


def run(_: Corpus, scratch: Path) -> bool:
    names = list(stand_in.PERSONAS)
    faults = 0
    with ProcessPoolExecutor() as pool:
        for name, found in zip(names, pool.map(try_persona, names, [scratch] * len(names))):
            print(
                f"{name}: {SESSIONS} sessions, {found.replies} replies;"
                f" {len(found.contradictions)} contradict it, {len(found.differences)} differ."
                f" It was itself wrong {found.solver_faults} times,"
                f" and crashed or was stuck {len(found.unfinished)} times."
            )
            print(*found.contradictions[:10], *found.differences[:10], sep="\n")
            faults += len(found.contradictions) + len(found.differences)
    return not faults
