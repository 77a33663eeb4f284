"""Has the programs in VSEL_PROGRAMS write the files of a release. README.md says how to run it."""

import json
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from conftest import wait_until

from released import EXPORTS, PLACEHOLDER, report, start, unpack


def script(term, logic="QF_LIA", before="", after="(check-sat)"):
    sort = "Real" if logic == "QF_LRA" else "Int"
    declarations = f"(declare-const x {sort})(declare-const y {sort})"
    return f"{before}(set-logic {logic}){declarations}(assert (> {term} 0)){after}\n"


def program(body):
    main = f"int main(void) {{\nint n = 3; {body} if (!n) reach_error(); }}"
    return f"void reach_error(void);\n{main}\n"


def inputs():
    """`prover` solves sums, `prover-minus` differences, and `z3` what has the word odd."""
    made = {}
    rows = ["query,solver,answer,wall_s,timeout_s,expected"]
    for size in range(2, 7):
        for name, operator, winner, loser in [("sum", "+", "A", "B"), ("less", "-", "B", "A")]:
            path = f"{name}{size}.smt2"
            made[f"queries/{path}"] = script(f"({operator}{' x' * size})")
            rows += [f"{path},{winner},sat,{size},100,sat", f"{path},{loser},timeout,100,100,sat"]
    for size in range(1, 4):
        made[f"tasks/plain{size}.i"] = program("n++; " * size)
        made[f"tasks/loop{size}.i"] = program("while (n < 9) n++; " * size)
    scopes = "(check-sat)(push 1)(assert (< x 7))(check-sat)(pop 1)(declare-const p Bool)"
    tuning = "(set-option :random-seed 7)(set-option :produce-models true)"
    return made | {
        "runs.csv": "\n".join(rows) + "\n",
        "broken.i": program("int broken = n = 0;"),
        "unseen/sum.smt2": script("(+ x x x x x x x x)"),
        "unseen/less.smt2": script("(- x x x x x x x x)"),
        "unseen/plain.i": program("n++; " * 4),
        "unseen/loop.i": program("while (n < 9) n++; " * 4),
        "disputed.smt2": script("(+ x y)", "QF_LRA", after="(declare-const odd Real)(check-sat)"),
        "proofs/plain.smt2": script("(+ x (- y))"),
        "proofs/scopes.smt2": script("(+ y (- x))", after=scopes + "(check-sat-assuming (p))"),
        "proofs/tuned.smt2": script("(+ 1 (- y))", before=tuning),
        "meaning.smt2": script("(+ x (- y))", before="(set-option :prover.strict true)"),
        "odd.smt2": "(set-logic QF_UF)(declare-const odd Bool)(assert (xor odd odd))(check-sat)\n",
    }


# Beside the default method: a forest, a network and a kernel.
METHODS = [
    "pairwise:trees=3,leaf=1",
    "cao-hybrid:width=4,nodes=4,epochs=100,rate=0.05",
    "li-svm:c=1,log=yes,balanced=no",
]
WORK = [
    "solve queries/sum2.smt2 queries/less2.smt2 --label kernel",
    "solve queries/sum2.smt2 --label again",
    "verify tasks/plain1.i broken.i --property unreach-call --label driver",
    "solve proofs --solver prover-minus --record winners.txt",
    "solve meaning.smt2 odd.smt2 --record winners.txt",
    "collect queries --dataset mine --solver prover* --timeout 0.5",
    "collect tasks --dataset programs --property unreach-call",
    "import runs.csv --dataset theirs",
    *(f"train --dataset theirs --method {method}" for method in METHODS),
    "train --dataset mine --method fixed-schedule",
    "train --dataset mine",
    "train --dataset programs",
    "model freeze c",
    "solve queries/less3.smt2 --label trained",
]
SCRIPTS = "unseen/sum.smt2 unseen/less.smt2"
QUESTIONS = [
    "status",
    "solvers --all",
    "history --limit 100",
    "history --winners",
    "history --conflicts",
    "conflicts",
    "model",
    "model show",
    f"select {SCRIPTS} --cores 1",
    f"select {SCRIPTS} --cores 2",
    "select unseen/plain.i unseen/loop.i --property unreach-call --cores 1",
    "select odd.smt2 disputed.smt2",
    *(f"select {SCRIPTS} --cores 1 --model m{n + 1}" for n in range(len(METHODS) + 1)),
]
# Fields that describe the machine, the moment or the release, or that are worded for people.
PASSING = {
    "status": "version pid uptime_s log_bytes sandbox free_bytes free_scratch_bytes".split(),
    "solvers": ["reason"],
    "select": ["overhead_s"],
}


def use(folder):
    """In this release only an audit or a self-test leads to a quarantine."""
    settings = (folder / "vseld.yaml").read_text()
    with start(folder) as daemon:
        wait_until(lambda: not daemon.ask("status")[0]["vetting"])
        for command in WORK:
            daemon.ask(*command.split())
    (folder / "vseld.yaml").write_text(settings.replace("learning: false", "learning: true"))
    with start(folder) as daemon:
        daemon.ask("solve", "disputed.smt2", "--cores", 1)
        wait_until(lambda: len(daemon.ask("conflicts")) == 2)


def dump(database_path, folder):
    """As SQL, without this machine's name and paths."""
    with closing(sqlite3.connect(database_path)) as database:
        database.execute("UPDATE runs SET host = 'workstation' WHERE host != ''")
        pragmas = [
            f"PRAGMA {name} = {database.execute(f'PRAGMA {name}').fetchone()[0]};"
            for name in ("auto_vacuum", "journal_mode", "application_id", "user_version")
        ]
        return "\n".join([*pragmas, *database.iterdump(), ""]).replace(str(folder), PLACEHOLDER)


def reports(daemon):
    """As a JSON object, with a line for each line of output."""
    entries = []
    for command in QUESTIONS:
        passing = PASSING.get(command.split()[0], [])
        lines = [
            json.dumps({key: value for key, value in line.items() if key not in passing})
            for line in report(daemon, command)
        ]
        entries.append(f'"{command}": [\n' + ",\n".join(lines) + "\n]")
    return "{\n" + ",\n".join(entries) + "\n}\n"


def main(release, scratch):
    (release / "inputs.json").write_text(json.dumps(inputs(), indent=0) + "\n")
    used, restored = scratch / "used", scratch / "restored"
    unpack(release, used)
    use(used)
    (release / "vsel.sql").write_text(dump(used / "state" / "vsel.db", used))
    shutil.copy(used / "winners.txt", release)
    for name in ("models", "conflicts"):
        shutil.copytree(used / "state" / name, release / "state" / name)

    unpack(release, restored)
    with start(restored) as daemon:
        (release / "reports.json").write_text(reports(daemon))
        for command in EXPORTS:
            daemon.ask(*command.split())
    for path in (restored / "exported").rglob("*.csv"):
        copy = release / path.relative_to(restored)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(path.read_text().replace(str(restored), PLACEHOLDER))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="vsel-") as temporary:
        main(Path(sys.argv[1]), Path(temporary))
