"""A damaged database is set aside and kept, and the daemon serves on."""

import contextlib
import signal
import sqlite3

import pytest
from conftest import wait_until
from test_unattended import EAGER, never_planned

PAGE = 4096


def sql(daemon, statement):
    with contextlib.closing(sqlite3.connect(daemon.state / "vsel.db")) as log, log:
        return log.execute(statement).fetchall()


def overwrite(daemon, offset, size):
    with open(daemon.state / "vsel.db", "r+b") as file:
        file.seek(offset)
        file.write(b"\xa5" * size)


def spoil(daemon, *tables):
    """The last write makes a running daemon read the pages again."""
    roots = dict(sql(daemon, "SELECT name, rootpage FROM sqlite_schema"))
    sql(daemon, "PRAGMA wal_checkpoint(TRUNCATE)")
    for table in tables:
        overwrite(daemon, (roots[table] - 1) * PAGE, PAGE)
    sql(daemon, f"PRAGMA user_version = {sql(daemon, 'PRAGMA user_version')[0][0]}")


def cut(daemon, size):
    with open(daemon.state / "vsel.db", "r+b") as file:
        file.truncate(size)


def notice(daemon):
    found = [each for each in daemon.ask("status")[0]["problems"] if "was damaged" in each]
    return "".join(found)


def set_aside(daemon):
    return sorted(daemon.state.glob("damaged-*"))


DAMAGE = {
    "header": lambda daemon: overwrite(daemon, 0, 16),
    "identity": lambda daemon: overwrite(daemon, 60, 12),
    "format version": lambda daemon: overwrite(daemon, 60, 4),
    "schema": lambda daemon: overwrite(daemon, 100, PAGE - 100),
    "cut short": lambda daemon: cut(daemon, 5 * PAGE + 7),
    "emptied": lambda daemon: cut(daemon, 0),
    "a page that a start reads": lambda daemon: spoil(daemon, "vettings"),
    "a page that it does not": lambda daemon: spoil(daemon, "decisions"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_at_a_start(site, kind):
    daemon = site({"a": "sat"})
    daemon.solve()
    daemon.stop()
    DAMAGE[kind](daemon)
    damaged = (daemon.state / "vsel.db").read_bytes()
    daemon.start()
    said = wait_until(lambda: notice(daemon))
    assert daemon.check()["verdict"] == "sat" and len(daemon.ask("history")) == 1
    (aside,) = set_aside(daemon)
    assert (aside / "vsel.db").read_bytes() == damaged
    assert str(aside) in said and said in daemon.log.read_text()
    assert str(aside) in daemon.run("doctor").stdout


def test_each_damaged_database_is_kept_and_reported_until_it_is_moved_away(site):
    daemon = site({"a": "sat"})
    for size in (16, 32):
        daemon.stop()
        overwrite(daemon, 0, size)
        daemon.start()
    daemon.stop()
    daemon.start()
    assert notice(daemon)
    kept = [(aside / "vsel.db").read_bytes()[:32] for aside in set_aside(daemon)]
    assert sorted(header.count(b"\xa5") for header in kept) == [16, 32]
    for aside in set_aside(daemon):
        aside.rename(daemon.folder / aside.name)
    daemon.process.send_signal(signal.SIGHUP)
    wait_until(lambda: not notice(daemon))


@pytest.mark.parametrize("table, command", [("checks", "history"), ("runs", "train")])
def test_damage_while_it_runs_spares_the_models(site, table, command):
    daemon = site({"a": "sat"})
    daemon.solve()
    daemon.ask("train")
    spoil(daemon, table)
    assert daemon.run(command).status == 3
    assert "selectors were carried over" in wait_until(lambda: notice(daemon))
    assert daemon.check()["verdict"] == "sat" and len(daemon.ask("history")) == 1
    (aside,) = set_aside(daemon)
    assert {"vsel.db", "vsel.db-wal", "vsel.db-shm"} < {path.name for path in aside.iterdir()}
    daemon.stop()
    daemon.start()
    assert daemon.ask("status")[0]["model"] == "m1"


def test_models_that_cannot_be_carried_over_are_named_and_can_be_imported(site):
    daemon = site({"a": "sat"})
    daemon.solve()
    daemon.ask("train")
    daemon.stop()
    DAMAGE["header"](daemon)
    daemon.start()
    assert "selectors could not be read" in notice(daemon) and "trusted again" in notice(daemon)
    (file,) = (set_aside(daemon)[0] / "models").iterdir()
    daemon.ask("model", "import", file)


@pytest.mark.parametrize("table", ["checks", "disputes"])
def test_solvers_stay_in_doubt(site, table):
    daemon = site({"liar": "work=0.4 sat"}, cores=1, settings=EAGER)
    never_planned(daemon, "honest", "unsat")
    daemon.check()
    wait_until(lambda: daemon.ask("conflicts"))
    spoil(daemon, table)
    wait_until(lambda: notice(daemon))
    daemon.stop()
    daemon.start()
    suspects = " ".join(conflict["suspects"] for conflict in daemon.ask("conflicts"))
    assert "liar" in suspects and "honest" in suspects
    (aside,) = set_aside(daemon)
    assert len(list(aside.glob("conflicts/*"))) == 1


def test_a_log_with_suspects_is_whole(site):
    """SQLite 3.40's own check says that it is not."""
    daemon, other = site({"a": "sat"}), site({"a": "sat"})
    daemon.solve()
    daemon.stop()
    sql(daemon, "INSERT INTO suspects VALUES (1, 'a', '3', 'sat')")
    daemon.start()
    assert not notice(daemon) and not set_aside(daemon)
    assert other.ask("merge", daemon.state)[0]["requests"] == 1


@pytest.mark.parametrize("pragma", ["user_version = 999", "application_id = 1"])
def test_a_newer_or_foreign_database_is_not_damage(site, pragma):
    daemon = site({"a": "sat"})
    daemon.stop()
    name = pragma.split()[0]
    ((own,),) = sql(daemon, f"PRAGMA {name}")
    sql(daemon, f"PRAGMA {pragma}")
    sql(daemon, "ALTER TABLE runs RENAME TO other")
    with pytest.raises(RuntimeError, match="newer vsel|not vsel's"):
        daemon.start()
    sql(daemon, f"PRAGMA {name} = {own}")
    sql(daemon, "ALTER TABLE other RENAME TO runs")
    daemon.start()
    assert not set_aside(daemon)
