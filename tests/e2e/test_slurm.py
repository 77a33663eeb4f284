"""Batches as job arrays, on a real Slurm."""

import gzip
import json
import os
import platform
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from cluster import NODES, Cluster, can_start
from conftest import CHECK, statuses, wait_until
from test_tune import QUICK, with_queries
from test_verify import PROGRAM, lab  # noqa: F401

from tools.daemon import PROGRAMS
from tools.fleet import Broker, joined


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
        # The names of these files hold process ids of another namespace.
        for path in [*folder.glob("*/*.in"), *folder.glob("*/*.hanging")]:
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
    assert sorted(r[:3] for r in runs) == [
        (str(f), s, "sat") for f in files for s in ("one", "two")
    ]
    assert {run[3] for run in runs} == NODES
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
    good = daemon.write("good.smt.gz", gzip.compress(CHECK))
    bad = daemon.write("bad.smt2", b"(assert")
    daemon.ask("collect", good, "--dataset", "d")
    daemon.ask("train")
    client = submit(cluster, daemon, "solve", good, bad, "--label", "far", "--timeout", 30)
    first, second = map(json.loads, client.communicate()[0].splitlines())
    assert client.returncode == 2
    assert (first["verdict"], second["verdict"]) == ("unknown", "error")
    assert statuses(first)["liar"] == "sat" and "in quarantine" in first["reason"]
    logged = daemon.ask("history", "--label", "far")
    (host,) = {run["host"] for entry in logged for run in entry["runs"]}
    assert host in NODES


def spy_on_slurm(folder, monkeypatch):
    """Notes each command in the file returned. Several clusters need a database server, so the
    local one answers to the name "far" instead, and to nothing else."""
    calls = folder / "calls"
    (folder / "bin").mkdir()
    for tool in ("sbatch", "squeue", "scontrol"):
        (folder / "bin" / tool).write_text(
            f"""#!/bin/sh
echo {tool} "$@" >>{calls}
{'far=${SBATCH_CLUSTERS:-}' if tool == "sbatch" else "far="}
unset SBATCH_CLUSTERS
for word; do
    shift
    case $word in -Mfar | --clusters=far) far=far ;; *) set -- "$@" "$word" ;; esac
done
[ "$far" = far ] || exit 0
exec {shutil.which(tool)} "$@"
"""
        )
        (folder / "bin" / tool).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder / 'bin'}:{os.environ['PATH']}")
    return calls


@pytest.mark.parametrize(
    "options, environment, memory",
    [
        (["--sbatch=-Mfar", "--sbatch=--mem-per-cpu=700"], {}, "--mem-per-cpu=700"),
        ([], {"SBATCH_CLUSTERS": "far", "SBATCH_MEM_PER_CPU": "9000"}, "--mem=1012M"),
    ],
)
def test_a_job_is_found_whatever_the_options_and_the_environment(
    site, cluster, monkeypatch, options, environment, memory
):
    daemon = site({"one": "wait-on=gated sat"})
    calls = spy_on_slurm(daemon.folder, monkeypatch)
    hiding = {"SQUEUE_PARTITION": "other", "SQUEUE_STATES": "failed", "SBATCH_WAIT": "1"}
    for name, value in {**hiding, **environment}.items():
        monkeypatch.setenv(name, value)
    query = daemon.write("q.smt2", b"(declare-const gated Bool)" + CHECK)
    client = submit(cluster, daemon, "solve", query, "--memory", 500, *options)
    wait_until(
        lambda: client.poll() is not None
        or (calls.exists() and calls.read_text().count("squeue") >= 3)
    )
    (daemon.folder / "go").touch()
    out, err = client.communicate()
    assert client.returncode == 0 and json.loads(out)["verdict"] == "sat", err
    (submitted,) = [line for line in calls.read_text().splitlines() if line.startswith("sbatch")]
    assert [word for word in submitted.split() if word.startswith("--mem")] == [memory]


def test_an_array_stays_within_the_clusters_limits_and_a_bug_exits_10(lab, cluster):  # noqa: F811
    daemon = lab({"a": "false"})
    files = [daemon.write(f"in/{i}.c", PROGRAM + b"int v%d;" % i) for i in range(7)]
    client = submit(cluster, daemon, "verify", daemon.folder / "in", "--per-job", 1)
    out, err = client.communicate()
    assert "allows 4 jobs in an array, so each takes 2 inputs" in err
    checks = [json.loads(line) for line in out.splitlines()]
    assert [(c["file"], c["verdict"]) for c in checks] == [(str(f), "false") for f in files]
    assert client.returncode == 10


def test_without_slurm_the_message_says_so(site, monkeypatch):
    daemon = site({"one": "sat"})
    monkeypatch.setenv("PATH", "/nowhere")
    result = daemon.run("solve", daemon.write("q.smt2"), "--slurm", daemon.folder)
    assert result.status == 3 and "scontrol" in result.stderr
    assert daemon.run("solve", "-", "--slurm", daemon.folder).status == 2


def test_jobs_search_and_the_daemon_goes_on_from_their_trials(site, cluster):
    daemon = with_queries(site, QUICK)
    words = ("tune", daemon.folder / "in", "--timeout", 0.5, "--per-job", 24)
    out, err = submit(cluster, daemon, *words).communicate()
    assert out, err
    *jobs, here = map(json.loads, out.splitlines())
    assert [job["model"] for job in jobs] == ["", ""], err
    assert here["resumed"] > 0 and here["model"] == "m1"


def test_workers_on_two_nodes_lend_their_cores_until_they_are_cancelled(site, cluster, folder):
    solvers = {name: "after=../*/three.*.in sat" for name in ("one", "two", "three")}
    with Broker(folder / "broker", prefix=cluster.prefix) as broker:
        asker = joined(site(solvers, 1, broker.settings(offload=True), cluster.prefix))
        worker = site(solvers, 1, broker.settings(work=True), cluster.prefix)
        worker.stop()  # only its settings are needed
        work = f"exec {PROGRAMS / 'vsel-fleet'} work {worker.folder}"
        cluster.run("sbatch", "--array=1-2", "-c1", f"--output={folder}/%a.out", "--wrap", work)
        wait_until(lambda: sum("joined" in path.read_text() for path in folder.glob("*.out")) == 2)
        (check,) = asker.ask("collect", asker.write("q.smt2"), "--dataset", "d")
        assert {run["host"] for run in check["runs"]} == NODES | {platform.node()}
        cluster.run("scancel", "--me")
        wait_until(lambda: not cluster.run("squeue", "-h"))
