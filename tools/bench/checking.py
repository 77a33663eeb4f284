"""What it costs to build terms and to check models."""

import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from tools import compare
from tools.bench import features, rivals, trivial
from tools.bench.corpus import Corpus
from tools.daemon import PROGRAMS, Daemon
from tools.talk import Talk

LIMIT_S, ROUNDS = 1.0, 25


def building(corpus: Corpus) -> bool:
    paths = sorted((corpus.unpacked("smt-comp") / "queries").rglob("*.smt2"))
    commands = [f"{PROGRAMS}/tests/terms", "build"], ["wc", "-w"]
    ours_s, wc_s = zip(
        *([features.wall_s([*compare.ONE_CORE, *each, *paths]) for each in commands] for _ in "ab")
    )
    return compare.meets("Building terms, to wc -w", ours_s, wc_s, 3)


def real_tools(corpus: Corpus, scratch: Path) -> bool:
    """A script that is not finished in time costs the limit."""
    scripts = sorted(corpus.unpacked("smt-tools").rglob("*.smt2"))
    (scratch / "trusting").mkdir()
    (scratch / "trusting" / "vseld.yaml").write_text("check_models: false")
    with (
        Daemon(scratch / "checking", quiet=True) as checking,
        Daemon(scratch / "trusting", quiet=True) as trusting,
    ):
        contenders = [compare.through("vsel", daemon, 2) for daemon in (checking, trusting)]
        compare.compete(contenders, scripts, LIMIT_S)
    with_s, without_s = (contender.times_s for contender in contenders)
    return compare.meets("Real tools' scripts, to the same unchecked", with_s, without_s, 1.05)


def bit_vector_session(command: Sequence[str]) -> float:
    """About half of the checks are sat."""
    time.sleep(compare.PAUSE_S)
    started = time.monotonic()
    with Talk(command) as talk:
        talk.send("(set-logic QF_BV)(declare-const x (_ BitVec 32))(declare-const y (_ BitVec 32))")
        talk.send("(assert (bvult x (_ bv500 32)))(assert (= y (bvadd x (_ bv7 32))))")
        for i in range(1000):
            talk.send(f"(push 1)(assert (= y (_ bv{i} 32)))(check-sat)")
            if talk.line().strip() != ("sat" if 7 <= i < 507 else "unsat"):
                raise RuntimeError(f"{command[0]} gave no verdict, or a wrong one")
            talk.send("(pop 1)")
    return time.monotonic() - started


def halmos(corpus: Corpus, daemon: Daemon) -> bool:
    (query,) = (corpus.unpacked("smt-tools") / "halmos").glob("*.smt2")
    commands = daemon.stand_in("--no-cache"), [*rivals.installed()["yices"]]

    def timed(command: Sequence[str]) -> float:
        time.sleep(compare.PAUSE_S)
        return compare.seconds(subprocess.run, [*command, query], capture_output=True, check=True)

    ours_s, yices_s = zip(*([timed(each) for each in commands] for _ in range(ROUNDS)))
    return compare.meets("The halmos sample, to Yices", ours_s, yices_s, 1.2)


def run(corpus: Corpus, scratch: Path) -> bool:
    with compare.on_cores(2), Daemon(scratch / "all", quiet=True) as daemon:
        commands = {"vsel": daemon.stand_in("--no-cache"), "z3": ["z3"]}
        programs = {name: trivial.program(command) for name, command in commands.items()}
        ours_s, z3_s = trivial.time_streams(programs, scratch, ROUNDS).values()
        met = [compare.meets("A trivial query, to Z3", ours_s, z3_s, 0.2)]
        pairs = [
            (bit_vector_session(commands["vsel"]), bit_vector_session(["z3", "-in"]))
            for _ in range(ROUNDS)
        ]
        ours_s, z3_s = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        met.append(compare.meets("A session of 1,000 bit-vector checks, to Z3", ours_s, z3_s, 0.8))
        met.append(halmos(corpus, daemon))
    return all([*met, building(corpus), real_tools(corpus, scratch)])
