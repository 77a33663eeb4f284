#include "online/auditor.h"

#include "base/clock.h"
#include "base/text.h"
#include "online/owed_audits.h"
#include "selector/graph_bytes.h"
#include "solve/planner.h"
#include "solve/rerun.h"
#include "solve/session.h"
#include "solve/smt_analysis.h"

enum {
    MAX_WAITING = 5000,
    LARGEST_PART = 8, /* one goal may take at most this fraction of the spool */
    JOB_BYTES = 4096, /* that a job takes beside its goal's text */
    RETRY_MS = 50,
};

/* A tool may cancel in place of a time limit, so such requests must be audited too. But a person
 * who cancels expects the solvers to stop. */
#define CANCELLED_DELAY_S 30

/* An audit, from its draw until it is logged. */
struct audit_job {
    uv_work_t work; /* first, so that it leads back here */
    struct auditor *auditor;
    struct audit_order order;
    double not_before_s;

    /* The request: */
    struct audited_request request;
    uint8_t uid[RECORD_UID_BYTES];
    uint8_t key[KEY_BYTES];
    uint32_t owner;
    char *name;
    enum kind kind;
    struct goal_input input;
    uint64_t bytes;
    struct selector_input selector_input;
    struct check_result check; /* as the race ended */
    struct race_summary race;

    /* From when it starts: */
    struct active_selectors active;
    double *limits_s;   /* for each candidate */
    GHashTable *limits; /* the same, as a race takes them */
    struct rerun *rerun;
    GBytes *graph; /* if a selector on trial reads it */
    double graph_s;
    bool abandoned;

    /* From when it ends: */
    struct audit audit;
    bool review_due;
};

static void wake(struct auditor *auditor);

static void free_job(struct audit_job *job)
{
    config_unref(job->request.config);
    planner_input_done(&job->selector_input);
    check_result_done(&job->check);
    g_free(job->name);
    active_selectors_done(&job->active);
    g_free(job->limits_s);
    g_clear_pointer(&job->graph, g_bytes_unref);
    g_clear_pointer(&job->limits, g_hash_table_unref);
    g_clear_pointer(&job->audit.eligible, g_array_unref);
    g_clear_pointer(&job->audit.runs, g_array_unref);
    store_release(job->auditor->context->store);
    g_free(job);
}

static void drop_input(struct audit_job *job)
{
    job->auditor->spooled_bytes -= job->bytes;
    text_free(job->input.script);
    c_task_unref(job->input.c_goal ? (struct c_task *)job->input.c_goal->task : NULL);
}

static int write_audit(struct database *db, void *data, struct error *error)
{
    (void)error;
    struct audit_job *job = data;
    audits_write(db, &job->audit);
    job->review_due = rollout_is_due(db, job->kind);
    return 0;
}

static void on_written(void *data, int result, const struct error *error)
{
    struct audit_job *job = data;
    problems_note_write(job->auditor->context->problems, result, error);
    if (job->review_due)
        job->auditor->on_review_due(job->auditor, job->kind);
    free_job(job);
}

/* The race's verdict counts, even if two distrusted solvers gave it together. */
static void look_for_conflict(struct audit_job *job)
{
    g_autoptr(GArray) runs = g_array_copy(job->check.runs);
    for (size_t i = 0; i < runs->len; i++) {
        struct run *run = &g_array_index(runs, struct run, i);
        run->trusted |= run->solver == job->check.solver &&
                        run_status_verdict(run->status) == job->check.verdict;
    }
    g_array_append_vals(runs, job->audit.runs->data, job->audit.runs->len);
    struct check_result all = {.runs = runs};
    check_result_conclude(&all);
    job->audit.conflict = all.verdict == VERDICT_CONFLICT;
    if (job->audit.conflict)
        conflicts_raise(job->auditor->conflicts,
                        &(struct conflict){job->request.config, job->owner, job->name,
                                           job->selector_input.logic, runs, .input = job->input});
}

static void conclude(void *data)
{
    struct audit_job *job = data;
    struct auditor *auditor = job->auditor;
    GArray *runs =
        job->rerun ? rerun_close(job->rerun) : g_array_new(FALSE, FALSE, sizeof(struct run));
    audit_budget_settle(&auditor->budget, &job->order, runs_cpu_s(runs));
    auditor->background_cpu_s += runs_cpu_s(runs);
    auditor->finished++;
    /* An audit that was cut short still counts in its trial, or a challenger's slow runs would
     * never be seen. */
    if (job->abandoned)
        job->order.aim = AUDIT_TRIAL;
    job->audit = audit_describe(&job->order, &job->race, &job->selector_input);
    memcpy(job->audit.uid, job->uid, sizeof job->uid);
    job->audit.trial = job->active.rollout.trial;
    job->audit.runs = runs;
    job->audit.graph = job->graph;
    job->audit.graph_s = job->graph_s;
    look_for_conflict(job);
    drop_input(job);
    g_queue_remove(&auditor->running, job);
    store_submit(auditor->context->store, write_audit, on_written, job);
    wake(auditor);
}

static bool needs_graph(const struct audit_job *job)
{
    for (size_t i = 0; job->input.script && job->active.count > 1 && i < job->active.count; i++)
        if (planner_wants_graph(job->active.selectors[i], &job->selector_input))
            return true;
    return false;
}

static void plan_on_worker(uv_work_t *work)
{
    struct audit_job *job = (struct audit_job *)work;
    const struct active_selectors *active = &job->active;
    struct smt_analysis analysis = {0};
    if (needs_graph(job)) {
        const struct config *config = job->request.config;
        smt_analysis(smt_script_of(job->input.script, config->settings.max_nesting), config, NULL,
                     SMT_ANALYSIS_GRAPH, &analysis, &(struct error){""});
        job->graph = graph_to_bytes(analysis.graph);
        job->graph_s = analysis.graph_s;
    }
    job->selector_input.graph = analysis.graph;
    job->limits_s = audit_limits(&job->order, &job->race, &job->selector_input, job->check.runs,
                                 active->selectors, active->count > 1 ? active->count : 0);
    job->selector_input.graph = NULL;
    smt_analysis_done(&analysis);
}

/* A reload abandons every job, so the config here is still the request's. */
static void on_planned(uv_work_t *work, int status)
{
    (void)status;
    struct audit_job *job = (struct audit_job *)work;
    g_autoptr(GPtrArray) configurations = g_ptr_array_new();
    job->limits = g_hash_table_new(NULL, NULL);
    for (size_t s = 0; !job->abandoned && s < job->selector_input.count; s++) {
        if (job->limits_s[s] <= 0)
            continue;
        void *configuration =
            (void *)configuration_find(job->request.config, job->selector_input.entries[s].id.name);
        g_ptr_array_add(configurations, configuration);
        g_hash_table_insert(job->limits, configuration, &job->limits_s[s]);
    }
    if (!configurations->len) {
        conclude(job);
        return;
    }
    struct solve_setup setup = online_rerun_setup(job->auditor->context, configurations,
                                                  &job->auditor->group, PRIORITY_IDLE);
    setup.race.cores = 1;
    setup.race.yields = true;
    setup.race.memory_bytes = job->request.memory_bytes;
    setup.race.limits_s = job->limits;
    job->rerun = rerun_start(&setup, job->input, conclude, job);
}

static void discard(struct audit_job *job)
{
    audit_budget_settle(&job->auditor->budget, &job->order, 0);
    drop_input(job);
    free_job(job);
}

/* The selectors on trial may have changed since the draw. The audit serves those of now. */
static void begin(struct audit_job *job)
{
    struct auditor *auditor = job->auditor;
    const struct active_selectors *active = &auditor->selectors->active[job->kind];
    if (job->request.config != auditor->context->config ||
        (job->order.aim == AUDIT_TRIAL && active->count < 2)) {
        discard(job);
        return;
    }
    job->active = active_selectors_copy(active);
    g_queue_push_tail(&auditor->running, job);
    uv_queue_work(auditor->timer.loop, &job->work, plan_on_worker, on_planned);
}

/* Reading and planning take a core too, though they do not ask the scheduler for one. */
static void on_timer(uv_timer_t *timer)
{
    struct auditor *auditor = timer->data;
    while (auditor->waiting.head && !auditor->pauses) {
        const struct audit_job *next = auditor->waiting.head->data;
        if (auditor->running.length >= core_scheduler_spare_cores(auditor->context->scheduler) ||
            next->not_before_s > clock_now_s()) {
            uv_timer_start(timer, on_timer, RETRY_MS, 0);
            return;
        }
        begin(g_queue_pop_head(&auditor->waiting));
    }
}

static void wake(struct auditor *auditor)
{
    if (auditor->waiting.head)
        uv_timer_start(&auditor->timer, on_timer, 0, 0);
}

void auditor_pause(struct auditor *auditor)
{
    auditor->pauses++;
}

void auditor_resume(struct auditor *auditor)
{
    auditor->pauses--;
    wake(auditor);
}

/* The job has only its order and its race so far. */
static void enqueue(struct auditor *auditor, struct audit_job *job, struct audited_request request,
                    const struct report *report, const struct record *record)
{
    job->auditor = auditor;
    job->not_before_s = request.cancelled ? clock_now_s() + CANCELLED_DELAY_S : 0;
    job->request = request;
    job->owner = record->owner;
    job->name = g_strdup(record->name);
    job->kind = report->kind;
    job->input = (struct goal_input){report->session ? session_print_check(report->session) : NULL,
                                     report->c_goal};
    job->bytes = report->bytes + JOB_BYTES;
    job->selector_input = planner_input(report->eligible, report->features);
    memcpy(job->key, report->key, KEY_BYTES);
    config_ref(request.config);
    if (report->c_goal)
        c_task_ref(report->c_goal->task);
    store_hold(auditor->context->store);
    auditor->spooled_bytes += job->bytes;
    g_queue_push_tail(&auditor->waiting, job);
    wake(auditor);
}

static bool draw(struct auditor *auditor, struct audited_request request,
                 const struct report *report, const struct record *record)
{
    struct race_summary race = race_summarise(report->check, report->eligible->candidates->len,
                                              record->cores, report->limit_s);
    struct audit_order order = audit_draw(&auditor->budget, &race, auditor->random);
    if (order.aim == AUDIT_NONE)
        return false;
    struct audit_job *job = g_new(struct audit_job, 1);
    *job =
        (struct audit_job){.order = order, .check = check_result_copy(report->check), .race = race};
    memcpy(job->uid, record->uid, sizeof record->uid);
    enqueue(auditor, job, request, report, record);
    return true;
}

static void owe(struct audit_job *job)
{
    struct owed_audit owed = {job->owner, .order = job->order, job->race};
    owed.order.reserved_s = 0;
    memcpy(owed.key, job->key, sizeof owed.key);
    memcpy(owed.uid, job->uid, sizeof owed.uid);
    for (size_t i = 0; i < job->check.runs->len; i++) {
        struct run run = g_array_index(job->check.runs, struct run, i);
        if (run.solver == job->check.solver && run_status_verdict(run.status) == job->check.verdict)
            owed.winner = run;
    }
    owed_audits_add(job->auditor->owed, &owed);
    discard(job);
}

/* An audit is of no use once its winner has been upgraded. */
static void resume_owed(struct auditor *auditor, struct audited_request request,
                        const struct report *report, const struct record *record)
{
    g_autofree struct owed_audit *owed =
        owed_audits_take(auditor->owed, record->owner, report->key);
    const struct configuration *winner =
        owed && owed->winner.solver ? configuration_find(request.config, owed->winner.solver)
                                    : NULL;
    if (!owed ||
        (owed->winner.solver && (!winner || winner->solver->version != owed->winner.version)))
        return;
    struct audit_job *job = g_new(struct audit_job, 1);
    *job = (struct audit_job){.order = owed->order, .race = owed->race};
    job->race.solvers = report->eligible->candidates->len;
    job->race.lanes = MIN(job->race.lanes, job->race.solvers);
    memcpy(job->uid, owed->uid, sizeof owed->uid);
    check_result_init(&job->check);
    job->check.solver = owed->winner.solver;
    job->check.verdict = run_status_verdict(owed->winner.status);
    g_array_append_vals(job->check.runs, &owed->winner, winner != NULL);
    enqueue(auditor, job, request, report, record);
}

/* None of this depends on how the race went, or the audits would be a biased sample. */
static bool may_audit(const struct auditor *auditor, const struct settings *settings,
                      const struct report *report)
{
    uint64_t spool_bytes = settings->audit_spool_mib * MIB;
    return settings->self_learning && report->planned && report->eligible &&
           report->eligible->candidates->len > 1 && auditor->waiting.length < MAX_WAITING &&
           report->bytes <= spool_bytes / LARGEST_PART &&
           auditor->spooled_bytes + report->bytes + JOB_BYTES <= spool_bytes;
}

bool auditor_consider(struct auditor *auditor, struct audited_request request,
                      const struct report *report, const struct record *record)
{
    const struct settings *settings = &request.config->settings;
    const struct check_result *check = report->check;
    bool is_fit = record && check->verdict != VERDICT_CONFLICT && check->verdict != VERDICT_ERROR &&
                  may_audit(auditor, settings, report);
    if (is_fit)
        resume_owed(auditor, request, report, record);
    if (!check->runs->len)
        return false;
    bool drawn =
        is_fit && may_audit(auditor, settings, report) && draw(auditor, request, report, record);
    auditor->served_cpu_s += runs_cpu_s(check->runs);
    audit_budget_earn(&auditor->budget, settings->audit_cpu, runs_cpu_s(check->runs),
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
        owe(g_queue_pop_head(&auditor->waiting));
    g_autoptr(GList) running = g_list_copy(auditor->running.head);
    for (GList *link = running; link; link = link->next) {
        struct audit_job *job = link->data;
        job->abandoned = true;
        if (job->rerun)
            conclude(job);
    }
}

void auditor_start(struct auditor *auditor, struct database *db)
{
    struct audit_budget *budget = &auditor->budget;
    for (sqlite3_stmt *row = database_query(db, "SELECT * FROM auditor", "");
         database_next(db, row);) {
        *budget = (struct audit_budget){
            sqlite3_column_double(row, 0), sqlite3_column_double(row, 1),
            sqlite3_column_double(row, 2), .requests = (uint64_t)sqlite3_column_int64(row, 3)};
        auditor->finished = (uint64_t)sqlite3_column_int64(row, 4);
        auditor->served_cpu_s = sqlite3_column_double(row, 5);
        auditor->background_cpu_s = sqlite3_column_double(row, 6);
    }
    auditor->owed = owed_audits_read(db);
    auditor->random = g_rand_new();
    audit_budget_open(budget, auditor->context->config->settings.audit_cpu,
                      audits_since_change(db));
    uv_timer_init(auditor->context->scheduler->timer.loop, &auditor->timer);
    auditor->timer.data = auditor;
}

static int write_state(struct database *db, void *data, struct error *error)
{
    (void)error;
    const struct auditor *auditor = data;
    const struct audit_budget *budget = &auditor->budget;
    database_run(db, "DELETE FROM auditor", "");
    database_run(db, "INSERT INTO auditor VALUES (?, ?, ?, ?, ?, ?, ?)", "dddiidd",
                 budget->credit_s, budget->uniform_credit_s, budget->mean_served_s,
                 (int64_t)budget->requests, (int64_t)auditor->finished, auditor->served_cpu_s,
                 auditor->background_cpu_s);
    owed_audits_write(db, auditor->owed);
    return 0;
}

static void on_state_written(void *copy, int result, const struct error *error)
{
    problems_note_write(((struct auditor *)copy)->context->problems, result, error);
    g_free(copy);
}

/* The store gets a copy, since audits that are being planned may still end and be counted. */
void auditor_close(struct auditor *auditor)
{
    auditor_abandon(auditor);
    store_submit(auditor->context->store, write_state, on_state_written,
                 g_memdup2(auditor, sizeof *auditor));
    g_rand_free(auditor->random);
    uv_close((uv_handle_t *)&auditor->timer, NULL);
}
