"""What people and scripts see of vselctl."""

import os
import pty
import subprocess

import pytest
from conftest import CHECK

from tools.daemon import PROGRAMS

COMMANDS = (
    "solve verify select features collect import train evaluate status solvers history model stop"
)


@pytest.mark.parametrize("command", COMMANDS.split())
def test_each_command_has_help_and_json(command):
    shown = subprocess.check_output([PROGRAMS / "vselctl", command, "--help"], text=True)
    assert f"vselctl {command}" in shown and "--json" in shown


@pytest.mark.parametrize(
    "words, said",
    [
        ("frobnicate", "there is no command frobnicate"),
        ("solve", "usage: vselctl solve FILE"),
        ("solve - --timeout soon", "--timeout"),
        ("solve - --timeout -1", "--timeout cannot be negative"),
        ("solve - --cores 0", "--cores must be at least 1"),
        ("solve - --solver nobody", "there is no solver nobody"),
        ("solve /nonexistent.smt2", "cannot read /nonexistent.smt2: No such file"),
        ("verify - --property speed", "the property must be a .prp file, or assertions,"),
        ("verify - --data-model ILP16", "--data-model must be ILP32 or LP64"),
        ("verify - --function 1st", '"1st" is not the name of a function'),
        ("verify - --witness w", "--witness is for one task"),
        ("verify /nonexistent.c", "cannot read /nonexistent.c: No such file"),
        ("verify --link a.c b.yml", "--link takes C files, not b.yml"),
        ("collect -", "collect needs --dataset"),
        ("select - --model m9", "there is no selector m9"),
        ("status extra", "takes only options"),
        ("train", "there are no runs to learn from"),
        ("train --dataset none", "there is no data set none"),
        ("train --method magic", "there is no method magic"),
        ("evaluate --split random --test x", "give --split"),
    ],
)
def test_a_mistake_exits_2_and_says_what_it_was(site, words, said):
    result = site({"a": "sat"}).run(*words.split(), stdin=CHECK)
    assert result.status == 2 and said in result.stderr


def test_a_bad_file_spoils_nothing_and_the_highest_status_counts(site):
    daemon = site({"a": "sat"})
    good = daemon.write("good.smt2")
    result = daemon.run(
        "solve", good, daemon.write("cut.smt2", b"(assert"), "absent", good, "--json"
    )
    assert (result.status, result.verdicts) == (2, ["sat", "error", "error", "sat"])


def test_a_script_with_no_check_says_so(site):
    result = site({"a": "sat"}).solve(b"(assert true)")
    assert (result.status, result.stdout) == (0, "") and "no check-sat" in result.stderr


def test_the_reason_for_an_unknown_is_laid_out_for_people_and_stays_one_line_in_json(site):
    daemon = site({"a": "unknown", "b": "crash", "c": "unknown"})
    script = b'(echo "before")' + CHECK + b'(echo "after")'
    assert daemon.run("solve", "-", stdin=script).stdout.splitlines() == [
        '"before"',
        "-: unknown (no solver gave a verdict)",
        "  a, c: unknown",
        "  b: crash (ended by signal 9)",
        '"after"',
    ]
    assert daemon.check()["reason"] == "a: unknown; b: crash (ended by signal 9); c: unknown"
    assert "\n  a, c: unknown\n" in daemon.run("doctor").stdout
    assert "a: unknown; b: crash" in daemon.run("doctor", "--json").stdout


def test_odd_bytes_stay_text(site):
    daemon = site({"a": "sat"})
    path = daemon.write(os.fsdecode(b"caf\xe9 \x1b[2J'.smt2"), b'(echo "\xff\x1b")' + CHECK)
    (check,) = daemon.ask("solve", path)
    assert check["file"].endswith("caf\ufffd \x1b[2J'.smt2")
    assert check["output"] == '"\ufffd\x1b"\nsat\n'
    for command in (["solve", path], ["select", path], ["features", path], ["history"]):
        shown = daemon.run(*command).stdout
        assert "?[2J'.smt2" in shown and "\x1b" not in shown


def test_select_and_features_run_nothing(site):
    daemon = site({"a": "sat", "b": "sat"})
    query = daemon.write("q.smt2")
    (selected,) = daemon.ask("select", query, "--cores", 2, "--timeout", 5)
    assert selected["plan"] == [[{"solver": "a", "limit_s": 5}], [{"solver": "b", "limit_s": 5}]]
    assert daemon.ask("features", query)[0]["features"]["assertions"] == 1
    assert daemon.pids("*.in") == [] and daemon.ask("history") == []


def test_long_work_shows_a_progress_bar_on_a_terminal_only(site):
    daemon = site({"a": "work=0.2 sat"}, 1)
    files = [daemon.write("q.smt2")] * 4 + ["--no-cache"]
    assert daemon.run("solve", *files).stderr == ""
    screen, terminal = pty.openpty()
    subprocess.run(daemon.command("solve", *files), stdout=terminal, stderr=terminal, check=True)
    shown = ""
    while "4 files in" not in shown:
        shown += os.read(screen, 1 << 16).decode()
    os.close(screen)
    os.close(terminal)
    assert "solving [###" in shown
