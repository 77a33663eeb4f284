"""Queries that differ in one small thing. None may get another's verdict from the cache."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import TypeVar

from tools.daemon import Daemon

T = TypeVar("T")

MISSES_PER_QUERY = 20
BATCH = 100  # of queries, with their near misses
BIT_OPERATORS = {"+": "bvadd", "-": "bvsub", "<": "bvult", "<=": "bvule", "div": "bvudiv"}


@dataclass
class Writer:
    """Makes the query of a seed. With `changed`, that one of its choices comes out otherwise."""

    seed: int
    changed: int = -1
    kinds: list[str] = field(default_factory=list)  # of the choices so far

    def __post_init__(self) -> None:
        self.chance = Random(self.seed)
        self.disguise = Random(self.changed)
        self.names = self.disguise.sample("abcdefgh", 8)
        self.width = self.choose("width", (1, 2, 3)) if self.seed % 2 else 0
        self.sort = (
            f"(_ BitVec {self.width})" if self.width else self.choose("sort", ("Int", "Real"))
        )

    def choose(self, kind: str, options: Sequence[T]) -> T:
        index = self.chance.randrange(len(options))
        if len(self.kinds) == self.changed:
            index += self.disguise.randrange(1, len(options))
        self.kinds.append(kind)
        return options[index % len(options)]

    def apply(self, operators: Sequence[str], one: str, other: str) -> str:
        operator = self.choose("operator", operators)
        operator = BIT_OPERATORS.get(operator, operator) if self.width else operator
        return f"({operator} {self.choose('order', (f'{one} {other}', f'{other} {one}'))})"

    def term(self, depth: int, leaves: Sequence[str]) -> str:
        form = self.chance.randrange(4) if depth else self.chance.choice((0, 1, 1))
        if form == 0:
            number = self.choose("constant", range(4))
            return f"(_ bv{number % 2**self.width} {self.width})" if self.width else str(number)
        if form == 1:
            return self.choose("merge", leaves)
        if form == 2:
            return f"({self.choose('merge', self.names[3:5])} {self.term(0, leaves)})"
        operators = ("+", "-", "div") if self.width else ("+", "-")
        return self.apply(operators, self.term(depth - 1, leaves), self.term(depth - 1, leaves))

    def atom(self, leaves: Sequence[str]) -> str:
        return self.apply(("<", "<=", "=", "distinct"), self.term(1, leaves), self.term(1, leaves))

    def fact(self) -> str:
        constants = self.names[:3]
        form = self.chance.randrange(12)
        if form == 0 and self.seed % 8 == 1:
            binder = self.choose("binder", ("forall", "exists"))
            return f"({binder} ((k {self.sort})) {self.atom(['k', constants[0]])})"
        if form == 1 and self.seed % 8 == 2:
            sort = self.choose("sort", self.names[5:7]).upper()
            return f"(and (distinct u v) (forall ((k {sort}) (l {sort})) (= k l)))"
        if form < 4:
            return self.apply(("or", "and", "=>"), self.atom(constants), self.atom(constants))
        return self.atom(constants)

    def script(self) -> str:
        declared, defined = self.names[3:5]
        sorts = [name.upper() for name in self.names[5:7]]
        lines = []
        if self.seed % 16 == 3:
            lines += [f"(set-option :rewriter.hi_div0 {self.choose('option', ('true', 'false'))})"]
        lines += [f"(declare-const {name} {self.sort})" for name in sorted(self.names[:3])]
        if self.seed % 8 == 2:
            lines += [f"(declare-sort {sort} 0)" for sort in sorted(sorts)]
            lines += [f"(declare-const {name} {sorts[0]})" for name in "uv"]
        body = self.apply(("+", "-"), "p", self.term(0, ["p", self.names[0]]))
        body = self.choose("definition", (body, "p"))
        lines += [f"(declare-fun {declared} ({self.sort}) {self.sort})"]
        lines += [f"(define-fun {defined} ((p {self.sort})) {self.sort} {body})"]
        facts = [f"(assert {self.fact()})" for _ in range(self.chance.randint(2, 4))]
        return "\n".join([*lines, *self.disguise.sample(facts, len(facts)), "(check-sat)\n"])


def near_misses(seed: int) -> list[tuple[str, str]]:
    """Each with the kind of its change. Every kind that the query has is as likely."""
    original = Writer(seed)
    original.script()
    chance = Random(seed)
    kinds = chance.choices(sorted(set(original.kinds)), k=MISSES_PER_QUERY)
    places = [[i for i, each in enumerate(original.kinds) if each == kind] for kind in kinds]
    return [
        (kind, Writer(seed, chance.choice(among)).script()) for kind, among in zip(kinds, places)
    ]


@dataclass
class Findings:
    tried: Counter[str] = field(default_factory=Counter)
    opposite: Counter[str] = field(default_factory=Counter)  # to the original's verdict
    hits: int = 0
    wrong: list[str] = field(default_factory=list)


def solve(daemon: Daemon, scripts: Sequence[str], *options: str) -> list[tuple[str, bool]]:
    """Each one's verdict, and whether that came from the cache."""
    paths = [daemon.folder / f"{number}.smt2" for number in range(len(scripts))]
    for path, script in zip(paths, scripts):
        path.write_text(script)
    checks = daemon.ask("solve", *paths, "--timeout", 10, *options) if paths else []
    by_path = {Path(check["file"]): check for check in checks}
    return [(by_path[path]["verdict"], by_path[path]["cached"]) for path in paths]


def compare(daemon: Daemon, seeds: range) -> Findings:
    """A miss is solved afresh as it is, and a hit is solved again without the cache."""
    findings = Findings()
    for start in range(0, len(seeds), BATCH):
        batch = seeds[start : start + BATCH]
        originals = solve(daemon, [Writer(seed).script() for seed in batch])
        kinds, scripts = zip(*(miss for seed in batch for miss in near_misses(seed)))
        results = solve(daemon, scripts)
        for number, (kind, (verdict, _)) in enumerate(zip(kinds, results)):
            original = originals[number // MISSES_PER_QUERY][0]
            findings.tried[kind] += 1
            findings.opposite[kind] += {verdict, original} == {"sat", "unsat"}
        hits = [(script, verdict) for script, (verdict, hit) in zip(scripts, results) if hit]
        afresh = solve(daemon, [script for script, _ in hits], "--no-cache")
        findings.hits += len(hits)
        findings.wrong += [hit[0] for hit, (right, _) in zip(hits, afresh) if hit[1] != right]
    return findings
