"""How long Why3 and CBMC wait for their solver after an edit and a restart of the daemon."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from tools import compare
from tools.bench.corpus import Corpus
from tools.daemon import PROGRAMS, Daemon

EXAMPLES = Path("/usr/share/doc/why3-examples/examples")
WHY3_CONF = """[main]\nmagic = 14\n[prover]\nname = "it"\nversion = "1"\ndriver = "z3_471"
command = "z3 -T:%t %f"\n"""
LIMIT_S = 2

# Each is a pattern and its replacement, and they add up.
EDITS = {
    EXAMPLES
    / "binary_search.mlw": [
        (r"\A", "(* Reviewed. *)\n\n"),
        (r"\bm\b", "middle"),
        (
            r"(  let binary_search \(a: array int\) \(v: int\) : int\n)",
            r"  let twice (k: int) : int ensures { result = 2 * k } = k + k\n\n\1",
        ),
        (r"l \+ div \(u - l\) 2", "div (l + u) 2"),
    ],
    EXAMPLES
    / "isqrt.mlw": [
        (r"\bcount\b", "root"),
        (r"result = 4 }\n  = isqrt 17", "result = 5 }\n  = isqrt 26"),
        (r"(      invariant { root >= 0 }\n)(      invariant { x >= sqr root }\n)", r"\2\1"),
        (r"(  predicate isqrt_spec)", r"  function cube (x:int) : int = x * x * x\n\n\1"),
    ],
    EXAMPLES
    / "flag.mlw": [
        (r"\bmonochrome\b", "uniform"),
        (r"i := !i \+ 1\n      \| Red", "i := 1 + !i\n      | Red"),
        (r"(    let r = ref \(length a\) in\n)", r"\1    assert { !b <= !r };\n"),
    ],
    EXAMPLES
    / "selection_sort.mlw": [
        (r"\bmin\b", "least"),
        (r"(  let selection_sort)", r"  lemma unused: forall k: int. k < k + 1\n\n\1"),
        (r"\A", "(* Sorts in place. *)\n"),
    ],
    Path(__file__).with_name("edited")
    / "bytes.c": [
        (r"\A", "/* Reviewed. */\n\n"),
        (r"\bword\b", "value"),
        (r"(static void sort)", r"uint32_t twice(uint32_t k)\n{\n    return k + k;\n}\n\n\1"),
        (r"sum < one \?", "sum < other ?"),
        (r"\bsort\(", "bubble_sort("),
        (r"% 65535", "% 60000"),
    ],
}


def commands_for(path: Path) -> list[list[str]]:
    if path.suffix == ".mlw":
        options = ["-P", "it", "-a", "split_vc", "-t", str(LIMIT_S)]
        return [["why3", "-C", "why3.conf", "prove", *options, path.name]]
    harnesses = re.findall(r"void (prove_\w+)", path.read_text())
    return [["cbmc", "--z3", "--function", name, path.name] for name in harnesses]


def prove(path: Path, solver: Path, daemon: Daemon) -> tuple[list[float], int]:
    """The seconds that each run of the solver took, and how many goals were proved."""
    log = path.with_name("stopwatch.log")
    log.write_text("")
    environment = dict(os.environ, STOPWATCH_PROGRAM=str(solver), STOPWATCH_LOG=str(log))
    environment.update(PATH=f"{path.parent}:{os.environ['PATH']}", VSEL_SOCKET=str(daemon.socket))
    proved = 0
    for command in commands_for(path):
        done = subprocess.run(command, cwd=path.parent, env=environment, capture_output=True)
        proved += len(re.findall(b"result is: Valid|VERIFICATION SUCCESSFUL", done.stdout))
    if not proved:
        raise RuntimeError(f"nothing of {path.name} was proved: {done.stdout + done.stderr!r}")
    return list(map(float, log.read_text().split())), proved


def run(_: Corpus, scratch: Path) -> bool:
    work = scratch / "work"
    work.mkdir()
    (work / "why3.conf").write_text(WHY3_CONF)
    (work / "z3").symlink_to(PROGRAMS / "tests" / "stopwatch")
    (scratch / "z3").symlink_to(PROGRAMS / "vsel-smt")
    solvers = scratch / "z3", Path(shutil.which("z3") or "z3")
    ours_s, theirs_s, timeouts_s = [], [], []
    with compare.on_cores(2), Daemon(scratch / "daemon", quiet=True) as daemon:
        for source, edits in EDITS.items():
            path = Path(shutil.copy(source, work))
            prove(path, solvers[0], daemon)
            for number, (pattern, replacement) in enumerate(edits, 1):
                text, count = re.subn(pattern, replacement, path.read_text())
                if not count:
                    raise RuntimeError(f"{source.name} has no {pattern}")
                path.write_text(text)
                daemon.stop()
                daemon.start()
                ours, theirs = (prove(path, solver, daemon) for solver in solvers)
                print(
                    f"{source.name}, edit {number}: vsel proves {ours[1]} in {sum(ours[0]):.2f} s,"
                    f" and Z3 {theirs[1]} in {sum(theirs[0]):.2f} s"
                )
                ours_s.append(sum(ours[0]))
                theirs_s.append(sum(theirs[0]))
                timeouts_s += [each for each in ours[0] if each >= LIMIT_S]
    print(f"Of vsel's {sum(ours_s):.1f} s, {len(timeouts_s)} timeouts took {sum(timeouts_s):.1f} s")
    return compare.meets("Waiting for solvers after an edit, to Z3", ours_s, theirs_s, 0.1)
