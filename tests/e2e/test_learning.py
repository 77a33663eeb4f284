"""From runs in the log to a model that serves."""

import sqlite3

import pytest
from conftest import CHECK, statuses, wait_until

SPECIALISTS = {"adder": "needs=(+ sat", "taker": "needs=(- sat"}


def query(operator, size):
    terms = " ".join(["x"] * size)
    return f"(set-logic QF_LIA)(declare-const x Int)(assert (> ({operator} {terms}) 0))(check-sat)"


def write_queries(daemon, count=12):
    for i in range(count):
        for name, operator in (("add", "+"), ("take", "-")):
            daemon.write(f"queries/{i % 3}/{name}{i}.smt2", query(operator, i + 2).encode())
    return daemon.folder / "queries"


def write_results(daemon, extra=""):
    rows = ["query,solver,answer,wall_s,timeout_s,expected"]
    folder = write_queries(daemon)
    for path in sorted(folder.rglob("*.smt2")):
        winner, loser = ("Add 1", "Take") if "add" in path.name else ("Take", "Add 1")
        name = path.relative_to(folder)
        rows += [f"{name},{winner},sat,20,100,sat", f"{name},{loser},timeout,100,100,sat"]
    return daemon.write("runs.csv", ("\n".join(rows) + "\n" + extra).encode())


def first_choice(daemon, operator, *options):
    script = query(operator, 7).encode()
    result = daemon.run("select", "-", "--cores", 1, "--json", *options, stdin=script)
    return result.lines[0]["plan"][0][0]["solver"]


def rows(daemon, sql):
    with sqlite3.connect(daemon.state / "vsel.db") as database:
        return database.execute(sql).fetchall()


def test_the_log_keeps_each_run_and_none_of_the_text(site):
    daemon = site({"loser": "hang", "winner": "after=*.hanging work=0.1 sat"})
    daemon.solve(b"(declare-const confidential Bool)(check-sat)")
    daemon.solve(b"(confidential)")
    daemon.ask("history")
    loser, winner = rows(
        daemon,
        "SELECT status, version, cpu_s, wall_s, peak_bytes, launch_probability, host != '', kind"
        " FROM runs JOIN solvers ON solvers.id = solver JOIN requests ON requests.id = request"
        " JOIN inputs ON inputs.id = input ORDER BY solvers.name",
    )
    assert loser[:2] == ("censored", "3") and winner[0] == "sat"
    assert winner[2] >= 0.1 and winner[3] >= 0.1 and winner[4] > 1 << 20
    assert winner[5:] == (1, 1, "smt")
    assert not any(b"confidential" in path.read_bytes() for path in daemon.state.iterdir())


def test_collecting_and_training_change_the_plan_without_a_restart(site):
    daemon = site(SPECIALISTS)
    assert first_choice(daemon, "-") == "adder"
    collected = daemon.ask("collect", write_queries(daemon), "--dataset", "d", "--timeout", 0.6)
    assert [sorted(statuses(check).values()) for check in collected] == [["sat", "timeout"]] * 24

    (trained,) = daemon.ask("train", "--dataset", "d")
    assert (trained["method"], trained["promoted"]) == ("schedule", True)
    assert (first_choice(daemon, "-"), first_choice(daemon, "+")) == ("taker", "adder")
    assert daemon.check(query("-", 9).encode(), "--cores", 1)["solver"] == "taker"
    assert daemon.ask("history", "--limit", 1)[0]["model"] == trained["model"]
    assert daemon.run("select", "-", "--json", stdin=CHECK).lines[0]["model"] == "", "a new logic"

    daemon.stop()
    daemon.start()
    assert first_choice(daemon, "-") == "taker"
    assert [model["active"] for model in daemon.ask("model", "promote", "none")] == [False]
    assert first_choice(daemon, "-") == "adder"
    daemon.ask("model", "promote", trained["model"])
    assert first_choice(daemon, "-") == "taker"


def test_races_alone_teach_too(site):
    daemon = site(SPECIALISTS)
    daemon.ask("solve", write_queries(daemon))
    daemon.ask("train")
    assert (first_choice(daemon, "-"), first_choice(daemon, "+")) == ("taker", "adder")


def test_a_conflict_in_a_collection_is_reported_and_not_learned(site):
    daemon = site({"a": "sat", "b": "unsat"})
    result = daemon.run("collect", daemon.write("q.smt2"), "--dataset", "d", "--json")
    assert (result.status, result.verdicts) == (4, ["conflict"])
    assert "has a conflict" in daemon.run("train", "--dataset", "d").stderr


def test_an_interrupted_collection_keeps_its_runs_out_of_the_data_set(site):
    daemon = site({"a": "hang"})
    client = daemon.begin("collect", daemon.write("q.smt2"), "--dataset", "d")
    daemon.hanging(1)
    client.kill()
    assert statuses(wait_until(lambda: daemon.ask("history"))[0]) == {"a": "censored"}
    assert daemon.ask("status")[0]["datasets"] == []


def test_an_imported_model_plans_but_serves_only_through_a_mapping(site):
    daemon = site(SPECIALISTS)
    daemon.ask("import", write_results(daemon), "--dataset", "far")
    (trained,) = daemon.ask("train", "--dataset", "far")
    assert not trained["promoted"] and first_choice(daemon, "-") == "adder"
    assert first_choice(daemon, "-", "--model", trained["model"], "--timeout", 100) == "Take"
    assert "--map" in daemon.run("model", "promote", trained["model"]).stderr
    assert "imported runs" in daemon.run("collect", "-", "--dataset", "far", stdin=CHECK).stderr

    daemon.ask("train", "--dataset", "far", "--map", "Add 1=adder", "--map", "Take=taker")
    assert first_choice(daemon, "-", "--timeout", 100) == "taker"


@pytest.mark.parametrize("split", ["random", "grouped"])
def test_evaluate_scores_the_selector_beside_the_baselines(site, split):
    daemon = site({})
    daemon.ask("import", write_results(daemon), "--dataset", "far")
    scores = {s["method"]: s for s in daemon.ask("evaluate", "--dataset", "far", "--split", split)}
    assert list(scores) == ["single-best", "fixed-schedule", "schedule", "virtual-best"]
    assert scores["virtual-best"]["par2"] == 24 * 20
    assert scores["schedule"]["solved"] == 24 and scores["single-best"]["solved"] <= 12
    assert scores["fixed-schedule"]["gap_closed"] < scores["schedule"]["gap_closed"] < 1


def test_a_wrong_imported_answer_is_counted(site):
    daemon = site({})
    daemon.ask("import", write_results(daemon), "--dataset", "far")
    lies = b"query,solver,answer,wall_s,timeout_s,expected\n0/add0.smt2,Take,unsat,1,100,sat\n"
    daemon.ask("import", daemon.write("lies.csv", lies), "--dataset", "lies")
    scores = daemon.ask("evaluate", "--dataset", "far", "--test", "lies")
    assert [score["wrong"] for score in scores] == [1, 1, 1, 0]


def test_an_import_is_all_or_nothing_and_can_be_repeated(site):
    daemon = site({})
    daemon.write("queries/cut", b"\n(assert")
    for name, said in (("absent", "1 of the 25 inputs"), ("cut", "cut: line 2:")):
        path = write_results(daemon, f"{name},Take,sat,1,100,sat\n")
        result = daemon.run("import", path, "--dataset", "far")
        assert result.status == 2 and said in result.stderr
    assert rows(daemon, "SELECT count(*) FROM runs") == [(0,)]

    for _ in range(2):
        daemon.ask("import", write_results(daemon), "--dataset", "far")
    assert rows(daemon, "SELECT count(*) FROM runs") == [(48,)]


def test_with_a_damaged_model_it_answers_and_says_what_is_wrong(site):
    daemon = site({"a": "sat"})
    daemon.solve()
    daemon.ask("train")
    daemon.stop()
    (path,) = (daemon.state / "models").iterdir()
    path.write_bytes(path.read_bytes()[:-1])
    daemon.start()
    assert daemon.check()["verdict"] == "sat"
    assert "damaged" in daemon.ask("status")[0]["problems"][0]
    daemon.ask("train")
    assert daemon.ask("status")[0]["problems"] == []
