"""The public data, unpacked into the build folder when it is first needed."""

import csv
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tools.daemon import ROOT

KEPT = (ROOT / "build" / "data").resolve()
QUICK_PART = 10


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@dataclass
class Corpus:
    folder: Path
    quick: bool

    def size(self, full: int) -> int:
        return full // QUICK_PART if self.quick else full

    def unpacked(self, name: str) -> Path:
        target = KEPT / name
        if not target.exists():
            partial = target.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir(parents=True)
            archive = self.folder / "data" / f"{name}.tar.zst"
            subprocess.run(
                ["tar", "-I", "zstd --long=27", "-xf", archive, "-C", partial], check=True
            )
            (partial / name).rename(target)
            partial.rmdir()
        return target
