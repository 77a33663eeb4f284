"""The daemons that compete with the rivals, and the runs that they learn from."""

import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from tools import compare
from tools.bench.corpus import KEPT
from tools.daemon import Daemon, Json, Word

UNSHIPPED = "builtin_selector: false\n"  # so that they show what training on the site gains
NO_VARIANTS = ("z3-*", "cvc5-*", "yices-*", "bitwuzla-*")


def collect(dataset: str, inputs: Sequence[Path], limit_s: float) -> list[Json]:
    """The runs are kept, and made again only for other inputs, limits or solvers."""
    (KEPT / "collected").mkdir(parents=True, exist_ok=True)
    (KEPT / "collected" / "vseld.yaml").write_text(UNSHIPPED)
    with compare.on_cores(2), Daemon(KEPT / "collected", quiet=True) as daemon:
        options: list[Word] = ["--dataset", dataset, "--timeout", limit_s, "--json"]
        done = daemon.run("collect", *inputs, *options)
    if done.status > 2:  # 2 is for an input that no solver takes
        raise RuntimeError(f"collect exited with {done.status}: {done.stderr}")
    return done.lines


@dataclass
class Entrants:
    scratch: Path
    dataset: str
    running: ExitStack

    def start(self, name: str, cores: int, off: Sequence[str], method: str) -> Daemon:
        folder = self.scratch / "".join(filter(str.isalnum, name))
        folder.mkdir()
        (folder / "vseld.yaml").write_text(f"{UNSHIPPED}solvers_off: {list(off)}")
        if method:
            shutil.copytree(KEPT / "collected" / "state", folder / "state")
            with Daemon(folder, quiet=True) as daemon:
                daemon.ask("train", "--method", method, "--dataset", self.dataset)
        with compare.on_cores(cores):
            return self.running.enter_context(Daemon(folder, quiet=True))

    def enter(
        self, name: str, cores: int, off: Sequence[str] = (), method: str = ""
    ) -> compare.Contender:
        """With no method, it is untrained."""
        return compare.through(name, self.start(name, cores, off, method), cores)

    def machsmt(self) -> compare.Contender:
        """One pick among the plain solvers. Unlike MachSMT, it goes on if that one gives up."""
        return self.enter("MachSMT's pick", 1, NO_VARIANTS, "machsmt:plan=select")
