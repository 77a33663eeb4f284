"""Seeded random SMT-LIB sessions, with scopes, assumptions and questions about each result."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

Literal = Callable[[Random], str]


@dataclass(frozen=True)
class Sort:
    name: str
    constants: tuple[str, ...]
    literal: Literal | None
    operators: tuple[str, ...]  # templates over two terms of this sort
    relations: tuple[str, ...]


def signed(chance: Random, number: str) -> str:
    return f"(- {number})" if chance.random() < 0.3 else number


def bits(width: int, *constants: str) -> Sort:
    operators = ("bvadd", "bvmul", "bvxor", "bvand", "bvshl", "bvudiv", "bvsub")
    return Sort(
        f"(_ BitVec {width})",
        constants,
        lambda chance: f"#b{chance.getrandbits(width):0{width}b}",
        tuple(f"({name} {{}} {{}})" for name in operators),
        ("bvult", "bvsle", "=", "distinct"),
    )


ORDER = ("<", "<=", "=", "distinct")
SUMS = ("(+ {} {})", "(- {} {})")
INT = Sort("Int", ("i", "j", "|k 1|"), lambda c: signed(c, str(c.randint(1, 20))), SUMS, ORDER)
REAL = Sort(
    "Real",
    ("x", "y", "z"),
    lambda chance: signed(chance, f"{chance.randint(1, 9)}.{chance.choice('025')}"),
    (*SUMS, "(+ (* 3.0 {}) {})"),
    ORDER,
)
BYTE, ODD_BITS = bits(8, "a", "b", "c"), bits(5, "d", "e")
FLOAT = Sort(
    "Float32",
    ("u", "v"),
    lambda chance: f"(_ {chance.choice(['+oo', '-oo', '+zero', '-zero', 'NaN'])} 8 24)",
    ("(ite p (fp.neg {}) {})", "(ite q {} (fp.abs {}))"),
    ("fp.lt", "fp.leq", "fp.eq", "="),
)
MODE = Sort("RoundingMode", ("r",), lambda c: c.choice(["RNE", "RTZ"]), (), ("=", "distinct"))
STRING = Sort(
    "String",
    ("s", "t"),
    lambda chance: chance.choice(['""', '"a"', '"b c"']),
    ("(ite p {} {})",),
    ("=", "distinct", "str.prefixof"),
)
THING = Sort("Thing", ("m", "n", "o"), None, (), ("=", "distinct"))


@dataclass(frozen=True)
class Theory:
    logic: str
    sorts: tuple[Sort, ...]
    declarations: tuple[str, ...] = ()
    lookup: str = ""  # a template that takes a term of the first sort to another


FUNCTION = "(declare-fun f ({0}) {0})"
THEORIES = [
    Theory("QF_BV", (BYTE, ODD_BITS)),
    Theory(
        "QF_ABV",
        (BYTE,),
        (f"(declare-const memory (Array {BYTE.name} {BYTE.name}))",),
        "(select memory {})",
    ),
    Theory("QF_UFBV", (BYTE,), (FUNCTION.format(BYTE.name),), "(f {})"),
    Theory("QF_FP", (FLOAT, MODE)),
    Theory("QF_LIA", (INT,)),
    Theory("QF_LRA", (REAL,)),
    Theory("QF_LIRA", (INT, REAL)),
    Theory("QF_UFLIA", (INT, THING), ("(declare-sort Thing 0)", FUNCTION.format("Int")), "(f {})"),
    Theory("QF_SLIA", (STRING, INT)),
]


@dataclass
class Step:
    command: str
    follow_ups: dict[str, list[str]] = field(default_factory=dict)  # of a check, by its verdict


class Generator:
    def __init__(self, chance: Random, theory: Theory) -> None:
        self.chance, self.theory = chance, theory
        self.explains = chance.choice(["", "unsat-core", "unsat-assumptions"])
        self.names = 0

    def term(self, sort: Sort, depth: int) -> str:
        choice = self.chance.random()
        if depth and self.theory.lookup and sort is self.theory.sorts[0] and choice < 0.25:
            return self.theory.lookup.format(self.term(sort, 0))
        if depth and sort.operators and choice < 0.6:
            operands = (self.term(sort, depth - 1) for _ in range(2))
            return self.chance.choice(sort.operators).format(*operands)
        if sort.literal and choice > 0.8:
            return sort.literal(self.chance)
        return self.chance.choice(sort.constants)

    def atom(self) -> str:
        sort = self.chance.choice(self.theory.sorts)
        return f"({self.chance.choice(sort.relations)} {self.term(sort, 2)} {self.term(sort, 1)})"

    def assertion(self) -> str:
        shape = self.chance.choice(["(and {} {})", "(or {} {})", "(=> p {})", "(=> q {})", "{}"])
        formula = shape.format(self.atom(), self.atom())
        if self.explains == "unsat-core" and self.chance.random() < 0.7:
            self.names += 1
            formula = f"(! {formula} :named fact{self.names})"
        return f"(assert {formula})"

    def check(self) -> Step:
        """After sat, the first question is for the value of every constant."""
        assumes = self.explains != "unsat-core" and self.chance.random() < 0.5
        terms = ["p", "q", *(name for sort in self.theory.sorts for name in sort.constants)]
        first = self.theory.sorts[0].constants[0]
        terms += [self.theory.lookup.format(first)] if self.theory.lookup else []
        after_sat = [f"(get-value ({' '.join(terms)}))", f"(get-value ({first}))", "(get-model)"]
        explained = self.explains == ("unsat-assumptions" if assumes else "unsat-core")
        return Step(
            "(check-sat-assuming (p q))" if assumes else "(check-sat)",
            {
                "sat": after_sat[: self.chance.randint(0, 3)],
                "unsat": [f"(get-{self.explains})"] if explained else [],
            },
        )

    def opening(self) -> list[str]:
        options = ["print-success"] if self.chance.random() < 0.3 else []
        options += ["produce-models"]
        if self.explains:
            options += ["produce-" + self.explains.removesuffix("s") + "s"]
        sorts = [(sort.name, sort.constants) for sort in self.theory.sorts]
        return [
            *(f"(set-option :{name} true)" for name in options),
            f"(set-logic {self.theory.logic})",
            *self.theory.declarations,
            *(
                f"(declare-const {name} {sort})"
                for sort, names in [*sorts, ("Bool", ("p", "q"))]
                for name in names
            ),
        ]

    def session(self, questions: list[str], resets: bool) -> list[Step]:
        """`questions` are about the solver, and may be asked at any time."""
        steps = [Step(command) for command in self.opening()]
        levels = 0
        for _ in range(self.chance.randint(4, 16)):
            choice = self.chance.random()
            if choice < 0.12:
                levels += 1
                steps.append(Step("(push 1)"))
            elif choice < 0.24 and levels:
                count = self.chance.randint(1, levels)
                levels -= count
                steps.append(Step(f"(pop {count})"))
            elif choice < 0.26 and resets:
                levels = 0
                steps += map(Step, ["(reset)", *self.opening()])
            elif choice < 0.32:
                steps.append(Step(self.chance.choice(['(echo "so far")', *questions])))
            elif choice < 0.8:
                steps.append(Step(self.assertion()))
            else:
                steps.append(self.check())
        return [*steps, self.check()]
