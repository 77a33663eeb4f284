"""The report, in a real browser, and what leaves the log as files."""

import csv
import json
import sqlite3
import subprocess
from contextlib import closing

import pytest
from browser import Browser
from conftest import wait_until
from test_learning import SPECIALISTS, query, rows, write_queries, write_results

MARKUP = "<img src=x onerror=alert(1)>'\"</svg>"
FORMULA = "=cmd|' /C calc'!A0"


@pytest.fixture
def browser(folder):
    opened = Browser(folder)
    yield opened
    opened.close()


def import_odd_names(daemon):
    path = daemon.folder / "runs.csv"
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["query", "solver", "answer", "wall_s", "timeout_s"])
        for number in range(24):
            name = f"@SUM({number % 3})/<b>{number}.smt2"
            daemon.write(name, query("+-"[number % 2], number + 2).encode())
            for turn, solver in enumerate([MARKUP, FORMULA, "idle"]):
                answer = "sat" if turn == number % 2 else "timeout"
                table.writerow([name, solver, answer, 1.5 + number, 100])
    daemon.ask("import", path, "--dataset", MARKUP[:20].replace("/", ""))
    return MARKUP[:20]


def open_report(daemon, browser, *options):
    path = daemon.folder / "report.html"
    assert daemon.ask("report", "-o", path, *options) == [{"file": str(path)}]
    browser.open(path)
    text = browser.value("document.body.textContent")
    requests = [each["request"]["url"] for each in browser.seen("Network.requestWillBeSent")]
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
    assert browser.seen("Log.entryAdded") + browser.seen("Runtime.exceptionThrown") == []
    return text


def test_a_report_needs_nothing_else_and_names_stay_text(site, browser):
    daemon = site({})
    dataset = import_odd_names(daemon)
    text = open_report(daemon, browser, "--dataset", dataset)
    assert MARKUP in text and FORMULA in text and f"vsel on {dataset}" in text
    assert browser.value("document.querySelectorAll('img, script').length") == 0
    assert browser.value("[...document.querySelectorAll('h3')].map(h => h.textContent)") == [
        "Ways of selecting",
        "Inputs solved in a given time",
        "What each solver adds",
        "Features that matter",
        "Confusion matrices",
        "vsel against each solver",
    ]
    table = browser.value(
        "[...document.querySelectorAll('tr')].map(r => [...r.cells].map(c => c.textContent))"
    )
    assert [row[0] for row in table if row[-1] == "could go"] == ["idle"]
    assert ["virtual-best", "select", "312.0", "24"] in [row[:4] for row in table]


def test_the_browser_would_notice_a_request(folder, browser):
    (folder / "page.html").write_text("<img src='absent.png'>")
    browser.open(folder / "page.html")
    browser.value("1")
    assert len(browser.seen("Network.requestWillBeSent")) == 2 and browser.seen("Log.entryAdded")


def test_a_report_on_traffic_claims_a_saving_only_for_what_was_collected(site, browser):
    daemon = site(SPECIALISTS)
    queries = write_queries(daemon, 3)
    daemon.ask("solve", queries)
    text = open_report(daemon, browser)
    assert "Who answered" in text and "6 of 6" in text and "by racing not known" in text
    daemon.ask("collect", queries, "--dataset", "d", "--timeout", 0.5)
    text = open_report(daemon, browser)
    assert "on the 6 that were also collected" in text and "SMT queries, replayed" in text


def test_a_report_shows_what_the_cache_has_saved(site, browser):
    daemon = site({"a": "unsat"}, settings="cache_mib: 8\n")
    first, _, _ = (daemon.check() for _ in range(3))
    with closing(sqlite3.connect(daemon.state / "vsel.db")) as log:
        wait_until(lambda: log.execute("SELECT count(*) FROM checks").fetchone() == (3,))
        (saved_s,) = log.execute("SELECT sum(saved_s) FROM checks").fetchone()
    assert saved_s == pytest.approx(2 * first["wall_s"], abs=1e-3) and saved_s > 0
    assert "saved by the cacheit answered 2 of 3 checks" in open_report(daemon, browser)


def scores_of(daemon, dataset, *options):
    lines = daemon.ask("evaluate", "--dataset", dataset, "--no-overhead", *options)
    return [(line["method"], line["par2"], line["solved"]) for line in lines]


def test_an_export_holds_no_formula_and_imports_as_it_was(site):
    daemon = site({})
    dataset = import_odd_names(daemon)
    daemon.ask("export", "--dataset", dataset, "-o", daemon.folder / "out")
    for name in ("runs.csv", "features.csv"):
        with (daemon.folder / "out" / name).open(newline="") as file:
            assert not [c for row in csv.reader(file) for c in row if c.startswith(tuple("=+-@"))]
    again = ["--dataset", "again", "--inputs", daemon.folder]
    daemon.ask("import", daemon.folder / "out" / "runs.csv", *again)
    assert scores_of(daemon, "again") == scores_of(daemon, dataset)
    assert sorted(rows(daemon, "SELECT name FROM solvers")) == [(MARKUP,), (FORMULA,), ("idle",)]

    refused = daemon.run("export", "--dataset", dataset, "-o", daemon.folder / "out")
    assert refused.status == 2 and "exists already" in refused.stderr


def collect_and_export(daemon, *names):
    """Collects from the daemon's folder. Gives each input's exported name and family."""
    for number, name in enumerate(names):
        daemon.write(name, query("+", number + 2).encode())
    command = daemon.command("collect", *names, "--dataset", "d")
    subprocess.run(command, cwd=daemon.folder, check=True, capture_output=True)
    out = daemon.folder / "out"
    daemon.ask("export", "--dataset", "d", "-o", out)
    daemon.ask("export", "--dataset", "d", "-o", out, "--format", "aslib")
    daemon.ask("report", "--dataset", "d", "-o", out / "report.html")
    for path in out.iterdir():
        assert daemon.folder.parent.name not in path.read_text(), path
    with (out / "runs.csv").open() as file:
        return sorted((row["query"], row["family"]) for row in csv.DictReader(file))


@pytest.mark.parametrize("absolute", [(), (0,), (0, 1, 2)])
def test_an_export_reveals_no_path_and_imports_again(site, absolute):
    daemon = site({"a": "sat"})
    names = ["f/x.smt2", "f/y.smt2", "ff/x.smt2"]
    typed = [daemon.folder / name if i in absolute else name for i, name in enumerate(names)]
    assert collect_and_export(daemon, *typed) == list(zip(names, ["f", "f", "ff"]))
    out = daemon.folder / "out"
    for dataset, results in (("csv", out / "runs.csv"), ("aslib", out)):
        (imported,) = daemon.ask("import", results, "--dataset", dataset, "--inputs", daemon.folder)
        assert imported["inputs"] == 3


@pytest.mark.parametrize(
    "families, exported",
    [
        (["/home/ann/f", "/home/ann/g", "/data/ann/f"], ["root2/f", "root2/g", "root1"]),
        (["/home/ann/f", "/home/ann/g", "f"], ["root1/f", "root1/g", "f"]),
        (["/home/ann/f", ".", "root1"], ["root_1", ".", "root1"]),
    ],
)
def test_exported_families_stay_apart(site, families, exported):
    daemon = site({})
    lines = ["query,family,solver,answer,wall_s,timeout_s"]
    for number, family in enumerate(families):
        daemon.write(f"{number}.smt2", query("+", number + 2).encode())
        lines.append(f"{number}.smt2,{family},a,sat,1,60")
    daemon.ask("import", daemon.write("r.csv", "\n".join(lines).encode()), "--dataset", "d")
    daemon.ask("export", "--dataset", "d", "-o", daemon.folder / "out")
    with (daemon.folder / "out" / "runs.csv").open() as file:
        found = sorted((row["query"], row["family"]) for row in csv.DictReader(file))
    assert [family for _, family in found] == exported


def test_a_scenario_goes_out_and_in_with_its_folds_and_costs(site):
    daemon = site({})
    out = daemon.folder / "out"
    daemon.ask("export", "--dataset", import_odd_names(daemon), "--format", "aslib", "-o", out)
    costs = out / "feature_costs.arff"
    head, data = costs.read_text().split("@DATA\n")
    lines = [line.rpartition(",")[0] + ",7" for line in data.splitlines()]

    costs.write_text(head + "@DATA\n" + "\n".join(lines[1:]))
    assert "feature_costs.arff has no row for" in daemon.run("import", out, "--dataset", "t").stderr
    assert len(daemon.ask("status")[0]["datasets"]) == 1

    costs.write_text(head + "@DATA\n" + "\n".join(lines))
    for _ in range(2):
        assert daemon.ask("import", out, "--dataset", "t")[0]["runs"] == 72
    assert rows(daemon, "SELECT count(*) FROM runs") == [(2 * 72,)]
    *_, picked, best = daemon.ask("evaluate", "--dataset", "t", "--method", "pairwise")
    assert (picked["split"], picked["solved"], best["par2"]) == ("own", 24, 312)
    assert picked["par2"] == pytest.approx(312 + 24 * 7, abs=1)
    assert not daemon.ask("train", "--dataset", "t")[0]["promoted"]


def test_the_runs_of_races_go_out_but_not_back_in(site):
    daemon = site({"loser": "hang", "winner": "after=*.hanging sat"})
    daemon.ask("solve", daemon.write("q.smt2"))
    daemon.ask("export", "-o", daemon.folder)
    refused = daemon.run("import", daemon.folder / "runs.csv", "--dataset", "back")
    assert refused.status == 2 and "from a race" in refused.stderr


def test_the_files_of_machsmt_and_sibyl_give_the_same_runs(site):
    daemon = site({})
    daemon.ask("import", write_results(daemon), "--dataset", "plain")
    folder = daemon.folder / "queries"
    labels = {
        str(path.relative_to(folder)): [20, 200] if "add" in path.name else [200, 20]
        for path in sorted(folder.rglob("*.smt2"))
    }
    scores = [f"{q},{s},{t}" for q, ts in labels.items() for s, t in zip(["Add 1", "Take"], ts)]
    table = daemon.write("m.csv", "\n".join(["benchmark,solver,score", *scores]).encode())
    daemon.ask("import", table, "--dataset", "machsmt", "--timeout", 10)
    daemon.ask("import", table, "--dataset", "machsmt")
    assert scores_of(daemon, "machsmt") == scores_of(daemon, "plain")

    items = list(labels.items())
    split = json.dumps({"train": dict(items[:16]), "test": dict(items[16:])}).encode()
    options = ["--dataset", "sibyl", "--solvers", "Add 1,Take", "--timeout", 100]
    daemon.ask("import", daemon.write("s.json", split), *options)
    assert scores_of(daemon, "sibyl")[-1] == ("virtual-best", 8 * 20, 8)
    assert scores_of(daemon, "sibyl", "--split", "random") == scores_of(daemon, "plain")
