"""Makes a script look like another run's: new names, another order, and unrelated axioms."""

import re
from random import Random

TOKEN = re.compile(r'\|[^|]*\||"[^"]*"|;[^\n]*|[()]|[^\s()|";]+')
UNRELATED_AXIOMS = 30

Command = list[str]


def commands_of(script: str) -> list[Command]:
    commands: list[Command] = []
    depth = 0
    for token in TOKEN.findall(script):
        if token[0] == ";":
            continue
        if not depth:
            commands.append([])
        commands[-1].append(token)
        depth += (token == "(") - (token == ")")
    return commands


def declared_by(command: Command) -> list[str]:
    """Of a datatype: its name, and each word that opens a constructor or a field."""
    if command[1].startswith("declare-datatype"):
        names, depth = [command[2]], 0
        deepest = 5 if command[1].endswith("s") else 4
        for before, token in zip(command, command[1:]):
            depth += (before == "(") - (before == ")")
            if before == "(" and 3 <= depth <= deepest:
                names.append(token)
        return [name for name in names if name not in "()"]
    return [command[2]] if command[1].startswith(("declare-", "define-")) else []


def unrelated_axioms(chance: Random, commands: list[Command]) -> list[Command]:
    """About new functions, over the script's own sorts. Each can be met, whatever those are."""
    sorts = [each[2] for each in commands if each[1] == "declare-sort" and each[3] in ("0", ")")]
    text = ""
    for number in range(UNRELATED_AXIOMS):
        sort, name = chance.choice([*sorts, "Bool"]), f"unrelated{number}"
        text += f"(declare-fun {name} ({sort} {sort}) Bool)(assert (forall ((k {sort}) (l {sort}))"
        text += f" (! (= ({name} k l) ({name} l k)) :pattern (({name} k l)))))"
    return commands_of(text)


def disguised(script: str, seed: int) -> str:
    """Of a script with one check. Its scopes are dropped, and the goal is shuffled too."""
    chance = Random(seed)
    commands = commands_of(script)
    check = next(i for i, each in enumerate(commands) if each[1].startswith("check-sat"))
    before = [each for each in commands[:check] if each[1] not in ("push", "set-info")]
    before += unrelated_axioms(chance, before)
    assertions = [each for each in before if each[1] == "assert"]
    chance.shuffle(assertions)
    names = sorted({name.strip("|") for each in before for name in declared_by(each)})
    renaming = dict(zip(names, (f"s{n}" for n in chance.sample(range(len(names)), len(names)))))
    renaming.update({f"is-{name}": f"is-{new}" for name, new in renaming.items()})
    ordered = [each for each in before if each[1] != "assert"] + assertions + [commands[check]]
    return "".join(
        " ".join(renaming.get(token.strip("|"), token) for token in each) + "\n" for each in ordered
    )
