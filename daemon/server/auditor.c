#include "server/auditor.h"

#include "base/clock.h"
#include "base/text.h"
#include "race/planner.h"
#include "race/rerun.h"
#include "server/coach.h"
#include "server/conflicts.h"
#include "server/input.h"
#include "server/models.h"
#include "store/audits.h"

enum { MOST_WAITING = 5000, LARGEST_PART = 8, TICKET_BYTES = 4096, RETRY_MS = 50 };

/* A tool may cancel in place of a time limit, so such requests must be audited too. But a person
 * who cancels expects the solvers to stop. */
#define CANCELLED_DELAY_S 30

/* An audit, from its draw until it is logged. */
struct ticket {
    uv_work_t work; /* first, so that it leads back here */
    struct auditor *auditor;
    struct config *config;
    struct audit audit;
    struct served served;
    struct occasion occasion;
    struct check check; /* as the race ended */
    enum kind kind;
    uint32_t owner;
    char *name;
    uint64_t bytes, memory_bytes;

    GString *script;
    const struct c_part *part;

    struct standing standing;
    double *limits_s;
    GHashTable *limits;
    struct rerun *rerun;
    double not_before_s;
    bool abandoned, due;
};

static void free_ticket(struct ticket *ticket)
{
    config_unref(ticket->config);
    g_free(ticket->occasion.entries);
    g_free((float *)ticket->occasion.features);
    check_done(&ticket->check);
    g_free(ticket->name);
    standing_done(&ticket->standing);
    g_free(ticket->limits_s);
    g_clear_pointer(&ticket->limits, g_hash_table_unref);
    if (ticket->audit.runs)
        g_array_unref((GArray *)ticket->audit.runs);
    server_release(ticket->auditor->server);
    g_free(ticket);
}

static void drop_text(struct ticket *ticket)
{
    ticket->auditor->spooled_bytes -= ticket->bytes;
    g_clear_pointer(&ticket->script, text_free);
    c_task_unref(ticket->part ? (struct c_task *)ticket->part->task : NULL);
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
    struct ticket *ticket = data;
    audits_write(db, &ticket->audit);
    ticket->due = course_is_due(db, ticket->kind);
    return 0;
}

static void on_written(void *data, int result, const struct error *error)
{
    struct ticket *ticket = data;
    struct server *server = ticket->auditor->server;
    server_set_problem(server, PROBLEM_LOG, result < 0 ? error->message : NULL);
    if (ticket->due)
        coach_review(&server->coach, ticket->kind);
    free_ticket(ticket);
}

/* A verdict that two distrusted solvers gave together is a verdict too. */
static void look_for_conflict(struct ticket *ticket)
{
    g_autoptr(GArray) runs = g_array_copy(ticket->check.runs);
    for (size_t i = 0; i < runs->len; i++) {
        struct run *run = &g_array_index(runs, struct run, i);
        run->trusted |= run->solver == ticket->check.solver &&
                        run_status_verdict(run->status) == ticket->check.verdict;
    }
    g_array_append_vals(runs, ticket->audit.runs->data, ticket->audit.runs->len);
    struct check all = {.runs = runs};
    check_conclude(&all);
    ticket->audit.conflict = all.verdict == VERDICT_CONFLICT;
    if (ticket->audit.conflict)
        conflicts_raise(ticket->auditor->server,
                        &(struct accusation){ticket->config, ticket->owner, ticket->name,
                                             ticket->occasion.logic, runs, .script = ticket->script,
                                             .part = ticket->part});
}

static void conclude(struct ticket *ticket)
{
    struct auditor *auditor = ticket->auditor;
    ticket->audit.runs =
        ticket->rerun ? rerun_close(ticket->rerun) : g_array_new(FALSE, FALSE, sizeof(struct run));
    double cpu_s = cpu_of(ticket->audit.runs);
    purse_settle(&auditor->purse, &ticket->audit.order, cpu_s);
    auditor->background_cpu_s += cpu_s;
    auditor->finished++;
    /* One that was cut short still counts in its trial, or a rival's slow runs would never be seen.
     */
    if (ticket->abandoned)
        ticket->audit.order.aim = AUDIT_TRIAL;
    look_for_conflict(ticket);
    drop_text(ticket);
    g_queue_remove(&auditor->running, ticket);
    store_submit(auditor->server->store, write_audit, on_written, ticket);
    auditor_wake(auditor);
}

static void on_ended(void *ticket)
{
    conclude(ticket);
}

static void plan_on_pool(uv_work_t *work)
{
    struct ticket *ticket = (struct ticket *)work;
    const struct standing *standing = &ticket->standing;
    ticket->limits_s =
        audit_limits(&ticket->audit.order, &ticket->served, &ticket->occasion, ticket->check.runs,
                     standing->models, standing->count > 1 ? standing->count : 0);
}

static void on_planned(uv_work_t *work, int status)
{
    (void)status;
    struct ticket *ticket = (struct ticket *)work;
    g_autoptr(GPtrArray) solvers = g_ptr_array_new();
    ticket->limits = g_hash_table_new(NULL, NULL);
    for (size_t s = 0; !ticket->abandoned && s < ticket->occasion.count; s++) {
        const char *name = ticket->occasion.entries[s].name;
        if (ticket->limits_s[s] <= 0)
            continue;
        g_ptr_array_add(solvers, (void *)config_find_solver(ticket->config, name));
        g_hash_table_insert(ticket->limits, (char *)name, &ticket->limits_s[s]);
    }
    if (!solvers->len) {
        conclude(ticket);
        return;
    }
    struct race_setup setup =
        input_own_setup(ticket->auditor->server, &ticket->auditor->group, PRIORITY_IDLE);
    setup.cores = 1;
    setup.yields = true;
    setup.memory_bytes = ticket->memory_bytes;
    setup.limits_s = ticket->limits;
    struct matter matter = {.part = ticket->part};
    if (ticket->script)
        matter.script = g_string_new_len(ticket->script->str, (gssize)ticket->script->len);
    ticket->rerun = rerun_start(&setup, ticket->config, (struct roster){.solvers = solvers}, matter,
                                on_ended, ticket);
}

static void discard(struct ticket *ticket)
{
    purse_settle(&ticket->auditor->purse, &ticket->audit.order, 0);
    drop_text(ticket);
    free_ticket(ticket);
}

/* The models on trial may have changed since the draw, and it is those of now that are tried. */
static void begin(struct ticket *ticket)
{
    struct server *server = ticket->auditor->server;
    ticket->standing = server->standings[ticket->kind];
    for (size_t i = 0; i < ticket->standing.count; i++)
        if (ticket->standing.models[i])
            model_ref(ticket->standing.models[i]);
    ticket->audit.trial = ticket->standing.course.trial;
    g_queue_push_tail(&ticket->auditor->running, ticket);
    uv_queue_work(server->loop, &ticket->work, plan_on_pool, on_planned);
}

/* Reading and planning take a core too, though no claim covers them. */
static void on_timer(uv_timer_t *timer)
{
    struct auditor *auditor = timer->data;
    struct server *server = auditor->server;
    /* A review may put another model on trial, and then the audits should be of that. */
    while (auditor->waiting.head && !server->vetting && !server->coach.review) {
        const struct ticket *next = auditor->waiting.head->data;
        if (auditor->running.length >= budget_spare_cores(&server->budget) ||
            next->not_before_s > clock_now_s()) {
            uv_timer_start(timer, on_timer, RETRY_MS, 0);
            return;
        }
        struct ticket *ticket = g_queue_pop_head(&auditor->waiting);
        bool stale =
            ticket->audit.order.aim == AUDIT_TRIAL && server->standings[ticket->kind].count < 2;
        if (stale || ticket->config != server->config)
            discard(ticket);
        else
            begin(ticket);
    }
}

void auditor_wake(struct auditor *auditor)
{
    if (auditor->waiting.head)
        uv_timer_start(&auditor->timer, on_timer, 0, 0);
}

static struct ticket *new_ticket(struct request *request, const struct report *report,
                                 const struct record *record, struct origin origin)
{
    struct ticket *ticket = g_new(struct ticket, 1);
    *ticket = (struct ticket){
        .auditor = &request->server->auditor,
        .config = config_ref(request->config),
        .audit.occasion = &ticket->occasion,
        .occasion = planner_occasion(report->lineup),
        .check = check_copy(report->check),
        .kind = report->kind,
        .owner = request->owner,
        .name = g_strdup(record->name),
        .bytes = report->bytes + TICKET_BYTES,
        .memory_bytes = input_memory_bytes(request->config, request->message->solve->memory_mib),
        .script = origin.session ? session_print_check(origin.session) : NULL,
        .part = origin.part,
        .not_before_s = request->connection ? 0 : clock_now_s() + CANCELLED_DELAY_S,
    };
    memcpy(ticket->audit.uid, record->uid, sizeof record->uid);
    ticket->occasion.logic = g_intern_string(report->logic);
    ticket->occasion.features = g_memdup2(record->features, record->feature_count * sizeof(float));
    if (origin.part)
        c_task_ref(origin.part->task);
    server_hold(request->server);
    return ticket;
}

/* None of this depends on how the race went. */
static bool may_audit(const struct auditor *auditor, const struct request *request,
                      const struct report *report)
{
    uint64_t spool_bytes = request->config->settings.audit_spool_mib * MIB;
    return request->config->settings.self_learning && !request->server->stopping &&
           report->planned && report->lineup && report->lineup->candidates->len > 1 &&
           !request->roster.named && auditor->waiting.length < MOST_WAITING &&
           report->bytes <= spool_bytes / LARGEST_PART &&
           auditor->spooled_bytes + report->bytes + TICKET_BYTES <= spool_bytes;
}

bool auditor_consider(struct auditor *auditor, struct request *request, const struct report *report,
                      const struct record *record, struct origin origin)
{
    const struct settings *settings = &request->config->settings;
    const struct check *check = report->check;
    bool raced =
        check->runs->len && check->verdict != VERDICT_CONFLICT && check->verdict != VERDICT_ERROR;
    bool drawn = false;
    if (record && raced && may_audit(auditor, request, report)) {
        struct served served =
            served_from(check, report->lineup->candidates->len, record->cores, report->limit_s);
        struct audit_order order = audit_draw(&auditor->purse, &served, auditor->random);
        drawn = order.aim != AUDIT_NONE;
        if (drawn) {
            struct ticket *ticket = new_ticket(request, report, record, origin);
            ticket->served = served;
            ticket->audit.order = order;
            ticket->audit.lanes = served.lanes;
            auditor->spooled_bytes += ticket->bytes;
            g_queue_push_tail(&auditor->waiting, ticket);
            auditor_wake(auditor);
        }
    }
    auditor->served_cpu_s += cpu_of(check->runs);
    if (check->runs->len)
        purse_earn(&auditor->purse, settings->audit_cpu, cpu_of(check->runs), settings->horizon_s);
    return drawn;
}

void auditor_charge(struct auditor *auditor, double cpu_s)
{
    auditor->purse.credit_s -= cpu_s;
    auditor->background_cpu_s += cpu_s;
}

void auditor_abandon(struct auditor *auditor)
{
    while (auditor->waiting.head)
        discard(g_queue_pop_head(&auditor->waiting));
    g_autoptr(GList) running = g_list_copy(auditor->running.head);
    for (GList *link = running; link; link = link->next) {
        struct ticket *ticket = link->data;
        ticket->abandoned = true;
        if (ticket->rerun)
            conclude(ticket);
    }
}

void auditor_init(struct auditor *auditor, struct server *server, uint64_t audits)
{
    *auditor = (struct auditor){server, .random = g_rand_new()};
    purse_open(&auditor->purse, server->config->settings.audit_cpu, audits);
    uv_timer_init(server->loop, &auditor->timer);
    auditor->timer.data = auditor;
}

void auditor_close(struct auditor *auditor)
{
    auditor_abandon(auditor);
    g_rand_free(auditor->random);
    uv_close((uv_handle_t *)&auditor->timer, NULL);
}
