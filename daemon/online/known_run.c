#include "online/known_run.h"

#include "online/known_answers.h"
#include "solve/verify/c_extraction.h"

#define LIMIT_S 3.0

struct known_run {
    struct solve_setup setup;
    GArray *tested;
    const struct known_run_events *events;
    void *owner;

    /* The input that is being tried: */
    const struct known *known;
    struct goal_input input;
    struct c_task *task;
    struct extraction *extraction;
    struct rerun *rerun;
};

static struct tested *tested_at(const struct known_run *test, size_t index)
{
    return &g_array_index(test->tested, struct tested, index);
}

static void forget_input(struct known_run *test)
{
    if (test->input.script)
        g_string_free(test->input.script, TRUE);
    test->input = (struct goal_input){0};
    g_clear_pointer(&test->task, c_task_unref);
}

static GPtrArray *still_asked(const struct known_run *test)
{
    GPtrArray *configurations = g_ptr_array_new();
    for (size_t i = 0; i < test->tested->len; i++) {
        const struct tested *tested = tested_at(test, i);
        enum verdict only = tested->configuration->only;
        if (tested->configuration->solver->verifier.runs_program &&
            test->known->verdict == VERDICT_TRUE)
            continue; /* it would only use up the limit */
        if (!tested->out && tested->configuration->solver->kind == test->known->kind &&
            (!tested->configuration->recipe.count ||
             only != verdict_opposite(test->known->verdict) || only == VERDICT_UNSAT ||
             only == VERDICT_TRUE))
            g_ptr_array_add(configurations, (void *)tested->configuration);
    }
    return configurations;
}

static struct solve_setup setup_of(const struct known_run *test, GPtrArray *configurations)
{
    struct solve_setup setup = test->setup;
    setup.portfolio.configurations = configurations;
    setup.race.limit_s = LIMIT_S;
    return setup;
}

static void count_run(struct known_run *test, const struct run *run)
{
    enum verdict said = run->trusted ? run_status_verdict(run->status) : VERDICT_UNKNOWN;
    bool wrong = verdict_join(said, test->known->verdict) == VERDICT_CONFLICT;
    for (size_t i = 0; i < test->tested->len; i++) {
        struct tested *tested = tested_at(test, i);
        if (tested->configuration->name != run->solver)
            continue;
        tested->right += said == test->known->verdict;
        tested->wrong += wrong;
        tested->out |=
            wrong || (run->status == RUN_TIMEOUT && !tested->configuration->recipe.count);
    }
}

static void try_next(struct known_run *test);

static void on_ended(void *owner)
{
    struct known_run *test = owner;
    g_autoptr(GArray) runs = rerun_close(g_steal_pointer(&test->rerun));
    for (size_t i = 0; i < runs->len; i++)
        count_run(test, &g_array_index(runs, struct run, i));
    struct check_result all = {test->known->verdict, .runs = runs};
    check_result_conclude(&all);
    if (all.verdict == VERDICT_CONFLICT && test->events->wrong)
        test->events->wrong(test->owner, runs, test->known->verdict, test->input);
    test->known++;
    try_next(test);
}

static void run_input(struct known_run *test)
{
    g_autoptr(GPtrArray) configurations = still_asked(test);
    struct solve_setup setup = setup_of(test, configurations);
    test->rerun = rerun_start(&setup, test->input, on_ended, test);
}

static void on_extracted(void *owner, int result, const struct error *error)
{
    (void)result, (void)error; /* it fails only on a program with no main */
    struct known_run *test = owner;
    g_clear_pointer(&test->extraction, extraction_close);
    c_task_split(test->task);
    test->input.c_goal = test->task->goals;
    run_input(test);
}

static void extract(struct known_run *test)
{
    static const struct c_question question = {1U << PROPERTY_UNREACH_CALL, .entry = "main"};
    GString *text = g_string_new(test->known->text);
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_vals(ends, &(uint32_t){(uint32_t)text->len}, 1);
    if (c_task_new(text, ends, &question, &test->task, &(struct error){""}) < 0)
        g_assert_not_reached();
    struct solve_setup setup = setup_of(test, NULL);
    test->extraction = extraction_start(&setup.race, test->task, on_extracted, test);
}

static void try_next(struct known_run *test)
{
    forget_input(test);
    for (; test->known->text; test->known++) {
        g_autoptr(GPtrArray) configurations = still_asked(test);
        if (configurations->len)
            break;
    }
    if (!test->known->text) {
        test->events->ended(test->owner);
    } else if (test->known->kind == KIND_C) {
        extract(test);
    } else {
        test->input.script = g_string_new(test->known->text);
        run_input(test);
    }
}

struct known_run *known_run_start(const struct solve_setup *setup, GArray *tested,
                                  const struct known_run_events *events, void *owner)
{
    struct known_run *test = g_new(struct known_run, 1);
    *test = (struct known_run){*setup, tested, events, owner, .known = known_inputs};
    try_next(test);
    return test;
}

void known_run_close(struct known_run *test)
{
    if (test->rerun)
        g_array_unref(rerun_close(test->rerun));
    g_clear_pointer(&test->extraction, extraction_close);
    forget_input(test);
    g_free(test);
}
