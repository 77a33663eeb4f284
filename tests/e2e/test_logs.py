"""The log as a whole: resuming, merging, trimming and upgrading."""

import sqlite3
from contextlib import closing

from conftest import CHECK, wait_until

from tools.daemon import ROOT


def inputs(daemon, *names):
    return [daemon.write(f"{n}.smt2", f"(declare-const {n} Bool)".encode() + CHECK) for n in names]


def count(daemon, table):
    with closing(sqlite3.connect(daemon.state / "vsel.db")) as log:
        return log.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def test_an_interrupted_collection_goes_on_where_it_stopped(site):
    daemon = site({"one": "wait-on=gated sat"}, cores=1)
    words = ("collect", *inputs(daemon, "a", "gated", "c"), "--dataset", "d")
    daemon.ask("collect", words[1], "--dataset", "d")
    client = daemon.begin(*words)
    wait_until(lambda: list(daemon.folder.glob("*.waiting")))
    client.kill()
    wait_until(lambda: not daemon.ask("status")[0]["requests"])
    (daemon.folder / "go").touch()
    checks = daemon.ask(*words)
    assert [check["verdict"] for check in checks] == 3 * ["sat"]
    assert [check["cached"] for check in checks[:2]] == [True, False]
    assert sum("const a " in text for text in daemon.inputs("one")) == 1

    assert all(check["cached"] for check in daemon.ask(*words))
    for change in (["--again"], ["--timeout", 99]):
        assert not any(check["cached"] for check in daemon.ask(*words, *change))
    assert daemon.ask("status")[0]["datasets"][0]["inputs"] == 3


def test_a_shortened_script_keeps_no_old_check(site):
    daemon = site({"one": "sat"})
    for script, checks in [(CHECK + b"(check-sat)", 2), (CHECK, 1), (CHECK, 1)]:
        assert (
            len(daemon.ask("collect", daemon.write("q.smt2", script), "--dataset", "d")) == checks
        )


def test_an_older_collection_does_not_replace_a_newer_one(site):
    old, new = site({"one": "unknown"}), site({"one": "sat"})
    (query,) = inputs(old, "a")
    old.ask("collect", query, "--dataset", "d", "--timeout", 10)
    new.ask("collect", query, "--dataset", "d")
    assert new.ask("merge", old.state)[0]["requests"] == 0
    assert old.ask("merge", new.state)[0]["requests"] == 1
    assert [entry["verdict"] for entry in old.ask("history")] == ["sat"]


def test_logs_merge_once_even_in_a_circle(site):
    here, there = site({"one": "sat"}), site({"one": "sat", "two": "sat"})
    here.check()
    there.ask("solve", *inputs(there, "a", "b"), "--label", "far", "--solver", "two")
    there.ask("collect", *inputs(there, "c"), "--dataset", "d")
    assert here.ask("merge", there.state) == [{"requests": 3, "runs": 4, "known": 0}]
    assert there.ask("merge", here.state / "vsel.db") == [{"requests": 1, "runs": 1, "known": 3}]
    assert here.ask("merge", there.state, here.state)[0]["requests"] == 0
    assert count(here, "runs") == count(there, "runs") == 5
    assert len(here.ask("history", "--label", "far")) == 2
    assert here.ask("train")[0]["instances"] == 4

    assert here.ask("drop", "--dataset", "d")[0]["inputs"] == 1
    assert (count(here, "runs"), count(here, "graphs")) == (3, 0)
    assert here.run("drop", "--dataset", "d").status == 2


def test_a_bad_log_is_refused_whole(site):
    here, there = site({"one": "sat"}), site({"one": "sat"})
    there.ask("solve", *inputs(there, "a", "b"))
    there.stop()
    with closing(sqlite3.connect(there.state / "vsel.db")) as log, log:
        log.execute("UPDATE runs SET wall_s = -1 WHERE id = 2")
    with closing(sqlite3.connect(there.folder / "other.db")) as log:
        log.execute("CREATE TABLE t (x)")
    for path, message in [
        (there.state, "damaged"),
        (there.folder / "other.db", "not vsel's database"),
        (there.config, "not a database"),
        (there.folder / "none", "No such file"),
    ]:
        result = here.run("merge", path)
        assert result.status == 2 and message in result.stderr and str(path) in result.stderr
    assert count(here, "requests") == 0


def test_the_log_stays_within_its_size_and_keeps_its_data_sets(site):
    daemon = site({"one": "sat"}, settings="max_log_mib: 1\ncache_mib: 1")
    daemon.ask("collect", *inputs(daemon, "kept"), "--dataset", "d")
    (raced,) = inputs(daemon, "raced")
    daemon.ask("solve", raced)
    for _ in range(3):
        daemon.ask("solve", *500 * [raced], "--label", 500 * "x")
    (status,) = daemon.ask("status")
    assert status["logged_requests"] < 1500 and not status["problems"]
    daemon.stop()
    assert (daemon.state / "vsel.db").stat().st_size <= 1 << 20
    assert count(daemon, "runs") == 2


def test_a_log_of_the_first_format_opens_whole(site):
    daemon = site({"one": "sat"})
    daemon.stop()
    (daemon.state / "vsel.db").unlink()
    with closing(sqlite3.connect(daemon.state / "vsel.db")) as log:
        log.executescript(
            (ROOT / "migrations" / "0001-log.sql").read_text()
            + """PRAGMA application_id = 0x7673656c; PRAGMA user_version = 1;
            INSERT INTO feature_sets VALUES (1, 'f');
            INSERT INTO inputs VALUES (1, 'smt', zeroblob(32), 'QF_UF', 9, 1, zeroblob(4), 0);
            INSERT INTO solvers VALUES (1, 'old', '1', 0);
            INSERT INTO requests VALUES
                (1, 0, 'solve', 0, 1, 'q', '', 1, NULL, '', 'unknown', 60, 0, 0, 0, 1, NULL);
            INSERT INTO checks VALUES (1, 1, 'sat', 'old', 0, 2);
            INSERT INTO runs VALUES (1, 1, 1, 1, 'far', 'sat', 1, 2, 2, 0, 1);"""
        )
    other = site({"one": "sat"})
    assert other.ask("merge", daemon.state)[0]["runs"] == 1
    assert other.ask("merge", daemon.state)[0]["runs"] == 0
    daemon.start()
    for each in (daemon, other):
        (entry,) = each.ask("history")
        assert (entry["file"], entry["solver"], entry["runs"][0]["host"]) == ("q", "old", "far")
    assert daemon.ask("train")[0]["instances"] == 1
