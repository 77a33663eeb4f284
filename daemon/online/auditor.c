#include "online/auditor.h"

#include "base/clock.h"
#include "base/text.h"
#include "online/active_selectors.h"
#include "online/conflicts.h"
#include "online/retrainer.h"
#include "server/input.h"
#include "solve/planner.h"
#include "solve/rerun.h"
#include "store/audits.h"

enum { MOST_WAITING = 5000, LARGEST_PART = 8, AUDIT_JOB_BYTES = 4096, RETRY_MS = 50 };

/* A tool may cancel in place of a time limit, so such requests must be audited too. But a person
 * who cancels expects the solvers to stop. */
#define CANCELLED_DELAY_S 30

/* An audit, from its draw until it is logged. */
struct audit_job {
    uv_work_t work; /* first, so that it leads back here */
    struct auditor *auditor;
    struct config *config;
    struct audit audit;
    struct served served;
    struct selector_input selector_input;
    struct check_result check; /* as the race ended */
    enum kind kind;
    uint32_t owner;
    char *name;
    uint64_t bytes, memory_bytes;

    GString *script;
    const struct c_goal *goal;

    struct active_selectors active;
    double *limits_s;
    GHashTable *limits;
    struct rerun *rerun;
    double not_before_s;
    bool abandoned, due;
};

static void free_audit_job(struct audit_job *audit_job)
{
    config_unref(audit_job->config);
    g_free(audit_job->selector_input.entries);
    g_free((float *)audit_job->selector_input.features);
    check_result_done(&audit_job->check);
    g_free(audit_job->name);
    active_selectors_done(&audit_job->active);
    g_free(audit_job->limits_s);
    g_clear_pointer(&audit_job->limits, g_hash_table_unref);
    if (audit_job->audit.runs)
        g_array_unref((GArray *)audit_job->audit.runs);
    server_release(audit_job->auditor->server);
    g_free(audit_job);
}

static void drop_text(struct audit_job *audit_job)
{
    audit_job->auditor->spooled_bytes -= audit_job->bytes;
    g_clear_pointer(&audit_job->script, text_free);
    c_task_unref(audit_job->goal ? (struct c_task *)audit_job->goal->task : NULL);
}

static double cpu_of(const GArray *runs)
{
    double cpu_s = 0;
    for (size_t i = 0; i < runs->len; i++)
        cpu_s += g_array_index(runs, struct run, i).cpu_s;
    return cpu_s;
}

static int write_audit(struct database *db, void *data, struct error *error)
{
    (void)error;
    struct audit_job *audit_job = data;
    audits_write(db, &audit_job->audit);
    audit_job->due = rollout_is_due(db, audit_job->kind);
    return 0;
}

static void on_written(void *data, int result, const struct error *error)
{
    struct audit_job *audit_job = data;
    struct server *server = audit_job->auditor->server;
    server_set_problem(server, PROBLEM_LOG, result < 0 ? error->message : NULL);
    if (audit_job->due)
        retrainer_review(&server->retrainer, audit_job->kind);
    free_audit_job(audit_job);
}

/* A verdict that two distrusted solvers gave together is a verdict too. */
static void look_for_conflict(struct audit_job *audit_job)
{
    g_autoptr(GArray) runs = g_array_copy(audit_job->check.runs);
    for (size_t i = 0; i < runs->len; i++) {
        struct run *run = &g_array_index(runs, struct run, i);
        run->trusted |= run->solver == audit_job->check.solver &&
                        run_status_verdict(run->status) == audit_job->check.verdict;
    }
    g_array_append_vals(runs, audit_job->audit.runs->data, audit_job->audit.runs->len);
    struct check_result all = {.runs = runs};
    check_result_conclude(&all);
    audit_job->audit.conflict = all.verdict == VERDICT_CONFLICT;
    if (audit_job->audit.conflict)
        conflicts_raise(audit_job->auditor->server,
                        &(struct accusation){audit_job->config, audit_job->owner, audit_job->name,
                                             audit_job->selector_input.logic, runs,
                                             .script = audit_job->script, .goal = audit_job->goal});
}

static void conclude(struct audit_job *audit_job)
{
    struct auditor *auditor = audit_job->auditor;
    audit_job->audit.runs = audit_job->rerun ? rerun_close(audit_job->rerun)
                                             : g_array_new(FALSE, FALSE, sizeof(struct run));
    double cpu_s = cpu_of(audit_job->audit.runs);
    audit_budget_settle(&auditor->budget, &audit_job->audit.order, cpu_s);
    auditor->background_cpu_s += cpu_s;
    auditor->finished++;
    /* One that was cut short still counts in its trial, or a rival's slow runs would never be seen.
     */
    if (audit_job->abandoned)
        audit_job->audit.order.aim = AUDIT_TRIAL;
    look_for_conflict(audit_job);
    drop_text(audit_job);
    g_queue_remove(&auditor->running, audit_job);
    store_submit(auditor->server->store, write_audit, on_written, audit_job);
    auditor_wake(auditor);
}

static void on_ended(void *audit_job)
{
    conclude(audit_job);
}

static void plan_on_pool(uv_work_t *work)
{
    struct audit_job *audit_job = (struct audit_job *)work;
    const struct active_selectors *active = &audit_job->active;
    audit_job->limits_s = audit_limits(&audit_job->audit.order, &audit_job->served,
                                       &audit_job->selector_input, audit_job->check.runs,
                                       active->selectors, active->count > 1 ? active->count : 0);
}

static void on_planned(uv_work_t *work, int status)
{
    (void)status;
    struct audit_job *audit_job = (struct audit_job *)work;
    g_autoptr(GPtrArray) configurations = g_ptr_array_new();
    audit_job->limits = g_hash_table_new(NULL, NULL);
    for (size_t s = 0; !audit_job->abandoned && s < audit_job->selector_input.count; s++) {
        const char *name = audit_job->selector_input.entries[s].name;
        if (audit_job->limits_s[s] <= 0)
            continue;
        g_ptr_array_add(configurations, (void *)configuration_find(audit_job->config, name));
        g_hash_table_insert(audit_job->limits, (char *)name, &audit_job->limits_s[s]);
    }
    if (!configurations->len) {
        conclude(audit_job);
        return;
    }
    struct race_setup setup =
        input_own_setup(audit_job->auditor->server, &audit_job->auditor->group, PRIORITY_IDLE);
    setup.cores = 1;
    setup.yields = true;
    setup.memory_bytes = audit_job->memory_bytes;
    setup.limits_s = audit_job->limits;
    struct matter matter = {.goal = audit_job->goal};
    if (audit_job->script)
        matter.script = g_string_new_len(audit_job->script->str, (gssize)audit_job->script->len);
    audit_job->rerun =
        rerun_start(&setup, audit_job->config, (struct portfolio){.configurations = configurations},
                    matter, on_ended, audit_job);
}

static void discard(struct audit_job *audit_job)
{
    audit_budget_settle(&audit_job->auditor->budget, &audit_job->audit.order, 0);
    drop_text(audit_job);
    free_audit_job(audit_job);
}

/* The models on trial may have changed since the draw, and it is those of now that are tried. */
static void begin(struct audit_job *audit_job)
{
    struct server *server = audit_job->auditor->server;
    audit_job->active = server->active[audit_job->kind];
    for (size_t i = 0; i < audit_job->active.count; i++)
        if (audit_job->active.selectors[i])
            selector_ref(audit_job->active.selectors[i]);
    audit_job->audit.trial = audit_job->active.rollout.trial;
    g_queue_push_tail(&audit_job->auditor->running, audit_job);
    uv_queue_work(server->loop, &audit_job->work, plan_on_pool, on_planned);
}

/* Reading and planning take a core too, though no claim covers them. */
static void on_timer(uv_timer_t *timer)
{
    struct auditor *auditor = timer->data;
    struct server *server = auditor->server;
    /* A review may put another model on trial, and then the audits should be of that. */
    while (auditor->waiting.head && !server->selftest && !server->retrainer.review) {
        const struct audit_job *next = auditor->waiting.head->data;
        if (auditor->running.length >= core_scheduler_spare_cores(&server->scheduler) ||
            next->not_before_s > clock_now_s()) {
            uv_timer_start(timer, on_timer, RETRY_MS, 0);
            return;
        }
        struct audit_job *audit_job = g_queue_pop_head(&auditor->waiting);
        bool stale =
            audit_job->audit.order.aim == AUDIT_TRIAL && server->active[audit_job->kind].count < 2;
        if (stale || audit_job->config != server->config)
            discard(audit_job);
        else
            begin(audit_job);
    }
}

void auditor_wake(struct auditor *auditor)
{
    if (auditor->waiting.head)
        uv_timer_start(&auditor->timer, on_timer, 0, 0);
}

static struct audit_job *new_audit_job(struct request *request, const struct report *report,
                                       const struct record *record, struct origin origin)
{
    struct audit_job *audit_job = g_new(struct audit_job, 1);
    *audit_job = (struct audit_job){
        .auditor = &request->server->auditor,
        .config = config_ref(request->config),
        .audit.selector_input = &audit_job->selector_input,
        .selector_input = planner_selector_input(report->eligible),
        .check = check_result_copy(report->check),
        .kind = report->kind,
        .owner = request->owner,
        .name = g_strdup(record->name),
        .bytes = report->bytes + AUDIT_JOB_BYTES,
        .memory_bytes = input_memory_bytes(request->config, request->message->solve->memory_mib),
        .script = origin.session ? session_print_check(origin.session) : NULL,
        .goal = origin.goal,
        .not_before_s = request->connection ? 0 : clock_now_s() + CANCELLED_DELAY_S,
    };
    memcpy(audit_job->audit.uid, record->uid, sizeof record->uid);
    audit_job->selector_input.logic = g_intern_string(report->logic);
    audit_job->selector_input.features =
        g_memdup2(record->features, record->feature_count * sizeof(float));
    if (origin.goal)
        c_task_ref(origin.goal->task);
    server_hold(request->server);
    return audit_job;
}

/* None of this depends on how the race went. */
static bool may_audit(const struct auditor *auditor, const struct request *request,
                      const struct report *report)
{
    uint64_t spool_bytes = request->config->settings.audit_spool_mib * MIB;
    return request->config->settings.self_learning && !request->server->stopping &&
           report->planned && report->eligible && report->eligible->candidates->len > 1 &&
           !request->portfolio.named && auditor->waiting.length < MOST_WAITING &&
           report->bytes <= spool_bytes / LARGEST_PART &&
           auditor->spooled_bytes + report->bytes + AUDIT_JOB_BYTES <= spool_bytes;
}

bool auditor_consider(struct auditor *auditor, struct request *request, const struct report *report,
                      const struct record *record, struct origin origin)
{
    const struct settings *settings = &request->config->settings;
    const struct check_result *check = report->check;
    bool raced =
        check->runs->len && check->verdict != VERDICT_CONFLICT && check->verdict != VERDICT_ERROR;
    bool drawn = false;
    if (record && raced && may_audit(auditor, request, report)) {
        struct served served =
            served_from(check, report->eligible->candidates->len, record->cores, report->limit_s);
        struct audit_order order = audit_draw(&auditor->budget, &served, auditor->random);
        drawn = order.aim != AUDIT_NONE;
        if (drawn) {
            struct audit_job *audit_job = new_audit_job(request, report, record, origin);
            audit_job->served = served;
            audit_job->audit.order = order;
            audit_job->audit.lanes = served.lanes;
            auditor->spooled_bytes += audit_job->bytes;
            g_queue_push_tail(&auditor->waiting, audit_job);
            auditor_wake(auditor);
        }
    }
    auditor->served_cpu_s += cpu_of(check->runs);
    if (check->runs->len)
        audit_budget_earn(&auditor->budget, settings->audit_cpu, cpu_of(check->runs),
                          settings->horizon_s);
    return drawn;
}

void auditor_charge(struct auditor *auditor, double cpu_s)
{
    auditor->budget.credit_s -= cpu_s;
    auditor->background_cpu_s += cpu_s;
}

void auditor_abandon(struct auditor *auditor)
{
    while (auditor->waiting.head)
        discard(g_queue_pop_head(&auditor->waiting));
    g_autoptr(GList) running = g_list_copy(auditor->running.head);
    for (GList *link = running; link; link = link->next) {
        struct audit_job *audit_job = link->data;
        audit_job->abandoned = true;
        if (audit_job->rerun)
            conclude(audit_job);
    }
}

void auditor_init(struct auditor *auditor, struct server *server, uint64_t audits)
{
    *auditor = (struct auditor){server, .random = g_rand_new()};
    audit_budget_open(&auditor->budget, server->config->settings.audit_cpu, audits);
    uv_timer_init(server->loop, &auditor->timer);
    auditor->timer.data = auditor;
}

void auditor_close(struct auditor *auditor)
{
    auditor_abandon(auditor);
    g_rand_free(auditor->random);
    uv_close((uv_handle_t *)&auditor->timer, NULL);
}
