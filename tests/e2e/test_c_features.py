"""Each feature of C, with a program that has it and one that does not."""

import tempfile
from pathlib import Path

import pytest
from conftest import Site

HEAD = """
int get(void); int getchar(void); int putchar(int); int open(const char *, int); int close(int);
void *malloc(unsigned long); int pthread_create(void *, int, void *(*)(void *), void *);
struct plain { int a; }; struct holder { int *p; }; struct list { struct list *next; };
struct tree { struct tree *left, *right; };
"""


@pytest.fixture(scope="module")
def features_of():
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder), {}) as daemon:

        def features(program, model="LP64"):
            options = ["--json", "--data-model", model]
            result = daemon.run("features", "-", *options, stdin=program.encode())
            assert result.status == 0, result.stderr
            return result.lines[0]["features"]

        yield features


def whole(text):
    """What stands before @@ goes outside main, which has no result to count as a variable."""
    before, _, body = text.rpartition(" @@ ")
    return f"{HEAD}{before} void main() {{ {body} }}"


ROLES = {
    "array_index": ("int a[9], i = get(); a[i] = 1;", "int a[9], i = get(); a[1] = i;"),
    "array_size": ("int n = get(); malloc(n * sizeof(int));", "int n = get(); malloc(n + 1);"),
    "bitvector": ("int x = get(); x & 3;", "int x = get(); x && 3;"),
    "bool": ("int x = get() < 3, y = !x; y == x;", "int x = get() < 3, y = x; x + 1;"),
    "branch_cond": ("int x = get(); if (!x || get());", "int x = get(); if (x > 2);"),
    "char": ("int x = 'a';", "int x = 97;"),
    "const_assign": ("int x = 3 * 4, y = x; y = get();", "int x = 3, y = x; x++;"),
    "counter": ("int x = 0; x = x + 2; x--;", "int x = 0; x += x;"),
    "file_descr": ('int x = open("a", 0);', "int x = get();"),
    "input": ("int x = get();", "int x = 1;"),
    "linear": ("int x = 1, y = 2 * x - 3; x += y;", "int x = 1, y = 2 * x; x = y * y;"),
    "loop_bound": ("int n = 9; for (int i = 0; i < n; i++);", "int n = 9; while (get() < n);"),
    "loop_iterator": (
        "int i = 0; for (;;) { i *= 2; if (i > 9) break; }",
        "int i = 0; while (get()) { i++; if (i > 9) get(); }",
    ),
    "mode": ("int x = 1; x = 2; if (x == 2);", "int x = 1; x = 2; if (x < 2);"),
    "offset": ("int *p, x = get(); p + x;", "int *p, x = get(); *p + x;"),
    "synt_const": ("int x, y = x;", "int x, y = x; x = 1;"),
    "used_in_arithm": ("int x = get(); x < 3;", "int x = get(); x == 3;"),
    "thread_descr": ("long t; pthread_create(&t, 0, 0, 0);", "long t; close(t);"),
    "scalar_int": ("char x;", "float x;"),
    "scalar_float": ("double x;", "int x;"),
    "ptr": ("void *p;", "int a[3];"),
    "ptr_scalar": ("float *p;", "struct plain *p;"),
    "ptr_struct": ("struct plain *p;", "struct plain s; int *p;"),
    "ptr_struct_ptr": ("struct holder *p;", "struct plain *p;"),
    "ptr_struct_rec": ("struct list *p;", "struct holder *p;"),
    "ptr_compl_struct": ("struct tree *p;", "struct list *p;"),
    "heap_ptr": ("int *p = malloc(4);", "int x, *p = &x;"),
}

OTHERS = {
    "loops_terminating": (
        "int i = 0; l: if (i < 9) { i += 2; goto l; }",
        "int i = 0; while (i < 9) if (get()) i++;",
    ),
    "loops_bounded": (
        "for (struct list *p = malloc(8); p; p = p->next);",
        "while (get()) for (int i = 0; i < 9; i++);",
    ),
    "loops_simple": ("int i = 0; while (i < 9) i--;", "int i = 1; while (i < 9) i *= 2;"),
    "loops_hard": ("while (get());", "char s[9]; for (int i = 0; s[i]; i++); do; while (0);"),
    "function_pointer_calls": ("pthread_create(0, 0, 0, main);", "void (*f)() = main; f();"),
    "function_pointer_arguments": ("void f(); @@ f(1, f);", "void f(); @@ f(1, get());"),
    "recursive_calls": ("void f() { f(); } @@ f();", "void main(); void f() { main(); } @@ f();"),
    "recursion": ("void main(); void f() { main(); } @@ f();", "void f() { f(); } @@ get();"),
    "constant_loops": ("int i = 9; while (i--);", "int i = get(); while (i--);"),
    "endless_loops": ("for (;;) get();", "for (;;) if (get()) break;"),
    "idle_loops": ("int x; for (;;) { do {} while (x); x++; }", "int x; while (x) x++;"),
    "gotos": ("goto l; l:;", "l:;"),
    "indirect_calls": ("int (*f)(void) = get; f();", "get();"),
    "pointer_writes": (
        "void f(int a[]) { a[0] = 1; } @@ f(0);",
        "struct { int a[2][2]; } s; int *p; s.a[0][1] = *p;",
    ),
    "library_pointer_calls": ("char s[2]; open(s, 0);", 'open("a", 0);'),
    "heap_calls": ("malloc(1);", "void f() { malloc(1); } @@ get();"),
    "thread_starts": ("pthread_create(0, 0, 0, 0);", "get();"),
    "float_operations": ("int x = get() * 0.5;", "int x = get() / 2;"),
    "nonlinear_operations": ("int x = get(); x *= x;", "int x = get(); x = 3 * x / 2;"),
    "union_accesses": ("union { int a; } u; u.a;", "struct plain s; s.a;"),
    "variable_arrays": ("int a[get()];", "int a[2];"),
}

PAIRS = {**{f"role_{name}": pair for name, pair in ROLES.items()}, **OTHERS}


@pytest.mark.parametrize("name", PAIRS)
def test_one_program_has_it_and_one_does_not(features_of, name):
    having, lacking = (features_of(whole(text))[name] for text in PAIRS[name])
    assert having > 0 and lacking == 0


def test_every_role_is_tested(features_of):
    roles = {name for name in features_of(whole("")) if name.startswith("role_")}
    assert roles == {f"role_{name}" for name in ROLES} and len(roles) == 27


def test_a_role_spreads_through_parameters_and_results(features_of):
    features = features_of(whole("int f(int a) { return a; } @@ int x = f(get()), y = 1;"))
    assert features["role_input"] == 3 / 4


@pytest.mark.parametrize(
    "body, blocks, in_degree",
    [
        ("get();", 3, 1),
        ("if (get() && get()) get(); get();", 6, 3),
        ("switch (get()) { case 1: get(); case 2: get(); break; case 3: get(); } get();", 7, 3),
        ("return; if (get()) get();", 3, 1),
    ],
)
def test_blocks_and_in_degree(features_of, body, blocks, in_degree):
    features = features_of(whole(body))
    assert (features["basic_blocks"], features["max_in_degree"]) == (blocks, in_degree)


@pytest.mark.parametrize(
    "head, trips",
    [("i = 2; i <= 11; i += 3", 4), ("; i < 7;", 7), ("; ; i++", 0), ("i = 1; 10 > i;", 9)],
)
def test_trips_are_counted_whichever_parts_a_for_has(features_of, head, trips):
    step = "i++" if head.endswith(";") else ""
    assert features_of(whole(f"int i = 0; for ({head}) {step};"))["max_trip_count"] == trips


def test_lis_test_vector(features_of):
    features = features_of("int main(){int s; for(int i=0;i<5;i++){s=i;} return 0;}")
    kinds = "ForStmt WhileStmt IfStmt SwitchStmt DoStmt LabelStmt DeclStmt VarDecl FunctionDecl"
    kinds += " CallExpr ImplicitCastExpr DeclRefExpr"
    assert [features[kind] for kind in kinds.split()] == [1, 0, 0, 0, 0, 0, 2, 2, 1, 0, 2, 4]


def test_the_data_model_decides_the_layout(features_of):
    program = "struct s { int a; long long b; }; int main() { return sizeof(struct s); }"
    assert features_of(program, "ILP32")["misaligned_records"] > 0
    assert features_of(program, "LP64")["misaligned_records"] == 0


def test_names_strings_and_comments_are_no_features(features_of):
    program = 'void f(char *s); int main() {{ /* {0} */ int {0} = 1; f("{0}"); }}'
    assert features_of(program.format("safe")) == features_of(program.format("very_unsafe"))
