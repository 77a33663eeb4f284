"""Sibyl's graphs and network, through the daemon."""

import time

import pytest
from conftest import CHECK, wait_until
from test_learning import SPECIALISTS, first_choice, query, rows, write_results
from test_unattended import EAGER, never_planned

MAPPINGS = ["--map", "Add 1=adder", "--map", "Take=taker"]
REPEATED = b"(declare-const secret Int)(assert (< secret secret))(check-sat)"


@pytest.fixture
def taught(site):
    daemon = site(SPECIALISTS)
    daemon.ask("import", write_results(daemon), "--dataset", "far")
    return daemon


def test_a_graph_is_printed_as_json_and_as_dot(site):
    daemon = site({})
    (graph,) = daemon.run("features", "--graph", "--json", "-", stdin=REPEATED).lines
    assert graph["nodes"] == ["lt", "symbol", "symbol", "context"]
    assert graph["edges"] == [[0, 1, 0], [1, 0, 1], [0, 2, 0], [2, 0, 1], [1, 3, 2], [2, 3, 2]]
    printed = daemon.run("features", "--graph", daemon.write('a"b.smt2', REPEATED)).stdout
    assert 'a\\"b.smt2" {' in printed and "  2 -> 3 [style=dashed]\n}" in printed

    for path, said in (("p.c", "only an SMT script"), ("big.smt2", "past the limits")):
        text = b"int main() {}" if path == "p.c" else query("+", 100_001).encode()
        refused = daemon.run("features", "--graph", daemon.write(path, text))
        assert refused.status == 2 and said in refused.stderr


def test_the_largest_graph_fits_a_frame(site):
    terms = " ".join(f"(f {n} t t t)" for n in range(49_990))
    script = f"(define-fun t () Bool (not p))(assert (and {terms}))(check-sat)"
    (graph,) = site({}).run("features", "--graph", "--json", "-", stdin=script.encode()).lines
    assert (len(graph["nodes"]), len(graph["edges"])) == (99_983, 2 * 249_951)


@pytest.mark.parametrize("method", ["sibyl", "sibyl:loss=rank,layers=1", "sibyl-schedule"])
def test_it_learns_from_stored_graphs_and_serves(taught, method):
    for path in (taught.folder / "queries").rglob("*.smt2"):
        path.unlink()
    taught.ask("train", "--dataset", "far", "--method", method, *MAPPINGS)
    taught.stop()
    taught.start()
    assert (first_choice(taught, "-"), first_choice(taught, "+")) == ("taker", "adder")
    assert taught.check(query("-", 9).encode(), "--cores", 1)["solver"] == "taker"
    assert not list((taught.state / "checkpoints").iterdir())


@pytest.mark.timeout(420)  # its 200 audits get only the CPU time that other tests leave
def test_it_is_judged_by_audits_and_promoted_like_any_other(taught, site):
    taught.ask("train", "--dataset", "far", "--method", "sibyl", *MAPPINGS)
    daemon = site({"adder": "work=0.06 sat"}, settings=EAGER)
    never_planned(daemon, "taker", "sat")
    taught.ask("model", "export", "m1", daemon.folder / "m")
    assert daemon.ask("model", "import", daemon.folder / "m")[0]["challenger"]
    for group in range(12):
        for number in range(20):
            script = query("-", 2 + number % 12).replace(") 0))", f") {20 * group + number}))")
            daemon.write(f"g{group}/{number}.smt2", script.encode())
        daemon.ask("solve", daemon.folder / f"g{group}", "--label", group, "--cores", 1)

    def verdict_of_trial():
        time.sleep(0.5)
        last = daemon.ask("model", "show", "m1")[-1]
        return last["action"] in ("promote", "reject") and last

    decision = wait_until(verdict_of_trial, 300)
    assert (decision["action"], decision["model"], decision["automatic"]) == ("promote", "m1", True)
    assert first_choice(daemon, "-") == "taker" and rows(daemon, "SELECT 1 FROM graphs")


def test_past_the_cap_the_default_selector_plans(taught):
    taught.ask("train", "--dataset", "far", "--method", "sibyl:cap=50", *MAPPINGS)
    small, large = (
        taught.run("select", "-", "--explain", "--json", "--cores", 1, stdin=text.encode()).lines[0]
        for text in (query("-", 9), query("-", 60))
    )
    assert len(small["plan"][0]) == 1 and "ranks first taker" in small["explanation"][-1]
    assert len(large["plan"][0]) > 1 and "past the cap" in large["explanation"][0]


def test_a_collection_stores_graphs_without_names_and_a_race_none(site):
    daemon = site({"a": "sat"})
    daemon.solve(CHECK)
    assert "only collected or imported" in daemon.run("train", "--method", "sibyl").stderr
    daemon.ask("collect", daemon.write("q.smt2", REPEATED), "--dataset", "d")
    ((graph,),) = rows(daemon, "SELECT graph FROM graphs")
    assert b"secret" not in graph and bytes([17, 7, 7, 66]) in graph


def test_each_plan_is_evaluated_with_and_without_overhead(taught):
    methods = [f"--method=sibyl:epochs=8,plan={plan}" for plan in ("select", "beside", "top")]
    scores = taught.ask("evaluate", "--dataset", "far", "--cores", 2, "--folds", 2, *methods)[2:-1]
    assert [(s["plan"], s["solved"]) for s in scores] == [
        ("select", 24),
        ("beside", 24),
        ("top", 24),
    ]
    assert all(s["gap_closed"] < s["bare_gap_closed"] == 1 for s in scores)


def test_an_interrupted_training_leaves_a_checkpoint(taught):
    endless = "sibyl:epochs=10000,patience=10000"
    client = taught.begin("train", "--dataset", "far", "--method", endless)
    wait_until(lambda: [p for p in taught.state.glob("checkpoints/*/*") if len(p.name) == 64])
    client.terminate()
    wait_until(lambda: taught.ask("status")[0]["busy_cores"] == 0)
    assert list(taught.state.glob("checkpoints/*/*")) and taught.ask("model") == []
