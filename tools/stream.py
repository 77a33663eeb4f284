"""Runs tests/stream.c, and reads what it prints."""

from __future__ import annotations

import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tools.daemon import PROGRAMS

# The PAR-2 of a query under each of the first six, and then the CPU time so far.
COLUMNS = ("ours", "informed", "fixed", "single", "virtual", "stale", "served_s", "background_s")


@dataclass
class Decision:
    at: int
    action: str
    model: int
    automatic: bool


@dataclass
class Run:
    queries: list[dict[str, float]] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)

    def gap_closed(self, column: str, start: int, end: int | None = None) -> float:
        single, virtual, own = (
            sum(query[name] for query in self.queries[start:end])
            for name in ("single", "virtual", column)
        )
        return (single - own) / (single - virtual)

    def last_third(self, column: str) -> float:
        return self.gap_closed(column, len(self.queries) // 3 * 2)

    @property
    def background_share(self) -> float:
        return self.queries[-1]["background_s"] / self.queries[-1]["served_s"]

    def rollback_delay(self) -> int | None:
        """How many queries the forced model served."""
        forced = next(d for d in self.decisions if d.action == "promote" and not d.automatic)
        after = [d for d in self.decisions if d.at > forced.at and d.action != "wait"]
        return after[0].at - forced.at if after and after[0].action == "rollback" else None

    def bad_model_is_refused(self) -> bool:
        bad = next(d.model for d in self.decisions if d.action == "import")
        own = {d.action for d in self.decisions if d.model == bad and d.automatic}
        return "promote" not in own and self.rollback_delay() is not None


def replay(
    source: Path,
    dataset: str,
    scratch: Path,
    scenario: str,
    seed: int,
    lanes: int = 1,
    logics: Sequence[str] = (),
) -> Run:
    with tempfile.TemporaryDirectory(dir=scratch) as state:
        words = [PROGRAMS / "tests" / "stream", source, dataset, state, scenario, seed, lanes]
        printed = subprocess.check_output([*map(str, words), *logics], text=True)
    run = Run()
    for kind, *cells in map(str.split, printed.splitlines()):
        if kind == "query":
            run.queries.append(dict(zip(COLUMNS, map(float, cells[1:]))))
        else:
            run.decisions.append(
                Decision(len(run.queries), cells[0], int(cells[1]), cells[2] == "1")
            )
    return run
