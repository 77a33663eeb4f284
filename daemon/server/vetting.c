#include "server/vetting.h"

#include "base/log.h"
#include "race/extraction.h"
#include "race/rerun.h"
#include "server/conflicts.h"
#include "server/input.h"
#include "server/known.h"
#include "store/disputes.h"

#define LIMIT_S 3.0

struct examinee {
    const struct solver *solver;
    unsigned answered, wrong;
    bool out; /* it has hung or been wrong, and is asked no more */
};

struct vetting {
    struct server *server;
    struct config *config;
    GArray *examinees;
    struct claim_group group;
    struct claim hold; /* keeps requests waiting between two inputs */
    const struct known *known;
    struct c_task *task;
    struct extraction *extraction;
    struct rerun *rerun;
};

static struct examinee *examinee_at(const struct vetting *vetting, size_t index)
{
    return &g_array_index(vetting->examinees, struct examinee, index);
}

static void free_vetting(struct vetting *vetting)
{
    c_task_unref(vetting->task);
    g_array_unref(vetting->examinees);
    config_unref(vetting->config);
    server_release(vetting->server);
    g_free(vetting);
}

static int store_results(struct database *db, void *data, struct error *error)
{
    (void)error;
    for (size_t i = 0; i < ((struct vetting *)data)->examinees->len; i++) {
        const struct examinee *examinee = examinee_at(data, i);
        vettings_add(db, examinee->solver->name, examinee->solver->profile->version,
                     examinee->answered, examinee->wrong);
    }
    return 0;
}

static void on_stored(void *data, int result, const struct error *error)
{
    server_set_problem(((struct vetting *)data)->server, PROBLEM_LOG,
                       result < 0 ? error->message : NULL);
    free_vetting(data);
}

static void finish(struct vetting *vetting)
{
    struct server *server = vetting->server;
    for (size_t i = 0; i < vetting->examinees->len; i++) {
        const struct examinee *examinee = examinee_at(vetting, i);
        g_hash_table_insert(
            server->vetted,
            vettings_key(examinee->solver->name, examinee->solver->profile->version),
            vettings_summary(examinee->answered, examinee->wrong));
    }
    claim_release(&vetting->hold);
    server->vetting = NULL;
    purse_open(&server->auditor.purse, server->config->settings.audit_cpu, 0);
    auditor_wake(&server->auditor);
    store_submit(server->store, store_results, on_stored, vetting);
}

static GPtrArray *still_asked(const struct vetting *vetting)
{
    GPtrArray *solvers = g_ptr_array_new();
    for (size_t i = 0; i < vetting->examinees->len; i++) {
        const struct examinee *examinee = examinee_at(vetting, i);
        if (!examinee->out && examinee->solver->profile->kind == vetting->known->kind)
            g_ptr_array_add(solvers, (void *)examinee->solver);
    }
    return solvers;
}

static struct race_setup setup_of(struct vetting *vetting)
{
    struct race_setup setup =
        input_own_setup(vetting->server, &vetting->group, vetting->hold.priority);
    setup.limit_s = LIMIT_S;
    return setup;
}

static bool mark(struct vetting *vetting, const struct run *run)
{
    enum verdict said = run->trusted ? run_status_verdict(run->status) : VERDICT_UNKNOWN;
    bool wrong = said && said != vetting->known->verdict;
    for (size_t i = 0; i < vetting->examinees->len; i++) {
        struct examinee *examinee = examinee_at(vetting, i);
        if (examinee->solver->name != run->solver)
            continue;
        examinee->answered += said && !wrong;
        examinee->wrong += wrong;
        examinee->out |= wrong || run->status == RUN_TIMEOUT;
    }
    return wrong;
}

static void ask_next(struct vetting *vetting);

static void on_ended(void *owner)
{
    struct vetting *vetting = owner;
    g_autoptr(GArray) runs = rerun_close(g_steal_pointer(&vetting->rerun));
    g_autoptr(GString) script = vetting->task ? NULL : g_string_new(vetting->known->text);
    bool wrong = false;
    for (size_t i = 0; i < runs->len; i++)
        wrong |= mark(vetting, &g_array_index(runs, struct run, i));
    if (wrong)
        conflicts_raise(vetting->server,
                        &(struct accusation){vetting->config, getuid(), "an input of vsel's own",
                                             "", runs, vetting->known->verdict, script,
                                             .part = vetting->task ? vetting->task->parts : NULL});
    vetting->known++;
    ask_next(vetting);
}

static void run_script(struct vetting *vetting)
{
    g_autoptr(GPtrArray) solvers = still_asked(vetting);
    struct race_setup setup = setup_of(vetting);
    vetting->rerun = rerun_start(&setup, vetting->config, (struct roster){.solvers = solvers},
                                 (struct matter){.script = g_string_new(vetting->known->text)},
                                 on_ended, vetting);
}

static void on_extracted(void *owner, int result, const struct error *error)
{
    (void)result, (void)error; /* it fails only on a program with no main */
    struct vetting *vetting = owner;
    g_clear_pointer(&vetting->extraction, extraction_close);
    g_autoptr(GPtrArray) solvers = still_asked(vetting);
    struct roster roster = {.solvers = solvers};
    c_task_split(vetting->task, vetting->config, &roster);
    if (!vetting->task->parts->lineup.candidates->len) {
        vetting->known++;
        ask_next(vetting);
        return;
    }
    struct race_setup setup = setup_of(vetting);
    vetting->rerun = rerun_start(&setup, vetting->config, roster,
                                 (struct matter){.part = vetting->task->parts}, on_ended, vetting);
}

static void extract(struct vetting *vetting)
{
    static const struct c_question question = {1U << PROPERTY_UNREACH_CALL, .entry = "main"};
    GString *text = g_string_new(vetting->known->text);
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_vals(ends, &(uint32_t){(uint32_t)text->len}, 1);
    if (c_task_new(text, ends, &question, &vetting->task, &(struct error){""}) < 0)
        g_assert_not_reached();
    struct race_setup setup = setup_of(vetting);
    vetting->extraction = extraction_start(&setup, vetting->task, on_extracted, vetting);
}

static void ask_next(struct vetting *vetting)
{
    g_clear_pointer(&vetting->task, c_task_unref);
    for (; vetting->known->text; vetting->known++) {
        g_autoptr(GPtrArray) solvers = still_asked(vetting);
        if (solvers->len)
            break;
    }
    if (!vetting->known->text)
        finish(vetting);
    else if (vetting->known->kind == KIND_C)
        extract(vetting);
    else
        run_script(vetting);
}

static GArray *find_new(const struct server *server)
{
    GArray *examinees = g_array_new(FALSE, FALSE, sizeof(struct examinee));
    g_autoptr(GPtrArray) solvers = config_usable(server->config, KIND_COUNT, false);
    for (size_t i = 0; server->config->settings.vet_solvers && i < solvers->len; i++) {
        const struct solver *solver = solvers->pdata[i];
        g_autofree char *key = vettings_key(solver->name, solver->profile->version);
        if (!g_hash_table_contains(server->vetted, key))
            g_array_append_vals(examinees, &(struct examinee){.solver = solver}, 1);
    }
    return examinees;
}

void vetting_start(struct server *server)
{
    vetting_abandon(server);
    g_autoptr(GArray) examinees = find_new(server);
    if (!examinees->len)
        return;
    bool is_change = g_hash_table_size(server->vetted) > 0;
    for (size_t i = 0; is_change && i < examinees->len; i++) {
        const struct solver *solver = g_array_index(examinees, struct examinee, i).solver;
        log_line("%s %s is new; trying it on inputs with known answers", solver->name,
                 solver->profile->version);
    }
    struct vetting *vetting = server->vetting = g_new(struct vetting, 1);
    *vetting = (struct vetting){
        server, config_ref(server->config), g_steal_pointer(&examinees),
        .hold = {&vetting->group, .priority = is_change ? PRIORITY_SOLE : PRIORITY_IDLE},
        .known = known_inputs};
    server_hold(server);
    budget_claim(&server->budget, &vetting->hold, 0);
    ask_next(vetting);
}

void vetting_abandon(struct server *server)
{
    struct vetting *vetting = g_steal_pointer(&server->vetting);
    if (!vetting)
        return;
    if (vetting->rerun)
        g_array_unref(rerun_close(vetting->rerun));
    g_clear_pointer(&vetting->extraction, extraction_close);
    claim_release(&vetting->hold);
    free_vetting(vetting);
    auditor_wake(&server->auditor);
}
