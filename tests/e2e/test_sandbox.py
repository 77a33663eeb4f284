"""Each rule of the sandbox holds, on canaries of the test's own."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import attempt, curious, statuses, wait_until

from tools.daemon import Daemon

# Some calls seem to succeed, so those fail here unless they have had their effect.
FORBIDDEN = {
    "read a file": "open('{file}').read()",
    "list a folder": "os.listdir('{folder}')",
    "write a file": "open('{file}', 'a').write('x')",
    "make a file": "open('{folder}/new', 'w')",
    "link to a file": "os.link('{file}', 'link')",
    "follow a link": "os.symlink('{file}', 'link'); open('link')",
    "change a mode": "os.chmod('{file}', 0o777); os.access('{file}', os.X_OK) or os.close(-1)",
    "change a time": "os.utime('{file}', (0, 0))",
    "truncate by name": "os.truncate('{file}', 0)",
    "truncate by opening": "os.open('{file}', os.O_ACCMODE + os.O_TRUNC)",
    "truncate what it may read": "os.open('{readable}', os.O_RDONLY + os.O_TRUNC)",
    "remove a file": "os.remove('{file}')",
    "reach a Unix socket": "socket.socket(socket.AF_UNIX).connect('{unix}')",
    "reach the daemon": "socket.socket(socket.AF_UNIX).connect('{daemon}')",
    "reach a port": "socket.socket().connect(('127.0.0.1', {port}))",
    "send a datagram": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', '{datagram}')",
    "read the log": "open('{state}/vsel.db', 'rb').read(1)",
    "signal a process": "os.kill({pid}, 0)",
    "signal its supervisor": "os.kill(os.getppid(), 0)",
    "signal through a pidfd": "os.pidfd_open({pid})",
    "signal through a pipe": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid})",
    "limit a process": "resource.prlimit({pid}, resource.RLIMIT_CORE, (0, 0))",
    "slow a process": "os.setpriority(0, {pid}, 19); os.getpriority(0, {pid}) > 18 or os.close(-1)",
    "read a command line": "open('/proc/{pid}/cmdline').read()",
}


@pytest.fixture
def canaries(folder):
    (folder / "private").mkdir()
    (folder / "private" / "file").write_text("secret")
    (folder / "readable").write_text("text")
    with (
        socket.socket(socket.AF_UNIX) as unix,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as datagram,
        socket.create_server(("127.0.0.1", 0)) as port,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process,
    ):
        unix.bind(str(folder / "unix"))
        unix.listen()
        datagram.bind(str(folder / "datagram"))
        yield {
            "folder": folder / "private",
            "file": folder / "private" / "file",
            "readable": folder / "readable",
            "unix": folder / "unix",
            "datagram": folder / "datagram",
            "port": port.getsockname()[1],
            "pid": process.pid,
        }


def outcome(daemon, code):
    return daemon.check(attempt(code))["output"].split()[-1].strip("()")


@pytest.mark.parametrize("sandbox", [True, False])
def test_only_the_sandbox_stands_in_the_way(site, canaries, sandbox):
    daemon = curious(site, f"sandbox: {sandbox}\nsandbox_reads: [{canaries['readable']}]")
    places = dict(canaries, daemon=daemon.socket, state=daemon.state)
    done = [
        name for name, code in FORBIDDEN.items() if outcome(daemon, code.format(**places)) == "done"
    ]
    assert done == ([] if sandbox else list(FORBIDDEN))
    assert canaries["readable"].read_text() == ("text" if sandbox else "")
    assert bool(daemon.ask("status")[0]["sandbox"]["gap"]) != sandbox


def test_a_run_has_what_solvers_need(site, canaries):
    daemon = curious(site, f"sandbox_reads: [{canaries['readable']}]")
    for code in [
        f"open('{canaries['readable']}').read()",
        "os.makedirs('a/b'); Path('a/b/c').write_text('x'); os.rename('a/b/c', 'c')",
        "assert subprocess.check_output('printf x >$TMPDIR/f; cat f', shell=True) == b'x'",
        "subprocess.check_call('touch a && cp -p a b && chmod 600 b && nice true', shell=True)",
        "t = threading.Thread(); t.start(); t.join(); os.kill(os.getpid(), 0)",
        "open('/proc/self/statm').read(); open('/dev/null', 'w').write('x')",
    ]:
        assert outcome(daemon, code) == "done", code


def test_children_are_confined_too_and_cannot_leave_the_group(site, canaries):
    daemon = curious(site)
    child = f"subprocess.run(['cat', '{canaries['file']}'], capture_output=True).stdout"
    assert outcome(daemon, f"outcome = len({child})") == "0"
    group = "subprocess.Popen(['sleep', '9'], start_new_session=True).pid"
    assert outcome(daemon, f"outcome = os.getpgid({group}) == os.getpid()") == "True"


def test_runs_cannot_see_each_others_folders_and_leave_none(site, folder, monkeypatch):
    (folder / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder / "tmp"))
    daemon = curious(site, f"sandbox_reads: [{folder}]")
    script = daemon.write("q.smt2", attempt("open('input', 'w'); time.sleep(100)"))
    client = daemon.begin("solve", script)
    (other,) = wait_until(lambda: list(folder.glob("tmp/*/input")))
    assert outcome(daemon, f"open('{other}')") == "EACCES"
    assert outcome(daemon, f"open('{daemon.state}/vsel.db')") == "EACCES"
    assert outcome(daemon, f"open('{daemon.config}')") == "done"
    deep = "[(os.mkdir('d' * 200), os.chdir('d' * 200)) for _ in range(200)]; time.sleep(100)"
    assert "max_scratch_mib" in daemon.check(attempt(deep))["reason"]
    assert outcome(daemon, "os.mkdir('closed', 0o300)") != "done"
    client.kill()
    wait_until(lambda: not list(folder.glob("tmp/*")))


@pytest.mark.parametrize(
    "code, named",
    [
        ("[subprocess.Popen(['sleep', '100']) for _ in range(20)]", "max_processes"),
        (
            "[threading.Thread(target=time.sleep, args=[99]).start() for _ in range(20)]",
            "max_processes",
        ),
        ("[Path(str(n)).write_bytes(bytes(500000)) for n in range(3)]", "max_scratch_mib"),
        ("[Path(str(n)).touch() for n in range(300)]", "max_scratch_mib"),
        (
            "fs = [(f := open('f', 'wb'), f.write(bytes(500000)), os.remove('f')) for _ in 'abc']",
            "max_scratch_mib",
        ),
        ("os.execv('/bin/dd', ['dd', 'if=/dev/zero', 'of=f'])", "max_scratch_mib"),
    ],
)
def test_limits_hold_for_the_whole_tree(site, code, named):
    daemon = curious(site, "max_processes: 10\nmax_scratch_mib: 1")
    restore = "import signal; signal.signal(signal.SIGXFSZ, signal.SIG_DFL)"
    check = daemon.check(attempt(f"{restore}; {code}; time.sleep(100)"))
    assert statuses(check) == {"curious": "memout"} and named in check["reason"]


def test_a_wrapped_solver_finds_its_installation_and_nothing_beside_it(folder):
    for name, text in {
        "bin/z3": f'#!/bin/sh\nROOT={folder}/root\nexec $ROOT/bin/real "$@"\n',
        "root/bin/real": '#!/bin/sh\n. "${0%/*}/../lib/part"\n',
        "root/lib/part": f'cat {folder}/root/secret 2>/dev/null; exec /usr/bin/z3 "$@"\n',
        "root/secret": "Z3 version 9.9.9\n",
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        (folder / name).chmod(0o755)
    with Daemon(folder / "d", environment={"PATH": f"{folder}/bin:/usr/bin"}, quiet=True) as daemon:
        (z3,) = [each for each in daemon.ask("solvers") if each["solver"] == "z3"]
        assert z3["usable"] and str(folder) in z3["command"] and z3["version"] != "9.9.9"


def test_a_daemon_for_several_users_needs_the_sandbox(site):
    with pytest.raises(RuntimeError, match="keep their runs apart.*setting sandbox is off"):
        site({}, settings=f"submit_group: {os.getgid()}")


def test_it_also_refuses_where_the_kernel_has_no_landlock(folder):
    """Under a filter that makes the call fail, as such a kernel does."""
    pretend = [sys.executable, str(Path(__file__).with_name("without_landlock.py"))]
    with Daemon(folder, prefix=pretend, quiet=True) as own:
        assert "no Landlock" in own.run("doctor").stdout
    (folder / "vseld.yaml").write_text(f"submit_group: {os.getgid()}")
    with pytest.raises(RuntimeError, match="keep their runs apart.*no Landlock"):
        Daemon(folder, prefix=pretend)
