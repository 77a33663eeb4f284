#include "suites.h"
#include "trust/decide.h"
#include "trust/quarantine.h"

/* Solver A has two configurations. */
enum { A, A2, B, C, COUNT };

static struct solver solvers[COUNT];
static struct configuration variant;
static struct answer answers[COUNT];
static struct opinion opinions[COUNT];
static struct eligible_set eligible;
static struct trust_question question;
static double clock_s;

static struct candidate *candidate(size_t index)
{
    return &g_array_index(eligible.candidates, struct candidate, index);
}

static void set_up(void)
{
    static const char *const names[] = {"a", "a2", "b", "c"};
    eligible = (struct eligible_set){
        KIND_SMT, "QF_BV", .candidates = g_array_new(FALSE, TRUE, sizeof(struct candidate))};
    g_array_set_size(eligible.candidates, COUNT);
    variant = (struct configuration){names[A2], .solver = &solvers[A]};
    for (size_t i = 0; i < COUNT; i++) {
        solvers[i] = (struct solver){.base = {names[i], .solver = &solvers[i]}, .version = "1"};
        candidate(i)->configuration = i == A2 ? &variant : &solvers[i].base;
        answers[i] = (struct answer){.status = RUN_CENSORED};
        opinions[i] = (struct opinion){candidate(i), &answers[i], .stage = OPINION_FORMING};
    }
    question = (struct trust_question){&eligible, .demands.is_check = true, .opinions = opinions};
}

static void tear_down(void)
{
    g_array_unref(eligible.candidates);
}

static struct trust_decision says(size_t index, enum run_status status)
{
    answers[index].status = status;
    answers[index].served = status != RUN_ERROR && status != RUN_CRASH;
    opinions[index].stage = OPINION_FINAL;
    opinions[index].final_at_s = ++clock_s;
    return trust_decide(&question);
}

static bool is_needed(size_t index)
{
    bool needed[COUNT];
    trust_mark_needed(&question, needed);
    return needed[index];
}

static void assert_explained(const char *part)
{
    g_autoptr(GString) reason = g_string_new(NULL);
    trust_explain(&question, reason);
    ck_assert_contains(reason->str, part);
}

START_TEST(a_trusted_verdict_counts_alone_and_giving_up_settles_nothing)
{
    ck_assert(!says(A, RUN_CRASH).final);
    struct trust_decision decision = says(C, RUN_UNKNOWN);
    ck_assert(!decision.final && decision.source == &opinions[C]);
    decision = says(B, RUN_UNSAT);
    ck_assert(decision.final && decision.source == &opinions[B] && !decision.confirmer);
    ck_assert_int_eq(decision.verdict, VERDICT_UNSAT);
}

START_TEST(a_distrusted_verdict_needs_another_solver_and_not_another_configuration)
{
    candidate(A)->distrust[VERDICT_SAT] = candidate(A2)->distrust[VERDICT_SAT] = "a known fault";
    candidate(B)->distrust[VERDICT_SAT] = "another";
    ck_assert(!says(A, RUN_SAT).final);
    ck_assert(!is_needed(A2) && is_needed(B));
    ck_assert(!says(A2, RUN_SAT).final);
    assert_explained("a: sat (not trusted alone: a known fault)");
    struct trust_decision decision = says(B, RUN_SAT);
    ck_assert_int_eq(decision.verdict, VERDICT_SAT);
    ck_assert(decision.source == &opinions[A] && decision.confirmer == &opinions[B]);
}

START_TEST(solvers_with_one_faulty_library_do_not_confirm_each_other)
{
    for (size_t i = A; i <= B; i++) {
        candidate(i)->distrust[VERDICT_UNSAT] = "a fault of the library";
        candidate(i)->faulty_library[VERDICT_UNSAT] = g_intern_static_string("library");
    }
    says(A, RUN_UNSAT);
    ck_assert(!says(B, RUN_UNSAT).final);
    ck_assert(says(C, RUN_UNSAT).source == &opinions[C]); /* the trusted one, though it was last */
}

START_TEST(two_distrusted_verifiers_prove_nothing)
{
    eligible.kind = KIND_C;
    candidate(A)->distrust[VERDICT_TRUE] = candidate(B)->distrust[VERDICT_TRUE] = "a blind spot";
    says(A, RUN_TRUE);
    ck_assert(!says(B, RUN_TRUE).final);
    ck_assert(is_needed(A2));
    ck_assert_int_eq(says(A2, RUN_TRUE).verdict, VERDICT_TRUE);
}

START_TEST(opposite_verdicts_conflict_only_if_both_are_credible)
{
    candidate(A)->distrust[VERDICT_SAT] = "a known fault";
    says(A, RUN_SAT);
    ck_assert_int_eq(says(B, RUN_UNSAT).verdict, VERDICT_UNSAT);
    struct trust_decision decision = says(C, RUN_SAT);
    ck_assert(decision.verdict == VERDICT_CONFLICT && decision.final && !decision.source);
}

START_TEST(a_quarantine_holds_for_its_version_and_logic)
{
    g_autoptr(GArray) quarantines = g_array_new(FALSE, TRUE, sizeof(struct quarantine));
    question.quarantines = g_array_set_size(quarantines, 1);
    struct quarantine *quarantine = &g_array_index(quarantines, struct quarantine, 0);
    *quarantine = (struct quarantine){solvers[A].base.name, solvers[A].version, .logic = "QF_LIA"};
    ck_assert(says(A, RUN_SAT).final);
    quarantine->logic = "QF_BV";
    ck_assert(!trust_decide(&question).final);
    assert_explained("a: sat (in quarantine");
    quarantine->version = "0";
    ck_assert(trust_decide(&question).final);
}

START_TEST(a_cross_check_takes_two_solvers)
{
    question.demands.cross_check = true;
    ck_assert(!says(A, RUN_SAT).final);
    assert_explained("no other solver agrees");
    ck_assert(says(B, RUN_SAT).confirmer == &opinions[B]);
}

START_TEST(a_verdict_without_an_option_that_another_solver_accepts_does_not_count)
{
    opinions[A].refused_option = "meaning";
    opinions[A].options = OPTIONS_UNSETTLED;
    ck_assert(!says(A, RUN_SAT).final);
    opinions[A].options = opinions[A2].options = OPTIONS_MISSED;
    ck_assert_int_eq(says(B, RUN_UNSAT).verdict, VERDICT_UNSAT);
}

START_TEST(an_input_is_in_error_only_if_every_solver_rejects_it)
{
    opinions[A2].stage = OPINION_EXCLUDED;
    for (size_t i = 0; i < COUNT; i++) {
        ck_assert_ptr_null(trust_rejection(&question));
        answers[i].detail = (char *)solvers[i].base.name;
        answers[i].rejected_line = i == B ? 9 : 2;
        if (i != A2)
            says(i, RUN_ERROR);
    }
    ck_assert_str_eq(trust_rejection(&question), "b");
    eligible.kind = KIND_C;
    ck_assert_ptr_null(trust_rejection(&question));
}

START_TEST(a_repeated_check_must_reach_the_same_verdict)
{
    question.demands = (struct trust_demands){.expected = RUN_SAT, .must_succeed = true};
    answers[A].reply_failed = true;
    struct trust_decision decision = says(A, RUN_SAT);
    ck_assert(!decision.final && decision.source == &opinions[A]);
    ck_assert_int_eq(says(B, RUN_UNSAT).verdict, VERDICT_CONFLICT);
    question.demands.constrained = true;
    ck_assert(!trust_decide(&question).final);
    decision = says(C, RUN_SAT);
    ck_assert(decision.final && decision.source == &opinions[C]);
}

/* The verdict that is known to be right clears those who gave it. */
START_TEST(the_suspects_of_a_conflict_are_those_whose_verdicts_counted)
{
    struct run all[] = {{"a", "1", RUN_SAT, .trusted = true},
                        {"a2", "1", RUN_SAT, .trusted = false},
                        {"b", "1", RUN_UNSAT, .trusted = false},
                        {"c", "1", RUN_UNSAT, .trusted = false}};
    g_autoptr(GArray) runs = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *all), all, 2);
    ck_assert(!quarantine_is_warranted(runs, VERDICT_UNKNOWN));
    ck_assert(quarantine_is_warranted(runs, VERDICT_UNSAT));
    g_array_append_vals(runs, all + 2, 2);
    for (size_t i = 0; i < COUNT; i++) {
        ck_assert(quarantine_suspects(KIND_SMT, runs, &all[i], VERDICT_UNKNOWN) == (i != A2));
        ck_assert(quarantine_suspects(KIND_SMT, runs, &all[i], VERDICT_UNSAT) == (i == A));
        ck_assert(quarantine_suspects(KIND_C, runs, &all[i], VERDICT_UNKNOWN) == (i == A));
    }
}

/* Whatever the solvers say, in whatever order. */
START_TEST(no_verdict_counts_against_a_trusted_solver_or_on_one_distrusted_word)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    static const enum run_status statuses[] = {RUN_SAT, RUN_UNSAT, RUN_UNKNOWN, RUN_CRASH};
    struct trust_decision decision = {0};
    for (size_t i = 0; i < COUNT; i++) {
        for (enum verdict verdict = VERDICT_SAT; verdict <= VERDICT_UNSAT; verdict++)
            candidate(i)->distrust[verdict] = g_rand_boolean(random) ? "a known fault" : NULL;
        decision = says(i, statuses[random_below(random, G_N_ELEMENTS(statuses))]);
    }
    if (!verdict_is_decided(decision.verdict))
        return;
    for (size_t i = 0; i < COUNT; i++)
        ck_assert(!trust_is_trusted(&opinions[i]) ||
                  run_status_verdict(answers[i].status) == decision.verdict);
    ck_assert(trust_is_trusted(decision.source) ||
              decision.confirmer->candidate->configuration->solver !=
                  decision.source->candidate->configuration->solver);
}

void decide_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_trusted_verdict_counts_alone_and_giving_up_settles_nothing);
    tcase_add_test(tests, a_distrusted_verdict_needs_another_solver_and_not_another_configuration);
    tcase_add_test(tests, solvers_with_one_faulty_library_do_not_confirm_each_other);
    tcase_add_test(tests, two_distrusted_verifiers_prove_nothing);
    tcase_add_test(tests, opposite_verdicts_conflict_only_if_both_are_credible);
    tcase_add_test(tests, a_quarantine_holds_for_its_version_and_logic);
    tcase_add_test(tests, a_cross_check_takes_two_solvers);
    tcase_add_test(tests, a_verdict_without_an_option_that_another_solver_accepts_does_not_count);
    tcase_add_test(tests, an_input_is_in_error_only_if_every_solver_rejects_it);
    tcase_add_test(tests, a_repeated_check_must_reach_the_same_verdict);
    tcase_add_test(tests, the_suspects_of_a_conflict_are_those_whose_verdicts_counted);
    tcase_add_loop_test(tests, no_verdict_counts_against_a_trusted_solver_or_on_one_distrusted_word,
                        0, SEEDS / 4);
}
