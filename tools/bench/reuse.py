"""What the cache and pruning gain, what they cost, and that no hit is wrong."""

import shlex
import shutil
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from tools import compare, near_misses
from tools.bench import checking
from tools.bench.corpus import Corpus
from tools.daemon import PROGRAMS, Daemon, Word, resident_mib
from tools.disguise import disguised

LIMIT_S = 5
OFF = "cache_mib: 0\nsolvers_off: '*prune*'\n"


def named_z3(name: str, daemon: Daemon) -> compare.Contender:
    link = daemon.folder / "z3"
    link.symlink_to(PROGRAMS / "vsel-smt")
    command: list[Word] = [link, "--socket", daemon.socket]
    return compare.Contender(
        name, lambda path, limit_s: compare.verdicts_of([*command, path], limit_s), 2, daemon
    )


def z3_itself() -> compare.Contender:
    z3 = compare.alone("z3", lambda _: compare.PLAIN_SOLVERS)
    z3.cores = 2
    return z3


def have_no_contradiction(ours: compare.Contender, theirs: compare.Contender) -> bool:
    pairs = [pair for both in zip(ours.verdicts, theirs.verdicts) for pair in zip(*both)]
    opposed = sum(compare.are_opposed(*pair) for pair in pairs)
    print(f"Verdicts that contradict {theirs.name}: {opposed} of {len(pairs)}")
    return not opposed


def reaches(what: str, part: int, whole: int, target: float) -> bool:
    met = part >= target * whole
    print(f"{what}: {part} of {whole}; target {target:.0%}{'' if met else ': MISSED'}")
    return met


def in_a_shell_loop(paths: Sequence[Path], *command: Word) -> float:
    loop = f'for path; do {shlex.join(map(str, command))} "$path"; done'
    return compare.seconds(subprocess.run, ["sh", "-c", loop, "sh", *paths], capture_output=True)


def run_second(corpus: Corpus, scratch: Path) -> bool:
    """Stainless on one project, on two days, with a restart between. `true` shows what it costs
    to start any program. The second day is also timed as a whole, from the same cache."""
    first, second = (
        sorted((corpus.unpacked("proofs") / "stainless" / run).iterdir())
        for run in ("run-1", "run-2")
    )
    with compare.on_cores(2), Daemon(scratch / "daemon", quiet=True) as daemon:
        ours, z3 = named_z3("vsel", daemon), z3_itself()
        nothing = compare.alone("true", lambda _: {"true": ["true"]})
        for path in first:
            ours.answer(path, LIMIT_S)
        daemon.stop()
        shutil.copytree(daemon.state, scratch / "state")
        daemon.start()
        (before,) = daemon.ask("cache")
        compare.compete([ours, z3, nothing], second, LIMIT_S)
        (after,) = daemon.ask("cache")
        daemon.stop()
        daemon.state = scratch / "state"
        daemon.start()
        ours_s = in_a_shell_loop(second, daemon.folder / "z3", "--socket", daemon.socket)
        z3_s, nothing_s = (in_a_shell_loop(second, name) for name in ("z3", "/bin/true"))
    hits, checks = (after[key] - before[key] for key in ("hits", "checks"))
    print(f"true, to Z3: {compare.ratio_with_spread(nothing.times_s, z3.times_s)}")
    print(f"In a shell's loop, to Z3: vsel {ours_s / z3_s:.2f}, and true {nothing_s / z3_s:.2f}")
    return all(
        [
            have_no_contradiction(ours, z3),
            reaches("Checks reused", hits, checks, 0.9),
            compare.meets("The second run, to Z3", ours.times_s, z3.times_s, 0.15),
        ]
    )


def run_disguises(corpus: Corpus, scratch: Path) -> bool:
    """Only what is proved the first time can be reused."""
    met = True
    for tool in ("dafny", "spark"):
        paths = sorted((corpus.unpacked("proofs") / tool).rglob("*.smt2"))
        with Daemon(scratch / tool, quiet=True) as daemon:
            first = daemon.ask("solve", *paths, "--timeout", LIMIT_S)
            proved = [Path(check["file"]) for check in first if check["verdict"] == "unsat"]
            reused = 0
            for seed, path in enumerate(proved):
                script = disguised(path.read_text(), seed).encode()
                (check,) = daemon.run(
                    "solve", "-", "--json", "--timeout", LIMIT_S, stdin=script
                ).lines
                reused += check["cached"] and check["verdict"] == "unsat"
        print(f"{tool}: {len(proved)} of {len(paths)} are proved within {LIMIT_S} s")
        met &= reaches(f"{tool}, reused in disguise", reused, len(proved), 0.85)
    return met


def run_near_misses(_: Corpus, scratch: Path) -> bool:
    with Daemon(scratch, quiet=True) as daemon:
        findings = near_misses.compare(daemon, range(100_000 // near_misses.MISSES_PER_QUERY))
    for kind, tried in findings.tried.items():
        print(f"{kind}: {tried}, of which {findings.opposite[kind]} change the verdict")
    print(
        f"{findings.hits} hits, of which {len(findings.wrong)} are wrong",
        *findings.wrong[:3],
        sep="\n",
    )
    return not findings.wrong


def run_first(corpus: Corpus, scratch: Path) -> bool:
    """With an empty cache. A script that is not finished in time costs the limit."""
    proofs = corpus.unpacked("proofs")
    workloads: dict[str, tuple[Sequence[Path], float]] = {
        "dafny/stable": (sorted((proofs / "dafny" / "stable").iterdir()), LIMIT_S),
        "spark/ordinary": (sorted((proofs / "spark" / "ordinary").iterdir())[::2], 1),
        "stainless/run-2": (sorted((proofs / "stainless" / "run-2").iterdir())[::2], 1),
        "smt-tools": (sorted(corpus.unpacked("smt-tools").rglob("*.smt2")), 1),
        "smt-comp": (sorted((corpus.unpacked("smt-comp") / "queries").rglob("*.smt2"))[::50], 1),
    }
    (scratch / "off").mkdir()
    (scratch / "off" / "vseld.yaml").write_text(OFF)
    met = []
    with (
        compare.on_cores(2),
        Daemon(scratch / "on", quiet=True) as on,
        Daemon(scratch / "off", quiet=True) as off,
    ):
        with_both, without = named_z3("vsel", on), named_z3("vsel", off)
        with_both.tidy = lambda: on.ask("cache", "clear")
        for name, (paths, limit_s) in workloads.items():
            contenders = [with_both, without] + [z3_itself()] * (name == "dafny/stable")
            with_both.times_s, without.times_s = [], []
            compare.compete(contenders, paths, limit_s)
            ours_s = with_both.times_s
            met.append(compare.meets(f"{name}, to both off", ours_s, without.times_s, 1.05))
            if len(contenders) > 2:
                met.append(compare.meets(f"{name}, to Z3", ours_s, contenders[2].times_s, 0.5))
        pairs = []
        for _ in range(checking.ROUNDS):
            on.ask("cache", "clear")
            pairs.append([checking.bit_vector_session(each.stand_in()) for each in (on, off)])
    ours_s, theirs_s = ([pair[i] for pair in pairs] for i in range(2))
    return all([*met, compare.meets("1,000 easy checks, to both off", ours_s, theirs_s, 1.05)])


def run_large(_: Corpus, scratch: Path) -> bool:
    """Each turn asks for queries that both caches have, and so times nothing but hits."""
    entries, turns = 1_000_000, 40
    paths = [scratch / f"{seed}.smt2" for seed in range(500)]
    for seed, path in enumerate(paths):
        path.write_text(near_misses.Writer(seed).script())
    filler = scratch / "filler.cache"
    subprocess.run([PROGRAMS / "tests" / "cache-filler", filler, str(entries)], check=True)
    with Daemon(scratch / "small", quiet=True) as small, Daemon(
        scratch / "large", quiet=True
    ) as large:
        large.ask("cache", "import", filler)
        for daemon in (small, large):
            daemon.ask("solve", *paths)
            daemon.stop()
            daemon.start()
        print(f"The large cache has {large.ask('cache')[0]['entries']} entries.")
        times_s = [
            [compare.seconds(daemon.run, "solve", *paths) for daemon in (large, small)]
            for _ in range(turns)
        ]
        time.sleep(3)
        idle_mib = resident_mib(large.process.pid)
    print(f"Idle memory: {idle_mib:.0f} MiB; target 50{'' if idle_mib < 50 else ': MISSED'}")
    large_s, small_s = ([turn[i] for turn in times_s] for i in range(2))
    return compare.meets("A hit, to one in a small cache", large_s, small_s, 1.2) and idle_mib < 50
