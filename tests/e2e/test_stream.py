"""The learning code on a replayed stream of made-up queries."""

import random

import pytest

from tools import stream
from tools.daemon import Daemon

QUERIES = 1500


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """Each of three solvers is quick on one kind of query, and `plodder` slow on all."""
    folder = tmp_path_factory.mktemp("s")
    chance = random.Random(0)
    rows = ["query,family,solver,answer,wall_s,timeout_s"]
    for i in range(QUERIES):
        kind = i % 3
        extras = chance.sample(["and", "or", "xor", "=>", "=", "distinct"], 3)
        terms = [f"({extra} p q)" for extra in extras] + ["p"] * 20**kind
        (folder / f"{i}.smt2").write_text(
            "(set-logic QF_UF)"
            + "".join(f"(declare-const {x} Bool)" for x in ("p", "q", f"x{i}"))
            + "".join(f"(assert {term})" for term in terms)
            + "(check-sat)"
        )
        times = {f"s{s}": chance.uniform(1, 2) if s == kind else 100 for s in range(3)}
        for solver, time_s in {**times, "plodder": chance.uniform(30, 90)}.items():
            rows.append(f"{i}.smt2,f,{solver},{'sat' if time_s < 100 else 'timeout'},{time_s},100")
    (folder / "runs.csv").write_text("\n".join(rows))
    with Daemon(folder / "d") as daemon:
        daemon.ask("import", folder / "runs.csv", "--dataset", "d", "--inputs", folder)
    return daemon.state


def test_a_site_learns_within_its_budget_and_a_bad_model_does_not_last(source, folder):
    run = stream.replay(source, "d", folder, "bad", seed=0)
    assert run.background_share <= 1
    assert run.bad_model_is_refused()
    assert run.gap_closed("ours", QUERIES - 100) > max(0.95, run.gap_closed("fixed", QUERIES - 100))
