"""Checks the includes of daemon/ against its table of folders, and finds cycles between modules."""

import graphlib
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

# A folder may include base/, the folders listed for it, and all that those may include.
MAY_INCLUDE: dict[str, list[str]] = {
    "base": [],
    "config": [],
    "term": [],
    "smt": ["term", "config"],
    "c": ["config"],
    "schedule": [],
    "selector": ["schedule"],
    "trust": ["config"],
    "exec": ["config"],
    "store": ["schedule", "trust"],
    "cache": ["term", "store"],
    "fleet": ["exec", "cache"],
    "race": ["schedule", "trust", "fleet"],
    "solve": ["smt", "c", "selector", "cache", "race"],
    "online": ["solve"],
    "train": ["selector", "store", "smt", "c"],
    "server": ["online", "proto"],
    "bin": ["server", "train"],
    "proto": [],
    "client": ["config", "proto"],
}
MOST_FILES = 45


def allowed(folder: str) -> set[str]:
    return {folder, "base"}.union(*map(allowed, MAY_INCLUDE[folder]))


def folder_of(path: Path) -> str:
    return path.parts[1] if path.parts[0] == "daemon" else path.parts[0]


def module_of(path: Path) -> str:
    """x.c, x.h and x_internal.h are one module."""
    return re.sub(r"(_internal)?\.[ch]$", "", str(path))


def includes(root: Path, path: Path) -> Iterator[Path]:
    """A generated header counts as the .proto file that it comes from."""
    for name in re.findall(r'^#include "(.*)"', (root / path).read_text(), re.MULTILINE):
        name = name.replace(".pb-c.h", ".proto")
        places = (Path(start, name) for start in ("daemon", "", "proto", str(path.parent)))
        if found := next((place for place in places if (root / place).exists()), None):
            yield Path((root / found).resolve().relative_to(root.resolve()))


def find_faults(root: Path) -> Iterator[str]:
    sources = sorted(
        path.relative_to(root)
        for top in ("daemon", "client", "proto")
        for path in (root / top).rglob("*.[ch]")
    )
    modules: dict[str, set[str]] = {}
    for path in sources:
        if folder_of(path) not in MAY_INCLUDE:
            yield f"{path}: its folder is not in the table"
            continue
        for included in includes(root, path):
            if folder_of(included) not in allowed(folder_of(path)):
                yield f"{path}: {folder_of(path)}/ may not include {included}"
            if module_of(included) != module_of(path):
                modules.setdefault(module_of(path), set()).add(module_of(included))
    try:
        graphlib.TopologicalSorter(modules).prepare()
    except graphlib.CycleError as cycle:
        yield f"these include each other: {' -> '.join(reversed(cycle.args[1]))}"
    for folder, count in Counter(path.parent for path in sources).items():
        if count > MOST_FILES:
            yield f"{folder}/ has {count} source files; split it at {MOST_FILES}"


if __name__ == "__main__":
    sys.exit("\n".join(find_faults(Path(__file__).parent.parent)) or 0)
