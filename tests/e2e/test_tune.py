"""Tuned configurations, vselctl tune, and the selector that comes with vsel."""

import pytest
from conftest import CHECK, wait_until

from tools.daemon import ROOT, Daemon

# It hangs on the hard queries, unless it has the choice `quick`.
SOLVER = {"one": "lies-on=nothing hang-on=hard says=unknown"}
QUICK = {"name": "quick", "flags": "hang-on=nothing"}
IDLE = {"name": "idle", "flags": "other=1"}


def query(number, hardness, verdict):
    return f"(declare-const {hardness}{number}-is-{verdict} Bool)".encode() + CHECK


def with_queries(site, *choices, verdicts=("sat", "unsat"), easy=30, cores=6, **more):
    daemon = site(SOLVER, cores, one={"search": choices}, **more)
    for number in range(18 + easy):
        hardness = "hard" if number < 18 else "easy"
        verdict = verdicts[number % len(verdicts)]
        daemon.write(f"in/{number}.smt2", query(number, hardness, verdict))
    return daemon


def tune(daemon, *options):
    (result,) = daemon.ask("tune", *(options or [daemon.folder / "in"]), "--timeout", 1.5)
    return result


def kept(result):
    return [found["solver"] for found in result["found"] if not found["rejected"]]


def serving(daemon):
    return [line["solver"] for line in daemon.ask("solvers")]


def test_a_tuning_finds_a_configuration_and_serves_it_across_a_restart(site):
    daemon = with_queries(site, IDLE, QUICK)
    result = tune(daemon)
    assert "quick" in kept(result)[0] and result["model"] == "m1"
    assert result["solved_before"] < result["solved_after"] == result["set_aside"]
    daemon.stop()
    daemon.start()
    check = daemon.check(query(99, "hard", "unsat"), "--timeout", 20)
    assert check["verdict"] == "unsat" and check["solver"] in kept(result)
    assert set(kept(result)) <= set(serving(daemon))
    assert daemon.ask("model", "show")[-1]["rival_par2"] == result["par2_after"]
    daemon.ask("model", "promote", "none")
    assert serving(daemon) == ["one"]


def test_a_tuning_that_finds_nothing_changes_nothing_and_is_not_repeated(site):
    daemon = with_queries(site, IDLE, easy=0)
    first = tune(daemon)
    assert (first["model"], kept(first)) == ("", []) and "no configuration" in first["reason"]
    collect = ("collect", daemon.folder / "in", "--dataset", "mine", "--timeout", 0.1)
    daemon.ask(*collect)
    again = tune(daemon, "--dataset", "mine")
    assert again["resumed"] > again["searched"] and again["trials"] < first["trials"] / 2
    assert all(check["cached"] for check in daemon.ask(*collect))
    assert daemon.ask("model") == [] and not list(daemon.state.glob("models/*"))


@pytest.mark.parametrize(
    "lies_on, verdicts, is_caught",
    [
        ("check", ["unsat"], True),  # by the self-test
        ("-is-", ["sat", "unsat"], True),  # by an easy query
        ("hard", ["sat"], False),  # but nobody has ever agreed with it
    ],
)
def test_a_fast_configuration_that_lies_is_never_admitted(site, lies_on, verdicts, is_caught):
    liar = {"name": "liar", "flags": f"lies-on={lies_on}"}
    daemon = with_queries(site, liar, verdicts=verdicts)
    result = tune(daemon)
    assert [each["solver"] for each in result["found"] if each["rejected"]] == [
        "one+liar"
    ] * is_caught
    daemon.run("train")
    allowed = {"one"} if is_caught else {"one", "one+liar+sat"}
    assert {*kept(result), *serving(daemon)} <= allowed and daemon.ask("conflicts") == []
    assert daemon.check(query(99, "hard", "sat"), "--timeout", 1)["verdict"] == "unknown"


def test_a_configuration_that_serves_and_is_caught_lying_is_a_conflict(site):
    daemon = site(
        SOLVER,
        cores=6,
        one={"variants": [{"name": "liar", "flags": "lies-on=-is-", "shares": {"*": 0}}]},
    )
    for number in range(24):
        hardness = "hard" if number < 8 else "easy"
        daemon.write(f"in/{number}.smt2", query(number, hardness, "sat"))
    daemon.ask("tune", daemon.folder / "in", "--timeout", 1.5)
    assert "liar: unsat" in daemon.ask("conflicts")[0]["reason"]


def test_one_whose_proofs_have_no_record_can_show_only_sat(site):
    daemon = with_queries(site, QUICK, verdicts=["sat"])
    assert kept(tune(daemon)) == ["one+quick+sat"]
    assert daemon.check(query(99, "hard", "sat"), "--timeout", 20)["verdict"] == "sat"
    check = daemon.check(query(99, "hard", "unsat"), "--solver", "one+quick+sat")
    assert check["verdict"] == "unknown" and "it can show only sat" in check["reason"]


@pytest.mark.timeout(600)
def test_the_daemon_tunes_by_itself_from_its_slow_requests(site):
    daemon = with_queries(site, QUICK, settings="self_learning: true\naudit_cpu: 1000")
    # A tuning yields to all else on the machine, and so may find nothing the first time.
    for done in range(3):
        numbers = range(30 * done, 30 * done + 30)
        paths = [daemon.write(f"more/{n}.smt2", query(n, "hard", "sat")) for n in numbers]
        verdicts = daemon.run("solve", *paths, "--timeout", 1, "--json").verdicts
        assert set(verdicts) == {"unknown"}
        wait_until(lambda: daemon.log.read_text().count("tuned for smt") > done, 180)
        if "is now in use" in daemon.log.read_text():
            break
    check = daemon.check(query(99, "hard", "sat"), "--timeout", 20)
    assert check["solver"] == "one+quick+sat", daemon.log.read_text()
    assert daemon.ask("status")[0]["datasets"] == []


def test_a_cancelled_tuning_leaves_no_solver_and_bad_requests_are_refused(site):
    daemon = with_queries(site, QUICK)
    client = daemon.begin("tune", daemon.folder / "in", "--timeout", 600)
    daemon.hanging(2)
    client.kill()
    wait_until(lambda: daemon.ask("status")[0]["busy_cores"] == 0)
    assert "name the inputs" in daemon.run("tune").stderr
    assert "no data set lost" in daemon.run("tune", "--dataset", "lost").stderr
    assert "too few" in daemon.run("tune", daemon.folder / "in/40.smt2").stdout


def test_a_name_lists_choices_in_any_order_and_one_of_each_group(site):
    choices = [{"name": name, "flags": f"{name}=1", "group": name[0]} for name in ("a1", "a2", "b")]
    daemon = site({"one": "sat"}, one={"search": choices})
    assert daemon.check(CHECK, "--solver", "ONE+b+a2")["solver"] == "one+a2+b"
    for name in ("one+a1+a2", "one+b+b", "one+c", "one+", "one+sat"):
        assert "there is no solver" in daemon.solve(CHECK, "--solver", name).stderr


def test_a_choice_overrides_the_scripts_tuning_option_and_only_proves_in_a_dialect(site):
    choices = [{"name": "seed", "flags": "seed=1", "in_dialect": True}, IDLE]
    options = {"tuning": ["seed", "effort"], "meaning": "style"}
    daemon = site({"one": "says=unknown"}, one={"search": choices, "options": options})
    dialect = b"(set-option :seed 0)(set-option :effort 2)(set-option :style own)"

    def verdict(name, right):
        return daemon.check(dialect + query(1, "easy", right), "--solver", name)["verdict"]

    assert (verdict("one+seed", "unsat"), verdict("one+seed", "sat")) == ("unsat", "unknown")
    assert all(":effort" in text and ":seed" not in text for text in daemon.inputs("one"))
    assert verdict("one+idle", "unsat") == "error"


def test_a_slow_script_for_one_solver_gets_its_retries_unless_the_caller_pins_it(site, monkeypatch):
    profile = {"search": [QUICK], "retries": "quick", "options": {"tuning": "effort"}}
    daemon = site(SOLVER, cores=1, one={**profile, "shares": {"*": 4}})
    hard, option = query(1, "hard", "unsat"), b"(set-option :effort 2)"
    assert daemon.check(option + hard, "--timeout", 20)["solver"] == "one+quick"
    assert daemon.check(hard, "--timeout", 0.6)["verdict"] == "unknown"
    monkeypatch.setenv("VSEL_SOLVER", "one")
    assert [run["solver"] for run in daemon.check(option + hard, "--timeout", 1)["runs"]] == ["one"]


def test_the_shipped_selector_plans_from_the_first_query_and_can_be_turned_off(real, folder):
    assert sum(path.stat().st_size for path in ROOT.glob("config/selectors/*")) < 2_000_000
    path = real.folder / "product.smt2"
    path.write_text("(declare-const x Int)(declare-const y Int)(assert (= (* x y) 91))(check-sat)")
    (plan,) = real.ask("select", path, "--cores", 1, "--timeout", 60)
    assert any("+" in each["solver"] for each in plan["plan"][0])
    assert "comes with vsel" in real.run("select", path).stdout
    (folder / "off").mkdir()
    (folder / "off" / "vseld.yaml").write_text("builtin_selector: false")
    with Daemon(folder / "off", quiet=True) as off:
        assert "the built-in schedule" in off.run("select", path).stdout
        assert all("+seed" in name for name in serving(off) if "+" in name)
