"""vsel-get-solvers against a mirror and a pip of the test's own, and how a daemon finds its folder.
The real download is tested by `./dev test`, which takes its current solvers from it."""

import os
import shutil
import subprocess

import pytest
from conftest import wait_until

from tools.daemon import PROGRAMS, Daemon

PIP = """for word; do target=$word; done
mkdir -p "$target/bin"
cp "${0%/*}/yices-smt2" "$target/bin"
"""
needs_x86 = pytest.mark.skipif(os.uname().machine != "x86_64", reason="the wheels are for x86-64")


def write_program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.fixture
def get(folder, monkeypatch):
    """Runs the command with a pip that delivers the program tools/yices-smt2."""
    write_program(folder / "tools/pip3", PIP)
    write_program(folder / "tools/yices-smt2", "echo first")
    monkeypatch.setenv("PATH", f"{folder}/tools:{os.environ['PATH']}")
    monkeypatch.setenv("XDG_DATA_HOME", str(folder / "data"))
    return lambda *words: subprocess.run(
        [PROGRAMS / "vsel-get-solvers", *words], capture_output=True, text=True
    )


def installed(target):
    assert len(list(target.glob("set.*"))) == 1
    return subprocess.check_output([target / "bin/yices-smt2"], text=True).strip()


@needs_x86
def test_a_folder_is_replaced_whole_or_not_at_all(get, folder):
    target = folder / "my solvers"
    assert get("--yices", target).stdout == f"{target}/bin\n"
    write_program(folder / "tools/yices-smt2", "echo second")
    assert get("--yices", target).stderr == "" and installed(target) == "first"
    assert get("--yices", target, "--again").returncode == 0 and installed(target) == "second"

    for broken, complaint in [("yices-smt2", "does not run here: no"), ("pip3", "pip could not")]:
        write_program(folder / "tools" / broken, "echo no; exit 1")
        result = get("--yices", target, "--again")
        assert (result.returncode, result.stdout) == (1, "") and complaint in result.stderr
        assert installed(target) == "second"


@needs_x86
def test_a_folder_that_is_damaged_or_moved_is_made_again(get, folder):
    get("--yices", folder / "a")
    (folder / "a/bin/yices-smt2").unlink()
    assert get("--yices", folder / "a").returncode == 0 and installed(folder / "a") == "first"
    shutil.move(folder / "a", folder / "b")
    write_program(folder / "tools/yices-smt2", "echo second")
    assert get("--yices", folder / "b").returncode == 0 and installed(folder / "b") == "second"


def test_a_folder_with_other_files_is_left_alone(get, folder):
    write_program(folder / "own/bin/z3", "")
    result = get("--yices", folder / "own")
    assert result.returncode == 1 and "has other files" in result.stderr
    assert [path.name for path in (folder / "own").rglob("*")] == ["bin", "z3"]


@pytest.mark.parametrize(
    "words, complaint",
    [
        ("--yices", "no daemon uses by default"),
        ("--yices data/vsel/../vsel/programs", "no daemon uses by default"),
        ("--yices a b", "name one folder"),
        ("--yices a:b", "cannot contain"),
        ("--mirror", "needs a URL"),
        ("--fast", "'--fast' is neither"),
    ],
)
def test_a_mistake_in_the_options_is_named(get, folder, monkeypatch, words, complaint):
    monkeypatch.chdir(folder)
    result = get(*words.split())
    assert result.returncode == 2 and complaint in result.stderr
    assert os.listdir(folder) == ["tools"]


def test_a_mirror_without_debians_signature_is_refused(get, folder):
    for suite in ("sid", "trixie"):
        release = folder / "mirror/dists" / suite / "Release"
        release.parent.mkdir(parents=True)
        release.write_text(f"Origin: Debian\nCodename: {suite}\nComponents: main\n")
    result = get("--mirror", f"file:{folder}/mirror")
    assert result.returncode == 1
    assert "is not signed" in result.stderr and "no index with Debian's signature" in result.stderr
    assert not list(folder.glob("data/vsel/programs/[!.]*"))


def write_z3(bin_folder, version):
    """It reads a file of its installation, which the sandbox must allow."""
    write_program(bin_folder / "z3", 'read -r said <"${0%/*}/../lib/version"; echo "$said"')
    (bin_folder / "../lib").mkdir()
    (bin_folder / "../lib/version").write_text(f"Z3 version {version}\n")


def z3_of(daemon):
    (z3,) = [line for line in daemon.ask("solvers") if line["solver"] == "z3"]
    return z3["command"].split()[0]


@pytest.mark.parametrize(
    "on_path, setting, chosen",
    [
        ("99.9", [], "data/vsel/programs"),
        ("unknown", [], "data/vsel/programs"),
        ("99.10", [], "own"),
        ("99.11", [], "own"),
        ("99.9", ["VSEL_SOLVER_DIR="], "own"),
        ("99.8", ["VSEL_SOLVER_DIR=other"], "other"),
    ],
    ids=str,
)
def test_the_daemon_takes_the_newer_of_the_downloaded_program_and_the_first_on_path(
    folder, monkeypatch, on_path, setting, chosen
):
    versions = {"data/vsel/programs": "99.10", "other": "99.9", "own": on_path, "later": "100"}
    for name, version in versions.items():
        write_z3(folder / name / "bin", version)
    monkeypatch.chdir(folder)
    prefix = [shutil.which("env"), "-u", "VSEL_SOLVER_DIR", f"XDG_DATA_HOME={folder}/data"]
    prefix += [f"PATH={folder}/own/bin:{folder}/later/bin", *setting]
    with Daemon(folder, prefix=prefix, quiet=True) as daemon:
        assert z3_of(daemon) == f"{folder}/{chosen}/bin/z3"


def test_a_running_daemon_notices_a_download(folder):
    environment = {"PATH": str(folder / "none"), "VSEL_SOLVER_DIR": str(folder / "new")}
    with Daemon(folder, environment=environment, quiet=True) as daemon:
        write_z3(folder / "new/set/bin", "99")
        (folder / "new/bin").symlink_to("set/bin")
        wait_until(lambda: z3_of(daemon) == f"{folder}/new/bin/z3")
