#include "online/selftest.h"

#include "base/log.h"
#include "online/known_answers.h"
#include "solve/c_extraction.h"
#include "solve/rerun.h"
#include "store/conflicts.h"

#define LIMIT_S 3.0

struct tested {
    const struct configuration *configuration;
    unsigned right, wrong;
    bool out; /* it has hung or been wrong, and is asked no more */
};

struct selftest {
    struct selftests *selftests;
    struct config *config;
    GArray *tested;
    struct core_request_group group;
    struct core_request hold; /* keeps requests waiting between two inputs */

    /* The input that is being tried: */
    const struct known *known;
    struct goal_input input;
    struct c_task *task;
    struct extraction *extraction;
    struct rerun *rerun;
};

static struct tested *tested_at(const struct selftest *job, size_t index)
{
    return &g_array_index(job->tested, struct tested, index);
}

static void forget_input(struct selftest *job)
{
    if (job->input.script)
        g_string_free(job->input.script, TRUE);
    job->input = (struct goal_input){0};
    g_clear_pointer(&job->task, c_task_unref);
}

static void free_job(struct selftest *job)
{
    forget_input(job);
    g_array_unref(job->tested);
    config_unref(job->config);
    store_release(job->selftests->context->store);
    g_free(job);
}

static void let_others_run(struct selftest *job)
{
    core_request_release(&job->hold);
    job->selftests->job = NULL;
    auditor_resume(job->selftests->auditor);
}

static int store_results(struct database *db, void *data, struct error *error)
{
    (void)error;
    for (size_t i = 0; i < ((struct selftest *)data)->tested->len; i++) {
        const struct tested *tested = tested_at(data, i);
        selftests_add(db, tested->configuration->name, tested->configuration->solver->version,
                      tested->right, tested->wrong);
    }
    return 0;
}

static void on_stored(void *data, int result, const struct error *error)
{
    problems_note_write(((struct selftest *)data)->selftests->context->problems, result, error);
    free_job(data);
}

static void finish(struct selftest *job)
{
    struct selftests *selftests = job->selftests;
    for (size_t i = 0; i < job->tested->len; i++) {
        const struct tested *tested = tested_at(job, i);
        g_hash_table_insert(
            selftests->results,
            selftests_key(tested->configuration->name, tested->configuration->solver->version),
            selftests_summary(tested->right, tested->wrong));
    }
    /* There is much to learn about new solvers, so the audits get a new site's budget. */
    audit_budget_open(&selftests->auditor->budget, job->config->settings.audit_cpu, 0);
    let_others_run(job);
    store_submit(selftests->context->store, store_results, on_stored, job);
}

static GPtrArray *still_asked(const struct selftest *job)
{
    GPtrArray *configurations = g_ptr_array_new();
    for (size_t i = 0; i < job->tested->len; i++) {
        const struct tested *tested = tested_at(job, i);
        if (!tested->out && tested->configuration->solver->kind == job->known->kind)
            g_ptr_array_add(configurations, (void *)tested->configuration);
    }
    return configurations;
}

static struct solve_setup setup_of(struct selftest *job, GPtrArray *configurations)
{
    struct solve_setup setup = online_rerun_setup(job->selftests->context, configurations,
                                                  &job->group, job->hold.priority);
    setup.race.limit_s = LIMIT_S;
    return setup;
}

static void count_run(struct selftest *job, const struct run *run)
{
    enum verdict said = run->trusted ? run_status_verdict(run->status) : VERDICT_UNKNOWN;
    bool wrong = verdict_join(said, job->known->verdict) == VERDICT_CONFLICT;
    for (size_t i = 0; i < job->tested->len; i++) {
        struct tested *tested = tested_at(job, i);
        if (tested->configuration->name != run->solver)
            continue;
        tested->right += said == job->known->verdict;
        tested->wrong += wrong;
        tested->out |= wrong || run->status == RUN_TIMEOUT;
    }
}

static void try_next(struct selftest *job);

static void on_ended(void *owner)
{
    struct selftest *job = owner;
    g_autoptr(GArray) runs = rerun_close(g_steal_pointer(&job->rerun));
    for (size_t i = 0; i < runs->len; i++)
        count_run(job, &g_array_index(runs, struct run, i));
    struct check_result all = {job->known->verdict, .runs = runs};
    check_result_conclude(&all);
    if (all.verdict == VERDICT_CONFLICT)
        conflicts_raise(job->selftests->conflicts,
                        &(struct conflict){job->config, getuid(), "an input of vsel's own", "",
                                           runs, job->known->verdict, .input = job->input});
    job->known++;
    try_next(job);
}

static void run_input(struct selftest *job)
{
    g_autoptr(GPtrArray) configurations = still_asked(job);
    struct solve_setup setup = setup_of(job, configurations);
    job->rerun = rerun_start(&setup, job->input, on_ended, job);
}

static void on_extracted(void *owner, int result, const struct error *error)
{
    (void)result, (void)error; /* it fails only on a program with no main */
    struct selftest *job = owner;
    g_clear_pointer(&job->extraction, extraction_close);
    c_task_split(job->task);
    job->input.c_goal = job->task->goals;
    run_input(job);
}

static void extract(struct selftest *job)
{
    static const struct c_question question = {1U << PROPERTY_UNREACH_CALL, .entry = "main"};
    GString *text = g_string_new(job->known->text);
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_vals(ends, &(uint32_t){(uint32_t)text->len}, 1);
    if (c_task_new(text, ends, &question, &job->task, &(struct error){""}) < 0)
        g_assert_not_reached();
    struct solve_setup setup = setup_of(job, NULL);
    job->extraction = extraction_start(&setup.race, job->task, on_extracted, job);
}

static void try_next(struct selftest *job)
{
    forget_input(job);
    for (; job->known->text; job->known++) {
        g_autoptr(GPtrArray) configurations = still_asked(job);
        if (configurations->len)
            break;
    }
    if (!job->known->text) {
        finish(job);
    } else if (job->known->kind == KIND_C) {
        extract(job);
    } else {
        job->input.script = g_string_new(job->known->text);
        run_input(job);
    }
}

static GArray *find_untested(const struct selftests *selftests)
{
    const struct config *config = selftests->context->config;
    GArray *untested = g_array_new(FALSE, FALSE, sizeof(struct tested));
    g_autoptr(GPtrArray) usable = configurations_usable(config, KIND_COUNT, false);
    for (size_t i = 0; config->settings.vet_solvers && i < usable->len; i++) {
        const struct configuration *configuration = usable->pdata[i];
        g_autofree char *key = selftests_key(configuration->name, configuration->solver->version);
        if (!g_hash_table_contains(selftests->results, key))
            g_array_append_vals(untested, &(struct tested){.configuration = configuration}, 1);
    }
    return untested;
}

void selftest_start(struct selftests *selftests)
{
    selftest_abandon(selftests);
    g_autoptr(GArray) untested = find_untested(selftests);
    if (!untested->len)
        return;
    bool is_change = g_hash_table_size(selftests->results) > 0;
    struct selftest *job = selftests->job = g_new(struct selftest, 1);
    *job = (struct selftest){
        selftests, config_ref(selftests->context->config), g_steal_pointer(&untested),
        .hold = {&job->group, .priority = is_change ? PRIORITY_SOLE : PRIORITY_IDLE},
        .known = known_inputs};
    for (size_t i = 0; is_change && i < job->tested->len; i++) {
        const struct configuration *configuration = tested_at(job, i)->configuration;
        log_line("%s %s is new; trying it on inputs with known answers", configuration->name,
                 configuration->solver->version);
    }
    store_hold(selftests->context->store);
    auditor_pause(selftests->auditor);
    core_scheduler_add(selftests->context->scheduler, &job->hold, 0);
    try_next(job);
}

void selftest_abandon(struct selftests *selftests)
{
    struct selftest *job = selftests->job;
    if (!job)
        return;
    if (job->rerun)
        g_array_unref(rerun_close(job->rerun));
    g_clear_pointer(&job->extraction, extraction_close);
    let_others_run(job);
    free_job(job);
}
