"""Several users on one daemon: what each may see and do, and what none can do to the others."""

import os
import re
import shutil
import signal
import subprocess

import pytest
from conftest import CHECK, attempt, curious, wait_until

from tools.daemon import PROGRAMS, Daemon, Result, children
from tools.wire import Wire, frame, upload

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as other users")

SUBMITTERS, ADMINISTRATORS = 61001, 61002
GROUPS = f"submit_group: {SUBMITTERS}\nadmin_group: {ADMINISTRATORS}\n"
SLOW = attempt("time.sleep(1000)")


class User:
    def __init__(self, daemon, folder, number, groups):
        self.command = [str(folder / "vselctl"), "--socket", str(daemon.socket), "--json"]
        self.identity = dict(user=number, group=number, extra_groups=groups, cwd=folder)
        self.clients = []

    def begin(self, *words, stdin=b""):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        client = subprocess.Popen([*self.command, *map(str, words)], **pipes, **self.identity)
        client.stdin.write(stdin)
        client.stdin.close()
        self.clients.append(client)
        return client

    def run(self, *words, stdin=b""):
        return finish(self.begin(*words, stdin=stdin))

    def requests(self, state=None):
        everything = self.run("status").lines[0]["requests"]
        return [each for each in everything if state in (None, each["state"])]


def finish(client):
    output, errors = client.stdout.read().decode(), client.stderr.read().decode()
    return Result(client.wait(), output, errors)


@pytest.fixture
def team(folder):
    """Gives two users, an administrator and an outsider of a daemon."""
    folder.chmod(0o1777)
    shutil.copy(PROGRAMS / "vselctl", folder)
    users = []

    def make(daemon):
        daemon.folder.chmod(0o755)
        for number, groups in enumerate([[SUBMITTERS], [SUBMITTERS], [ADMINISTRATORS], []], 61010):
            users.append(User(daemon, folder, number, groups))
        return users

    yield make
    for client in [client for user in users for client in user.clients]:
        client.kill()
        finish(client)


def test_each_sees_only_their_own_history_and_cache(site, team):
    ann, ben, admin, _ = team(curious(site, GROUPS + "cache_mib: 1"))
    cached = [
        user.run("solve", "-", "--label", label, stdin=CHECK).lines[0]["cached"]
        for user, label in [(ann, "a"), (ann, "a"), (ben, "b")]
    ]
    assert cached == [False, True, False]
    for user, labels in [(ann, {"a"}), (ben, {"b"}), (admin, {"a", "b"})]:
        assert {line["label"] for line in user.run("history").lines} == labels
        assert {line["label"] for line in user.run("history", "--winners").lines} == labels
    assert not ben.run("history", "--label", "a").lines


def test_each_sees_and_cancels_only_their_own_requests(site, team):
    ann, ben, admin, _ = team(curious(site, GROUPS))
    anns = ann.begin("solve", "-", "--label", "x", stdin=SLOW)
    bens = ben.begin("solve", "-", "--label", "x", stdin=SLOW)
    wait_until(lambda: len(admin.requests("running")) == 2)
    (hers,) = ann.requests()
    refusal = ben.run("cancel", hers["request"])
    assert refusal.status == 2 and "you have no unfinished request" in refusal.stderr
    assert not admin.run("cancel", "--all").lines
    assert len(ben.run("cancel", "--label", "x").lines) == 1
    assert finish(bens).status == 3 and len(ann.requests()) == 1
    assert admin.run("cancel", hers["request"]).status == 0
    assert "cancelled by an administrator" in finish(anns).stderr


def test_only_administrators_change_things_or_see_everything(site, team, folder):
    daemon = curious(site, GROUPS)
    ann, _, admin, outsider = team(daemon)
    (folder / "q.smt2").write_bytes(CHECK)
    (folder / "runs.csv").write_text("query,solver,answer,wall_s,timeout_s\nq.smt2,a,sat,1,2\n")
    assert admin.run("backup", "copy").status == 0
    subprocess.run(["chmod", "-R", "a+rwX", folder / "copy"], check=True)
    for words in [
        "collect q.smt2 --dataset d",
        "import runs.csv --dataset e",
        "train --dataset d",
        "evaluate",
        "report",
        "export -o exported",
        "backup another",
        "merge copy",
        "model freeze",
        "model promote none",
        "model export m1 file",
        "model import q.smt2",
        "conflicts --settle 1",
        "drop --dataset d",
        "stop",
    ]:
        refusal = ann.run(*words.split())
        assert refusal.status == 2 and "only an administrator" in refusal.stderr, words
    for words in [
        "select q.smt2",
        "features q.smt2",
        "model",
        "model show",
        "conflicts",
        "metrics",
    ]:
        assert ann.run(*words.split()).status == 0, words
    refusal = outsider.run("solve", "q.smt2")
    assert refusal.status == 3 and f"not in the group {SUBMITTERS}" in refusal.stderr
    assert admin.run("collect", "q.smt2", "--dataset", "d").status == 0
    assert admin.run("stop").status == 0


def test_a_daemon_without_a_group_serves_nobody_else_until_it_has_one(site, team):
    daemon = curious(site)
    ann, *_ = team(daemon)
    assert "Permission denied" in ann.run("status").stderr
    daemon.socket.chmod(0o666)
    assert "serves only its own user" in ann.run("status").stderr
    daemon.config.write_text(daemon.config.read_text() + "\n" + GROUPS)
    daemon.process.send_signal(signal.SIGHUP)
    wait_until(lambda: ann.run("status").status == 0)


def test_a_flood_fills_only_its_own_queue_and_share(site, team):
    ann, ben, _, _ = team(curious(site, GROUPS + "max_queued: 4"))
    flood = [ann.begin("solve", "-", stdin=SLOW) for _ in range(4)]
    wait_until(lambda: len(ann.requests()) == 4)
    refusal = ann.run("solve", "-", stdin=CHECK)
    assert refusal.status == 3 and "busy" in refusal.stderr and "max_queued" in refusal.stderr
    assert ben.run("solve", "-", stdin=CHECK).verdicts == ["sat"]
    assert len(ann.run("cancel", "--all").lines) == 4
    assert [finish(client).status for client in flood] == [3] * 4


def test_a_flood_does_not_keep_a_solver_from_waiting_for_another_user(site, team, folder):
    daemon = curious(site, GROUPS + "waiting_solvers: 4")
    ann, ben, _, _ = team(daemon)
    (folder / "slow.smt2").write_bytes(SLOW)
    ann.begin("solve", "slow.smt2", "slow.smt2")
    wait_until(lambda: len(ann.requests("running")) == 2)

    def supervisors():
        return set(children(daemon.process.pid))

    def supervisor_that_answers_ben():
        said = ben.run("solve", "-", stdin=attempt("outcome = os.getppid()")).lines[0]["output"]
        return int(re.search(r"\d+", said)[0])

    wait_until(lambda: len(supervisors()) >= 2)
    used = supervisors() | {supervisor_that_answers_ben()}
    waiting = wait_until(lambda: supervisors() - used)
    assert supervisor_that_answers_ben() in waiting


def test_the_user_who_takes_most_memory_waits_for_a_turn(site, team):
    ann, ben, admin, _ = team(curious(site, GROUPS + "memory_mib: 330", cores=4))
    hold = "kept = b'x' * ({} << 20); time.sleep(1000)"
    ben.begin("solve", "-", stdin=attempt(hold.format(120)))
    for _ in range(3):
        ann.begin("solve", "-", stdin=attempt(hold.format(70)))
    wait_until(lambda: len(admin.requests()) == 4)
    wait_until(lambda: ann.requests("queued") and ann.requests("running"))
    assert ben.requests("running")


def test_a_task_cannot_include_what_its_sender_cannot_read(folder, team):
    secret = folder / "secret.h"
    secret.write_text("#define SECRET 42\n")
    secret.chmod(0o600)
    text = f'#include "{secret}"\n#include <assert.h>\nint main(void) {{ assert(SECRET == 42); }}\n'
    for name in ("task.c", "task.i"):
        (folder / name).write_text(text)
    (folder / "d").mkdir()
    (folder / "d" / "vseld.yaml").write_text(GROUPS)
    with Daemon(folder / "d", quiet=True) as daemon:
        assert daemon.ask("verify", folder / "task.c")[0]["verdict"] == "true"
        ann, *_ = team(daemon)
        for name in ("task.c", "task.i"):
            result = ann.run("verify", name)
            assert (result.status, result.verdicts) == (2, ["error"])
        with Wire(daemon.socket) as wire:  # as a client that does not preprocess would send it
            wire.send(frame(1, solve={}, task={}) + upload(1, text.encode()))
            verdicts, done = wire.finish()
            assert not verdicts and done.code == done.BAD_REQUEST
