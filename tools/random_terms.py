"""Random, well-sorted terms over every operator that vsel evaluates."""

from __future__ import annotations

from dataclasses import dataclass, field
from random import Random

SORTS = {
    "B": "Bool",
    "I": "Int",
    "R": "Real",
    "V": "(_ BitVec 8)",
    "W": "(_ BitVec 72)",
    "S": "String",
    "G": "RegLan",
    "F": "Float16",
    "M": "RoundingMode",
    "A": "(Array Int Int)",
    "C": "(Array Bool (_ BitVec 8))",
    "L": "Chain",
    "U": "Thing",
}
DECLARATIONS = {
    "L": "(declare-datatype Chain ((end) (link (item Int) (rest Chain))))",
    "U": "(declare-sort Thing 0)",
}
BIT_OPERATORS = (
    "bvand bvor bvxor bvnand bvnor bvxnor bvadd bvsub bvmul bvudiv bvurem bvsdiv bvsrem bvsmod"
    " bvshl bvlshr bvashr"
).split()
BIT_TESTS = "bvult bvule bvugt bvuge bvslt bvsle bvsgt bvsge".split()
OVERFLOWS = "bvuaddo bvsaddo bvusubo bvssubo bvumulo bvsmulo bvsdivo".split()
FLOAT_TESTS = "Normal Subnormal Zero Infinite NaN Negative Positive".split()

# By the sort of the result. {I} stands for a term of that sort, and {i} for a literal.
FORMS = {
    "B": [
        *(
            "(not {B})",
            "(and {B} {B} {B})",
            "(or {B} {B})",
            "(=> {B} {B} {B})",
            "(xor {B} {B} {B})",
        ),
        *(f"(= {{{sort}}} {{{sort}}})" for sort in "BIRVWSFACLU"),
        *(f"(distinct {{{sort}}} {{{sort}}} {{{sort}}})" for sort in "IVSLU"),
        *(f"({op} {{{n}}} {{{n}}})" for op in ("<", "<=", ">", ">=") for n in "IR"),
        *("(< {I} {I} {I})", "(is_int {R})", "((_ divisible 3) {I})", "(bvnego {V})"),
        *(f"({op} {{{v}}} {{{v}}})" for op in BIT_TESTS + OVERFLOWS for v in "VW"),
        *(f"(str.{op} {{S}} {{S}})" for op in ("<", "<=", "prefixof", "suffixof", "contains")),
        *("(str.is_digit {S})", *["(str.in_re {S} {G})"] * 4, "((_ is link) {L})"),
        *(f"(fp.{op} {{F}} {{F}})" for op in ("lt", "leq", "gt", "geq", "eq")),
        *(f"(fp.is{kind} {{F}})" for kind in FLOAT_TESTS),
    ],
    "I": [
        *("(+ {I} {I} {I})", "(- {I} {I})", "(- {I})", "(* {i} {I})", "(abs {I})", "(to_int {R})"),
        *("(div {I} {i})", "(mod {I} {i})", "(rem {I} {i})", "(bv2nat {V})", "(sbv_to_int {W})"),
        *("(str.len {S})", "(str.indexof {S} {S} {I})", "(str.to_code {S})", "(str.to_int {S})"),
        *(
            "(select {A} {I})",
            "(item (link {I} {L}))",
            "(match {L} ((end {I}) ((link h t) (+ h {I}))))",
        ),
        "(let ((h {I})) (let ((h (+ h 1)) (t h)) (- (+ h h) t)))",
    ],
    "R": [
        *("(+ {R} {R})", "(- {R} {R} {R})", "(- {R})", "(* {r} {R})", "(/ {R} {r})"),
        *("(to_real {I})", "(fp.to_real {F})"),
    ],
    "V": [
        *(f"({op} {{V}} {{V}})" for op in BIT_OPERATORS),
        *("(bvnot {V})", "(bvneg {V})", "((_ rotate_left 11) {V})", "((_ rotate_right 3) {V})"),
        *("((_ extract 69 62) {W})", "((_ int2bv 8) {I})", "(select {C} {B})"),
        *("((_ repeat 8) (bvcomp {V} {V}))", "((_ zero_extend 7) (bvredor {V}))"),
        *("((_ sign_extend 7) (bvredand {V}))", "(bvadd {V} {V} {V})"),
        *("((_ fp.to_ubv 8) {M} {F})", "((_ fp.to_sbv 8) {M} {F})"),
    ],
    "W": [
        *(f"({op} {{W}} {{W}})" for op in BIT_OPERATORS),
        *("((_ sign_extend 64) {V})", "((_ zero_extend 64) {V})", "((_ repeat 9) {V})"),
        *("(concat {V} ((_ extract 63 0) {W}))", "((_ rotate_left 70) {W})"),
    ],
    "S": [
        *("(str.++ {S} {S} {S})", "(str.at {S} {I})", "(str.substr {S} {I} {I})"),
        *("(str.replace {S} {S} {S})", "(str.replace_all {S} {S} {S})", "(str.from_code {I})"),
        *("(str.replace_re {S} {G} {S})", "(str.replace_re_all {S} {G} {S})", "(str.from_int {I})"),
    ],
    "G": [
        *("(str.to_re {s})", "(re.++ {G} {G} {G})", "(re.union {G} {G})", "(re.inter {G} {G})"),
        *("(re.diff {G} {G})", "(re.comp {G})", "(re.* {G})", "(re.+ {G})", "(re.opt {G})"),
        *("((_ re.^ 2) {G})", "((_ re.loop 1 3) {G})", "((_ re.loop 2 1) {G})"),
    ],
    "F": [
        *(f"(fp.{op} {{M}} {{F}} {{F}})" for op in ("add", "sub", "mul", "div")),
        *(f"(fp.{op} {{F}} {{F}})" for op in ("rem", "min", "max")),
        *("(fp.abs {F})", "(fp.neg {F})", "(fp.fma {M} {F} {F} {F})", "(fp.sqrt {M} {F})"),
        *("(fp.roundToIntegral {M} {F})", "((_ to_fp 5 11) (concat {V} {V}))"),
        *("((_ to_fp 5 11) {M} {r})", "((_ to_fp 5 11) {M} {W})"),
        *("((_ to_fp_unsigned 5 11) {M} (concat {V} {V}))",),
        "((_ to_fp 5 11) {M} (fp.div {M} ((_ to_fp 8 24) {M} {F}) ((_ to_fp 8 24) {M} {F})))",
    ],
    "A": ["(store {A} {I} {I})"],
    "C": ["(store {C} {B} {V})"],
    "L": ["(link {I} {L})", "(rest (ite {B} (link {I} {L}) {L}))"],
}
FLOAT_NAMES = ("+zero", "-zero", "+oo", "-oo", "NaN")
PIECES = ("a", "b", "ab", "0", "17", '""', "\\u{5c}", "\\u{1f600}", "\\u00e9")
REGEXES = ("re.none", "re.all", "re.allchar", '(re.range "0" "a")', '(str.to_re "a")')


def signed(magnitude: str, chance: Random) -> str:
    return chance.choice([magnitude, magnitude, f"(- {magnitude})"])


def bits(width: int, chance: Random) -> str:
    top = 1 << width
    number = chance.choice([0, 1, 3, top // 2, top - 1, chance.randrange(top), chance.randrange(9)])
    return f"{number % top:0{width}b}"


@dataclass
class Terms:
    chance: Random
    sorts: str = "BIRVWSGFMACL"  # that terms may have
    leaves: dict[str, list[str]] = field(default_factory=dict)  # constants and calls, by sort
    without: tuple[str, ...] = ()  # a form with one of these words is left out

    def literal(self, sort: str) -> str:
        chance = self.chance
        if sort == "I":
            return signed(str(chance.choice([0, 1, 2, 3, 7, 98, 2**70])), chance)
        if sort == "R":
            return signed(chance.choice(["0.0", "1.0", "2.5", "(/ 1.0 3.0)", "65520.0"]), chance)
        if sort in "VW":
            return "#b" + bits(8 if sort == "V" else 72, chance)
        if sort == "S":
            return '"' + "".join(chance.choices(PIECES, k=chance.randrange(4))) + '"'
        if sort == "F" and chance.random() < 0.2:
            return f"(_ {chance.choice(FLOAT_NAMES)} 5 11)"
        if sort == "F":
            exponent = chance.choice([bits(5, chance), f"{chance.randrange(12, 23):05b}"])
            return f"(fp #b{chance.randrange(2)} #b{exponent} #b{bits(10, chance)})"
        if sort in "AC":
            element = chance.randrange(3) if sort == "A" else self.literal("V")
            return f"((as const {SORTS[sort]}) {element})"
        words = {"B": ("true", "false"), "G": REGEXES, "M": ("RNE", "RNA", "RTP", "RTN", "RTZ")}
        return chance.choice(words.get(sort, ("end",)))

    def forms(self, sort: str) -> list[str]:
        return [
            form
            for form in FORMS.get(sort, [])
            if all(part[0].upper() in self.sorts for part in form.split("{")[1:])
            and not any(word in form for word in self.without)
        ]

    def fill(self, form: str, depth: int) -> str:
        first, *parts = form.split("{")
        for part in parts:
            letter = part[0]
            first += self.term(letter, depth) if letter.isupper() else self.literal(letter.upper())
            first += part[2:]
        return first

    def term(self, sort: str, depth: int) -> str:
        chance, forms = self.chance, self.forms(sort)
        if depth > 0 and sort != "G" and chance.random() < 0.1:
            return self.fill(f"(ite {{B}} {{{sort}}} {{{sort}}})", depth - 1)
        if depth > 0 and forms and chance.random() < 0.8:
            return self.fill(chance.choice(forms), depth - 1)
        if sort in self.leaves and (sort in "UAC" or chance.random() < 0.7):
            leaves = [leaf for leaf in self.leaves[sort] if depth >= 0 or "{" not in leaf]
            return self.fill(chance.choice(leaves), depth - 1)
        return self.literal(sort)
