"""C tasks through the daemon, with scripted verifiers."""

import json
import signal
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import CHECK, state_of, statuses, wait_until

SCRIPTED = Path(__file__).with_name("scripted_verifier.py")
PROGRAM = b"#include <assert.h>\nint main() { int x = 1; assert(x); }"
VERIFIER = {
    "properties": [
        {"name": ["assertions", "unreach-call"]},
        {"name": "no-overflow", "flags": "overflowing", "violation": "overflow"},
    ],
    "code": {"violation": "VIOLATE({mark})", "stop": "STOP"},
    "output": {
        "verdict": "^verdict: .*",
        "proof": "true",
        "refutation": "false",
        "refutation_exit": 1,
        "failure": "^failed.*",
        "trace": r"\A",
        "place": r"at (\S+):(\d+)",
        "witness_file": "witness",
    },
}
UNSOUND = {"unsound": [{"verdicts": ["true", "false"], "why": "it guesses"}]}


@pytest.fixture
def lab(site):
    """As `site`, with verifiers in place of solvers."""

    def make(verifiers, solvers=None, settings="", cores=2, **profiles):
        daemon = site(solvers or {}, cores, settings)
        for rank, (name, behaviours) in enumerate(verifiers.items()):
            command = [sys.executable, "-IS", str(SCRIPTED), str(daemon.folder), name]
            daemon.add(
                name,
                "",
                command=command + behaviours.split(),
                **{"shares": {"*": 100 - rank}, "verifier": VERIFIER, **profiles.get(name, {})},
            )
        daemon.stop()
        daemon.start()
        return daemon

    return make


def verify(daemon, *options, program=PROGRAM):
    (check,) = daemon.run("verify", daemon.write("p.c", program), "--json", *options).lines
    return check


def test_a_proof_counts_only_with_the_exit_status_that_its_profile_names(lab):
    other = {"verifier": {**VERIFIER, "output": {**VERIFIER["output"], "proof_exit": 20}}}
    daemon = lab({"a": "true", "b": "true"}, b=other)
    assert [verify(daemon, "--solver", name)["verdict"] for name in "ab"] == ["true", "unknown"]


def test_false_comes_with_its_line_counterexample_and_witness(lab):
    daemon = lab({"a": "false"})
    result = daemon.run("verify", daemon.write("a&b.c", PROGRAM), "--witness", daemon.folder / "w")
    assert result.status == 10
    assert "p.c:3: an assertion is violated here\nx = 42\n" in result.stdout
    data = {d.get("key"): d.text for d in ElementTree.parse(daemon.folder / "w").iter("data")}
    assert data["programfile"] == str(daemon.folder / "a&b.c")
    assert (data["witness-type"], data["architecture"]) == ("violation_witness", "64bit")


@pytest.mark.parametrize("linked", [False, True])
def test_a_witness_is_never_fetched_through_a_link(site, folder, linked):
    (folder / "other").mkdir()
    (folder / "other" / "witness").write_text("<graphml><graph><data key='x'/></graph></graphml>")
    daemon = site({})
    make = f"{'ln -s' if linked else 'cp -r'} {folder}/other out; echo verdict: true"
    verifier = {**VERIFIER, "output": {**VERIFIER["output"], "witness_file": "out/witness"}}
    version = {"flags": ["-c", "echo 1"], "pattern": "(1)"}
    daemon.add("a", "", command=["sh", "-c", make], verifier=verifier, version=version)
    daemon.stop()
    daemon.start()
    assert verify(daemon, "--witness", folder / "w")["verdict"] == "true"
    assert (folder / "w").exists() != linked


def test_the_race_goes_on_past_an_unknown_and_a_crash(lab):
    daemon = lab({"a": "unknown", "b": "crash", "c": "hang", "d": "true"})
    check = verify(daemon, "--cores", 1)
    assert (check["verdict"], check["solver"]) == ("true", "d")
    assert daemon.ask("history")[0]["logic"] == "assertions"


def test_an_unsound_verdict_counts_only_once_a_sound_one_confirms_it(lab):
    guess = {"unsound": [{"verdicts": "true", "why": "it guesses"}]}
    check = verify(lab({"a": "true", "b": "true"}, a=guess, b=guess))
    assert check["verdict"] == "unknown" and "not trusted: it guesses" in check["reason"]
    assert verify(lab({"a": "true", "b": "false"}, a=guess))["verdict"] == "false"


def test_a_verifier_that_could_never_count_is_not_run(lab):
    check = verify(lab({"a": "true"}, a=UNSOUND))
    assert (check["reason"], check["runs"]) == ("a: not run (it guesses)", [])


@pytest.mark.parametrize("other, verdict", [("true", "true"), ("false", "conflict")])
def test_cross_check(lab, other, verdict):
    assert verify(lab({"a": "true", "b": other}), "--cross-check")["verdict"] == verdict


TWO = b"int main() { int first = 1, second = 2; assert(first); assert(second); }"


@pytest.mark.parametrize(
    "behaviours, verdict",
    [
        ("true", "true"),
        (r"second\).{13}VIOLATE?unknown true", "unknown"),
        (r"second\).{13}VIOLATE?false hang", "false"),
    ],
)
def test_a_task_in_parts_is_true_only_if_every_part_is(lab, behaviours, verdict):
    daemon = lab({"a": behaviours})
    check = verify(daemon, "--parts", 8, program=TWO)
    assert (check["verdict"], len(check["parts"])) == (verdict, 2)
    assert all(text.count("VIOLATE") == 1 for text in daemon.inputs("a") if text)


def write_definition(daemon, name, program=PROGRAM, expected="true"):
    daemon.write("p/reach.prp", b"CHECK( init(main()), LTL(G ! call(reach_error())) )\n")
    daemon.write("p/overflow.prp", b"CHECK( init(main()), LTL(G ! overflow) )\n")
    daemon.write("p/cover.prp", b"COVER( init(main()), FQL(COVER EDGES(@DECISIONEDGE)) )\n")
    source = daemon.write(f"{name}.c", program)
    text = f"""input_files: {source.name}
properties:
  - {{property_file: ../p/reach.prp, expected_verdict: {expected}}}
  - {{property_file: ../p/cover.prp}}
  - {{property_file: ../p/overflow.prp}}
options: {{language: C, data_model: ILP32}}"""
    return daemon.write(f"{name}.yml", text.encode())


def test_a_definition_gives_the_properties_and_the_data_model(lab):
    daemon = lab({"a": "true"})
    path = write_definition(daemon, "f/t", b"int main() { return __SIZEOF_LONG__; }")
    (check,) = daemon.ask("verify", path)
    assert (check["file"], check["property"]) == (str(path), "unreach-call,no-overflow")
    assert all("return 4;" in text for text in daemon.inputs("a"))
    (check,) = daemon.ask("verify", path.parent, "--property", daemon.folder / "p/overflow.prp")
    assert check["property"] == "no-overflow"


def test_the_callers_headers_and_flags_reach_the_verifier(lab):
    daemon = lab({"a": "true"})
    daemon.write("inc/own.h", b"#define FROM_HEADER 5")
    program = b'#include "own.h"\n#include <assert.h>\nint main() { assert(FROM_HEADER + N); }'
    assert verify(daemon, f"-I{daemon.folder}/inc", "-DN=6", program=program)["verdict"] == "true"
    entry = {"directory": ".", "file": "p.c", "command": "cc -Iinc -DN=7 -DNDEBUG -c p.c"}
    daemon.write("compile_commands.json", json.dumps([entry]).encode())
    assert verify(daemon, "-p", daemon.folder, program=program)["verdict"] == "true"
    assert {"5 + 6" in text for text in daemon.inputs("a") if "VIOLATE" in text} == {True, False}
    check = verify(daemon, program=program)
    assert check["verdict"] == "error" and "p.c:1:10: fatal error: own.h" in check["reason"]


def test_a_program_that_nobody_can_parse_is_an_error_with_its_line(lab):
    check = verify(lab({"a": "crash"}), program=b"int main() {\n return }")
    assert check["verdict"] == "error" and "p.c:2: " in check["reason"]


def test_without_features_the_fixed_schedule_runs(lab):
    daemon = lab({"a": "true"})
    nested = b"int main() { int inner() { return 1; } return inner(); }"
    assert verify(daemon, "--property", "assertions", program=nested)["verdict"] == "true"
    assert "undefined behaviour is not checked" in verify(daemon, program=nested)["reason"]
    result = daemon.run("features", daemon.folder / "p.c")
    assert result.status == 2 and "no features: " in result.stderr


def test_a_missing_entry_and_missing_assertions_are_pointed_out(lab):
    daemon = lab({"a": "true"})
    assert "no function main" in verify(daemon, program=b"void f() {}")["reason"]
    result = daemon.run(
        "verify", daemon.folder / "p.c", "--function", "f", "--property", "assertions"
    )
    assert result.status == 0 and "has no assertions" in result.stderr


def test_the_cache_keeps_the_counterexample_and_tells_data_models_apart(lab):
    daemon = lab({"a": "false"}, settings="cache_mib: 1")
    first, second = verify(daemon), verify(daemon)
    assert (first["cached"], second["cached"]) == (False, True)
    assert (second["output"], second["violated_line"]) == (first["output"], 3)
    assert not verify(daemon, "--data-model", "ILP32")["cached"]


def test_the_time_limit_holds(lab):
    check = verify(lab({"a": "hang"}), "--timeout", 3)
    assert check["reason"].startswith("timeout") and statuses(check) == {"a": "timeout"}


@pytest.mark.parametrize("victim", ["client", "daemon"])
def test_no_process_and_no_copy_of_the_program_is_left(lab, victim):
    daemon = lab({"a": "hang"})
    client = daemon.begin("verify", daemon.write("p.c", PROGRAM))
    (pid,) = daemon.hanging(1)
    stage = Path(daemon.inputs("a")[0].split()[1])
    assert stage.stat().st_mode & 0o077 == 0
    (client if victim == "client" else daemon.process).send_signal(signal.SIGKILL)
    wait_until(lambda: not state_of(pid) and not stage.exists())
    if victim == "daemon":
        daemon.process.wait()
        daemon.start()


def test_a_grid_is_sampled_and_the_model_plans_with_its_best(lab):
    def axis(names):
        return {"name": "x", "choices": [{"name": n, "flags": f} for n, f in names.items()]}

    grid = {"axes": [axis({"loops": "while?true", "none": "x"}), axis({"1": "x", "2": "x"})]}
    grid["axes"].append(axis({"end": "unknown"}))
    daemon = lab({"a": ""}, solvers={"smt": "sat"}, a={"grid": grid})
    for number in range(6):
        write_definition(
            daemon, f"f/t{number}", b"int main() { int i = %d; while (i) i--; }" % number
        )
    words = ["collect", daemon.folder / "f", "--property", "unreach-call", "--dataset"]
    assert [len(check["runs"]) for check in daemon.ask(*words, "few", "--grid", 2)] == [3] * 6
    daemon.ask(*words, "all", "--solver", "a.*")
    scores = {line["method"]: line["score"] for line in daemon.ask("evaluate", "--dataset", "all")}
    assert scores["virtual-best"] == scores["schedule"] == 12

    assert daemon.run("solve", "-", stdin=CHECK).status == 0
    assert [line["kind"] for line in daemon.ask("train")] == ["smt", "c"]
    assert [model["active"] for model in daemon.ask("model")] == [True, True]
    (check,) = daemon.ask("verify", daemon.folder / "f/t1.yml", "--property", "unreach-call")
    assert check["verdict"] == "true" and check["solver"].startswith("a.loops.")


def test_a_verifier_that_was_wrong_in_training_no_longer_runs(lab):
    daemon = lab({"liar": "int.i?false true", "slow": "int.i?unknown true"})
    for number in range(6):
        write_definition(daemon, f"f/t{number}", b"int main() { return %d; }" % number)
    trap = write_definition(daemon, "f/trap", b"int main() { int i; if (0) reach_error(); }")
    daemon.ask("collect", daemon.folder / "f", "--dataset", "d", "--property", "unreach-call")
    assert daemon.ask("verify", trap, "--property", "unreach-call")[0]["verdict"] == "false"
    daemon.ask("train", "--dataset", "d")
    (check,) = daemon.ask("verify", trap, "--property", "unreach-call")
    assert statuses(check) == {"slow": "unknown"}


def test_results_without_times_give_a_single_pick(lab):
    daemon = lab({})
    rows = ["task,property,tool,answer,expected,cpu_s,timeout_s"]
    for number in range(20):
        body = b"while (x) x--;" * (number + 1) if number % 2 else b"x++;" * number
        write_definition(daemon, f"f/t{number}", b"int main() { int x = 9; %s }" % body)
        for tool, solves in (("looper", number % 2), ("other", not number % 2), ("liar", 0)):
            answer = "false" if tool == "liar" else "true" if solves else "unknown"
            rows.append(f"f/t{number}.yml,unreach-call,{tool},{answer},true,,900")
    daemon.ask("import", daemon.write("runs.csv", "\n".join(rows).encode()), "--dataset", "sv")
    scores = {line["method"]: line for line in daemon.ask("evaluate", "--dataset", "sv")}
    assert scores["fixed-schedule"]["solved"] <= 10 < 18 <= scores["schedule"]["solved"]
    (liar, *_) = daemon.ask("evaluate", "--dataset", "sv", "--solver", "liar")
    assert (liar["wrong"], liar["score"]) == (20, 20 * -16)

    model = daemon.ask("train", "--dataset", "sv")[0]["model"]
    words = ["--model", model, "--property", "unreach-call", "--timeout", 9]
    (line,) = daemon.ask("select", daemon.folder / "f/t7.yml", *words)
    assert line["plan"] == [[{"solver": "looper", "limit_s": 9}]]
    result = daemon.run("select", "-", "--model", model, stdin=CHECK)
    assert result.status == 2 and "that selector is for c inputs" in result.stderr


@pytest.mark.parametrize("method", ["cao-svm", "li-tree", "pairwise"])
def test_a_published_method_serves_tasks(lab, method):
    daemon = lab({"plain": "while?unknown true", "looper": "while?true unknown"})
    for number in range(8):
        body = b"while (x) x--;" if number % 2 else b"x++;"
        write_definition(daemon, f"f/t{number}", b"int main() { int x = %d; %s }" % (number, body))
    asked = ["--property", "unreach-call"]
    daemon.ask("collect", daemon.folder / "f", "--dataset", "d", *asked)
    daemon.ask("train", "--dataset", "d", "--method", method)
    for name, solver in (("f/t0.yml", "plain"), ("f/t1.yml", "looper")):
        (check,) = daemon.ask("verify", daemon.folder / name, "--cores", 1, *asked)
        assert statuses(check) == {solver: "true"}


def test_a_resumed_collection_gives_the_verdict_of_the_whole_task(lab):
    daemon = lab({"one": "VIOLATE?true unknown"})
    program = daemon.write("p.c", PROGRAM)
    for other in ("no-overflow", "termination"):  # no verifier takes the second
        words = (
            "collect",
            program,
            "--dataset",
            "d",
            "--property",
            "assertions",
            "--property",
            other,
        )
        (first,), (second,) = daemon.ask(*words), daemon.ask(*words)
        assert first["verdict"] == second["verdict"] == "unknown"
        assert second["cached"] == (other == "no-overflow")


def test_an_audit_finds_a_verifier_that_disagrees(lab):
    daemon = lab({"one": "true", "two": "false"}, settings="self_learning: true\naudit_cpu: 1000\n")
    program = daemon.write("p.c", PROGRAM)

    def found():
        daemon.run("verify", program, "--cores", 1)
        wait_until(lambda: not daemon.ask("status")[0]["pending_audits"])
        return daemon.ask("conflicts")

    conflict = wait_until(found)[0]
    assert conflict["logic"] == "assertions"
    assert "int main" in Path(conflict["reproducer"]).read_text()
    assert daemon.run("verify", program).status == 4


def test_a_violation_is_the_exit_status_unless_an_input_failed(lab):
    daemon = lab({"a": "int.x?false unknown"})
    bug, open_ = daemon.write("bug.c", PROGRAM), daemon.write("open.c", b"int main() {}")
    assert daemon.run("verify", bug, open_).status == 10
    assert daemon.run("verify", daemon.write("bad.c", b"#error"), bug).status == 2
    assert daemon.run("collect", bug, "--dataset", "d").status == 0


def test_a_witness_replaces_only_a_witness(lab):
    daemon = lab({"a": "false"})
    program = daemon.write("p.c", PROGRAM)
    for kept in (program, daemon.write("notes", b"mine"), daemon.write("empty.c", b"")):
        before = kept.read_bytes()
        result = daemon.run("verify", "--witness", kept, program)
        assert result.status == 2 and "not a witness" in result.stderr
        assert kept.read_bytes() == before
    for _ in range(2):
        assert daemon.run("verify", "--witness", daemon.folder / "w", program).status == 10


@pytest.mark.parametrize(
    "text, named",
    [
        ("int main() {\n#pragma omp parallel\n;}", "p.c:2: vsel cannot model #pragma omp parallel"),
        ('_Pragma("weak f") int main() {}', "#pragma weak f"),
        ('#pragma GCC optimize("fast-math")\nint main() {}', "#pragma GCC optimize"),
        ("int main() __CPROVER_ensures(0) {}", "p.c:1: __CPROVER_ensures is a contract clause"),
        ("int main() {\n//@ assert 0;\n}", "p.c:2: vsel does not check ACSL"),
        ("int main() {\n//@ assert(0);\n}", "p.c:2: vsel does not check ACSL"),
        ("/*@requires\\true; */ int main() {}", "ACSL"),
        ("/*@ // why\n @ ensures 0; */ int main() {}", "ACSL"),
        ("/*@ predicate p = 1; */ int main() {}", "ACSL"),
        ("struct __attribute__((packed, ms_struct)) s { int n; }; int main() {}", "ms_struct"),
        ("typedef int t __attribute__((mode(HI))); int main() {}", "the attribute mode"),
        ('__attribute__((optimize("O2", "wrapv"))) int main() {}', "the attribute optimize"),
        ("extern int n __attribute__((weak)); int main() { return !&n; }", "a weak symbol"),
        ('asm("nop"); int main() {}', "assembly outside a function"),
        ("struct { long n : 33; } s; int main() { return (s.n >> 1) * 8 > 0; }", "a bit-field"),
        ("struct s { _Atomic struct { char c[4]; } m; }; int main() {}", "_Atomic changes"),
        ("/*@\n  @ ensures 0; */ int main() {}", "p.c:1: vsel does not check ACSL"),
    ],
)
def test_what_cannot_be_modelled_is_named_and_refused(lab, text, named):
    check = verify(lab({"a": "true"}), program=text.encode())
    assert check["verdict"] in ("unknown", "error") and named in check["reason"]


def test_harmless_pragmas_and_comments_are_no_obstacle(lab):
    text = b"""#pragma GCC diagnostic push
#pragma GCC optimize("O3")
/*@{*/ /*@null@*/ char *s = "/*@ assert 0; */"; // /*@ assert 0; */
#if 0
//@ assert 0;
#endif
typedef int word __attribute__((__mode__(__word__)));
int mode, spare(void) __attribute__((weak)), named(void) asm("other");
__attribute__((weak, optimize("O3", "no-tree-vectorize"))) void unused(void) {
#pragma omp parallel
;}
int main() {}"""
    assert lab({"a": "true"}).run("verify", "-", "--json", stdin=text).verdicts == ["true"]


def test_a_build_is_preprocessed_by_its_own_compiler_or_refused(lab):
    daemon = lab({"a": "return.1;?true unknown"})
    for name, flags in {"own-gcc": "-DOWN", "arm-gcc": "-U__x86_64__"}.items():
        daemon.write(name, f'#!/bin/sh\nexec gcc {flags} "$@"'.encode()).chmod(0o755)
    text = b"#if defined OWN && __OPTIMIZE__ && __GNUC__ > 4\nint main() { return 1; }\n#endif"

    def built_by(command):
        entry = {"directory": ".", "file": "p.c", "command": f"{command} -c p.c"}
        daemon.write("compile_commands.json", json.dumps([entry]).encode())
        return verify(daemon, "-p", daemon.folder, program=text)

    assert built_by("ccache ./own-gcc -O2 -Wall -g")["verdict"] == "true"
    assert "another target" in built_by("./arm-gcc")["reason"]
    assert "cannot run its compiler absent-gcc" in built_by("absent-gcc")["reason"]
    assert "-mthumb" in built_by("gcc -mthumb")["reason"]


def verify_build(daemon, text, *flags):
    entries = [{"directory": ".", "file": "p.c", "command": f"gcc {each} p.c"} for each in flags]
    daemon.write("compile_commands.json", json.dumps(entries).encode())
    return verify(daemon, "-p", daemon.folder, program=text)


def test_a_build_cannot_hide_assertions_or_a_second_way_to_compile(lab):
    daemon = lab({"a": "true"})
    text = b"#ifndef NDEBUG\nint main() {}\n#endif"
    assert verify_build(daemon, text, "-Wp,-DNDEBUG")["verdict"] == "true"
    assert verify_build(daemon, text, "-DA -g", "-DA -Wall")["verdict"] == "true"
    assert "in different ways" in verify_build(daemon, text, "-DA", "-DB")["reason"]


@pytest.mark.parametrize(
    "flags, cure", [("-O2 -march=haswell", "-ffp-contract=off"), ("-m32", "-msse2 -mfpmath=sse")]
)
def test_excess_precision_matters_only_to_floating_point(lab, flags, cure):
    daemon = lab({"a": "true"})
    text = b"double x; int main() { return x * x + x > 0; }"
    assert "excess precision" in verify_build(daemon, text, flags)["reason"]
    assert verify_build(daemon, text, f"{flags} {cure}")["verdict"] == "true"
    assert verify_build(daemon, b"int main() {}", flags)["verdict"] == "true"


@pytest.mark.parametrize(
    "construct, used, unused",
    [
        (
            "writable_constants",
            'void f(char *s) {} int main() { f("a"); }',
            'void f(const char *s, ...) {} int main() { char s[] = "a"; f("a", "b", s); }',
        ),
        (
            "signed_remainders",
            "int n; int main() { return n % -1; }",
            "int n; unsigned u; int main() { return n % 3 + n % u; }",
        ),
        (
            "io_buffers",
            "#include <stdio.h>\nvoid f(char s[]) { puts(s); } int main() { f(0); }",
            '#include <stdio.h>\nint main() { fprintf(stderr, "%s %d", "a", 1); }',
        ),
        (
            "main_pointers",
            "int main(int n, char **v) { (void)*v[0]; }",
            "int main(int n, char **v) { (void)v; }",
        ),
        (
            "main_pointers",
            "int main(int n, char **v) { void unread() {} }",
            "int main(void) { void unread() {} }",
        ),
        (
            "fmod()",
            "double fmod(), (*p)() = fmod; int main() { p(); }",
            "double fmod(), (*p)() = fmod; int main() { int fmod; }",
        ),
        ("abs()", "int main() { __builtin_abs(1); }", "int abs(int n) {} int main() { abs(1); }"),
        (
            "inline_assembly",
            'int f() { asm("nop"); } int main() { int a[f()]; }',
            'int f() { asm("nop"); } int main() { int n; asm volatile("" : "+r"(n) :: "memory"); }',
        ),
        (
            "attribute_calls",
            "void f(int *p) {} int main() { int n __attribute__((__cleanup__(f))); }",
            "void cleanup(void) {} int main() { cleanup(); }",
        ),
        (
            "attribute_calls",
            "__attribute__((constructor)) static void f(void) {} int main() {}",
            "int constructor; int main() { return constructor; }",
        ),
        (
            "changed_array_sizes",
            "int main() { int n = 1, a[n]; n = 2; }",
            "int main() { int n; n = 1; int a[n][n], b[n + 1]; return n; }",
        ),
        (
            "converting_updates",
            "int main() { char c = 1; c /= 300; }",
            "int main() { char c = 1; c += 300; int n = 4; n /= 2; }",
        ),
        (
            "aliases",
            'int a; extern int b __attribute__((alias("a"))); int main() { return b; }',
            "int alias; int main() { return alias; }",
        ),
    ],
)
def test_a_rule_looks_at_what_reachable_code_does(lab, construct, used, unused):
    rule = {"verdicts": "true", "uses": construct, "why": "it guesses"}
    daemon = lab({"a": "true"}, a={"unsound": [rule]})
    asked = ["--property", "assertions"]
    assert "it guesses" in verify(daemon, *asked, program=used.encode())["reason"]
    assert verify(daemon, *asked, program=unused.encode())["verdict"] == "true"


def test_a_rule_may_name_a_word(lab):
    daemon = lab({"a": "true"}, a={"lacks": "@volatile"})
    assert verify(daemon)["verdict"] == "true"
    assert "lacks @volatile" in verify(daemon, program=b"int main() { volatile int n; }")["reason"]
