#include "online/selftest.h"

#include "base/log.h"
#include "online/conflicts.h"
#include "online/known_answers.h"
#include "server/input.h"
#include "solve/c_extraction.h"
#include "solve/rerun.h"
#include "store/conflicts.h"

#define LIMIT_S 3.0

struct examinee {
    const struct configuration *configuration;
    unsigned answered, wrong;
    bool out; /* it has hung or been wrong, and is asked no more */
};

struct selftest {
    struct server *server;
    struct config *config;
    GArray *examinees;
    struct core_request_group group;
    struct core_request hold; /* keeps requests waiting between two inputs */
    const struct known *known;
    struct c_task *task;
    struct extraction *extraction;
    struct rerun *rerun;
};

static struct examinee *examinee_at(const struct selftest *selftest, size_t index)
{
    return &g_array_index(selftest->examinees, struct examinee, index);
}

static void free_selftest(struct selftest *selftest)
{
    c_task_unref(selftest->task);
    g_array_unref(selftest->examinees);
    config_unref(selftest->config);
    server_release(selftest->server);
    g_free(selftest);
}

static int store_results(struct database *db, void *data, struct error *error)
{
    (void)error;
    for (size_t i = 0; i < ((struct selftest *)data)->examinees->len; i++) {
        const struct examinee *examinee = examinee_at(data, i);
        selftests_add(db, examinee->configuration->name, examinee->configuration->solver->version,
                      examinee->answered, examinee->wrong);
    }
    return 0;
}

static void on_stored(void *data, int result, const struct error *error)
{
    server_set_problem(((struct selftest *)data)->server, PROBLEM_LOG,
                       result < 0 ? error->message : NULL);
    free_selftest(data);
}

static void finish(struct selftest *selftest)
{
    struct server *server = selftest->server;
    for (size_t i = 0; i < selftest->examinees->len; i++) {
        const struct examinee *examinee = examinee_at(selftest, i);
        g_hash_table_insert(
            server->selftested,
            selftests_key(examinee->configuration->name, examinee->configuration->solver->version),
            selftests_summary(examinee->answered, examinee->wrong));
    }
    core_request_release(&selftest->hold);
    server->selftest = NULL;
    audit_budget_open(&server->auditor.budget, server->config->settings.audit_cpu, 0);
    auditor_wake(&server->auditor);
    store_submit(server->store, store_results, on_stored, selftest);
}

static GPtrArray *still_asked(const struct selftest *selftest)
{
    GPtrArray *configurations = g_ptr_array_new();
    for (size_t i = 0; i < selftest->examinees->len; i++) {
        const struct examinee *examinee = examinee_at(selftest, i);
        if (!examinee->out && examinee->configuration->solver->kind == selftest->known->kind)
            g_ptr_array_add(configurations, (void *)examinee->configuration);
    }
    return configurations;
}

static struct race_setup setup_of(struct selftest *selftest)
{
    struct race_setup setup =
        input_own_setup(selftest->server, &selftest->group, selftest->hold.priority);
    setup.limit_s = LIMIT_S;
    return setup;
}

static bool mark(struct selftest *selftest, const struct run *run)
{
    enum verdict said = run->trusted ? run_status_verdict(run->status) : VERDICT_UNKNOWN;
    bool wrong = said && said != selftest->known->verdict;
    for (size_t i = 0; i < selftest->examinees->len; i++) {
        struct examinee *examinee = examinee_at(selftest, i);
        if (examinee->configuration->name != run->solver)
            continue;
        examinee->answered += said && !wrong;
        examinee->wrong += wrong;
        examinee->out |= wrong || run->status == RUN_TIMEOUT;
    }
    return wrong;
}

static void ask_next(struct selftest *selftest);

static void on_ended(void *owner)
{
    struct selftest *selftest = owner;
    g_autoptr(GArray) runs = rerun_close(g_steal_pointer(&selftest->rerun));
    g_autoptr(GString) script = selftest->task ? NULL : g_string_new(selftest->known->text);
    bool wrong = false;
    for (size_t i = 0; i < runs->len; i++)
        wrong |= mark(selftest, &g_array_index(runs, struct run, i));
    if (wrong)
        conflicts_raise(
            selftest->server,
            &(struct accusation){selftest->config, getuid(), "an input of vsel's own", "", runs,
                                 selftest->known->verdict, script,
                                 .goal = selftest->task ? selftest->task->goals : NULL});
    selftest->known++;
    ask_next(selftest);
}

static void run_script(struct selftest *selftest)
{
    g_autoptr(GPtrArray) configurations = still_asked(selftest);
    struct race_setup setup = setup_of(selftest);
    selftest->rerun = rerun_start(
        &setup, selftest->config, (struct portfolio){.configurations = configurations},
        (struct matter){.script = g_string_new(selftest->known->text)}, on_ended, selftest);
}

static void on_extracted(void *owner, int result, const struct error *error)
{
    (void)result, (void)error; /* it fails only on a program with no main */
    struct selftest *selftest = owner;
    g_clear_pointer(&selftest->extraction, extraction_close);
    g_autoptr(GPtrArray) configurations = still_asked(selftest);
    struct portfolio portfolio = {.configurations = configurations};
    c_task_split(selftest->task, selftest->config, &portfolio);
    if (!selftest->task->goals->eligible.candidates->len) {
        selftest->known++;
        ask_next(selftest);
        return;
    }
    struct race_setup setup = setup_of(selftest);
    selftest->rerun =
        rerun_start(&setup, selftest->config, portfolio,
                    (struct matter){.goal = selftest->task->goals}, on_ended, selftest);
}

static void extract(struct selftest *selftest)
{
    static const struct c_question question = {1U << PROPERTY_UNREACH_CALL, .entry = "main"};
    GString *text = g_string_new(selftest->known->text);
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_vals(ends, &(uint32_t){(uint32_t)text->len}, 1);
    if (c_task_new(text, ends, &question, &selftest->task, &(struct error){""}) < 0)
        g_assert_not_reached();
    struct race_setup setup = setup_of(selftest);
    selftest->extraction = extraction_start(&setup, selftest->task, on_extracted, selftest);
}

static void ask_next(struct selftest *selftest)
{
    g_clear_pointer(&selftest->task, c_task_unref);
    for (; selftest->known->text; selftest->known++) {
        g_autoptr(GPtrArray) configurations = still_asked(selftest);
        if (configurations->len)
            break;
    }
    if (!selftest->known->text)
        finish(selftest);
    else if (selftest->known->kind == KIND_C)
        extract(selftest);
    else
        run_script(selftest);
}

static GArray *find_new(const struct server *server)
{
    GArray *examinees = g_array_new(FALSE, FALSE, sizeof(struct examinee));
    g_autoptr(GPtrArray) configurations = configurations_usable(server->config, KIND_COUNT, false);
    for (size_t i = 0; server->config->settings.vet_solvers && i < configurations->len; i++) {
        const struct configuration *configuration = configurations->pdata[i];
        g_autofree char *key = selftests_key(configuration->name, configuration->solver->version);
        if (!g_hash_table_contains(server->selftested, key))
            g_array_append_vals(examinees, &(struct examinee){.configuration = configuration}, 1);
    }
    return examinees;
}

void selftest_start(struct server *server)
{
    selftest_abandon(server);
    g_autoptr(GArray) examinees = find_new(server);
    if (!examinees->len)
        return;
    bool is_change = g_hash_table_size(server->selftested) > 0;
    for (size_t i = 0; is_change && i < examinees->len; i++) {
        const struct configuration *configuration =
            g_array_index(examinees, struct examinee, i).configuration;
        log_line("%s %s is new; trying it on inputs with known answers", configuration->name,
                 configuration->solver->version);
    }
    struct selftest *selftest = server->selftest = g_new(struct selftest, 1);
    *selftest = (struct selftest){
        server, config_ref(server->config), g_steal_pointer(&examinees),
        .hold = {&selftest->group, .priority = is_change ? PRIORITY_SOLE : PRIORITY_IDLE},
        .known = known_inputs};
    server_hold(server);
    core_scheduler_add(&server->scheduler, &selftest->hold, 0);
    ask_next(selftest);
}

void selftest_abandon(struct server *server)
{
    struct selftest *selftest = g_steal_pointer(&server->selftest);
    if (!selftest)
        return;
    if (selftest->rerun)
        g_array_unref(rerun_close(selftest->rerun));
    g_clear_pointer(&selftest->extraction, extraction_close);
    core_request_release(&selftest->hold);
    free_selftest(selftest);
    auditor_wake(&server->auditor);
}
