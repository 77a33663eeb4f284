"""Running C programs: the fuzzer, confirmed counterexamples, and the tests that are saved."""

import re
import socket
import subprocess
from pathlib import Path

import pytest
from conftest import statuses, wait_until
from test_verifiers import ANY, MEMORY, OVERFLOW, REFUTERS, program, require, threaded, verify

from tools.daemon import Daemon

UNDEFINED = "no-undefined-behaviour"


def fuzz(daemon, text, *options, limit_s=60):
    require("clang")
    path = daemon.folder / "p0.c"
    path.write_text(text)
    (check,) = daemon.ask("verify", path, "--solver", "fuzzer", "--timeout", limit_s, *options)
    return check


def values(check):
    return [each["value"] for each in check["inputs"]]


@pytest.mark.parametrize("model", ["LP64", "ILP32"])
def test_the_fuzzer_finds_a_deep_bug_with_its_inputs_and_path(real, model):
    body = f"int n = {ANY}, i = 0;\nwhile (i < n % 500)\ni++;\n"
    body += "assert(i != 321 ||\n sizeof(long) != SIZE);"
    size = 8 if model == "LP64" else 4
    check = fuzz(real, program(body), "--data-model", model, f"-DSIZE={size}")
    assert (check["verdict"], check["checked"]) == ("false", "execution"), check["reason"]
    assert int(*values(check)) % 500 == 321
    assert check["violated_text"] == "assert(i != 321 || sizeof(long) != SIZE);"
    assert [step["line"] for step in check["path"]] == [7, 8]


FAULTS = {
    "heap": (MEMORY, "char *p = malloc(3); p[n & 3] = 0;", "outside a block"),
    "freed": ("valid-access", "int *p = malloc(4); if (n == 5) free(p); *p = 0;", "been freed"),
    "null": (UNDEFINED, "int *p = n == 3 ? 0 : &n; return *p;", "null pointer"),
    "overflow": (OVERFLOW, "return n * 1000;", "multiplication"),
    "division": (UNDEFINED, "return 7LL / (n & 1);", "by zero"),
    "shift": (UNDEFINED, "return 1u << (n & 32);", "shift"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_fuzzer_names_undefined_behaviour_and_its_line(real, fault):
    checking, body, named = FAULTS[fault]
    check = fuzz(real, program(f"int n = {ANY};\n{body}", "stdlib"), "--property", checking)
    assert (check["verdict"], check["violated_line"]) == ("false", 7), check["reason"]
    assert named in check["fault"]


# Without inputs, the fuzzer ends after one run.
HARMLESS = {
    "overflow first": ("assertions", "int n = 2147483647; n++; assert(0);"),
    "unset first": ("assertions", "int n; assert(n == n + 1);"),
    "assumption": ("assertions", "__VERIFIER_assume(0); assert(0);"),
    "huge block": ("assertions", "assert(malloc(-1UL / 2));"),
    "deep stack": (MEMORY, "return main() + 1;"),
    "large array": (MEMORY, "int n = 1 << 28; int a[n]; a[0] = 1;"),
    "another property": (OVERFLOW, "int n = 0; return 1 / n;"),
    "long loop": ("termination", "static int n; while (n < 100000) n++;"),
    "counter on the heap": ("termination", "int *n = calloc(1, 4); while (++*n < 1000);"),
    "local label": ("assertions", "__label__ end; int n = 1; if (n) goto end; end: return n;"),
    "printed verdict": ("assertions", r'printf("end 2\n"); fflush(0);'),
}


@pytest.mark.parametrize("name", HARMLESS)
def test_the_fuzzer_counts_only_a_clean_violation_of_the_property(real, name):
    checking, body = HARMLESS[name]
    check = fuzz(real, program(body, "stdio stdlib"), "--property", checking)
    assert statuses(check) == {"fuzzer": "unknown"}
    assert "could not be run" not in check["reason"]


def test_a_variable_of_a_harness_keeps_what_its_own_declaration_has_stored(real):
    text = program("", "", "void harness(void) { int x, y = *&x = 5; assert(x == y); }")
    assert statuses(fuzz(real, text, "--function", "harness", limit_s=5)) == {"fuzzer": "unknown"}


def test_each_run_of_the_fuzzer_starts_afresh(real):
    """Were the counter kept, every run but the first would fail, and never again when replayed."""
    body = f"static int runs, first = 1; assert(!runs++ && first--); assert({ANY} != 77777);"
    assert values(fuzz(real, program(body))) == ["77777"]


@pytest.mark.parametrize("model", ["LP64", "ILP32"])
def test_an_endless_run_is_shown_by_a_state_that_comes_back(real, model):
    step = "int step(int x) { return x == 7 ? 3 : x + 1; }"
    text = program(f"int n = {ANY} & 15;\nwhile (n < 10)\nn = step(n);", "", step)
    check = fuzz(real, text, "--property", "termination", "--data-model", model)
    assert check["verdict"] == "false", check["reason"]
    assert int(*values(check)) & 15 <= 7


@pytest.mark.parametrize(
    "text, options, named",
    [
        (program("assert(step());", "", "int step(void);"), [], "foreign_calls"),
        (threaded("", "pthread_t t; pthread_create(&t, 0, work, 0);"), [], "thread_starts"),
        (program("while (rand());", "stdlib"), ["--property", "termination"], "stateful_calls"),
    ],
)
def test_a_program_that_would_not_run_as_it_is_meant_is_not_run(real, text, options, named):
    check = fuzz(real, text, *options)
    assert not check["runs"] and named in check["reason"]


@pytest.mark.parametrize("tool", REFUTERS)
def test_a_counterexample_is_confirmed_also_from_the_cache(real, tool):
    require("clang")
    declared = "_Bool nondet_b(void); float nondet_f(void); unsigned long nondet_u(void);"
    body = f"int s = 0; for (int i = 0; i < 2; i++) s += {ANY} == i - 7;\n"
    body += "assert(s < 2 || !nondet_b() || nondet_f() != 1.5f || nondet_u() != -1UL);"
    for lead, cached in (("", False), ("\n\n", True)):
        check = verify(real, tool, lead + program(body, "", declared))
        assert (check["checked"], check["cached"]) == ("execution", cached)
        assert values(check) == ["-7", "-6", "1", "1.5", str(2**64 - 1)]
        assert check["inputs"][0]["place"]["line"] == 5 + len(lead)


def test_a_run_lets_a_distrusted_counterexample_count(real):
    require("clang")
    text = program("double x = 1; assert(sin(x) < -0.5);", "math")
    check = verify(real, "cbmc", text)
    assert (check["verdict"], check["checked"]) == ("false", "execution")


LIAR = r"""#!/bin/sh
[ "$1" = --version ] && exec echo 1
sed -n 's/.*static int __vsel_input_\([0-9]*\).*/input \1 = 4/p
    s/.*VIOLATE(\([0-9a-f]*\)).*/failed \1/p' unit1.i
echo verdict
"""
LIAR_PROFILE = r"""{name: liar, command: [./liar], version: {flags: --version, pattern: '(\d)'},
  verifier: {properties: [{name: assertions}], code: {violation: 'VIOLATE({mark})', stop: STOP},
  output: {verdict: verdict, refutation: verdict, failure: 'failed.*', trace: \A,
  input: 'input (\d+) = (.*)'}}}"""


@pytest.mark.parametrize(
    "claim, status, conflicts",
    [("n != 4", "false", 0), ("n != 5", "bad-model", 1), ("n != rand()", "false", 0)],
)
def test_a_run_that_contradicts_a_verifier_is_a_conflict(folder, claim, status, conflicts):
    require("clang")
    (folder / "solvers").mkdir()
    (folder / "solvers" / "liar.yaml").write_text(LIAR_PROFILE)
    (folder / "solvers" / "liar").write_text(LIAR)
    (folder / "solvers" / "liar").chmod(0o755)
    (folder / "p.c").write_text(program(f"int n = {ANY}; assert({claim});", "stdlib"))
    with Daemon(folder, quiet=True) as daemon:
        (check,) = daemon.ask("verify", folder / "p.c", "--solver", "liar")
        assert statuses(check) == {"liar": status}
        assert check["verdict"] == ("unknown" if conflicts else "false")
        wait_until(lambda: len(daemon.run("conflicts", "--json").lines) == conflicts)


SAVED = {
    "calls": (program(f"int n = {ANY}; __VERIFIER_assume(n > 8); assert(n + BUG != 41);"), []),
    "parameters": (
        "int share(short n, float x) { return x == 2.0f ? 100 / (n == 9 ? !BUG : 1) : 0; }",
        ["--function", "share"],
    ),
    "unused pointer": (
        "int share(char *unused, int n) { return 100 / (n == 9 ? !BUG : 1); }",
        ["--function", "share"],
    ),
    "main's result": (program(f"assert({ANY} != 5 || !BUG); return 3;"), []),
    "wide assumption": (
        "void harness(void)\n{\n long n;\n __CPROVER_assume(n & 1L << 40);\n n = 1 / !BUG;\n}\n",
        ["--function", "harness"],
    ),
    "variables": (
        "void harness(void)\n{\n char text[3]; unsigned at;\n __CPROVER_assume(at < 3 + BUG);\n"
        " if (text[0] == 'x')\n  text[at] = 0;\n}\n",
        ["--function", "harness"],
    ),
    "blocks": (
        "#include <stdlib.h>\nvoid harness(void)\n{\n"
        " unsigned n; __CPROVER_assume(n > 2 && n < 6);\n"
        " short *empty = malloc(0);\n short *p = malloc(n * sizeof *p);\n"
        " if (p[2] == 0x1234)\n  p[n - !BUG] = 0;\n free(p), free(empty);\n}\n",
        ["--function", "harness"],
    ),
}


@pytest.mark.parametrize("tool", ["clang", *REFUTERS])
@pytest.mark.parametrize("name", SAVED)
def test_a_saved_test_fails_until_the_bug_is_mended(real, name, tool):
    require("clang")
    text, options = SAVED[name]
    saved = real.folder / "saved test.c"
    options = ["-DBUG=1", "--test", saved, *options]
    if tool == "clang":
        check = fuzz(real, text, *options)
    else:
        check = verify(real, tool, text, checking=None, options=options)
    assert (check["verdict"], check["checked"]) == ("false", "execution"), check["reason"]
    (command,) = re.findall(r" \*   (clang .*) && ", saved.read_text())
    for bug, fails in (("1", True), ("0", False)):
        subprocess.run(
            command.replace("BUG=1", f"BUG={bug}"), shell=True, cwd=real.folder, check=True
        )
        run = subprocess.run([f"{saved}.out"], env={}, capture_output=True)
        assert bool(run.stderr) == bool(run.returncode) == fails


def test_a_test_never_replaces_a_source_file(real):
    path = real.folder / "p.c"
    path.write_text(program("assert(0);"))
    result = real.run("verify", path, "--test", path)
    assert (result.status, path.read_text()) == (2, program("assert(0);"))


@pytest.mark.parametrize("model", ["LP64", "ILP32"])
def test_a_fuzzed_program_reads_no_home_opens_no_socket_and_leaves_no_process(real, model):
    """It fails its last assertion only after it has been refused everything else."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        body = f"""assert(open("/usr/include/assert.h", O_RDONLY) >= 0);
assert(open("{Path.home()}", O_RDONLY) < 0 && open("{real.folder}/p0.c", O_RDONLY) < 0);
struct sockaddr_in to = {{AF_INET, htons({server.getsockname()[1]}), {{htonl(INADDR_LOOPBACK)}}}};
assert(connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&to, sizeof to) < 0);
assert(socket(AF_UNIX, SOCK_STREAM, 0) < 0);
int child = fork(); if (!child) {{ if (!fork()) for (;;) pause(); _exit(0); }}
assert(child < 0);"""
        headers = "arpa/inet fcntl sys/socket unistd"
        check = fuzz(real, program(body, headers), "--data-model", model)
        assert check["violated_text"] == "assert(child < 0);", check["reason"]
        server.setblocking(False)
        pytest.raises(BlockingIOError, server.accept)
    assert not [pid for pid in Path("/proc").glob("[0-9]*") if is_left_by(real, pid)]


def is_left_by(daemon, process):
    """Runs inherit the variable that names this test's folder."""
    try:
        is_run = (process / "cmdline").read_bytes().startswith(b"./program")
        return is_run and bytes(daemon.folder) in (process / "environ").read_bytes()
    except OSError:
        return False


@pytest.mark.parametrize(
    "settings, why",
    [
        ("sandbox: false\nsolvers_on: fuzzer", "whole sandbox"),
        ("submit_group: users", "shared server"),
        ("submit_group: users\nsolvers_on: fuzzer", None),
    ],
)
def test_programs_are_run_only_in_the_sandbox_and_where_that_is_allowed(folder, settings, why):
    (folder / "vseld.yaml").write_text(settings)
    with Daemon(folder, quiet=True) as daemon:
        check = fuzz(daemon, program("assert(0);"))
        assert (why in check["reason"]) if why else (check["verdict"] == "false")
        check = verify(daemon, "cbmc", program("assert(0);"), options=["--no-cache"])
        assert (check["verdict"], check["checked"]) == ("false", "no" if why else "execution")
