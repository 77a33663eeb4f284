"""Folders, compressed files and inputs that are too large: nothing is skipped or misread."""

import bz2
import gzip
import io
import json
import lzma
import os
import random
import subprocess
import tarfile

import pytest
from conftest import CHECK

from tools.daemon import PROGRAMS

PROGRAM = b"int main() { return 0; }"
RESULTS = b"query,solver,answer,wall_s,timeout_s\nq.smt2,a,sat,1,60\n"
MIB = 1 << 20


def zstd(data):
    """A frame of stored blocks (RFC 8878), as Python has no module for it."""
    frame, size = b"\x28\xb5\x2f\xfd\x00\x58", 1 << 16
    for at in range(0, max(len(data), 1), size):
        block = data[at:][:size]
        frame += (len(block) << 3 | (at + size >= len(data))).to_bytes(3, "little") + block
    return frame


PACKERS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress, ".zst": zstd}


def definition(sources):
    return f"input_files: {sources}\n".encode()


def taken(daemon, *words):
    """The names of the files that `features` reads in the folder "in", and what it says."""
    result = daemon.run("features", daemon.folder / "in", "--json", *words)
    assert result.status == 0, result.stderr
    prefix = f"{daemon.folder}/in/"
    names = [line["file"].removeprefix(prefix) for line in result.lines]
    return names, result.stderr.replace(prefix, "")


def test_a_definition_stands_only_for_the_c_files_that_it_names(site):
    daemon = site({})
    for name in ["free.c", "sub/x.c", "sub/x.i", "sub/y.c", "src/named.c", "z/p1.c"]:
        daemon.write(f"in/{name}", PROGRAM)
    daemon.write("in/z/p2.c", b"int helper;")
    daemon.write("in/sub/x.yml", definition("x.i"))
    daemon.write("in/sub/far.yml", definition("../src/named.c"))
    daemon.write("in/z/both.yml", definition("'p*.c'"))
    daemon.write("in/ci.yml", b"jobs: none")
    daemon.write("in/q.smt2")
    names, said = taken(daemon, "--property", "assertions")
    assert names == ["free.c", "sub/far.yml", "sub/x.yml", "sub/y.c", "z/both.yml"]
    assert "left out sub/x.c: a task definition names" in said
    assert "left out q.smt2: --property" in said


def test_a_folder_gives_scripts_and_c_and_tells_what_it_leaves_out(site):
    daemon = site({})
    for name in ["a.smt", "b.SMT2", ".cache/h.smt2", ".i.smt2", ".git/j.smt2", "README"]:
        daemon.write(f"in/{name}")
    daemon.write("in/b.smtlib")
    for name in ["c.c", "more.tar.gz", "d.c.gz", "e.cpp", "f.C", "g.smt2.lz4"]:
        daemon.write(f"in/{name}", PROGRAM)
    os.mkfifo(daemon.folder / "in/pipe.smt2")
    (daemon.folder / "in/unmounted").symlink_to("nowhere")
    (daemon.folder / "in/loop").symlink_to(".")
    names, said = taken(daemon)
    assert names == ["a.smt", "b.SMT2", "b.smtlib", "c.c"]
    assert [line.split(": ")[1] for line in said.splitlines()] == [
        "left out .cache/h.smt2 and 1 more",
        "left out pipe.smt2 and 1 more",
        "left out more.tar.gz",
        "left out g.smt2.lz4",
        "left out d.c.gz",
        "left out e.cpp and 1 more",
    ]


def test_a_definition_that_cannot_be_read_is_an_error(site):
    daemon = site({})
    daemon.write("in/x.c", PROGRAM)
    daemon.write("in/wide.yml", definition("x.c").decode().encode("utf-16"))
    (daemon.folder / "in/lost.yml").symlink_to("nowhere")
    result = daemon.run("features", daemon.folder / "in")
    assert result.status == 2 and "lost.yml" in result.stderr and "wide.yml" in result.stderr


@pytest.mark.parametrize("ending, pack", PACKERS.items())
def test_a_compressed_file_is_read_as_the_plain_one(site, ending, pack):
    daemon = site({"a": "sat"})
    script = b'(echo "first");' + random.Random(0).randbytes(100_000).hex().encode() + b"\n"
    joined = pack(script) + pack(CHECK)
    path = daemon.write(f"in/q.smt2{ending}", joined)
    for argument in (path, path.parent, "-"):
        (check,) = daemon.run("solve", argument, "--json", stdin=joined).lines
        assert check["output"] == '"first"\nsat\n'
    assert "no check-sat" in daemon.solve(pack(b"")).stderr
    assert subprocess.check_output(daemon.stand_in(path)).endswith(b"\nsat\n")
    results = daemon.write(f"in/runs.csv{ending}", pack(RESULTS))
    assert daemon.ask("import", results, "--dataset", "d")[0]["runs"] == 1


@pytest.mark.parametrize("ending, pack", PACKERS.items())
def test_damage_is_an_error_and_never_another_script(site, ending, pack):
    daemon = site({"a": "sat"})
    chance = random.Random(1)
    text = chance.randbytes(200).hex()
    first = pack(CHECK)
    whole = first + pack(f'(echo "{text}"){CHECK.decode()}'.encode())
    cuts = {0, 6, len(first) - 1, len(first) + 1, len(whole) - 1, *chance.sample(range(6, 200), 10)}
    damaged = [whole[:cut] for cut in cuts - {len(first)}] + [whole + b"rest"]
    # These zstd frames have no checksum.
    for at in [len(first)] + chance.sample(
        range(len(first) + 40, len(whole) - 20), 20 * (pack != zstd)
    ):
        damaged.append(whole[:at] + bytes([whole[at] ^ 1 << chance.randrange(8)]) + whole[at:][1:])
    for number, data in enumerate(damaged):
        daemon.write(f"in/{number}.smt2{ending}", data)
    result = daemon.run("solve", daemon.folder / "in", "--json")
    assert (result.status, result.verdicts) == (2, ["error"] * len(damaged))
    for line in result.lines:
        assert line["reason"].startswith(f"cannot unpack {line['file']}: the ")


def test_a_tar_archive_is_refused(site):
    daemon = site({"a": "sat"})
    for mode in ("w", "w:xz"):
        with tarfile.open(mode=mode, fileobj=(archive := io.BytesIO())) as tar:
            tar.add(daemon.write("q.smt2"), "q.smt2")
        result = daemon.solve(archive.getvalue())
        assert result.status == 2 and "is a tar archive" in result.stderr


def test_the_size_limit_holds_for_what_is_unpacked(site):
    daemon = site({"a": "sat"}, settings="max_input_mib: 1")
    assert daemon.check(gzip.compress(CHECK.ljust(MIB)))["verdict"] == "sat"
    # The last would take minutes to unpack to its end.
    for packed in (gzip.compress(CHECK.ljust(MIB + 1)), bz2.compress(b" " * 8 * MIB) * 10_000):
        result = daemon.solve(packed)
        assert result.status == 2 and "max_input_mib" in result.stderr


def with_little_memory(command, **more):
    limited = ["sh", "-c", 'ulimit -v 150000 && exec "$@"', "sh"]
    if b"san_" in (PROGRAMS / "vselctl").read_bytes():
        pytest.skip("a sanitizer needs more address space")
    return subprocess.run([*limited, *command], capture_output=True, text=True, **more)


def test_an_input_that_does_not_fit_in_memory_spoils_no_other(site):
    daemon = site({"a": "sat"})
    large, good = daemon.write("large.smt2"), daemon.write("good.smt2")
    os.truncate(large, 200 * MIB)
    packed = daemon.write("packed.smt2.gz", gzip.compress(b" " * MIB) * 200)
    with open("/dev/zero") as endless:
        command = daemon.command("solve", large, packed, "-", good, "--json")
        done = with_little_memory(command, stdin=endless)
    *refused, last = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, len(refused), last["verdict"]) == (2, 3, "sat")
    for line in refused:
        assert line["file"] in line["reason"] and "does not fit in memory" in line["reason"]
    done = with_little_memory(daemon.stand_in(large))
    assert done.returncode == 2 and f"{large} does not fit in memory" in done.stderr


def test_a_program_that_does_not_fit_in_memory_spoils_no_other(site):
    daemon = site({})
    large = daemon.write("large.c", b'#define WORD "%s"\n' % (b"w" * MIB) + b"WORD\n" * 200)
    done = with_little_memory(daemon.command("features", large, daemon.write("q.smt2"), "--json"))
    assert done.returncode == 2 and json.loads(done.stdout)["logic"] == "QF_UF"
    assert f"cannot preprocess {large}: " in done.stderr and "memory" in done.stderr


def test_results_whose_rows_do_not_fit_in_memory_are_refused(site):
    daemon = site({})
    rows = b"".join(b"%d,a,sat,1,60\n" % number for number in range(400_000))
    path = daemon.write("runs.csv", RESULTS + rows)
    done = with_little_memory(daemon.command("import", path, "--dataset", "d"))
    assert done.returncode == 2 and f"{path}:" in done.stderr
    assert "does not fit in memory" in done.stderr
