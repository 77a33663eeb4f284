/* solve and collect for a C task: its parts are raced, the client is told, and the runs are logged.
 */
#include "base/clock.h"
#include "online/conflicts.h"
#include "online/journal.h"
#include "server/handlers/collection.h"
#include "server/handlers/handlers.h"
#include "server/handlers/task.h"
#include "server/input.h"
#include "server/portfolio.h"
#include "server/wire.h"
#include "solve/c_verification.h"

struct verify {
    struct verification *verification;
    struct journal journal;
    GPtrArray *collected; /* of struct record; stored before the client hears of them */
};

static void on_raced(void *owner, const struct finding *finding)
{
    struct request *request = owner;
    struct verify *verify = request->state;
    struct report report = journal_report_of(finding->goal);
    report.check = &finding->result.check;
    report.limit_s = finding->limit_s;
    report.by_selector = finding->by_selector;
    if (report.check->verdict == VERDICT_CONFLICT)
        conflicts_raise(request->server,
                        &(struct accusation){request->config, request->owner, verify->journal.name,
                                             report.logic, report.check->runs,
                                             .goal = finding->goal, .live = true});
    const struct record *begun = journal_add(&verify->journal, &report);
    bool moot = !finding->over && request->connection; /* another part has settled the task */
    report.eligible = finding->goal->task->unread || moot ? NULL : &finding->goal->eligible;
    if (!is_collection(request))
        auditor_consider(&request->server->auditor, request, &report, begun,
                         (struct origin){.goal = finding->goal});
    if (is_collection(request) && finding->over)
        g_ptr_array_add(verify->collected, g_steal_pointer(&verify->journal.record));
    else
        journal_flush(&verify->journal);
}

static Vsel__Part describe_part(const struct finding *finding)
{
    const struct check_result *check = &finding->result.check;
    Vsel__Part part = VSEL__PART__INIT;
    part.property = (char *)property_name(finding->goal->property);
    part.number = finding->goal->number;
    part.verdict = (char *)verdict_name(check->verdict);
    part.solver = (char *)(check->solver ? check->solver : "");
    part.wall_s = check->wall_s;
    return part;
}

static void reply_text(struct request *request, Vsel__Reply__BodyCase kind, const char *text)
{
    if (*text)
        wire_reply_bytes(request, kind, text, strlen(text));
}

static void reply_check(struct request *request, const struct check_result *check,
                        const struct finding *decisive, const struct finding *all)
{
    const struct race_result *result = &decisive->result;
    const struct c_task *task = decisive->goal->task;
    g_autofree char *trace = c_source_restore_names(
        &task->source, check->verdict == VERDICT_FALSE ? result->reply : NULL, false);
    g_autofree char *witness = c_source_restore_names(&task->source, result->witness, true);
    g_autofree char *output =
        g_strconcat(verdict_name(check->verdict), "\n", trace, *trace ? "\n" : "", NULL);
    reply_text(request, VSEL__REPLY__BODY_OUTPUT, output);
    /* No verifier has seen the whole of a task that holds in parts. */
    if (check->verdict == VERDICT_FALSE || task->goal_count == 1)
        reply_text(request, VSEL__REPLY__BODY_WITNESS, witness);

    g_autofree Vsel__Part *parts = g_new(Vsel__Part, task->goal_count);
    g_autofree Vsel__Part **list = g_new(Vsel__Part *, task->goal_count);
    g_autoptr(GString) properties = g_string_new(NULL);
    for (size_t i = 0; i < task->goal_count; i++) {
        parts[i] = describe_part(&all[i]);
        list[i] = &parts[i];
        if (check->verdict == VERDICT_TRUE ? parts[i].number == 1 : &all[i] == decisive)
            g_string_append_printf(properties, "%s%s", properties->len ? "," : "",
                                   parts[i].property);
    }
    g_autofree char *said = c_source_restore_names(&task->source, result->place, false);
    g_autofree char *place = g_utf8_make_valid(said, -1);
    char *colon = strrchr(place, ':');
    Vsel__Check more = VSEL__CHECK__INIT;
    more.agreed = result->agreed;
    more.property = properties->str;
    more.n_parts = task->goal_count;
    more.parts = list;
    more.vacuous = decisive->vacuous;
    if (colon) {
        *colon = '\0';
        more.violated_file = place;
        more.violated_line = (uint32_t)g_ascii_strtoull(colon + 1, NULL, 10);
    }
    g_autofree char *reason = c_source_restore_names(&task->source, check->reason, false);
    struct check_result named = *check;
    named.reason = reason;
    wire_reply_check(request, &named, more);
}

static int store_collection(struct request *request, struct database *db, struct error *error)
{
    const GPtrArray *records = ((struct verify *)request->state)->collected;
    int r = 0;
    for (size_t i = 0; r == 0 && i < records->len; i++) {
        struct record *record = records->pdata[i];
        record->dataset = g_strdup(request->message->collect->dataset);
        r = record_write(db, record, error);
    }
    return r;
}

static void stop(struct request *request)
{
    g_clear_pointer(&((struct verify *)request->state)->verification, verification_close);
}

/* A proof of nothing is easy to mistake for a proof. */
static const char *remark_on(const struct finding *finding)
{
    const struct c_goal *goal = finding->goal;
    bool empty = goal->property == PROPERTY_ASSERTIONS && goal->features[C_checked_calls] == 0;
    return empty && finding->result.check.verdict == VERDICT_TRUE
               ? "the program has no assertions; --property names other things to check"
               : "";
}

static void on_ended(void *owner, const struct check_result *check, const struct finding *decisive,
                     const struct finding *all)
{
    struct request *request = owner;
    const char *remark = remark_on(decisive);
    reply_check(request, check, decisive, all);
    stop(request);
    if (is_collection(request))
        request_store(request, store_collection, journal_finish);
    else
        request_finish(request, VSEL__DONE__CODE__OK, remark);
}

static void run(struct request *request, struct verification_setup *setup, struct journal journal)
{
    static const struct verification_events events = {on_raced, on_ended};
    struct verify *verify = request->state;
    setup->config = request->config;
    setup->selector = request->selector;
    setup->user = request->owner;
    verify->journal = journal;
    verify->collected = g_ptr_array_new_with_free_func((GDestroyNotify)record_free);
    verify->verification =
        verification_start(setup, g_steal_pointer(&request->task), &events, request);
}

static void start_solving(struct request *request)
{
    const Vsel__Solve *asked = request->message->solve;
    struct verification_setup setup = {
        .race = input_race_setup(request, asked->cores, asked->memory_mib),
        .cross_check = asked->cross_check || request->config->settings.cross_check,
        .explores = input_explores(request),
        .cache = asked->no_cache ? NULL : &request->server->cache,
    };
    setup.race.limit_s =
        input_limit_s(request, limit_least(asked->timeout_s, asked->check_timeout_s));
    run(request, &setup, journal_for(request, setup.race.cores));
}

static void start_collecting(struct request *request)
{
    run(request, &(struct verification_setup){.race = collection_setup(request)},
        journal_for(request, 1));
}

static void prepare_collection(struct request *request)
{
    task_prepare(request, 0, start_collecting);
}

static void start(struct request *request)
{
    if (is_collection(request)) {
        collection_start(request, prepare_collection);
        return;
    }
    const Vsel__Solve *asked = request->message->solve;
    if (input_check_timeout(request, asked->timeout_s) &&
        input_check_timeout(request, asked->check_timeout_s) &&
        portfolio_make(request, (struct portfolio_wish){.pattern = asked->solver}))
        task_prepare(request,
                     input_limit_s(request, limit_least(asked->timeout_s, asked->check_timeout_s)),
                     start_solving);
}

static void release(struct request *request)
{
    g_clear_pointer(&((struct verify *)request->state)->collected, g_ptr_array_unref);
}

const struct handler verify_handler = {true, sizeof(struct verify), start, stop,
                                       .release = release};
