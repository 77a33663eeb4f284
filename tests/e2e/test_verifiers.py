"""The real C verifiers, one at a time, under the profiles that come with vsel."""

import re
import shutil
from xml.etree import ElementTree

import pytest

SOLVERS = {"esbmc": "esbmc-kind", "cbmc": "cbmc-12", "eva": "eva"}
REFUTERS = ["esbmc", "cbmc"]
MEMORY, OVERFLOW, RACE = "valid-memsafety", "no-overflow", "no-data-race"
DECLARATIONS = "int __VERIFIER_nondet_int(void); void reach_error(void);\n"
ANY = "__VERIFIER_nondet_int()"
START = "pthread_t id; pthread_create(&id, 0, work, 0);"


def program(body, headers="", before=""):
    """The body of main is on the last line but one."""
    includes = "".join(f"#include <{name}.h>\n" for name in ["assert", *headers.split()])
    parameters = "int argc, char **argv" if "argc" in body else "void"
    return f"{includes}{DECLARATIONS}{before}\nint main({parameters}) {{\n{body}\n}}\n"


def threaded(work, body, before=""):
    worker = f"{before} void *work(void *arg) {{ {work} return 0; }}"
    return program(body, "pthread string", worker)


def require(tool):
    if not shutil.which("frama-c" if tool == "eva" else tool):
        pytest.skip(f"{tool} is not installed")


def verify(daemon, tool, *texts, checking="assertions", options=()):
    require(tool)
    paths = [daemon.folder / f"p{number}.c" for number in range(len(texts))]
    for path, text in zip(paths, texts):
        path.write_text(text)
    special = {("esbmc", "termination"): "esbmc", ("esbmc", RACE): "esbmc-incr"}
    solver = special.get((tool, checking), SOLVERS[tool])
    options = [*options, "--property", checking] if checking else options
    (check,) = daemon.ask("verify", *paths, "--solver", solver, "--timeout", 60, *options)
    return check


BOUNDED = f"int n = {ANY}; if (n < 0 || n > 3) exit(1);"
# For each property: its verifiers, a true program and a false one.
ORDINARY = {
    "assertions": (
        SOLVERS,
        program(f"{BOUNDED} assert(n < 4);", "stdlib"),
        program(f"{BOUNDED} assert(n < 3);", "stdlib"),
    ),
    "unreach-call": (
        SOLVERS,
        program(f"{BOUNDED} assert(n); if (n == 0) reach_error();", "stdlib"),
        program(f"{BOUNDED} assert(n); if (n == 1) reach_error();", "stdlib"),
    ),
    OVERFLOW: (
        SOLVERS,
        program(f"{BOUNDED} return n + 2147483644;", "stdlib"),
        program(f"{BOUNDED} return n + 2147483645;", "stdlib"),
    ),
    MEMORY: (
        SOLVERS,
        program(f"{BOUNDED} int cells[4]; cells[n] = 1;", "stdlib"),
        program(f"{BOUNDED} int cells[3]; cells[n] = 1;", "stdlib"),
    ),
    "termination": (REFUTERS, program("for (int i = 0; i < 3; i++) argc ^= i;"), None),
    RACE: (
        ["esbmc"],
        threaded("count = 1;", f"count = 2; {START}", "int count;"),
        threaded("count = 1;", f"{START} count = 2;", "int count;"),
    ),
}


@pytest.mark.parametrize(
    "tool, checking", [(tool, name) for name, (tools, *_) in ORDINARY.items() for tool in tools]
)
def test_ordinary_programs_are_decided(real, tool, checking):
    _, safe, unsafe = ORDINARY[checking]
    check = verify(real, tool, safe, checking=checking)
    if (tool, checking) == ("esbmc", "termination") and not check["runs"]:
        assert "esbmc lacks checks_termination" in check["reason"]
        return
    assert check["verdict"] == "true", check["reason"]
    if not unsafe:
        return
    check = verify(real, tool, unsafe, checking=checking)
    assert check["verdict"] == ("false" if tool in REFUTERS else "unknown")
    if tool in REFUTERS:
        body = unsafe.count("\n") - 1
        # A race is at either of its accesses.
        assert check["violated_line"] in ([body, body - 2] if checking == RACE else [body])


@pytest.mark.parametrize("tool", SOLVERS)
def test_linked_files_keep_their_static_functions_apart(real, tool):
    first = program(
        "assert(own() + other() == 3);", "", "static int own() { return 1; } int other();"
    )
    second = "static int own() { return 2; } int other() { return own(); }"
    assert verify(real, tool, first, second, options=["--link"])["verdict"] == "true"


@pytest.mark.parametrize("tool", SOLVERS)
def test_another_function_can_be_the_entry(real, tool):
    text = program("assert(0);", "", "void low(unsigned n) { unsigned m = n & 3; assert(m < 4); }")
    assert verify(real, tool, text, options=["--function", "low"])["verdict"] == "true"


@pytest.mark.parametrize("tool", SOLVERS)
def test_a_bodiless_function_is_named_unless_it_is_harmless(real, tool):
    text = program("int n = 1; notify(n); assert(n == 1);", "", "int notify(int);")
    check = verify(real, tool, text)
    assert check["verdict"] == "unknown"
    assert "no body and no model for notify" in check["reason"]
    assert verify(real, tool, text, options=["--assume-harmless", "notify"])["verdict"] == "true"


@pytest.mark.parametrize("tool", REFUTERS)
def test_a_counterexample_has_a_witness(real, tool):
    witness = real.folder / "witness.graphml"
    check = verify(real, tool, ORDINARY["assertions"][2], options=["--witness", witness])
    assert check["verdict"] == "false"
    data = {d.get("key"): d.text for d in ElementTree.parse(witness).findall(".//{*}data")}
    assert data["witness-type"] == "violation_witness"


@pytest.mark.parametrize("tool", REFUTERS)
def test_a_tidy_use_of_the_heap_is_proved(real, tool):
    text = program("int *p = malloc(sizeof *p); *p = 1; free(p);", "stdlib")
    assert verify(real, tool, text, checking=MEMORY)["verdict"] == "true"


def test_esbmc_finds_a_leak(real):
    text = program("int *p = malloc(sizeof *p); p = 0;", "stdlib")
    assert verify(real, "esbmc", text, checking=MEMORY)["verdict"] == "false"


def test_eva_needs_no_body_for_rand(real):
    text = program("int n = rand() % 6; assert(n < 6);", "stdlib")
    assert verify(real, "eva", text)["verdict"] == "true"


@pytest.mark.parametrize("tool", REFUTERS)
def test_a_remainder_can_overflow(real, tool):
    assert verify(real, tool, FAULTS["remainder"][3], checking=OVERFLOW)["verdict"] == "false"


def library(tools, right, body, headers, before=""):
    return tools, "assertions", right, program(body, headers, before)


def memory(tools, right, body, before=""):
    return tools, MEMORY, right, program(body, "alloca stdio stdlib string", before)


BOTH, ALL = "esbmc cbmc", "esbmc cbmc eva"
# The verifiers that get it wrong, the property, the right verdict and the program.
FAULTS = {
    "sprintf": library("esbmc", False, 'char s[4] = ""; sprintf(s, "x"); assert(!*s);', "stdio"),
    "snprintf": library(BOTH, True, 'char s[4] = ""; snprintf(s, 4, "x"); assert(*s);', "stdio"),
    "sscanf": library(BOTH, True, 'int n; sscanf("7", "%d", &n); assert(n == 7);', "stdio"),
    "getchar": library("esbmc", True, "assert(getchar() < 256);", "stdio"),
    "fopen": library("esbmc", False, 'assert(fopen("absent", "r"));', "stdio"),
    "strtol": library("esbmc", True, 'assert(strtol("z", 0, 36) == 35);', "stdlib"),
    "strncmp": library("esbmc", True, 'assert(!strncmp("a", "b", 0));', "string"),
    "atexit": library("esbmc", False, "atexit(last);", "stdlib", "void last(void) { assert(0); }"),
    "sin": library("cbmc", True, "double x = 1; assert(sin(x) > 0.5);", "math"),
    "pow": library("cbmc", True, "double x = 2; assert(pow(x, 10) == 1024);", "math"),
    "fmod": library(BOTH, True, "double x = 1e18; assert(fmod(x, 7) == 1);", "math"),
    "va_arg": library(
        "esbmc",
        True,
        "assert(first(0, 5) == 5);",
        "stdarg",
        "int next(va_list rest) { return va_arg(rest, int); }"
        "int first(int n, ...) { va_list rest; va_start(rest, n); return next(rest); }",
    ),
    "exp": library(BOTH, True, "double x = 1; assert(exp(x) == 0x1.5bf0a8b145769p+1);", "math"),
    "fma": library("cbmc", True, "double x = 1 + 0x1p-30; assert(fma(x, x, -x * x));", "math"),
    "long double": library(BOTH, False, "long double x = 1; assert(x + 0x1p-70L != x);", ""),
    "printed count": library(BOTH, False, 'int n = 0; printf("a%n", &n); assert(!n);', "stdio"),
    "scaling": library("esbmc", False, "int n = 2; n *= 1.5; assert(n == 2);", ""),
    "case range": library("esbmc", False, "switch (2) { case 1 ... 3: assert(0); }", ""),
    "array size": library("esbmc", True, "int n = 1, a[n]; n++; assert(sizeof a == 4);", ""),
    "index range": library("cbmc", False, "int a[3] = {[0 ... 2] = 1}; assert(!a[1]);", ""),
    "generic": library("cbmc", True, "assert(_Generic(1L, long: 1, long long: 0));", ""),
    "float selection": library(
        ALL, False, "_Float32 x = 0; assert(_Generic(x, float: 1, default: 0));", "stdlib"
    ),
    "enum": library("cbmc", False, "enum { A } e = A; assert(e - 1 < 0);", ""),
    "pointer difference": ("cbmc", OVERFLOW, True, program("int a[2], *p = a + 1; return a - p;")),
    "narrow addition": ("esbmc", OVERFLOW, True, program("char n = 127; n += 1;")),
    "narrow increment": (BOTH, OVERFLOW, True, program(f"short n = {ANY}; n++;")),
    "atomic addition": (
        BOTH,
        OVERFLOW,
        True,
        program("int n = 2147483647; __sync_fetch_and_add(&n, 1);"),
    ),
    "abs": ("esbmc", OVERFLOW, False, program(f"return abs({ANY});", "stdlib")),
    "remainder": ("eva", OVERFLOW, False, program(f"int n = {ANY}, d = -1; return n % d;")),
    "atomic increment": (BOTH, OVERFLOW, True, program("_Atomic int n = 2147483647; n++;")),
    "remainder by default": ("eva", None, False, program(f"return {ANY} % -1;")),
    "written literal": memory(BOTH, False, 'char *s = "a"; *s = 0;'),
    "written constant": memory(BOTH, False, "*(int *)&n = 0;", "const int n = 1;"),
    "cleared literal": memory(BOTH, False, 'memset((char *)"ab", 0, 1);'),
    "literal cleared through a pointer": memory(
        BOTH, False, '__typeof__(memset) *clear = memset; clear((char *)"ab", 0, 1);'
    ),
    "puts through a pointer": memory(
        BOTH, False, "__typeof__(puts) *put = puts; put(s);", "char s[1] = {65};"
    ),
    "freed literal": memory("esbmc", False, 'free("a");'),
    "scaled out of range": (BOTH, None, False, program("int n = 1; n *= 1e30;")),
    "assigned literal": memory(BOTH, False, '"ab"[0] = 0;'),
    "found in a literal": memory(BOTH, False, '*strchr("ab", 97) = 0;'),
    "constant through a number": memory(BOTH, False, "*(int *)(long)&n = 0;", "const int n = 1;"),
    "constant through a union": memory(
        BOTH, False, "union { const int *a; int *b; } u = {&n}; *u.b = 0;", "const int n = 1;"
    ),
    "constant through two pointers": memory(
        BOTH, False, "const int *p = &n; **(int **)&p = 0;", "const int n = 1;"
    ),
    "number for a string": memory(ALL, False, 'printf("%d %s", "a", 1);'),
    "getenv overrun": memory(BOTH, False, "getenv(s);", "char s[1] = {65};"),
    "argv": memory(BOTH, True, "return argc > 1 ? argv[1][0] : 0;"),
    "scanf overrun": memory(ALL, False, 'char s[2]; scanf("%s", s);'),
    "sprintf overrun": memory("esbmc eva", False, 'char s[2]; sprintf(s, "%d", 1000);'),
    "printf overrun": memory(ALL, False, 'char s[1] = {65}; printf("%s", s);'),
    "puts overrun": memory(BOTH, False, "puts(s);", "char s[1] = {65};"),
    "alloca": memory("esbmc", False, "*cell() = 1;", "int *cell(void) { return alloca(4); }"),
    "leak before abort": memory(BOTH, False, "void *p = malloc(4); p = 0; abort();"),
    "leak through a pointer": memory(
        "cbmc eva", False, "void *(*get)(size_t) = malloc; get(4); exit(0);"
    ),
    "aligned leak": memory("cbmc", False, "void *p; posix_memalign(&p, 8, 8); p = 0; exit(0);"),
    "thread through a pointer": (
        "esbmc",
        "assertions",
        False,
        threaded(
            "n++;",
            "pthread_t id; __typeof__(pthread_create) *start = pthread_create;"
            " start(&id, 0, work, 0); n++; pthread_join(id, 0); assert(n == 2);",
            "int n;",
        ),
    ),
    "leak before a loop": memory("cbmc", False, "void *p = malloc(4); p = 0; for (;;);"),
    "held at exit": memory("esbmc", True, "void *p = malloc(4); exit(0);"),
    "held by calloc": memory(
        "esbmc", True, "rows = calloc(2, sizeof *rows); rows[1] = malloc(4);", "int **rows;"
    ),
    "realloc": memory("esbmc", True, "int *p = malloc(4), *q = realloc(p, 8); free(q ? q : p);"),
    "realloc of nothing": memory("esbmc", True, "int *p = realloc(0, 8); p[1] = 1; free(p);"),
    "after realloc": (
        "esbmc",
        None,
        False,
        program("int *p = calloc(1, 4), *q = realloc(p, 8); return *p;", "stdlib"),
    ),
    "memcmp": (
        BOTH,
        None,
        False,
        program("char a[4] = {1}, b[8] = {2}; return memcmp(a, b, 8);", "string"),
    ),
    "variable rows": memory(
        "esbmc",
        True,
        "int m[2][2] = {0}; last(2, m);",
        "int last(int n, int m[n][n]) { return m[1][1]; }",
    ),
    "free of a variable": ("eva", None, False, program("int n; free(&n);", "stdlib")),
    "widened product": ("esbmc", None, False, program("unsigned short n = 65535; n *= n;")),
    "deadlock": (
        BOTH,
        "termination",
        False,
        threaded("", "pthread_mutex_lock(&m); pthread_mutex_lock(&m);", "pthread_mutex_t m;"),
    ),
    "lost update": (
        "esbmc",
        "assertions",
        False,
        threaded("n++;", f"{START} n++; pthread_join(id, 0); assert(n == 2);", "int n;"),
    ),
    "thread's result": (
        "cbmc",
        "assertions",
        True,
        threaded("return (void *)1;", f"void *r = 0; {START} pthread_join(id, &r); assert(r);"),
    ),
    "atomic update": (
        "cbmc",
        "assertions",
        True,
        threaded("n++;", f"{START} n++; pthread_join(id, 0); assert(n == 2);", "_Atomic int n;"),
    ),
    "atomic race": ("esbmc", RACE, True, threaded("n++;", f"{START} n++;", "_Atomic int n;")),
    "race on a local": (
        "esbmc",
        RACE,
        False,
        threaded(
            "*(int *)arg = 1;",
            "int n; pthread_t id; pthread_create(&id, 0, work, &n); n = 2; pthread_join(id, 0);",
        ),
    ),
    "race on a struct": (
        "esbmc",
        RACE,
        False,
        threaded("p = q;", f"{START} p.y = 2;", "struct { int x, y; } p, q;"),
    ),
    "race with memset": (
        "esbmc",
        RACE,
        False,
        threaded("memset(&n, 1, sizeof n);", f"{START} n = 2;", "int n;"),
    ),
}

# Where the profile's flags and patterns do the work of a rule: the failure that is passed over.
NO_VIOLATION = {
    ("cbmc", "narrow increment"): "overflow.*short",
    ("cbmc", "leak before a loop"): "no violation within",
}


@pytest.mark.parametrize(
    "tool, fault", [(tool, name) for name, (tools, *_) in FAULTS.items() for tool in tools.split()]
)
def test_a_known_fault_gives_no_wrong_verdict(real, tool, fault):
    _, checking, right, text = FAULTS[fault]
    check = verify(real, tool, text, checking=checking)
    # Either the verifier has been mended, or a rule has caught it.
    if check["verdict"] != ("true" if right else "false"):
        assert check["verdict"] == "unknown"
        caught = NO_VIOLATION.get((tool, fault), r"\(not trusted: |: not run \(| lacks ")
        assert re.search(caught, check["reason"]), check["reason"]
    assert {run["status"] for run in check["runs"]} <= {"true", "false", "unknown"}


ATOMIC = """atomic_int n; _Atomic(char) c = 0; atomic_flag f = ATOMIC_FLAG_INIT; int old = 1;
atomic_init(&n, 2147483647); assert(atomic_fetch_add(&n, 1) > 0 && atomic_load(&n) < 0);
assert(!atomic_compare_exchange_weak(&n, &old, 5) && atomic_compare_exchange_strong(&n, &old, 5));
assert(!atomic_flag_test_and_set(&f) && !atomic_exchange(&c, 1) && c && n == 5);"""
HEADERS = "ctype errno inttypes limits math pthread signal stdio stdlib string time unistd wchar"
SAFE = {
    "atomics": program(ATOMIC, "stdatomic"),
    "headers": program("assert(__GNUC__ > 4);", HEADERS),
    "barrier": program('int n = 1; __asm__ volatile("" ::: "memory"); assert(n);'),
    "own function": program("assert(fmod(1) == 2);", "", "int fmod(int n) { return n + 1; }"),
    "assumption": program(f'int n = {ANY}; __CPROVER_assume(n > 1); __ESBMC_assert(n, "n");'),
    "abrupt end": program(f"__CPROVER_assume({ANY}); assert(1); abort();", "stdlib"),
    "mode": program("assert(sizeof(t) == 1);", "", "typedef int t __attribute__((mode(__QI__)));"),
    "unreachable": program(f"if (({ANY} & 1) > 1) __builtin_unreachable();"),
    "parameter's address": program("assert(f(1));", "", "int f(const int n) { return *&n; }"),
    "leak": program("char *p = malloc(2); p[1] = 0;", "stdlib"),
}


def verify_by_default(daemon, tool, text):
    return verify(daemon, tool, text, checking=None)


@pytest.mark.parametrize("tool", SOLVERS)
@pytest.mark.parametrize("name", SAFE)
def test_a_safe_program_is_proved_by_default(real, tool, name):
    check = verify_by_default(real, tool, SAFE[name])
    assert (check["verdict"], check["vacuous"]) == ("true", False), check["reason"]


@pytest.mark.parametrize("tool", SOLVERS)
@pytest.mark.parametrize(
    "body, named",
    [
        ("int a[2]; a[n] = 0;", "bound"),
        ("int x; if (n) x = 1; return x;", "uninitialised|violation"),
        ("int a[n & 1];", "length|violation|bounds"),
        ("return 7 / n;", "by zero"),
        ("return n + 1;", "overflow"),
        ("return 1 << n;", "sh(ift|l)"),
    ],
)
def test_undefined_behaviour_fails_the_default_check(real, tool, body, named):
    check = verify_by_default(real, tool, program(f"int n = {ANY}; {body}"))
    assert check["verdict"] == ("false" if tool in REFUTERS else "unknown")
    assert re.search(named, check["fault"] or check["reason"])


@pytest.mark.parametrize("tool", SOLVERS)
@pytest.mark.parametrize(
    "body",
    [
        "assert(n < 8); __VERIFIER_assume(n > 1 && n < 1); reach_error(); return 0;",
        "if (n) return 0; __CPROVER_assume(n); assert(0);",
    ],
)
def test_a_vacuous_proof_says_so(real, tool, body):
    text = program(f"int n = {ANY} & 7; {body}")
    check = verify_by_default(real, tool, text)
    assert (check["verdict"], check["vacuous"]) == ("true", True)
    assert "the proof is vacuous" in real.run("verify", real.folder / "p0.c").stdout


@pytest.mark.parametrize("tool", REFUTERS)
def test_neither_the_name_nor_the_folder_of_a_file_matters(real, tool):
    text = program(f'assert(*__FILE__); __CPROVER_assert({ANY}, "any");')
    require(tool)
    for folder, cached in (('a"b\\c\nd', False), ("plain", True)):
        path = real.folder / folder / "p.c"
        path.parent.mkdir()
        path.write_text(text)
        (check,) = real.ask("verify", path, "--solver", SOLVERS[tool])
        assert (check["verdict"], check["cached"]) == ("false", cached)
        assert check["violated_file"] == str(path) and str(path) in check["output"]


@pytest.mark.parametrize("tool", REFUTERS)
@pytest.mark.parametrize(
    "claim",
    ["__builtin_unreachable()", '__CPROVER_precondition(0, "")', '__CPROVER_postcondition(0, "")'],
)
def test_other_kinds_of_claim_fail_the_default_check(real, tool, claim):
    text = program(f"if ({ANY}) {claim};")
    assert verify_by_default(real, tool, text)["verdict"] == "false"


def test_variants_that_end_alike_give_one_reason(real):
    require("cbmc")
    path = real.folder / "p.c"
    path.write_text(program("assert(missing());", "", "int missing(void);"))
    (check,) = real.ask("verify", path, "--timeout", 60)
    assert sum(run["solver"].startswith("cbmc") for run in check["runs"]) > 1
    assert len(re.findall(r"cbmc\S*: unknown", check["reason"])) == 1


@pytest.mark.parametrize("tool", REFUTERS)
def test_a_cached_counterexample_names_todays_lines(real, tool):
    require(tool)
    path = real.folder / "moved.c"
    twice = "int twice(int x) {\n int y = x + x;\n return y;\n}\n"
    main = "int nondet_int(void);\nint main(void) {\n assert(twice(nondet_int() % 9) != 6);\n}\n"

    def verify(text, *options):
        path.write_text("#include <assert.h>\n" + text)
        (check,) = real.ask("verify", path, "--solver", SOLVERS[tool], *options)
        return check

    def lines_in(check):
        return re.findall(r"(?m)(?:line |\.c:|^  (?=\d+:))(\d+)", check["output"])

    assert verify(twice + main)["violated_line"] == 8
    edited = "/* new */\n" + twice + "int idle(void) {\n assert(0);\n return 1;\n}\n" + main
    cached, afresh = verify(edited), verify(edited, "--no-cache")
    assert (cached["cached"], cached["violated_line"]) == (True, 13)
    assert lines_in(cached) == lines_in(afresh) != []
    assert verify(edited.replace("x + x", "x * 4"))["verdict"] == "true"


@pytest.mark.parametrize("place", ["LINE", "COLUMN"])
def test_a_program_that_asks_for_its_place_is_not_found_elsewhere(real, place):
    require("esbmc")
    path = real.folder / "place.c"

    def is_reused(gap):
        path.write_text(f"int main(void) {{ {gap} return __builtin_{place}(); }}")
        (check,) = real.ask("verify", path, "--solver", SOLVERS["esbmc"])
        return check["cached"]

    assert [is_reused(gap) for gap in ("", "", "\n")] == [False, True, False]
