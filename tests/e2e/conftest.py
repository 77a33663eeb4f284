import os
import re
import shutil
import signal
import sys
import tempfile
import json
import subprocess
from pathlib import Path

import pytest

from tools.daemon import ROOT, Daemon, wait_until
from tools.fleet import Broker

SCRIPTED = Path(__file__).with_name("scripted_solver.py")
CHECK = b"(set-logic QF_UF)(assert true)(check-sat)"

# A background job has Ctrl-C ignored, which the programs under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

# `./dev test` runs the tests twice: with --solvers=system on the plain build, and with
# --solvers=current under the sanitizers. The second run has every test. The first leaves out the
# modules below, because their results do not depend on the installed solvers. It keeps the tests
# that are listed with a module, and any that use the fixture `real`.
LEFT_TO_THE_CURRENT_RUN = {
    "test_c_features": [],
    "test_checking": [],
    "test_cli": [],
    "test_daemon": ["test_it_works_installed_and_moved_with_the_checkout_out_of_reach"],
    "test_damage": [],
    "test_evaluator": [],
    "test_execution": [],
    "test_faults": [],
    "test_fleet": ["test_a_worker_takes_the_real_solvers_command_lines"],
    "test_fleet_cache": [],
    "test_fleet_faults": [],
    "test_get_solvers": [],
    "test_inputs": [  # skipped under the sanitizers
        "test_an_input_that_does_not_fit_in_memory_spoils_no_other",
        "test_a_program_that_does_not_fit_in_memory_spoils_no_other",
        "test_results_whose_rows_do_not_fit_in_memory_are_refused",
    ],
    "test_learners": [],
    "test_learning": [],
    "test_limits": ["test_memory_is_limited_over_the_whole_tree"],  # the sanitizers take memory too
    "test_logs": [],
    "test_memory": [],
    "test_methods": [],
    "test_operating": ["test_doctor_passes_a_good_set_up_and_names_each_mistake"],
    "test_race": [],
    "test_real_c": [],
    "test_report": [],
    "test_sandbox": [
        "test_only_the_sandbox_stands_in_the_way",  # only the plain build has a static supervisor
        "test_a_wrapped_solver_finds_its_installation_and_nothing_beside_it",
    ],
    "test_session": [],
    "test_shortage": [],
    "test_sibyl": [],
    "test_slurm": [],
    "test_stream": [],
    "test_tune": [],
    "test_unattended": ["test_the_real_solvers_pass_the_known_answers"],
    "test_upgrade": [],
    "test_users": ["test_a_task_cannot_include_what_its_sender_cannot_read"],
    "test_verify": [],
}


def pytest_addoption(parser):
    parser.addoption(
        "--solvers",
        choices=["current", "system"],
        help="Which solvers are on PATH. With 'current', a test fails if it lacks one that"
        " vsel-get-solvers installs. With 'system', such a test is left to the other run, and so"
        " are the tests that no installed solver can affect.",
    )


def pytest_configure():
    """A test that is renamed must not drop out of the system run unnoticed."""
    for module, names in LEFT_TO_THE_CURRENT_RUN.items():
        for name in names:
            if f"def {name}(" not in SCRIPTED.with_name(f"{module}.py").read_text():
                raise pytest.UsageError(f"conftest.py lists {name}, which is not in {module}.py")


def is_in_the_system_run(item):
    kept = LEFT_TO_THE_CURRENT_RUN.get(item.path.stem)
    return kept is None or item.originalname in kept or "real" in item.fixturenames


def pytest_collection_modifyitems(config, items):
    if config.getoption("solvers", None) == "system":
        config.hook.pytest_deselected(items=[i for i in items if not is_in_the_system_run(i)])
        items[:] = filter(is_in_the_system_run, items)


def lacks_a_current_solver(report):
    names = "z3|cvc5|bitwuzla|yices|yices-smt2|cbmc|goto-cc|goto-instrument|cadical|esbmc"
    pattern = rf"\b({names}) is not installed"
    return report.skipped and re.search(pattern, str(report.longrepr), re.IGNORECASE)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if item.config.getoption("solvers", None) == "current" and lacks_a_current_solver(report):
        report.outcome, report.longrepr = "failed", report.longrepr[-1]


@pytest.hookimpl(tryfirst=True)
def pytest_report_teststatus(report, config):
    if config.getoption("solvers", None) == "system" and lacks_a_current_solver(report):
        return "left to the current solvers", "-", "LEFT"


def state_of(pid):
    """The letter that ps would show, or None once the process is gone."""
    try:
        state = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except OSError:
        return None
    return None if state == "Z" else state


def lent_to(worker):
    """Waits for a solver that a Site runs for another daemon, and gives its process id."""
    return wait_until(lambda: [pid for pid in worker.pids("*.in") if state_of(pid)])[0]


def statuses(check):
    return {run["solver"]: run["status"] for run in check["runs"]}


def attempt(code):
    """A script that makes the curious solver run that Python."""
    return f"(set-logic QF_UF)(declare-const |{code}| Bool)(check-sat)(get-model)".encode()


def curious(site, settings="", **more):
    """A Site with that solver, which is in the sandbox unless the settings say otherwise."""
    command = [sys.executable, "-IS", str(SCRIPTED.with_name("curious_solver.py"))]
    settings += "" if "sandbox:" in settings else "\nsandbox: true"
    return site({"curious": ""}, settings=settings, curious={"command": command}, **more)


class Site(Daemon):
    """A daemon with nothing but the scripted solvers that a test describes."""

    def __init__(self, folder, solvers, cores=2, settings="", prefix=(), **profiles):
        # Most tests count runs and processes, through files that the solvers leave. So these are
        # off unless a test sets them.
        off = dict(cache_mib=0, waiting_solvers=0, self_learning="false", vet_solvers="false")
        off.update(sandbox="false", check_models="false")
        plain = "".join(
            f"\n{key}: {value}" for key, value in off.items() if f"{key}:" not in settings
        )
        (folder / "solvers").mkdir(parents=True)
        self.folder = folder
        self.clients = []
        (folder / "vseld.yaml").write_text(f"builtin_solvers: false\n{settings}{plain}")
        for rank, (name, behaviours) in enumerate(solvers.items()):
            self.add(name, behaviours, **{"shares": {"*": 100 - rank}, **profiles.get(name, {})})
        super().__init__(folder, ["--cores", cores], prefix)

    def add(self, name, behaviours, **more):
        profile = {
            "name": name,
            "command": [
                sys.executable,
                "-IS",
                str(SCRIPTED),
                str(self.folder),
                name,
                *behaviours.split(),
            ],
            "version": {"flags": "--version", "pattern": r"Python (\d+)"},
            "errors": {"line": r"line (\d+): "},
            "logics": "*",
            **more,
        }
        (self.folder / "solvers" / f"{name}.yaml").write_text(json.dumps(profile))

    def solve(self, script=CHECK, *options):
        return self.run("solve", "-", "--json", *options, stdin=script)

    def check(self, script=CHECK, *options):
        (only,) = self.solve(script, *options).lines
        return only

    def write(self, name, script=CHECK):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(script)
        return path

    def begin(self, *words):
        client = subprocess.Popen(self.command(*words), stdout=subprocess.PIPE, text=True)
        self.clients.append(client)
        return client

    def pids(self, pattern="*.hanging"):
        return [int(path.name.split(".")[1]) for path in self.folder.glob(pattern)]

    def hanging(self, count):
        wait_until(lambda: len(self.pids()) >= count)
        return self.pids()

    def inputs(self, name):
        return [path.read_text() for path in self.folder.glob(f"{name}.*.in")]


def sanitizer_reports(folder):
    return "".join(report.read_text() for report in folder.glob("sanitizer.*"))


@pytest.fixture
def folder(monkeypatch):
    """Short enough for a socket's path. A sanitizer's report from any process fails the test."""
    path = Path(tempfile.mkdtemp(prefix="vsel-"))
    for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"):
        monkeypatch.setenv(name, f"{os.environ.get(name, '')}:log_path={path}/sanitizer")
    monkeypatch.setenv("LSAN_OPTIONS", f"suppressions={ROOT}/tests/leaks.supp:print_suppressions=0")
    for name in os.environ:
        if name.startswith("VSEL_") and name != "VSEL_PROGRAMS":
            monkeypatch.delenv(name)
    monkeypatch.setenv("VSEL_SOLVER_DIR", "")  # PATH alone says which solvers are tested
    monkeypatch.setenv("XDG_STATE_HOME", str(path / "XDG_STATE_HOME"))
    yield path
    reports = sanitizer_reports(path)
    shutil.rmtree(path)
    assert not reports, reports


@pytest.fixture
def site(folder):
    """Makes a Site. At the end its daemon must stop cleanly and leave no solver behind."""
    made = []

    def make(*arguments, **keywords):
        made.append(Site(folder / str(len(made)), *arguments, **keywords))
        return made[-1]

    yield make
    for each, status in [(each, each.stop()) for each in made]:
        for client in each.clients:
            client.communicate()
        assert status == 0, sanitizer_reports(folder)
        wait_until(lambda: not any(map(state_of, each.pids() + each.pids("*.in"))))


@pytest.fixture
def broker(folder):
    with Broker(folder / "broker") as started:
        yield started


@pytest.fixture
def real(folder):
    """A daemon with the profiles that come with vsel."""
    (folder / "vseld.yaml").write_text("solvers_on: [mathsat]\n")
    daemon = Daemon(folder, ["--cores", 2], quiet=True)
    yield daemon
    assert daemon.stop() == 0
