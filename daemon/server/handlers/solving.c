#include "server/handlers/solving.h"

#include "server/handlers/collection.h"
#include "server/input.h"

void solving_start(struct request *request, void (*then)(struct request *))
{
    if (is_collection(request)) {
        collection_start(request, then);
        return;
    }
    const Vsel__Solve *asked = request->message->solve;
    if (input_check_timeout(request, asked->timeout_s) &&
        input_check_timeout(request, asked->check_timeout_s) &&
        input_check_timeout(request, asked->wall_timeout_s) &&
        input_check_timeout(request, asked->wall_check_timeout_s) &&
        input_choose_portfolio(request, (struct portfolio_wish){.pattern = asked->solver}))
        then(request);
}

static struct journal journal_for(struct request *request, unsigned cores)
{
    const Vsel__Request *asked = request->message;
    bool collects = is_collection(request);
    return (struct journal){.log = &request->server->online.log,
                            .purpose = collects ? PURPOSE_COLLECT : PURPOSE_SOLVE,
                            .owner = request->owner,
                            .name = request_name(asked),
                            .family = collects ? asked->collect->family : request_label(asked),
                            .label = request_label(asked),
                            .cores = collects ? 1 : cores,
                            .selector_id = request->selector_id,
                            .fingerprint = request->fingerprint};
}

static bool uses_cache(const struct request *request)
{
    return !request->message->solve->no_cache && request->config->settings.cache_mib;
}

struct solve_setup solving_begin(struct request *request)
{
    struct server *server = request->server;
    struct solve_setup setup = {.workers = &server->workers,
                                .config = request->config,
                                .selector = request->selector,
                                .portfolio = request->portfolio};
    if (is_collection(request)) {
        setup.race = collection_setup(request);
    } else {
        const Vsel__Solve *asked = request->message->solve;
        setup.race = input_race_setup(request, asked->cores, asked->memory_mib);
        setup.cache = uses_cache(request) ? server->cache : NULL;
        setup.shared_cache = fleet_cache(&server->fleet);
        setup.cache_owner = request->owner;
        setup.flights = &server->flights;
        setup.cross_check = asked->cross_check || request->config->settings.cross_check;
        setup.explores = online_explores(&server->online) && !request->portfolio.named;
    }
    *(struct solving *)request->state =
        (struct solving){journal_for(request, setup.race.cores),
                         g_ptr_array_new_with_free_func((GDestroyNotify)record_free)};
    return setup;
}

/* A caller who has chosen the solvers has not asked for the best, so that request is not audited.
 */
static bool consider_audit(struct request *request, const struct report *report,
                           const struct record *begun)
{
    struct online *online = &request->server->online;
    struct audited_request audited = {
        request->config,
        settings_run_memory_bytes(&request->config->settings, request->message->solve->memory_mib),
        .cancelled = !request->connection};
    bool may_audit = online->mode != ONLINE_STOPPING && !request->portfolio.named;
    return auditor_consider(&online->auditor, audited, report, may_audit ? begun : NULL);
}

void solving_record(struct request *request, const struct report *report)
{
    struct journal *journal = &((struct solving *)request->state)->journal;
    if (report->conflicting_runs)
        conflicts_raise(&request->server->online.conflicts,
                        &(struct conflict){request->config, request->owner, journal->name,
                                           report->logic, report->conflicting_runs,
                                           .input = {(GString *)report->reproducer, report->c_goal},
                                           .live = true});
    const struct record *begun = journal_add(journal, report);
    if (is_collection(request))
        return;
    if (!report->repeats)
        metrics_count_check(&request->server->metrics, report->check);
    if (consider_audit(request, report, begun))
        journal_flush(journal);
    if (!request->portfolio.named)
        online_consider_tuning(&request->server->online, journal, report);
    if (uses_cache(request) && !request->portfolio.named)
        online_consider_core(&request->server->online, request->owner, report);
}

void solving_end_record(struct request *request, bool complete)
{
    struct solving *solving = request->state;
    if (complete && is_collection(request) && solving->journal.record)
        g_ptr_array_add(solving->collected, g_steal_pointer(&solving->journal.record));
    journal_flush(&solving->journal);
}

static int store_collection(struct request *request, struct database *db, struct error *error)
{
    const GPtrArray *records = ((struct solving *)request->state)->collected;
    int r = 0;
    for (size_t i = 0; r == 0 && i < records->len; i++) {
        struct record *record = records->pdata[i];
        record->dataset = g_strdup(request->message->collect->dataset);
        r = record_write(db, record, error);
    }
    return r;
}

void solving_finish(struct request *request, const char *remark)
{
    solving_end_record(request, true); /* first, so that the client's next request sees it logged */
    if (((struct solving *)request->state)->collected->len)
        request_store(request, store_collection, request_trim_and_succeed);
    else
        request_finish(request, VSEL__DONE__CODE__OK, remark);
}

void solving_release(struct request *request)
{
    solving_end_record(request, false);
    g_clear_pointer(&((struct solving *)request->state)->collected, g_ptr_array_unref);
}
