"""What real projects need of `verify`: undefined behaviour, bounds, contracts, Arm and reports."""

import json
from xml.etree import ElementTree

import pytest
from test_verifiers import ANY, REFUTERS, SOLVERS, program, require, verify

from tools.daemon import Daemon

UNDEFINED = "no-undefined-behaviour"


@pytest.fixture
def quick(folder):
    """It runs no counterexample, so a verdict is the verifier's own."""
    (folder / "vseld.yaml").write_text("solvers_off: fuzzer")
    with Daemon(folder, ["--cores", 2], quiet=True) as daemon:
        yield daemon


UNSET = {
    "on one branch": "int x; if (n) x = 1; return x;",
    "in its own assignment": "int x; x = x & 1;",
    "updated": "unsigned x; x++;",
    "element": "int a[2]; return a[n & 1];",
    "member": "struct { int a[2]; } s; return s.a[1];",
    "in the second round": "for (int i = 0; i < 2; i++) { int x; if (!i) x = 1; n = x; }",
    "after a jump": "int x; if (n) goto end; x = 1; end: return x;",
    "initialiser that a jump passes": "if (n) goto end; int x = 1; end: return x;",
    "initialiser that a case passes": "switch (n) { case 0:; int x = 1; case 1: return x; }",
    "declared after a label": "switch (n) { case 1: int x; return x; }",
    "later case": "for (n = 0; n < 2; n++) switch (n) { case 0:; int x = 0; break; case 1: x++; }",
    "later jump": "for (n = 0; n < 2; n++) { if (n) goto end; int x = 0; end: x++; }",
    "in its own initialiser": "unsigned x = x + 1;",
    "member in its own assignment": "struct { unsigned a; } s; s.a = s.a + 1;",
    "atomic": "_Atomic int x; return x;",
    "in a loop that is skipped": "int x; for (; n; x = 1) n = 0; return x;",
}


@pytest.mark.parametrize("tool", REFUTERS)
@pytest.mark.parametrize("name", UNSET)
def test_a_read_of_an_uninitialised_variable_is_found(quick, name, tool):
    check = verify(quick, tool, program(f"int n = {ANY}; {UNSET[name]}"), checking=None)
    assert (check["verdict"], check["property"]) == ("false", UNDEFINED)
    assert "uninitialised" in check["fault"]


ALL_SET = """int x, y, *p = &y, z, unused, a[2], b[2][2]; struct { int f : 3, g; } s, t;
va_list list; if (n) x = 1; else x = 2;
if (n) *p = 3, z = x = y; (void)unused; n = n ? z : sizeof unused;
if (n) memset(a, 0, sizeof a); else a[0] = 0;
if (n) b[1][0] = a[0], s.f = 1; else b[1][0] = s.f = 1;
t = s; __typeof__(unused) copy = s.f; switch (x) { int k; default: k = 1; n = k; }
void *self = &self; int twice = (twice = 1, twice + 1), c2[2] = {0}; _Atomic int at; at = 1;
if (n) goto on; { int skipped = 1; n = skipped; } on: n = twice + c2[1] + at + !self;
assert(copy == 1 && b[1][0] < 2 && x > 0);
static int whole = 2.5; double d = n & 255; unsigned char c = d; return (int)-0.9 + c + whole;"""


@pytest.mark.parametrize("tool", REFUTERS)
def test_vsels_own_checks_leave_a_sound_program_alone(quick, tool):
    check = verify(
        quick, tool, program(f"int n = {ANY}; {ALL_SET}", "stdarg string"), checking=None
    )
    assert (check["verdict"], check["property"]) == ("true", f"assertions,{UNDEFINED}"), check[
        "reason"
    ]


@pytest.mark.parametrize(
    "value, kind, fits",
    [
        ("2147483647.9", "int", True),
        ("2147483648.0", "int", False),
        ("-0.9", "unsigned", True),
        ("-1.0", "unsigned", False),
        ("-0x1p63", "long", True),
        ("0x1p63", "long", False),
    ],
)
def test_a_conversion_must_fit(quick, value, kind, fits):
    check = verify(quick, "cbmc", program(f"double d = {value}; {kind} n = d;"), checking=UNDEFINED)
    assert check["verdict"] == ("true" if fits else "false")


def test_a_conversion_to_an_enum_must_fit(quick):
    text = program("double d = 1e20; enum e { A }; return (enum e)d == A;")
    assert verify(quick, "esbmc", text, checking=UNDEFINED)["verdict"] == "false"


INNER = """struct s { int a[2], m[2][2], last; };
int use(struct s *p, int given[2], int i) { int *end = &p->a[2]; return given[2] + %s; }"""


@pytest.mark.parametrize("checking", [None, "valid-access"])
@pytest.mark.parametrize("tool", REFUTERS)
@pytest.mark.parametrize(
    "access, verdict",
    [
        ("p->a[i - 1] + (*p).m[1][(void)0, i - 1]", "true"),
        ("p->a[i]", "false"),
        ("p[0].m[0][i]", "false"),
        ("p->m[1][1 - i]", "false"),
    ],
)
def test_an_array_behind_a_pointer_has_its_own_bounds(quick, access, verdict, tool, checking):
    text = program("struct s v = {0}; int three[3] = {0}; use(&v, three, 2);", "", INNER % access)
    check = verify(quick, tool, text, checking=checking)
    assert check["verdict"] == verdict, check["reason"]


@pytest.mark.parametrize("tool", REFUTERS)
@pytest.mark.parametrize(
    "address, verdict", [("&p->a[i]", "true"), ("&p->a[i + 1]", "false"), ("p->m[i]", "false")]
)
def test_an_address_may_only_reach_the_end_of_an_inner_array(quick, address, verdict, tool):
    text = program(f"struct {{ int a[2], m[2][2], z; }} s, *p = &s; int i = 2, *q = {address};")
    assert verify(quick, tool, text, checking=None)["verdict"] == verdict


@pytest.mark.parametrize("tool", REFUTERS)
@pytest.mark.parametrize("parameter, kept", [("int n", "&n"), ("struct s v", "v.a")])
def test_a_parameter_ends_with_its_function(quick, parameter, kept, tool):
    before = f"struct s {{ int a[2]; }}; int *kept; void keep({parameter}) {{ kept = {kept}; }}"
    text = program(f"keep(({parameter[:-2]}){{1}}); return *kept;", "", before)
    assert verify(quick, tool, text, checking="valid-access")["verdict"] == "false"


@pytest.mark.parametrize("tool", SOLVERS)
def test_a_harness_may_leak_and_leave_its_inputs_uninitialised(quick, tool):
    text = "#include <stdlib.h>\nvoid harness(void) { char *p = malloc(4); p[3] = 0; }"
    options = ["--function", "harness"]
    assert verify(quick, tool, text, checking="valid-access", options=options)["verdict"] == "true"
    if tool in REFUTERS:
        text = text.replace("p[3]", "unsigned n; __CPROVER_assume(n < 5); p[n]")
        check = verify(quick, tool, text, checking=None, options=options)
        assert [(i["role"], i["name"], i["value"]) for i in check["inputs"]] == [
            ("variable", "n", "4")
        ]


def ask(daemon, text, *options):
    require("cbmc")
    (daemon.folder / "p.c").write_text(text)
    (check,) = daemon.ask("verify", daemon.folder / "p.c", "--timeout", 100, *options)
    return check


DEEP = program(f"int n = {ANY}, i = 0; while (i < n) i++; assert(i != 20);")


def test_bounds_grow_until_the_bug_is_in_reach(quick):
    assert ask(quick, DEEP, "--solver", "cbmc-growing")["verdict"] == "false"


def test_an_unknown_says_how_deep_there_is_no_bug(quick):
    check = ask(quick, DEEP, "--unwind", 20)
    assert (check["verdict"], check["safe_iterations"]) == ("unknown", 19)
    assert ask(quick, DEEP, "--unwind", 21)["verdict"] == "false"


def test_the_depth_outlasts_a_timeout(quick):
    endless = DEEP.replace("i != 20", "i >= 0")
    wait = (ask(quick, endless, "--solver", "cbmc-growing", "--timeout", 2**n) for n in range(6))
    check = next(check for check in wait if check["safe_iterations"])
    assert check["reason"].startswith("timeout") and check["safe_iterations"] % 6 == 5


CONTRACTS = """int twice(int x) __CPROVER_requires(0 <= x && x < 100)
__CPROVER_ensures(__CPROVER_return_value == 2 * x);
void fill(int *a, int n)
__CPROVER_requires(0 < n && n < 5 && __CPROVER_is_fresh(a, 4 * sizeof *a))
__CPROVER_assigns(__CPROVER_object_whole(a))
__CPROVER_ensures(__CPROVER_forall { int k; (0 <= k && k < 3) ==> (k < n ==> a[k] == 2 * k) })
{
    for (int i = 0; i < n; i++)
    __CPROVER_assigns(i, __CPROVER_object_whole(a))
    __CPROVER_loop_invariant(0 <= i && i <= n)
    __CPROVER_loop_invariant(__CPROVER_forall {
        int j; (0 <= j && j < 3) ==> (j < i ==> a[j] == 2 * j) })
        a[i] = twice(i);
}
void harness(void) { int *a, n; fill(a, n); }
"""
HARNESS = ["--property", "contracts", "--function", "harness"]


@pytest.mark.parametrize("solver", ["cbmc-cadical", "cbmc-z3", "cbmc-bitwuzla"])
def test_a_contract_is_proved_from_those_of_its_callees_and_loops(quick, solver):
    require(solver.rpartition("-")[2])
    check = ask(quick, CONTRACTS, *HARNESS, "--solver", solver)
    assert (check["verdict"], check["assumed_contracts"]) == ("true", ["twice"]), check["reason"]


@pytest.mark.parametrize(
    "old, new, named",
    [
        ("a[k] == 2 * k", "a[k] == k", "ensures"),
        ("twice(i);", "twice(i) + 0 * twice(i - 1);", "requires"),
        ("i <= n)", "i < n)", "invariant"),
        ("(a, 4 *", "(a, 3 *", "assignable|dereference"),
    ],
)
def test_a_broken_contract_is_false(quick, old, new, named):
    require("bitwuzla")
    check = ask(quick, CONTRACTS.replace(old, new), *HARNESS, "--solver", "cbmc-bitwuzla")
    assert check["verdict"] == "false", check["reason"]
    assert any(word in check["fault"] for word in named.split("|"))


@pytest.mark.parametrize("call", ["helper();", "int (*p)(int) = next; p(3);", "(next)(3);"])
@pytest.mark.parametrize("step, verdict", [(1, "true"), (2, "false")])
def test_a_contract_is_checked_however_the_harness_calls_it(quick, call, step, verdict):
    text = f"""int next(int x) __CPROVER_requires(0 <= x && x < 100)
    __CPROVER_ensures(__CPROVER_return_value == x + 1) {{ return x + {step}; }}
    static void helper(void) {{ next(3); }}
    void harness(void) {{ {call} }}"""
    check = ask(quick, text, *HARNESS, "--solver", "cbmc")
    assert (check["verdict"], check["assumed_contracts"]) == (verdict, []), check["reason"]


def test_a_loop_contract_is_checked_without_any_for_a_function(quick):
    text = """void harness(void) { unsigned i, n; for (i = 0; i < n; i++)
    __CPROVER_loop_invariant(i <= n) {} __CPROVER_assert(i == n, "ends"); }"""
    assert ask(quick, text, *HARNESS, "--solver", "cbmc")["verdict"] == "true"


PLAIN_LOOP = "for (int i = 0; i < 3; i++) n++;"
CONTRACTED_LOOP = """for (int j = 0; j < 3; j++) __CPROVER_assigns(j, n)
__CPROVER_loop_invariant(0 <= j && j <= 3 && n == __CPROVER_loop_entry(n) + j) n++;"""


@pytest.mark.parametrize(
    "body, result, verdict",
    [
        (PLAIN_LOOP, 3, "true"),
        (PLAIN_LOOP, 4, "false"),
        (PLAIN_LOOP + "total = n;", 3, "false"),
        ("memset(&total, 0, sizeof total);", 0, "false"),
        ('n = strlen("abc");', 3, "true"),
        (PLAIN_LOOP + CONTRACTED_LOOP, 6, "unknown"),
        (CONTRACTED_LOOP + "int i = 0; again: n++; if (++i < 3) goto again;", 6, "unknown"),
        (CONTRACTED_LOOP + 'n += strlen("abc");', 6, "unknown"),
        (CONTRACTED_LOOP + "do { n++; } while (0);", 4, "true"),
        (CONTRACTED_LOOP.replace("(j, n)", "(j)") + "do { n++; } while (0);", 4, "false"),
    ],
)
def test_a_loop_without_a_contract_may_assign_local_variables(quick, body, result, verdict):
    text = f"""#include <string.h>
    int total;
    int count(void) __CPROVER_assigns() __CPROVER_ensures(__CPROVER_return_value == {result})
    {{ int n = 0; {body} return n; }}
    void harness(void) {{ count(); }}"""
    check = ask(quick, text, *HARNESS, "--solver", "cbmc-growing")
    assert check["verdict"] == verdict, check
    assert ("not trusted" in check["reason"]) == (verdict == "unknown"), check


@pytest.mark.parametrize(
    "declared, last",
    [
        ("int last;", "last"),
        ("int last[2][2];", "last[1][1]"),
        ("struct { int a; } last;", "last.a"),
        ("int last, *p = &last;", "last"),
        ("int last[n];", "last[0]"),
    ],
)
def test_a_loop_contract_forgets_a_variable_that_only_its_loop_sets(quick, declared, last):
    text = f"""int f(int n) __CPROVER_requires(0 < n && n < 9) __CPROVER_assigns()
    __CPROVER_ensures(__CPROVER_return_value < 1)
    {{ {declared} for (int i = 0; i < n; i++) __CPROVER_loop_invariant(0 <= i && i <= n)
    {last} = i; return {last}; }}
    void harness(void) {{ int n; f(n); }}"""
    check = ask(quick, text, *HARNESS, "--solver", "cbmc")
    assert check["verdict"] == "false", check


@pytest.mark.parametrize(
    "declared, steps, verdict",
    [
        (
            "int n",
            "for (int i = 0; i < 3; i++) __CPROVER_loop_invariant(0 <= i) tick(1);",
            "unknown",
        ),
        ("int n", "three_ticks();", "unknown"),
        ("int n", "tick(1); tick(1); tick(1);", "false"),
        ("const int steps[2] = {0, 1}; int n = steps[0]", "three_ticks();", "true"),
    ],
)
def test_a_contract_does_not_hide_a_change_to_a_static_variable(quick, declared, steps, verdict):
    text = f"""int tick(int step) {{ static {declared}; return n = step ? n + 1 : 0; }}
    void three_ticks(void) __CPROVER_assigns() {{ tick(1); tick(1); tick(1); }}
    int f(void) __CPROVER_assigns() __CPROVER_ensures(__CPROVER_return_value < 4)
    {{ tick(0); {steps} return tick(1); }}
    void harness(void) {{ f(); }}"""
    check = ask(quick, text, *HARNESS, "--solver", "cbmc")
    assert check["verdict"] == verdict, check
    assert ("static local" in check["reason"]) == (verdict == "unknown")


@pytest.mark.parametrize(
    "before, clauses, body, verdict",
    [
        ("struct { const int a; int b; } k = {1, 0};", "", "return k.b;", "unknown"),
        ("struct { struct { const int a[1]; } i; int b; } k[1];", "", "return k->b;", "unknown"),
        ("const struct { const int a; int b; } k = {1, 0};", "", "return k.b;", "true"),
        ("struct { int a:3, b:3; } k;", "__CPROVER_assigns(k.a)", "return k.b = 0;", "unknown"),
        ("int k; void g(void) __CPROVER_assigns(k);", "", "g(); return 0;", "false"),
        (
            "int (*g(int i))[3] { while (i < 3) __CPROVER_loop_invariant(i == 9) i++; return 0; }",
            "",
            "g(0); return 0;",
            "false",
        ),
    ],
)
def test_a_contract_that_does_not_hold_is_never_proved(quick, before, clauses, body, verdict):
    text = f"""{before}
    int f(void) {clauses} __CPROVER_ensures(__CPROVER_return_value == 0) {{ {body} }}
    void harness(void) {{ f(); }}"""
    check = ask(quick, text, *HARNESS, "--solver", "cbmc")
    assert check["verdict"] == verdict, check
    assert ("not trusted" in check["reason"]) == (verdict == "unknown")


def test_a_quantifier_that_the_back_end_drops_gives_no_verdict(quick):
    text = """void f(int n)
    __CPROVER_requires(__CPROVER_forall { int k; (0 <= k && k < n) ==> k != 7 })
    __CPROVER_ensures(n < 8) {} void harness(void) { int n; f(n); }"""
    check = ask(quick, text, *HARNESS, "--solver", "cbmc")
    assert check["verdict"] == "unknown" and "drops a quantifier" in check["reason"], check


@pytest.mark.parametrize(
    "old, new, named",
    [
        ("fill(a, n); }", "fill(a, n); twice(1); } int twice(int x) { return 0; }", "only one"),
        ("fill(a, n); }", "twice(n); }", "no body"),
        ("fill(a, n); }", "(twice)(n); }", "no body"),
        ("fill(a, n); }", "(fill)(a, n); } int twice(int x) { return 0; }", "neither by name"),
        ("fill(a, n); }", "}", "reaches no contract"),
    ],
)
def test_a_harness_must_call_one_function_with_a_contract(quick, old, new, named):
    check = ask(quick, CONTRACTS.replace(old, new), *HARNESS)
    assert not check["runs"] and named in check["reason"]


def ask_for(daemon, target, claim, *flags):
    require("clang")
    words = ["clang", f"--target={target}", *flags, "-c", "p.c"]
    commands = [{"directory": ".", "file": "p.c", "arguments": words}]
    (daemon.folder / "compile_commands.json").write_text(json.dumps(commands))
    before = "enum colour { RED }; struct pair { char c; long long n; };"
    return ask(daemon, program(f"char c = 200; assert({claim});", "", before), "-p", daemon.folder)


@pytest.mark.parametrize("target, size", [("thumbv7em-none-eabi", 4), ("aarch64-none-elf", 8)])
def test_arm_has_its_own_sizes_and_an_unsigned_char(quick, target, size):
    sizes = f"sizeof(long) == {size} && sizeof(void *) == {size} && sizeof(struct pair) == 16"
    sizes += f" && sizeof(long double) == {2 * size}"
    assert ask_for(quick, target, f"c == 200 && {sizes}")["verdict"] == "true"
    assert ask_for(quick, target, "c < 0")["verdict"] == "false"
    assert ask_for(quick, target, r"'\377' < 0")["verdict"] == "unknown"


def test_big_endian_arm_is_refused(quick):
    with pytest.raises(RuntimeError, match="another target"):
        ask_for(quick, "aarch64_be-none-elf", "1")


def test_a_common_file_is_linked_into_each_program_and_reported_for_ci(quick, monkeypatch):
    require("cbmc")
    monkeypatch.chdir(quick.folder)
    (quick.folder / "half.c").write_text("int half(int n)\n{\n return 100 / n;\n}\n")
    names = {"good.c": "2", "a <b>.c": ANY, "broken.c": ")"}
    for name, argument in names.items():
        (quick.folder / name).write_text(program(f"half({argument});", "", "int half(int);"))
    reports = ["--sarif", "r.sarif", "--junit", "r.xml"]
    for _ in range(2):
        result = quick.run("verify", *names, "--with", "half.c", "--solver", "cbmc", *reports)
        assert result.status == 2 and "half.c:3: division by zero" in result.stdout
    (run,) = json.loads((quick.folder / "r.sarif").read_text())["runs"]
    places = {r["ruleId"]: r["locations"][0]["physicalLocation"] for r in run["results"]}
    assert places.keys() == {UNDEFINED, "error"}
    assert places[UNDEFINED] == {"artifactLocation": {"uri": "half.c"}, "region": {"startLine": 3}}
    (suite,) = ElementTree.parse(quick.folder / "r.xml").getroot()
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]
    kinds = {case.get("name"): case[0].tag for case in suite}
    assert kinds == {"good.c": "system-out", "a <b>.c": "failure", "broken.c": "error"}


@pytest.mark.parametrize(
    "option, text",
    [("--sarif", '{"lint": "eslint -f sarif"}'), ("--junit", "<phpunit><testsuites/></phpunit>")],
)
def test_a_report_replaces_no_other_file(quick, option, text):
    source, other, new = (quick.folder / name for name in ("p.c", "other", "new"))
    source.write_text(program(""))
    other.write_text(text)
    assert (quick.run("verify", source, option, other).status, other.read_text()) == (2, text)
    assert "same file" in quick.run("verify", source, option, new, "--test", new).stderr


def test_a_witness_in_yaml_gives_the_inputs_and_the_target(real):
    require("clang")
    witness = real.folder / "witness.yml"
    for body, kind in ("", "invariant_set"), (
        f"if ({ANY} == -5)\nreach_error();",
        "violation_sequence",
    ):
        verify(real, "cbmc", program(body), checking="unreach-call", options=["--witness", witness])
        (entry,) = json.loads(witness.read_text())
        assert entry["entry_type"] == kind
    first, last = (segment["segment"][0]["waypoint"] for segment in entry["content"])
    assert (first["constraint"]["value"], first["location"]["line"]) == (r"\result == -5", 5)
    assert (last["type"], last["location"]["line"]) == ("target", 6)


def test_a_callee_whose_contract_is_too_weak_can_be_inlined(quick):
    text = """int one(void) __CPROVER_ensures(__CPROVER_return_value > 0) { return 1; }
    int two(void) __CPROVER_ensures(__CPROVER_return_value == 2) { return 1 + (one() == 1); }
    void harness(void) { two(); }"""
    check = ask(quick, text, *HARNESS, "--solver", "cbmc")
    assert (check["verdict"], check["assumed_contracts"]) == ("false", ["one"])
    check = ask(quick, text, *HARNESS, "--solver", "cbmc", "--inline", "one")
    assert (check["verdict"], check["assumed_contracts"]) == ("true", [])


STARTS = {
    "variable": "pthread_t a, b; pthread_create(&a, 0, work, 0);"
    " if (pthread_create(&(b), 0, work, 0)) return 1; pthread_join(a, 0); pthread_join(b, 0);",
    "array": "pthread_t t[2]; for (int i = 0; i < 2; i++) pthread_create(&t[i], 0, work, 0);"
    " pthread_join(t[0], 0); pthread_join(t[1], 0);",
}


@pytest.mark.parametrize("name", STARTS)
@pytest.mark.parametrize(
    "old, new, verdict",
    [
        ("", "", "true"),
        ("[n++]", "[++n]", "false"),  # beyond the array, in the second thread
        ("pthread_mutex_lock(&m);", "pthread_mutex_lock(&m); *(int *)unused = 1;", "false"),
        ("pthread_join(", "(void)(", "false"),  # the assertion comes too early
    ],
)
def test_threads_with_local_ids_get_the_default_check(quick, name, old, new, verdict):
    text = f"""#include <assert.h>
    #include <pthread.h>
    int n, seen[2]; pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;
    void *work(void *unused) {{
        pthread_mutex_lock(&m); seen[n++] = 1; pthread_mutex_unlock(&m); return 0; }}
    int main(void) {{ {STARTS[name]} assert(n == 2); }}"""
    check = ask(quick, text.replace(old, new), "--solver", "cbmc-12")
    assert check["verdict"] == verdict, check["reason"]


def test_a_thread_id_that_is_stored_beyond_its_array_is_found(quick):
    text = """#include <pthread.h>
    void *work(void *unused) { return 0; }
    int main(void) { pthread_t t[2];
    for (int i = 0; i < 3; i++) pthread_create(&t[i], 0, work, 0); }"""
    assert ask(quick, text, "--solver", "cbmc-12")["verdict"] == "false"


@pytest.mark.parametrize(
    "work, verdicts",
    [
        ("a[1] = 1;", ["true"]),
        ("a[2] = 1;", ["false"]),
        ("malloc(1);", ["false", "unknown"]),
        ("void *(*get)(size_t) = malloc; get(1);", ["false", "unknown"]),
        ("void *p; posix_memalign(&p, 8, 8);", ["false", "unknown"]),
    ],
)
def test_threads_without_a_heap_need_no_check_for_leaks(quick, work, verdicts):
    text = f"""#include <pthread.h>
    #include <stdlib.h>
    int a[2]; void *work(void *unused) {{ {work} return 0; }}
    int main(void) {{ pthread_t t; pthread_create(&t, 0, work, 0); pthread_join(t, 0); }}"""
    check = ask(quick, text, "--property", "valid-memsafety", "--solver", "cbmc-12")
    assert check["verdict"] in verdicts, check["reason"]


HANDLES = {
    "null stream": ("false", "FILE *log = 0; fclose(log);"),
    "standard stream": ("true", 'FILE *log = stderr; fprintf(log, "%s %*d%%", "a", 1, 2);'),
    "all streams": ("true", "FILE *all = 0; fflush(all);"),
    "short lock": ("false", "pthread_mutex_t *m = malloc(sizeof m); pthread_mutex_init(m, 0);"),
    "whole lock": ("true", "pthread_mutex_t *m = malloc(sizeof *m); pthread_mutex_init(m, 0);"),
}


@pytest.mark.parametrize("tool", REFUTERS)
@pytest.mark.parametrize("name", HANDLES)
def test_the_streams_and_locks_that_the_library_gets_are_checked(quick, name, tool):
    verdict, body = HANDLES[name]
    check = verify(quick, tool, program(body, "pthread stdio stdlib"), checking=None)
    assert check["verdict"] == verdict, check["reason"]


def test_a_stub_in_another_file_may_take_any_stream(quick):
    stub = "#include <stdio.h>\nint fclose(FILE *stream) { return 0; }"
    text = program("fclose((FILE *)1);", "stdio")
    assert verify(quick, "cbmc", text, stub, checking=None, options=["--link"])["verdict"] == "true"
