"""What an operator uses: systemd's protocol, watch, backup, metrics, doctor and the manual."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess

from conftest import CHECK, wait_until

from tools.daemon import PROGRAMS, ROOT, Daemon


def test_it_takes_a_socket_from_systemd_and_tells_it_how_things_stand(site, folder):
    daemon = site({"a": "sat"})
    daemon.stop()
    with socket.socket(socket.AF_UNIX) as door, socket.socket(
        socket.AF_UNIX, socket.SOCK_DGRAM
    ) as manager:
        door.bind(str(daemon.socket))
        door.listen()
        manager.bind(str(folder / "notify"))
        early = daemon.begin("solve", daemon.write("q.smt2"))
        command = [PROGRAMS / "vseld", "--state-dir", daemon.state, "--config", daemon.config]
        process = subprocess.Popen(
            ["sh", "-c", 'LISTEN_PID=$$ exec "$@" 3<&0 </dev/null', "sh", *command],
            stdin=door,
            env=dict(
                os.environ,
                LISTEN_FDS="1",
                NOTIFY_SOCKET=str(folder / "notify"),
                WATCHDOG_USEC="40000000",
            ),
        )

        def hear(word):
            wait_until(lambda: word in manager.recv(4096).decode())

        hear("READY=1")
        hear("WATCHDOG=1")
        assert early.wait() == 0 and daemon.ask("status")[0]["socket"] == str(daemon.socket)
        process.send_signal(signal.SIGHUP)
        hear("RELOADING=1")
        hear("READY=1")
        process.terminate()
        hear("STOPPING=1")
        assert process.wait() == 0 and daemon.socket.exists()


def test_a_stop_lets_requests_finish_unless_it_is_repeated(site):
    for repeats in (False, True):
        daemon = site({"a": "wait-on=true sat"}, settings="drain_s: 100")
        client = daemon.begin("solve", daemon.write("q.smt2"))
        wait_until((daemon.folder / "a.waiting").exists)
        daemon.process.terminate()
        wait_until(lambda: not daemon.socket.exists())
        daemon.process.terminate() if repeats else daemon.write("go")
        assert (client.wait(), daemon.process.wait()) == (3 if repeats else 0, 0)


def test_watch_shows_what_runs_and_waits_and_cancel_ends_it(site):
    daemon = site({"a": "hang"}, cores=1)
    batch = daemon.begin("solve", daemon.write("one.smt2"), daemon.write("two\x1b.smt2"))
    watch = daemon.begin("status", "--watch", "--json")
    daemon.hanging(1)
    while len(requests := json.loads(watch.stdout.readline())["requests"]) < 2:
        continue
    watch.kill()
    wait_until(
        lambda: re.search(r"solve +running +1 .*\n.*solve +queued +0 ", daemon.run("status").stdout)
    )
    assert "\x1b" not in daemon.run("status").stdout
    assert daemon.run("cancel").status == daemon.run("cancel", "x").status == 2
    assert (
        daemon.run("cancel", *[each["request"] for each in requests]).stdout
        == "Cancelled 2 requests.\n"
    )
    assert batch.wait() == 3


def test_a_backup_of_a_running_daemon_restores_its_log_and_model(site, folder):
    daemon = site({"a": "hang-on=hard sat"})
    scripts = [daemon.write(f"{n}.smt2", CHECK.replace(b"true", b"(= %d 0)" % n)) for n in range(6)]
    daemon.ask("collect", *scripts, "--dataset", "d")
    daemon.ask("train", "--method", "schedule")
    daemon.begin("solve", daemon.write("hard.smt2", b"(assert hard)(check-sat)"))
    daemon.hanging(1)
    assert daemon.ask("backup", folder / "copy")[0]["files"] == 2
    assert (folder / "copy").stat().st_mode & 0o777 == 0o700
    again = daemon.run("backup", folder / "copy")
    assert again.status == 2 and "exists already" in again.stderr

    before = daemon.ask("history"), daemon.ask("model")
    daemon.stop()
    shutil.rmtree(daemon.state)
    shutil.copytree(folder / "copy", daemon.state)
    daemon.start()
    assert (daemon.ask("history"), daemon.ask("model")) == before
    assert daemon.ask("status")[0]["model"] == "m1"


def test_metrics_count_what_happened_in_prometheus_format(site):
    daemon = site({"a": "sat"}, settings="cache_mib: 1")
    daemon.solve()
    daemon.solve()
    lines = daemon.run("metrics").stdout.splitlines()
    samples = dict(line.split() for line in lines if not line.startswith("#"))
    families = [line.split()[2] for line in lines if line.startswith("# TYPE")]
    assert len(set(families)) == len(families) and len(samples) == len(lines) - 2 * len(families)
    assert all(re.fullmatch(r'vsel_\w+(\{\w+="[^"]+"\})?', name) for name in samples)
    assert samples['vsel_checks_total{verdict="sat"}'] == samples["vsel_check_seconds_count"] == "2"
    assert samples['vsel_wins_total{solver="a"}'] == samples["vsel_cached_checks_total"] == "1"


def faults(result):
    return {line["topic"]: line for line in result.lines if line["level"] == "fault"}


def test_doctor_passes_a_good_set_up_and_names_each_mistake(folder):
    with Daemon(folder / "good", quiet=True) as daemon:
        assert daemon.run("doctor").status == 0
    result = daemon.run("doctor", "--json")
    assert result.status == 3 and "Start vseld" in faults(result)["daemon"]["remedy"]

    (folder / "bad").mkdir()
    (folder / "bad" / "vseld.yaml").write_text("cores: 4000\nmemory_mib: 900000000\nsandbox: false")
    (folder / "bad" / "z3").write_text("#!/bin/sh\necho 'libz3.so: no such file'\n")
    (folder / "bad" / "z3").chmod(0o755)
    with Daemon(folder / "bad", environment={"PATH": str(folder / "bad")}, quiet=True) as daemon:
        result = daemon.run("doctor", "--json")
    assert result.status == 1 and "libz3.so" in result.stdout
    assert set(faults(result)) == {"daemon", "sandbox", "cores", "memory", "solvers", "answers"}
    assert all(line["remedy"] for line in faults(result).values())


def test_doctor_says_what_a_missing_or_old_solver_is_good_for_and_how_to_get_it(site):
    version = {"flags": "--version", "pattern": r"Python (\d+)"}
    profiles = {
        "absent": {"command": "no-such-solver"},
        "old": {"version": {**version, "current": "10"}},
        "ancient": {"version": {**version, "at_least": "10"}},
        "fresh": {"version": {**version, "current": "3"}},
        "unwanted": {"command": "no-such-solver"},
    }
    for name, profile in profiles.items():
        profile.update(good_for=f"{name} things", get=f"fetch {name}")
    daemon = site(dict.fromkeys(profiles, "sat"), settings="solvers_off: [unwanted]", **profiles)
    said = {
        line["finding"]: (line["level"], line["remedy"])
        for line in daemon.run("doctor", "--json").lines
        if line["topic"] == "solvers"
    }
    advice = "It is good for {0} things. To get it, fetch {0}.".format
    left_out = "ancient is installed but not usable: version 3 is older than 10"
    assert said == {
        "absent is missing": ("note", advice("absent")),
        "old 3 is old; 10 or later is better": ("note", advice("old")),
        left_out: ("fault", advice("ancient")),
        "in use: fresh 3, old 3": ("ok", ""),
    }


def complete(*words):
    script = (
        'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1));'
        '_vselctl "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"'
    )
    command = ["bash", "-c", script, ROOT / "completion/vselctl.bash", PROGRAMS / "vselctl", *words]
    return subprocess.check_output(command, text=True).split()


def test_completion_and_the_manual_know_every_command():
    assert complete("ba") == ["backup"]
    assert complete("solve", "--cr") == ["--cross-check"]
    assert complete("verify", "--data-model", "") == ["ILP32", "LP64"]
    manual = (ROOT / "man/vselctl.1.scd").read_text()
    assert [name for name in complete("") if f"*{name}*" not in manual] == []
