"""The published methods, trained and served by the daemon."""

import re

import pytest
from conftest import wait_until
from test_learning import SPECIALISTS, first_choice, query, write_results

from tools.bench.training import peak_mib_below

MAPPINGS = ["--map", "Add 1=adder", "--map", "Take=taker"]
LEARNED = (
    "machsmt pairwise cao-bl cao-mlp cao-svm cao-hybrid li-tree li-forest li-knn li-svm li-mlp"
)


@pytest.fixture
def taught(site):
    daemon = site(SPECIALISTS)
    daemon.ask("import", write_results(daemon), "--dataset", "far")
    return daemon


@pytest.mark.parametrize("method", LEARNED.split())
def test_a_method_serves_after_a_restart(taught, method):
    (trained,) = taught.ask("train", "--dataset", "far", "--method", method, *MAPPINGS)
    assert (trained["method"], trained["promoted"], trained["compared"]) == (method, True, [])
    taught.stop()
    taught.start()
    assert (first_choice(taught, "-"), first_choice(taught, "+")) == ("taker", "adder")
    assert taught.check(query("-", 9).encode(), "--cores", 1)["solver"] == "taker"


def test_every_method_is_evaluated(taught):
    scores = {s["method"]: s for s in taught.ask("evaluate", "--dataset", "far", "--method", "all")}
    assert len(scores) == 19 and scores["random"]["solved"] == 12
    assert scores["li-tree"]["classes"] == ["within 60 s", "timeout"]
    assert sum(map(sum, scores["cao-svm"]["confusion"])) == 48
    assert "accuracy" not in scores["pairwise"]
    printed = taught.run("evaluate", "--dataset", "far", "--method", "cao-svm", "--split", "rows")
    assert "48 runs classified" in printed.stdout and "true \\ predicted" in printed.stdout


def test_a_test_set_is_taken_out_of_the_training_set(taught):
    taught.ask("import", write_results(taught), "--dataset", "same")
    assert (
        "in both data sets" in taught.run("evaluate", "--dataset", "far", "--test", "same").stderr
    )
    assert "only lower" in taught.run("evaluate", "--dataset", "far", "--timeout", 101).stderr


def test_training_with_no_method_compares_and_can_be_repeated(taught):
    (first,) = taught.ask("train", "--dataset", "far", "--cores", 1)
    compared = {score["method"]: score for score in first["compared"]}
    assert compared[first["method"]]["par2"] < compared["fixed-schedule"]["par2"]
    for seed in (0, 1):
        taught.ask("train", "--dataset", "far", "--seed", seed)
    one, same, other = (model["file"] for model in taught.ask("model"))
    assert one == same != other


def test_broad_learning_takes_only_the_rows_that_are_new(taught):
    (base,) = taught.ask("train", "--dataset", "far", "--method", "cao-bl")
    extend = ["train", "--dataset", "far", "--extend"]
    assert "no input is new" in taught.run(*extend, base["model"]).stderr
    taught.write("queries/add.smt2", query("+", 99).encode())
    taught.ask("import", write_results(taught), "--dataset", "far")
    assert taught.ask(*extend, base["model"])[0]["instances"] == 25
    (tree,) = taught.ask("train", "--dataset", "far", "--method", "li-tree")
    assert "only cao-bl" in taught.run(*extend, tree["model"]).stderr
    assert "there is no selector m9" in taught.run(*extend, "m9").stderr


def test_training_ends_with_its_client_and_others_are_served_meanwhile(taught):
    endless = "cao-mlp:epochs=10000,patience=0,width=2000,nodes=2000"
    client = taught.begin("train", "--dataset", "far", "--method", endless)
    wait_until(lambda: taught.ask("status")[0]["busy_cores"] == 2)
    assert taught.check(query("+", 3).encode())["verdict"] == "sat"
    client.terminate()
    wait_until(lambda: peak_mib_below(taught.process.pid) == 0)
    assert taught.ask("model") == []


def test_an_explanation_names_what_stands_out_and_who_did_well(taught):
    def explain():
        script = query("-", 13).encode()
        result = taught.run("select", "-", "--explain", "--json", stdin=script)
        return "\n".join(result.lines[0]["explanation"])

    assert "no selector is in use" in explain()
    taught.ask("train", "--dataset", "far", "--method", "li-tree", *MAPPINGS)
    assert "Stands out: " in explain()
    assert re.search(r"similar inputs: taker solved (9.|100)%, typically in 20 s; adder", explain())
    assert "ranks first taker (expecting: within 60 s)" in explain()
