"""The cache that daemons share through a real nats-server, and who may read and write it."""

import os
import sys

import pytest
from conftest import CHECK, SCRIPTED, wait_until
from peer import Peer
from test_users import GROUPS, team  # noqa: F401
from test_verify import PROGRAM, VERIFIER
from test_verify import SCRIPTED as SCRIPTED_VERIFIER

from tools.fleet import Broker, Relay, fleet_of, joined

CACHE = "cache_mib: 10\n"


@pytest.fixture
def member(site, folder):
    """Makes daemons with one and the same solver, which answers only during `publish`."""
    behaviours = ["work=0.01", "after=go", "says=sat", "shows=7"]
    command = [sys.executable, "-IS", str(SCRIPTED), str(folder), "one", *behaviours]

    def make(broker, cache, role="server", settings="", **profile):
        settings = broker.settings(role, cache=cache) + CACHE + settings
        return joined(site({"one": ""}, 2, settings, one={"command": command, **profile}))

    return make


def solve_once(daemon, *words, stdin=CHECK):
    gate = daemon.folder.with_name("go")
    gate.touch()
    (check,) = daemon.run(*(words or ["solve", "-"]), "--json", stdin=stdin).lines
    gate.unlink()
    assert not check["cached"]
    return check["verdict"]


def publish(daemon, script=CHECK):
    before = fleet_of(daemon)["writes"]
    solve_once(daemon, stdin=script)
    wait_until(lambda: fleet_of(daemon)["writes"] > before)


@pytest.fixture
def secure(folder):
    with Broker(folder / "secure", "localhost") as started:
        yield started


def test_a_verdict_is_reused_under_other_names_and_then_kept_here(member, broker):
    writer, reader = member(broker, "write"), member(broker, "read")
    publish(writer, b"(declare-const a Int)(assert (> a 2))(assert (< a 9))(check-sat)")
    renamed = b"(declare-const b Int)(assert (< b 9))(assert (> b 2))(check-sat)"
    check = reader.check(renamed)
    assert (check["verdict"], check["cached"]) == ("sat", True)
    assert reader.check(renamed.replace(b"9", b"8"), "--timeout", 0.5)["verdict"] == "unknown"
    assert reader.check(renamed, "--timeout", 0.5, "--no-cache")["verdict"] == "unknown"
    broker.kill()
    assert reader.check(renamed)["cached"]
    broker.start()
    assert joined(member(broker, "read")).check(renamed)["cached"]


def test_a_model_comes_with_its_verdict(member, broker):
    checks = "check_models: true"
    writer = member(broker, "write", settings=checks)
    script = "(declare-const {0} Int)(assert (> {0} 2))(check-sat)(get-value ({0}))"
    publish(writer, script.format("x").encode())
    wait_until(lambda: fleet_of(writer)["writes"] == 2)
    check = member(broker, "read", settings=checks).check(script.format("y").encode())
    assert check["cached"] and "((y 7))" in check["output"]


def test_a_shared_entry_with_a_broken_model_is_never_used(member, broker):
    checks = "check_models: true"
    writer, watcher = member(broker, "write", settings=checks), Peer(broker)
    watcher.watch("$KV.vsel.>")
    script = b"(declare-const x Int)(assert (< 6 x 8))(check-sat)(get-value (x))"
    publish(writer, script)
    watcher.receive()
    key, _, value = watcher.receive()
    assert value.count(b" 7)") == 1
    watcher.overwrite(key, value.replace(b" 7)", b" 9)"))
    reader = member(broker, "read", settings=checks)
    assert [reader.check(script, "--timeout", 0.5)["verdict"] for _ in "12"] == ["unknown"] * 2
    assert fleet_of(reader)["hits"] == 2


def test_a_c_task_is_reused(member, broker, folder):
    command = [
        sys.executable,
        "-IS",
        str(SCRIPTED_VERIFIER),
        str(folder),
        "one",
        "only-with-go",
        "false",
    ]
    writer, reader = (member(broker, "write", command=command, verifier=VERIFIER) for _ in "12")
    words = ("verify", writer.write("p.c", PROGRAM), "--property", "assertions")
    assert solve_once(writer, *words) == "false"
    wait_until(lambda: fleet_of(writer)["writes"])
    (check,) = reader.ask(*words)
    assert (check["verdict"], check["cached"]) == ("false", True)


def test_the_readers_own_rules_judge_an_entry(member, broker):
    publish(member(broker, "write"))
    reader = member(broker, "read", unsound=[{"verdicts": "sat", "why": "it guesses"}])
    assert reader.check(CHECK, "--timeout", 1)["verdict"] == "unknown"
    assert fleet_of(reader)["hits"]


def test_a_slow_broker_holds_up_no_query_and_is_reported(member, site, broker):
    publish(member(broker, "write"))
    slow = broker.settings(port=Relay(broker.port, 0.3).port, cache="read")
    reader = joined(site({"one": "unknown"}, 2, slow + CACHE))
    assert reader.check()["verdict"] == "unknown"
    assert "is slow" in wait_until(lambda: fleet_of(reader)["problems"])[0]


def test_the_broker_lets_ci_write_and_people_only_read(member, secure):
    publish(member(secure, "write", "ci"))
    person = member(secure, "write", "person")
    assert person.check()["cached"]
    own = b"(declare-const is-unsat Bool)(assert is-unsat)(check-sat)"
    assert solve_once(person, stdin=own) == "unsat"
    wait_until(lambda: "$KV.vsel" in str(fleet_of(person)["problems"]))
    assert member(secure, "read").check(own, "--timeout", 1)["verdict"] == "unknown"


def test_the_broker_lets_no_person_work(site, secure):
    person = site({"one": "sat"}, 1, secure.settings("person", work=True))
    assert "vsel.work" in wait_until(lambda: fleet_of(person)["problems"])[0]


def test_a_reader_without_a_bucket_says_so(member, broker):
    reader = member(broker, "read")
    assert solve_once(reader) == "sat"
    assert "no bucket" in wait_until(lambda: fleet_of(reader)["problems"])[0]


def test_an_entry_that_is_copied_to_another_key_is_not_believed(member, broker):
    writer, watcher = member(broker, "write"), Peer(broker)
    watcher.watch("$KV.vsel.>")
    publish(writer)
    publish(writer, b"(declare-const is-unsat Bool)(assert is-unsat)(check-sat)")
    (key, _, _), (_, _, unsat) = watcher.receive(), watcher.receive()
    watcher.overwrite(key, unsat)
    reader = member(broker, "read")
    assert reader.check(CHECK, "--timeout", 1)["verdict"] == "unknown"
    assert "damaged entry" in fleet_of(reader)["problems"][0]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as other users")
def test_users_of_one_daemon_share_only_what_a_publisher_has_solved(
    site, secure, team  # noqa: F811
):
    command = [sys.executable, "-IS", str(SCRIPTED.with_name("curious_solver.py"))]
    settings = secure.settings(cache="write", publishers=["61012"]) + CACHE + GROUPS
    daemon = joined(site({"one": ""}, 2, settings + "sandbox: true", one={"command": command}))
    alice, bob, publisher, _ = team(daemon)

    def is_reused(user, seconds):
        script = f"(declare-const |time.sleep({seconds})| Bool)(assert (< 0 {seconds}))(check-sat)"
        before = fleet_of(daemon)["writes"]
        (check,) = user.run("solve", "-", stdin=script.encode()).lines
        wait_until(lambda: check["cached"] or fleet_of(daemon)["writes"] > before)
        return check["cached"]

    assert [is_reused(user, 1.0) for user in (alice, bob)] == [False, False]
    alice.run("cache", "clear")
    assert is_reused(alice, 1.0)
    assert [is_reused(user, 1.1) for user in (publisher, bob)] == [False, True]
