"""vsel-smt and sessions, with scripted solvers."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import CHECK, state_of, statuses, wait_until

from tools.daemon import PROGRAMS
from tools.talk import Talk


def stand_in(daemon, script, *flags, **environment):
    return subprocess.run(
        daemon.stand_in(*flags),
        input=script.decode(),
        capture_output=True,
        text=True,
        env={**os.environ, **environment},
    )


def checks_made(daemon, name="*"):
    return sum(text.count("(check-sat") for text in daemon.inputs(name))


def test_one_solver_serves_a_whole_session_and_exit_ends_it(site):
    daemon = site({"a": "sat", "b": "sat"}, a={"latency_ms": {"check": 1}})
    with Talk(daemon.stand_in("--cores", 1, "--solver", "a")) as talk:
        for number in range(20):
            assert talk.say(f"(push 1)(assert p{number})(check-sat)(pop 1)") == "sat"
        talk.send("(exit)")
        assert talk.process.wait() == 0
    (heard,) = daemon.inputs("a")
    assert heard.count("(assert p0)") == 1 and heard.count("(check-sat)") == 20
    assert len(daemon.ask("history", "--limit", 99)) == 20


def test_a_hard_check_is_raced_on_the_live_assertions_and_follow_ups_go_to_the_winner(site):
    daemon = site({"a": "hang-on=hard sat", "b": "needs=hard sat"})
    with Talk(daemon.stand_in()) as talk:
        assert talk.say("(assert base)(push 1)(assert dead)(check-sat)(get-model)") == "sat\n(a x)"
        assert talk.say("(pop 1)(assert hard)(check-sat)(get-model)") == "sat\n(b x)"
    (heard,) = [text for text in daemon.inputs("b") if "hard" in text]
    assert "base" in heard and "dead" not in heard


def test_a_killed_solver_is_replaced_and_held_to_the_values_given(site):
    daemon = site({"a": "value=7 hang-on=slow after=go sat"})
    daemon.write("go")
    with Talk(daemon.stand_in()) as talk:
        assert talk.say("(assert p)(check-sat)(get-value (x))") == "sat\n((x 7))"
        os.kill(daemon.pids("*.in")[0], signal.SIGKILL)
        assert talk.say("(get-value (y))") == "((y 7))"
        assert any("(assert (= x 7))" in text for text in daemon.inputs("a"))

        (daemon.folder / "go").unlink()
        before = set(daemon.pids("*.in"))
        talk.send("(assert q)(check-sat)")
        wait_until(lambda: checks_made(daemon) == 3)
        (working,) = set(daemon.pids("*.in")) - before
        os.kill(working, signal.SIGKILL)
        daemon.write("go")
        assert talk.line() == "sat\n"
    assert not any("(assert q)" in text and "(= x 7)" in text for text in daemon.inputs("a"))


def test_an_idle_session_holds_no_core(site):
    daemon = site({"a": "sat"}, 1)
    with Talk(daemon.stand_in()) as talk:
        talk.say(CHECK)
        wait_until(lambda: state_of(daemon.pids("*.in")[0]) == "T")
        status = daemon.ask("status")[0]
        assert (status["busy_cores"], status["waiting"]) == (0, 0)
        assert talk.say("(assert p)(check-sat)") == "sat"
    assert len(daemon.inputs("a")) == 1


def test_dead_scopes_do_not_count_toward_the_input_limit_but_live_ones_do(site):
    daemon = site({"a": "sat"}, settings="max_input_mib: 2")
    block = "(assert (or" + " some-long-name" * 2000 + "))"
    with Talk(daemon.stand_in()) as talk:
        assert talk.say(f"(push 1){block}(pop 1)" * 1000 + "(check-sat)") == "sat"
    assert "max_input_mib" in stand_in(daemon, (block * 100).encode()).stderr


def test_ctrl_c_stops_the_work(site):
    daemon = site({"a": "fork hang"})
    with Talk(daemon.stand_in()) as talk:
        talk.send(CHECK)
        pids = daemon.hanging(2)
        talk.process.send_signal(signal.SIGINT)
        wait_until(lambda: not any(map(state_of, pids)))


def test_a_rejection_is_the_reply_to_its_command_and_lasts_until_its_scope_ends(site):
    daemon = site({"a": "rejects=typo sat", "b": "rejects=typo sat"})
    with Talk(daemon.stand_in()) as talk:
        assert talk.say("(set-option :print-success true)(push 1)") == "success\nsuccess"
        assert re.fullmatch(r'\(error "line 3: . dislikes this"\)', talk.say("(assert typo)"))
        assert talk.say("(assert fine)") == "success"
        assert talk.say("(check-sat)").startswith('(error "line 3:')
        assert talk.say("(pop 1)(check-sat)") == "success\nsat"
    assert talk.process.returncode == 1


@pytest.mark.parametrize(
    "flag", ["-t:100", "-T:0.1", "--tlimit=100", "--tlimit-per=100", "--timeout=0.1"]
)
def test_a_solvers_time_limit_flag_holds(site, flag):
    result = stand_in(site({"a": "hang"}), CHECK + b"(get-info :reason-unknown)", flag)
    assert (result.returncode, result.stdout) == (0, "unknown\n(:reason-unknown timeout)\n")


def test_the_daemon_never_takes_a_link_or_a_wrapper_for_a_solver(site, folder, monkeypatch):
    for name in ("link", "wrapper", "real"):
        (folder / name).mkdir()
    (folder / "link/a").symlink_to(PROGRAMS / "vsel-smt")
    (folder / "wrapper/a").write_text(f'#!/bin/sh\nexec "{PROGRAMS}/vsel-smt" "$@"\n')
    (folder / "real/a").write_text("#!/bin/sh\necho Python 7 is what I am\n")
    (folder / "wrapper/a").chmod(0o755)
    (folder / "real/a").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}/link:{folder}/wrapper:{folder}/real:{os.environ['PATH']}")
    daemon = site({"a": ""}, a={"command": "a"})
    assert daemon.ask("solvers")[0]["command"] == f"{folder}/real/a"
    asked = ["a", "--socket", daemon.socket, "--version"]
    assert subprocess.check_output(asked, text=True) == "Python 7 is what I am\n"


def test_a_waiting_solver_serves_the_next_query_and_only_that(site):
    daemon = site({"a": "sat"}, settings="waiting_solvers: 4")
    daemon.solve(b"(assert first)(check-sat)")
    wait_until(lambda: "" in daemon.inputs("a"))
    (waiting,) = [path for path in daemon.folder.glob("*.in") if not path.read_text()]
    daemon.solve(b"(assert second)(check-sat)")
    daemon.solve(b"(assert third)(check-sat)")
    assert re.findall(r"assert (\w+)", waiting.read_text()) == ["second"]


def test_a_waiting_solver_that_was_killed_is_not_missed(site):
    daemon = site({"a": "sat"}, settings="waiting_solvers: 4")
    daemon.solve()
    wait_until(lambda: "" in daemon.inputs("a"))
    for path in daemon.folder.glob("*.in"):
        if not path.read_text():
            os.kill(int(path.name.split(".")[1]), signal.SIGKILL)
    assert daemon.check()["verdict"] == "sat"


def test_a_cached_verdict_runs_nothing_yet_its_model_can_be_had(site):
    daemon = site({"a": "sat"}, settings="cache_mib: 1")
    assert [daemon.check()["cached"] for _ in range(2)] == [False, True]
    assert checks_made(daemon) == 1
    for _ in range(2):
        with Talk(daemon.stand_in()) as talk:
            assert talk.say(CHECK + b"(get-value (x))") == "sat\n((x 0))"
    assert not daemon.check(CHECK, "--no-cache")["cached"]
    assert checks_made(daemon) == 3, "the second session's value came from the cache too"


def test_a_short_limit_does_not_keep_a_cached_verdict_from_its_model(site):
    daemon = site({"a": "work=0.3 sat"}, settings="cache_mib: 1")
    daemon.solve()
    check = daemon.check(CHECK + b"(get-model)", "--timeout", 0.01)
    assert (check["cached"], check["output"]) == (True, "sat\n(a x)\n")


def test_a_value_that_cannot_be_pinned_is_not_cached(site):
    daemon = site({"a": "value=U!val!0 sat"}, settings="cache_mib: 1")
    for _ in range(2):
        assert daemon.check(CHECK + b"(get-value (u))")["output"] == "sat\n((u U!val!0))\n"
    assert checks_made(daemon) == 2


def test_the_cache_keeps_no_unknown(site):
    daemon = site({"a": "sat", "b": "unknown"}, settings="cache_mib: 1")
    assert not any(daemon.check(CHECK, "--solver", "b")["cached"] for _ in range(2))
    assert [daemon.check()["cached"] for _ in range(2)] == [False, True]


@pytest.mark.parametrize("how", ["flag", "variable", "setting"])
def test_cross_checking_finds_a_liar_and_leaves_a_reproducer(site, how):
    daemon = site(
        {"liar": "unsat", "honest": "work=0.2 sat"},
        settings="cross_check: true" * (how == "setting"),
    )
    flags = ["--cross-check"] * (how == "flag")
    script = b"(set-logic QF_UF)(push 1)(assert dead)(pop 1)(assert live)(check-sat)"
    result = stand_in(daemon, script, *flags, VSEL_CROSS_CHECK=str(int(how == "variable")))
    assert (result.returncode, result.stdout) == (4, "unknown\n")
    reproducer = Path(result.stderr.split("the query is in ")[1].strip()).read_text()
    assert reproducer.endswith("\n(set-logic QF_UF)\n(assert live)\n(check-sat)\n")
    assert daemon.ask("status")[0]["conflicts"] == 1


def test_cross_checking_needs_two_programs_whatever_the_cache_holds(site):
    twin = {"variants": [{"name": "twin", "flags": "x"}]}
    daemon = site({"a": "sat", "b": "hang-on=hard sat"}, 1, settings="cache_mib: 1", a=twin)
    assert daemon.check(CHECK, "--cross-check")["agreed"] in ("a,b", "b,a")
    hard = b"(assert hard)(check-sat)"
    assert daemon.check(hard)["verdict"] == "sat"
    assert "no other solver agrees" in daemon.check(hard, "--cross-check", "--timeout", 1)["reason"]


def test_a_replay_gives_each_query_to_its_recorded_solver_alone(site):
    daemon = site({"a": "needs=one sat", "b": "needs=two unsat"}, settings="cache_mib: 1")
    scripts = [b"(assert one)(check-sat)", b"(assert two)(check-sat)"]
    winners = daemon.folder / "winners.txt"
    for script in scripts * 2:
        stand_in(daemon, script, VSEL_RECORD=str(winners))
    assert [line.split()[1:] for line in winners.read_text().splitlines()[1:]] == [
        ["sat", "a"],
        ["unsat", "b"],
    ]

    replayed = [statuses(daemon.check(script, "--replay", winners)) for script in scripts]
    assert replayed == [{"a": "sat"}, {"b": "unsat"}]
    assert (
        "1 queries are not in"
        in stand_in(daemon, b"(assert one-more)(check-sat)", "--replay", winners).stderr
    )
    winners.write_text(winners.read_text().replace(" sat", " unsat"))
    check = daemon.check(scripts[0], "--replay", winners)
    assert (check["verdict"], check["reason"]) == ("conflict", "a: sat; recorded: unsat")
    assert "(assert one)" in Path(check["reproducer"]).read_text()


def test_history_says_who_won_under_each_label(site):
    daemon = site({"a": "needs=one sat", "b": "needs=two sat"})
    stand_in(daemon, b"(assert one)(check-sat)(check-sat)", VSEL_LABEL="proof'; --")
    daemon.solve(b"(assert two)(check-sat)", "--label", "other")
    winners = [
        (row["label"], row["solver"], row["checks"]) for row in daemon.ask("history", "--winners")
    ]
    assert winners == [("other", "b", 1), ("proof'; --", "a", 2)]
    assert [row["solver"] for row in daemon.ask("history", "--label", "other")] == ["b"]
