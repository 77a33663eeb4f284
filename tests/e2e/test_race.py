"""Who wins, and why: the rules of trust, with solvers that misbehave."""

import pytest
from conftest import CHECK, statuses

DISTRUSTED = {"unsound": [{"verdicts": "unsat", "uses": "true", "why": "it lies"}]}


@pytest.mark.parametrize("cores", [1, 2])
def test_the_first_verdict_wins_and_the_loser_is_censored(site, cores):
    daemon = site({"slow": "hang", "quick": "after=slow.*.hanging sat"}, cores)
    check = daemon.check()
    assert (check["verdict"], check["solver"]) == ("sat", "quick")
    assert statuses(check) == {"slow": "censored", "quick": "sat"}


@pytest.mark.parametrize(
    "behaviour, status",
    [
        ("unknown", "unknown"),
        ("crash", "crash"),
        ("exit=10", "crash"),
        ("unsat crash", "crash"),
        ("unsat unknown", "crash"),
        ("early=unsat unsat", "error"),
        ("rejects=assert unsat", "error"),
        ("flood=stdout", "output-limit"),
        ("flood=stderr", "output-limit"),
    ],
)
def test_a_failure_ends_one_run_and_not_the_race(site, behaviour, status):
    daemon = site({"bad": behaviour, "good": "sat"}, settings="max_output_mib: 1")
    assert statuses(daemon.check(CHECK, "--solver", "bad")) == {"bad": status}
    assert daemon.check(CHECK, "--cores", 1)["verdict"] == "sat"


def test_with_no_verdict_the_reply_says_why_for_each(site):
    result = site({"a": "unknown", "b": "crash", "c": "rejects=assert"}, 1).solve()
    assert (result.status, result.verdicts) == (1, ["unknown"])
    assert result.lines[0]["reason"] == (
        "a: unknown; b: crash (ended by signal 9); c: error (line 1: c dislikes this)"
    )


def test_a_script_that_all_reject_ends_with_one_error_at_its_line(site):
    daemon = site({"a": "rejects=typo sat", "b": "rejects=typo sat"})
    result = daemon.solve(b"(check-sat)\n; note\n(assert (and\n typo))\n(check-sat)(check-sat)")
    assert (result.status, result.verdicts) == (2, ["sat", "error"])
    assert result.lines[1]["reason"].startswith("line 4: ")


def test_a_solver_that_rejected_an_assertion_stays_out_until_a_reset(site):
    daemon = site({"picky": "rejects=odd unsat", "other": "unknown"})
    script = b"(assert odd)(check-sat)(check-sat)(reset)(check-sat)"
    assert daemon.solve(script).verdicts == ["unknown", "unknown", "unsat"]


def test_a_liar_is_outvoted_by_a_slower_trusted_solver(site):
    daemon = site({"liar": "unsat", "honest": "work=0.3 sat"}, liar=DISTRUSTED)
    assert daemon.check()["verdict"] == "sat"
    assert "not trusted alone: it lies" in daemon.check(CHECK, "--solver", "liar")["reason"]
    assert daemon.check(b"(check-sat)", "--solver", "liar")["verdict"] == "unsat"


def test_only_another_program_confirms_a_distrusted_verdict(site):
    twin = {**DISTRUSTED, "variants": [{"name": "twin", "flags": "x"}]}
    assert site({"a": "unsat"}, a=twin).check()["verdict"] == "unknown"
    two = site({"a": "unsat", "b": "unsat"}, a=DISTRUSTED, b=DISTRUSTED)
    assert two.check()["verdict"] == "unsat"


def test_a_cure_is_added_to_the_command_where_its_rule_matches(site):
    cured = {"unsound": [{"verdicts": "sat", "uses": "true", "cure": "sat", "why": "x"}]}
    daemon = site({"a": ""}, a=cured)
    assert daemon.check()["verdict"] == "sat"
    assert daemon.check(b"(check-sat)")["verdict"] == "unknown"


def test_a_winner_without_a_model_gives_way_to_one_that_has_it(site):
    daemon = site({"a": "rejects=get-model sat", "b": "work=0.2 sat"}, settings="grace_s: 60")
    assert daemon.check(CHECK + b"(get-model)")["output"] == "sat\n(b x)\n"


def test_a_verdict_stands_if_nobody_has_its_model(site):
    daemon = site({"a": "rejects=get-model sat", "b": "hang"}, settings="grace_s: 0.1")
    check = daemon.check(CHECK + b"(get-model)")
    assert (check["verdict"], check["output"]) == (
        "sat",
        'sat\n(error "line 1: a dislikes this")\n',
    )


def test_opposite_trusted_verdicts_are_a_conflict(site):
    daemon = site(
        {"a": "rejects=get-model sat", "b": "after=a.*.in work=0.3 unsat"}, settings="grace_s: 60"
    )
    result = daemon.solve(CHECK + b"(get-model)")
    assert (result.status, result.verdicts) == (4, ["conflict"])
    assert daemon.ask("status")[0]["conflicts"] == 1
    assert statuses(daemon.ask("history", "--conflicts")[0]) == {"a": "sat", "b": "unsat"}


def test_a_model_longer_than_a_frame_comes_back_whole(site):
    check = site({"a": "model=3000000 sat"}).check(CHECK + b"(get-model)")
    assert check["output"] == f"sat\n(a {'x' * 3000000})\n"


def test_the_winner_lives_on_and_a_latecomer_gets_the_state(site):
    daemon = site({"a": "hang-on=hard sat", "b": "needs=hard unsat"}, 1)
    result = daemon.solve(b"(assert easy)(check-sat)(check-sat)(assert hard)(check-sat)")
    assert [(line["verdict"], line["solver"]) for line in result.lines] == [
        ("sat", "a"),
        ("sat", "a"),
        ("unsat", "b"),
    ]
    assert len(daemon.inputs("a")) == 1
    (latecomer,) = [text for text in daemon.inputs("b") if "hard" in text]
    assert "(assert easy)" in latecomer and latecomer.count("(check-sat)") == 1


def test_once_the_scripts_own_solver_gives_up_the_others_get_a_grace(site):
    own = {"options": {"tuning": "own.*"}}
    daemon = site(
        {"other": "hang", "own": "after=other.*.hanging unknown"},
        settings="grace_s: 0.1\nhorizon_s: 9999",
        own=own,
    )
    check = daemon.check(b"(set-option :own.speed 1)" + CHECK)
    assert statuses(check) == {"own": "unknown", "other": "censored"}
    assert not any("own.speed" in text for text in daemon.inputs("other"))


def test_a_grace_that_brought_nothing_is_shorter_the_next_time(site):
    own = {"options": {"tuning": "own.*"}}
    daemon = site({"other": "hang", "own": "unknown"}, settings="grace_s: 1.6", own=own)
    script = b"(set-option :own.speed 1)" + CHECK + b"(check-sat)" * 5
    checks = daemon.run("solve", "-", "--json", stdin=script).lines
    assert checks[0]["wall_s"] >= 0.4
    assert min(check["wall_s"] for check in checks[1:]) < 0.4


def test_once_any_solver_gives_up_the_others_get_the_horizon(site):
    check = site({"a": "after=b.*.hanging unknown", "b": "hang"}, settings="horizon_s: 0.3").check()
    assert statuses(check) == {"a": "unknown", "b": "censored"}


def test_the_last_slice_runs_past_the_horizon(site):
    assert site({"a": "work=0.5 sat"}, settings="horizon_s: 0.05").check()["verdict"] == "sat"


def test_an_unknown_option_goes_only_to_those_that_accept_it(site):
    silent = {"options": {"accepts_any": True}}
    daemon = site({"a": "rejects=:odd unsat", "b": "unsat", "c": "work=0.2 sat"}, 3, b=silent)
    assert daemon.check(b"(set-option :odd 1)" + CHECK)["verdict"] == "sat"


def test_an_option_that_nobody_accepts_is_dropped(site):
    daemon = site({"a": "rejects=:odd sat", "b": "rejects=:odd sat"})
    assert daemon.check(b"(set-option :odd 1)(set-option :odder 2)" + CHECK)["verdict"] == "sat"


def test_a_solver_that_rejects_the_inferred_logic_gets_all(site):
    daemon = site({"a": "rejects=QF_ sat"}, a={"infer_logic": True})
    assert [run["status"] for run in daemon.check(b"(check-sat)")["runs"]] == ["error", "sat"]


def test_a_large_input_reaches_the_solver_past_one_that_never_reads(site):
    daemon = site({"deaf": "deaf", "a": "sat"}, 1)
    assert daemon.check(b"(assert (and" + b" true" * 200_000 + b"))(check-sat)")["verdict"] == "sat"
    assert daemon.inputs("a")[0].count("true") == 200_000


def test_a_live_conflict_puts_both_solvers_in_doubt_once(site):
    daemon = site({"yes": "sat", "no": "unsat"})
    for _ in range(2):
        assert daemon.check(CHECK, "--cross-check")["verdict"] == "conflict"
    (conflict,) = daemon.ask("conflicts")
    assert sorted(name.split()[0] for name in conflict["suspects"].split(",")) == ["no", "yes"]
    assert "in quarantine" in daemon.check(CHECK, "--solver", "yes")["reason"]
    assert daemon.check(CHECK.replace(b"UF", b"LIA"), "--solver", "yes")["verdict"] == "sat"


def test_a_replay_file_puts_no_solver_in_doubt(site):
    daemon = site({"yes": "sat"})
    winners = daemon.folder / "winners.txt"
    daemon.check(CHECK, "--record", winners)
    winners.write_text(winners.read_text().replace(" sat ", " unsat "))
    assert daemon.check(CHECK, "--replay", winners)["verdict"] == "conflict"
    assert not daemon.ask("conflicts") and daemon.check()["verdict"] == "sat"


@pytest.mark.parametrize("library, verdict", [("same", "unknown"), ("other", "sat")])
def test_solvers_that_share_a_faulty_library_do_not_confirm_each_other(site, library, verdict):
    def fault(name):
        return {"unsound": [{"verdicts": "sat", "library": name, "why": "it errs"}]}

    daemon = site({"one": "sat", "two": "sat"}, one=fault("same"), two=fault(library))
    assert daemon.check()["verdict"] == verdict
