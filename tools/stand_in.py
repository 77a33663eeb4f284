"""Compares vsel-smt, under a solver's name, with that solver, reply by reply.

Two solvers rarely find the same model. So after each sat the real solver is told vsel's values,
and is asked the same questions. It must accept the values, and then give the same replies.
"""

from __future__ import annotations

import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from tools.compare import are_opposed, verdicts_in
from tools.daemon import PROGRAMS, Daemon
from tools.random_sessions import THEORIES, Generator, Step
from tools.talk import END, Talk

PATIENCE_S = 2  # with the real solver
QUESTIONS = [
    "(get-info :name)",
    "(get-info :version)",
    "(get-info :assertion-stack-levels)",
    "(get-option :produce-models)",
    "(get-option :print-success)",
]


@dataclass
class Persona:
    command_lines: list[str]  # the flags that tools pass
    logics: str = ".*"
    questions: list[str] = field(default_factory=lambda: QUESTIONS)
    resets: bool = True


PERSONAS = {
    "z3": Persona(["-in", "-smt2 -in -t:60000", "-in smt.random_seed=7"]),
    "cvc5": Persona(["-i --strings-exp", "--lang smt2 -iq --strings-exp --decision justification"]),
    "yices-smt2": Persona(
        [
            "--incremental",
            "--incremental --smt2-model-format --timeout 60",
            "--incremental --smt2-model-format --bvconst-in-decimal",
        ],
        logics="(?!.*(FP|SLIA))",
    ),
    # 0.8.2 crashes after a reset.
    "bitwuzla": Persona(["", "--lang smt2 -T 60000 -M 4000"], ".*(BV|FP)", [], resets=False),
}
TOKEN = re.compile(r'"(?:[^"]|"")*"|\|[^|]*\||;.*|[()]|[^\s()]+')


def items_of(text: str) -> list[str]:
    """The lists and atoms in `text`, as they are written."""
    items, depth, start = [], 0, 0
    for token in TOKEN.finditer(text):
        start = start if depth else token.start()
        depth += (token[0] == "(") - (token[0] == ")")
        if not depth and token[0][0] != ";":
            items.append(text[start : token.end()])
    return items


def inside(text: str) -> list[str]:
    return items_of(text.strip()[1:-1])


def is_abstract(value: str) -> bool:
    return any(re.match('[^"]*[@!]', token) for token in TOKEN.findall(value))


def anonymous(text: str) -> str:
    """Which element of a declared sort a solver picks is its own affair."""
    return re.sub(r"(?<=[!_])\d+", "N", text)


def layout(reply: str, items: list[str]) -> list[str]:
    """What stands before the items, what stands after them, and then what stands between two."""
    gaps = []
    for item in items:
        gap, _, reply = reply.partition(item)
        gaps.append(re.sub(r" *;.*\n", "", gap))
    return [gaps[0], reply, *set(gaps[1:])] if gaps else []


def have_same_layout(ours: list[str], theirs: list[str]) -> bool:
    return all(one == other for one, other in zip(ours, theirs))


def entries_of(model: str) -> list[str]:
    is_wrapped = re.match(r"\((\s|model|\))", model)
    return [e for e in (inside(model) if is_wrapped else items_of(model)) if e != "model"]


def have_same_model_format(ours: str, theirs: str, terms: set[str]) -> bool:
    """Solvers differ in which unconstrained constants they list, and in which order. An array or a
    function is not fixed by the values that the real solver was told, so only its head counts."""

    def by_name(model: str) -> dict[str, str]:
        return {inside(entry)[1]: entry for entry in entries_of(model)}

    def comparable(name: str, entry: str) -> str:
        if name in terms:
            return anonymous(entry)
        *head, _ = inside(entry)
        return re.sub(r"\(\(\S+ ", "((PARAMETER ", " ".join(head))

    mine, real = by_name(ours), by_name(theirs)
    declared = mine.keys() & real.keys() & (terms | {"f", "memory"})
    return have_same_layout(
        layout(ours, entries_of(ours)), layout(theirs, entries_of(theirs))
    ) and all(comparable(name, mine[name]) == comparable(name, real[name]) for name in declared)


def have_same_format(command: str, ours: str, theirs: str, terms: set[str]) -> bool:
    if "(error" in ours + theirs:
        return False
    if command == "(get-model)":
        return have_same_model_format(ours, theirs, terms)
    if command.startswith("(get-unsat"):
        return have_same_layout(layout(ours, inside(ours)), layout(theirs, inside(theirs)))
    return anonymous(ours) == anonymous(theirs)


def with_markers(commands: list[str]) -> bytes:
    return "".join(f'{command}\n(echo "{END}")\n' for command in commands).encode()


def replies_of(command: list[str], script: bytes, patience_s: float = 60) -> list[str]:
    """Raises a SubprocessError if the program crashes, or is stuck on one of these easy checks."""
    done = subprocess.run(command, input=script, capture_output=True, timeout=patience_s)
    if done.returncode < 0:
        done.check_returncode()
    return [reply.rstrip("\n") for reply in re.split(f'"?{END}"?\n', done.stdout.decode())[:-1]]


@dataclass
class Findings:
    replies: int = 0
    contradictions: list[str] = field(default_factory=list)  # of a verdict or of a model
    differences: list[str] = field(default_factory=list)  # in format
    unfinished: list[str] = field(default_factory=list)  # the real solver crashed or was stuck
    solver_faults: int = 0  # verdicts of the real solver that Z3 and cvc5 both refute


@dataclass
class Exchange:
    command: str
    reply: str | None  # vsel's; None for a command that only the real solver gets
    is_probe: bool = False  # a check that tries what vsel has said


def converse(command: list[str], steps: list[Step]) -> list[Exchange]:
    exchanges = []
    with Talk(command) as talk:
        for step in steps:
            reply = talk.say(step.command)
            exchanges.append(Exchange(step.command, reply))
            exchanges += [Exchange(each, talk.say(each)) for each in step.follow_ups.get(reply, [])]
    return exchanges


def with_probes(exchanges: list[Exchange]) -> list[Exchange]:
    """Puts the questions after each sat into a scope in which the constants have vsel's values.
    The assumptions that vsel blames for an unsat are tried alone."""
    result: list[Exchange] = []
    probing = False
    for exchange in exchanges:
        about_model = exchange.command.startswith(("(get-value", "(get-model"))
        if probing and not about_model:
            result.append(Exchange("(pop 1)", None))
        if about_model and not probing:
            pairs = [pair[1:-1] for pair in inside(exchange.reply or "()")]
            told = "".join(f"(assert (= {pair}))" for pair in pairs if not is_abstract(pair))
            check = Exchange(result[-1].command, "sat", is_probe=True)
            result += [Exchange(f"(push 1){told}", None), check]
        probing = about_model
        result.append(exchange)
        if exchange.command == "(get-unsat-assumptions)":
            assumed = " ".join(inside(exchange.reply or "()"))
            again = f"(check-sat-assuming ({assumed}))" if assumed else "(check-sat)"
            result.append(Exchange(again, "unsat", is_probe=True))
    return result


def is_refuted(exchanges: list[Exchange]) -> bool:
    """Whether Z3 and cvc5 both give vsel's verdict on the last of these commands."""
    script = "".join(each.command for each in exchanges if not each.command.startswith("(get-"))
    return all(
        verdicts_in(subprocess.run(judge, input=script.encode(), capture_output=True).stdout)[-1:]
        == [exchanges[-1].reply]
        for judge in (["z3", "-in"], ["cvc5", "-i", "--strings-exp"])
    )


def compare(real: list[str], exchanges: list[Exchange], where: str, findings: Findings) -> None:
    exchanges = with_probes(exchanges)
    try:
        theirs = replies_of(real, with_markers([each.command for each in exchanges]), PATIENCE_S)
    except subprocess.SubprocessError:
        findings.unfinished.append(where)
        return
    theirs += ["(error: it has exited)"] * len(exchanges)
    terms: set[str] = set()
    for at, (exchange, reply) in enumerate(zip(exchanges, theirs)):
        if exchange.reply is None:
            continue
        if exchange.command.startswith("(get-value"):
            terms |= set(inside(inside(exchange.command)[1]))
        findings.replies += not exchange.is_probe
        seen = f"{where}: {exchange.command}\n  vsel: {exchange.reply!r}\n  real: {reply!r}"
        if are_opposed(exchange.reply, reply) and is_refuted(exchanges[: at + 1]):
            findings.solver_faults += 1
        elif are_opposed(exchange.reply, reply):
            findings.contradictions.append(seen)
        elif not have_same_format(exchange.command, exchange.reply, reply, terms):
            findings.differences.append(seen)
        else:
            continue
        return


def try_session(daemon: Daemon, name: str, seed: int, findings: Findings) -> None:
    """Every session is held as a conversation, and every fourth is also given as a file."""
    persona, chance = PERSONAS[name], Random(f"{name} {seed}")
    link = daemon.folder / name
    if not link.exists():
        link.symlink_to(PROGRAMS / "vsel-smt")
    theory = chance.choice([each for each in THEORIES if re.match(persona.logics, each.logic)])
    steps = Generator(chance, theory).session(persona.questions, persona.resets)
    flags = chance.choice(persona.command_lines).split()
    ours = [str(link), "--socket", str(daemon.socket), *flags]
    where = f"{name} {' '.join(flags)}, seed {seed}, {theory.logic}"

    exchanges = converse(ours, steps)
    compare([name, *flags], exchanges, where, findings)
    if seed % 4 == 0:
        commands = [each.command for each in exchanges]
        file: Path = daemon.folder / f"{name}-{seed}.smt2"
        file.write_bytes(with_markers(commands))
        replies = replies_of([*ours, "--no-cache", str(file)], b"")
        file.unlink()
        replies += ["(error: it has exited)"] * len(commands)
        as_file = [Exchange(*pair) for pair in zip(commands, replies)]
        compare([name, *flags], as_file, where + ", as a file", findings)
