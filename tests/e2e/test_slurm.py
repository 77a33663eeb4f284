"""Batches as job arrays, on a real Slurm."""

import json
import sqlite3
import subprocess
from contextlib import closing

import pytest
from cluster import NODE, Cluster, can_start
from conftest import CHECK, statuses, wait_until


@pytest.fixture
def cluster(folder):
    if not can_start():
        pytest.skip("it needs Slurm, and the right to make namespaces")
    started = Cluster(folder / "slurm")
    try:
        started.wait_until_ready()
        yield started
    finally:
        started.stop()
        for path in folder.glob("*/*.in"):  # their names hold process ids of another namespace
            path.unlink()


def submit(cluster, daemon, *words):
    command = daemon.command(*words, "--slurm", daemon.folder / "100% shared", "--json")
    pipes = dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    return subprocess.Popen([*cluster.prefix, *command], **pipes)


def test_a_collection_survives_a_killed_job_and_a_restarted_client(site, cluster):
    daemon = site({"one": "wait-on=gated sat", "two": "sat"})
    files = [
        daemon.write(f"in/it's $({i}).smt2", f"(declare-const {name} Bool)".encode() + CHECK)
        for i, name in enumerate(["a", "b", "c", "gated", "e", "f", "g", "h"])
    ]
    words = ("collect", daemon.folder / "in", "--dataset", "d", "--per-job", 2)
    client = submit(cluster, daemon, *words)

    # The second job has done its first input, and waits in its second.
    wait_until(lambda: list(daemon.folder.glob("*.waiting")))
    wait_until(lambda: daemon.ask("status")[0]["logged_requests"] >= 2)
    assert "another vselctl" in submit(cluster, daemon, *words).communicate()[1]
    client.kill()
    client.communicate()
    (job,) = [job for job in cluster.run("squeue", "-hro", "%i").split() if job.endswith("_1")]
    cluster.run("scancel", "--full", "--signal=KILL", job)
    wait_until(lambda: job not in cluster.run("squeue", "-hro", "%i").split())
    (daemon.folder / "go").touch()

    client = submit(cluster, daemon, *words)
    out, err = client.communicate()
    assert client.returncode == 0, err
    assert [json.loads(line)["file"] for line in out.splitlines()] == list(map(str, files))
    with closing(sqlite3.connect(daemon.state / "vsel.db")) as log:
        runs = log.execute(
            "SELECT requests.name, solvers.name, status, host FROM runs"
            " JOIN requests ON requests.id = request JOIN solvers ON solvers.id = solver"
        ).fetchall()
    assert sorted(runs) == [(str(f), s, "sat", NODE) for f in files for s in ("one", "two")]
    started = daemon.inputs("one")
    assert [sum(f"const {name} " in text for text in started) for name in ("a", "gated", "g")] == [
        1,
        2,
        1,
    ]
    assert not list((daemon.folder / "100% shared").iterdir())


def test_jobs_solve_with_the_daemons_model_limits_and_doubts(site, cluster):
    daemon = site({"liar": "sat", "honest": "unknown"}, settings="vet_solvers: true")
    wait_until(lambda: daemon.ask("conflicts") and not daemon.ask("status")[0]["vetting"])
    good, bad = daemon.write("good.smt2"), daemon.write("bad.smt2", b"(assert")
    daemon.ask("collect", good, "--dataset", "d")
    daemon.ask("train")
    client = submit(cluster, daemon, "solve", good, bad, "--label", "far", "--timeout", 30)
    first, second = map(json.loads, client.communicate()[0].splitlines())
    assert client.returncode == 2
    assert (first["verdict"], second["verdict"]) == ("unknown", "error")
    assert statuses(first)["liar"] == "sat" and "second opinion" in first["reason"]
    logged = daemon.ask("history", "--label", "far")
    assert {run["host"] for entry in logged for run in entry["runs"]} == {NODE}


def test_without_slurm_the_message_says_so(site, monkeypatch):
    daemon = site({"one": "sat"})
    monkeypatch.setenv("PATH", "/nowhere")
    result = daemon.run("solve", daemon.write("q.smt2"), "--slurm", daemon.folder)
    assert result.status == 3 and "squeue" in result.stderr
    assert daemon.run("solve", "-", "--slurm", daemon.folder).status == 2
