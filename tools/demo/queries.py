"""Families of small verification problems whose verdicts are known by construction."""

from collections.abc import Callable
from random import Random

Problem = tuple[str, str]  # the commands before the check, and the verdict
Family = Callable[[Random], Problem]


def declare(sort: str, names: list[str]) -> str:
    return "".join(f"(declare-const {name} {sort})\n" for name in names)


def diamonds(chance: Random) -> Problem:
    """Whichever way each step goes, equality carries through to the end."""
    n = chance.randint(30, 90)
    text = "(set-logic QF_UF)\n(declare-sort U 0)\n"
    text += declare("U", [f"{letter}{i}" for letter in "xyz" for i in range(n + 1)])
    for i in range(n):
        ways = " ".join(f"(and (= x{i} {via}{i}) (= {via}{i} x{i + 1}))" for via in "yz")
        text += f"(assert (or {ways}))\n"
    return text + f"(assert (distinct x0 x{n}))\n", "unsat"


def job_shop(chance: Random) -> Problem:
    """Jobs pass through every machine, by a deadline that a greedy schedule meets."""
    jobs, machines = chance.randint(10, 13), 6
    routes = [chance.sample(range(machines), machines) for _ in range(jobs)]
    lengths = [[chance.randint(2, 20) for _ in range(machines)] for _ in range(jobs)]
    job_free, machine_free = [0] * jobs, [0] * machines
    for step in range(machines):
        for j in range(jobs):
            m = routes[j][step]
            job_free[j] = machine_free[m] = max(job_free[j], machine_free[m]) + lengths[j][m]

    def before(one: str, length: int, other: str) -> str:
        return f"(>= (- {other} {one}) {length})"

    text = "(set-logic QF_IDL)\n"
    text += declare("Int", ["start", "end"])
    text += declare("Int", [f"t{j}_{m}" for j in range(jobs) for m in range(machines)])
    text += f"(assert (<= (- end start) {max(job_free)}))\n"
    for j, route in enumerate(routes):
        times = ["start", *(f"t{j}_{m}" for m in route), "end"]
        for one, length, other in zip(times, [0, *(lengths[j][m] for m in route)], times[1:]):
            text += f"(assert {before(one, length, other)})\n"
        for k in range(j):
            for m in route:
                a, b = f"t{j}_{m}", f"t{k}_{m}"
                text += (
                    f"(assert (or {before(a, lengths[j][m], b)} {before(b, lengths[k][m], a)}))\n"
                )
    return text, "sat"


def circles(chance: Random) -> Problem:
    """Two circles whose centres are nearer than their radii meet somewhere."""
    radius, x, y = chance.randint(20, 40), chance.randint(1, 9), chance.randint(1, 9)
    text = "(set-logic QF_NRA)\n" + declare("Real", ["x", "y"])
    text += f"(assert (= (+ (* x x) (* y y)) {radius**2}.0))\n"
    shifted = f"(+ (* (- x {x}.0) (- x {x}.0)) (* (- y {y}.0) (- y {y}.0)))"
    return text + f"(assert (= {shifted} {radius**2}.0))\n", "sat"


def inverse(chance: Random) -> Problem:
    """A mix of additions and exclusive ors reaches every word."""
    word = f"(_ BitVec {chance.choice([32, 48, 64])})"
    term = "x"
    keys = [f"k{i}" for i in range(chance.randint(3, 6))]
    for i, key in enumerate(keys):
        term = f"({('bvadd', 'bvxor')[i % 2]} {term} {key})"
    text = "(set-logic BV)\n" + declare(word, ["y", *keys])
    return text + f"(assert (forall ((x {word})) (distinct {term} y)))\n", "unsat"


def sanitizer(chance: Random) -> Problem:
    """A long input from which one removal still leaves the forbidden word."""
    word = "".join(chance.choices("abcdefgh", k=chance.randint(4, 7)))
    text = "(set-logic QF_SLIA)\n" + declare("String", ["input"])
    text += f"(assert (> (str.len input) {chance.randint(150, 400)}))\n"
    return text + f'(assert (str.contains (str.replace input "{word}" "") "{word}"))\n', "sat"


def rounding(chance: Random) -> Problem:
    """Adding floats is not associative."""
    names = [f"f{i}" for i in range(chance.randint(3, 5))]
    text = "(set-logic QF_FP)\n" + declare("Float64", names)
    text += "".join(f"(assert (fp.isNormal {name}))\n" for name in names)
    left, right = names[0], names[-1]
    for first, last in zip(names[1:], names[-2::-1]):
        left, right = f"(fp.add RNE {left} {first})", f"(fp.add RNE {last} {right})"
    return text + f"(assert (fp.lt {left} {right}))\n", "sat"


def quotient(chance: Random) -> Problem:
    """A multiplication and a shift can stand in for a division by a constant."""
    bits, divisor = chance.randint(26, 31), chance.randrange(1001, 9999, 2)
    shift = bits + divisor.bit_length()

    def word(value: int) -> str:
        return f"(_ bv{value} 64)"

    product = f"(bvmul x {word(2**shift // divisor + 1)})"
    text = "(set-logic QF_BV)\n" + declare("(_ BitVec 64)", ["x"])
    text += f"(assert (bvult x {word(2**bits)}))\n"
    shifted = f"(bvlshr {product} {word(shift)})"
    return text + f"(assert (distinct {shifted} (bvudiv x {word(divisor)})))\n", "unsat"


def hashing(chance: Random) -> Problem:
    """Rounds of shifts and exclusive ors can be undone, so every word has a preimage."""
    rounds = chance.randint(3, 5)
    text = "(set-logic QF_BV)\n" + declare("(_ BitVec 32)", [f"h{i}" for i in range(rounds + 1)])
    for i in range(rounds):
        mixed = f"(bvxor h{i} (bvlshr h{i} (_ bv{chance.randint(9, 20)} 32)))"
        text += f"(assert (= h{i + 1} (bvadd {mixed} #x{chance.getrandbits(32):08x})))\n"
    return text + f"(assert (= h{rounds} #x{chance.getrandbits(32):08x}))\n", "sat"


def queens(chance: Random) -> Problem:
    """A board of more than three rows has room for a queen in each."""
    size = chance.randint(20, 30)
    names = [f"q{i}" for i in range(size)]
    text = "(set-logic QF_LIA)\n" + declare("Int", names)
    text += "".join(f"(assert (<= 1 {name} {size}))\n" for name in names)
    for form in ("{0}", "(+ {0} {1})", "(- {0} {1})"):
        text += f"(assert (distinct {' '.join(form.format(n, i) for i, n in enumerate(names))}))\n"
    return text, "sat"


FAMILIES: list[Family] = [
    diamonds,
    job_shop,
    circles,
    inverse,
    sanitizer,
    rounding,
]

# The shipped selector has seen nothing like these.
SITE_FAMILIES: list[Family] = [quotient, hashing, queens]
