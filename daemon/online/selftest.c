#include "online/selftest.h"

#include "base/log.h"
#include "online/known_run.h"
#include "store/conflicts.h"

struct selftest {
    struct selftests *selftests;
    struct config *config;
    GArray *tested;
    struct core_request_group group;
    struct core_request hold; /* keeps requests waiting between two inputs */
    struct known_run *run;
};

static struct tested *tested_at(const struct selftest *job, size_t index)
{
    return &g_array_index(job->tested, struct tested, index);
}

static void free_job(struct selftest *job)
{
    g_array_unref(job->tested);
    config_unref(job->config);
    store_release(job->selftests->context->store);
    g_free(job);
}

static void let_others_run(struct selftest *job)
{
    g_clear_pointer(&job->run, known_run_close);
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

static void finish(void *owner)
{
    struct selftest *job = owner;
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

static void on_wrong(void *owner, const GArray *runs, enum verdict answer, struct goal_input input)
{
    struct selftest *job = owner;
    conflicts_raise(job->selftests->conflicts,
                    &(struct conflict){job->config, getuid(), "an input of vsel's own", "", runs,
                                       answer, .input = input});
}

static GArray *find_untested(const struct selftests *selftests)
{
    const struct config *config = selftests->context->config;
    GArray *untested = g_array_new(FALSE, FALSE, sizeof(struct tested));
    g_autoptr(GPtrArray) usable = configurations_usable(config, KIND_COUNT, false);
    selectors_add_tuned(selftests->auditor->selectors, config, usable);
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
        .hold = {&job->group, .priority = is_change ? PRIORITY_SOLE : PRIORITY_IDLE}};
    for (size_t i = 0; is_change && i < job->tested->len; i++) {
        const struct configuration *configuration = tested_at(job, i)->configuration;
        log_line("%s %s is new; trying it on inputs with known answers", configuration->name,
                 configuration->solver->version);
    }
    store_hold(selftests->context->store);
    auditor_pause(selftests->auditor);
    core_scheduler_add(selftests->context->scheduler, &job->hold, 0);
    static const struct known_run_events events = {on_wrong, finish};
    struct solve_setup setup =
        online_rerun_setup(selftests->context, NULL, &job->group, job->hold.priority);
    job->run = known_run_start(&setup, job->tested, &events, job);
}

void selftest_abandon(struct selftests *selftests)
{
    struct selftest *job = selftests->job;
    if (!job)
        return;
    let_others_run(job);
    free_job(job);
}
