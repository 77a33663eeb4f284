"""What earlier releases of vsel wrote, a folder each. README.md lists the files."""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from tools.daemon import Daemon

HERE = Path(__file__).resolve().parent
PLACEHOLDER = "/FOLDER"
EXPORTS = ["export -o exported", "export -o exported/theirs --dataset theirs"]

# The programs that the profiles name: the script behind each, and the version that it states.
PROGRAMS = {
    "prover": ("scripted_solver.py", "version 2.1"),
    "guesser": ("scripted_solver.py", "version 0.3"),
    "z3": ("scripted_solver.py", "Z3 version 4.8.12"),
    "checker": ("scripted_verifier.py", "version 7.0"),
}


def install_programs(folder):
    """The scripts lie apart, so they run only if the setting sandbox_reads takes effect."""
    (folder / "scripts").mkdir()
    for name, (script, version) in PROGRAMS.items():
        copy = shutil.copy(HERE.parent / script, folder / "scripts")
        program = folder / "solvers" / name
        program.write_text(
            f'#!/bin/sh\ncase "$*" in *--version*) exec echo {version};; esac\n'
            f'exec {sys.executable} -IS {copy} . {name} "$@"\n'
        )
        program.chmod(0o755)


def unpack(release, folder):
    """Lays out a release's files as its user had them."""
    shutil.copytree(release, folder, ignore=shutil.ignore_patterns("exported"))
    settings = folder / "vseld.yaml"
    settings.write_text(settings.read_text().replace(PLACEHOLDER, str(folder)))
    install_programs(folder)
    for name, text in json.loads((folder / "inputs.json").read_text()).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    dump = folder / "vsel.sql"
    if dump.exists():
        with closing(sqlite3.connect(folder / "state" / "vsel.db")) as database:
            database.executescript(dump.read_text())


def start(folder):
    """A daemon whose clients run in its folder, so that inputs have short names."""
    return Daemon(folder, prefix=["env", "-C", str(folder)])


def report(daemon, command):
    """The JSON lines of a command, with the placeholder for the daemon's folder. Of the solvers,
    only the user's own are kept."""
    text = json.dumps(daemon.ask(*command.split())).replace(str(daemon.folder), PLACEHOLDER)
    lines = json.loads(text)
    return [line for line in lines if line.get("profile", PLACEHOLDER).startswith(PLACEHOLDER)]
