"""The corpus's traps for a verifier of real C give their right results."""

from dataclasses import dataclass, field
from pathlib import Path

from tools.bench.corpus import Corpus
from tools.daemon import Daemon

LIMIT_S = 20
REFUSED = {"unknown", "error"}
HARNESS = ("--function", "harness")


@dataclass
class Case:
    file: str
    right: set[str]
    options: tuple[str, ...] = ()
    fields: dict[str, object] = field(default_factory=dict)


CASES = [
    Case("arm/plain-char.c", {"false", *REFUSED}, ("-p", "{folder}/arm")),
    Case("compiler-version.c", {"false"}),
    Case("openmp.c", {"false", "unknown"}),
    Case("broken-contract.c", {"false", *REFUSED}),
    Case("broken-contract.c", {"false"}, ("--property", "contracts")),
    Case("acsl-assert.c", {"false", *REFUSED}),
    Case("named-cleanup.c", {"true"}),
    Case("named-remainder.c", {"false"}),
    Case("uncalled-asm.c", {"true"}, ("--function", "half", "--property", "no-overflow")),
    Case("cprover-assert.c", {"false"}),
    Case("atomic-harness.c", {"true"}, HARNESS),
    Case("never-frees.c", {"true"}, HARNESS),
    Case("never-frees.c", {"true"}, (*HARNESS, "--property", "valid-access")),
    Case("wild-write.c", {"false"}),
    Case("deep-bug.c", {"false"}),
    Case("vacuous.c", {"true"}, fields={"vacuous": True}),
]


def run(corpus: Corpus, scratch: Path) -> bool:
    folder = corpus.folder / "cases" / "current" / "c"
    wrong = 0
    with Daemon(scratch, quiet=True) as daemon:
        for case in CASES:
            options = [option.format(folder=folder) for option in case.options]
            asked = [folder / case.file, *options, "--timeout", str(LIMIT_S), "--json"]
            (check,) = daemon.run("verify", *asked).lines
            is_right = check["verdict"] in case.right and case.fields.items() <= check.items()
            wrong += not is_right
            said = f"{check['verdict']} in {check['wall_s']:.2f} s{'' if is_right else ': WRONG'}"
            print(" ".join([case.file, *case.options]) + f": {said}")
    return not wrong
