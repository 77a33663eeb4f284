#include "server/handlers/collection.h"

#include "server/input.h"
#include "server/wire.h"
#include "store/conflicts.h"

#include <sodium.h>

static double limit_of(const struct request *request)
{
    double timeout_s = request->message->collect->timeout_s;
    return input_limit_s(request, timeout_s > 0 ? timeout_s : request->config->settings.horizon_s);
}

static void describe_solvers(const struct request *request, GString *out)
{
    for (size_t i = 0; i < request->portfolio.configurations->len; i++) {
        const struct configuration *configuration = request->portfolio.configurations->pdata[i];
        if (configuration_left_out(request->config, configuration))
            continue;
        const struct known_fault *rules = configuration->solver->unsound.items;
        for (size_t r = 0; r < configuration->solver->unsound.count; r++)
            if (known_fault_applies(&rules[r], configuration))
                g_string_append(out, rules[r].why);
        g_autoptr(GPtrArray) words = configuration_command(configuration);
        g_autofree char *flags = g_strjoinv(" ", (char **)words->pdata + 1);
        g_string_append_printf(out, "%s %s %s\n", configuration->name,
                               configuration->solver->version, flags);
    }
}

static int take_fingerprint(struct request *request, struct error *error)
{
    (void)error;
    g_autoptr(GString) rest = g_string_new(NULL);
    g_string_printf(rest, "\n%a %u\n", limit_of(request), request->message->collect->memory_mib);
    describe_solvers(request, rest);
    if (request->message->task)
        frame_append(rest, &request->message->task->base);
    const GString *text = request->script ? request->script->text : request->program;
    crypto_generichash_state hash;
    crypto_generichash_init(&hash, NULL, 0, sizeof request->fingerprint);
    crypto_generichash_update(&hash, (const uint8_t *)text->str, text->len);
    crypto_generichash_update(&hash, (const uint8_t *)rest->str, rest->len);
    crypto_generichash_final(&hash, request->fingerprint, sizeof request->fingerprint);
    return 0;
}

static bool is_quarantined(const struct config *config, const GArray *quarantines,
                           const struct check_result *check, const char *logic)
{
    for (size_t i = 0; i < check->runs->len; i++) {
        const struct configuration *configuration =
            configuration_find(config, g_array_index(check->runs, struct run, i).solver);
        if (configuration && quarantine_applies(quarantines, configuration->solver, logic))
            return true;
    }
    return false;
}

/* A property that no verifier could take has no record. */
static bool can_reuse(const struct request *request, struct database *db, const GArray *checks,
                      const GPtrArray *logics)
{
    const Vsel__Task *task = request->message->task;
    g_autoptr(GArray) quarantines = conflicts_quarantines(db);
    for (size_t i = 0; i < checks->len; i++)
        if (is_quarantined(request->config, quarantines,
                           &g_array_index(checks, struct check_result, i), logics->pdata[i]))
            return false;
    return !request->message->collect->again &&
           (!task || (task->parts <= 1 && checks->len == MAX(task->n_goals, 1)));
}

static void reply_stored(struct request *request, struct check_result *check, char *property)
{
    check->cached = true;
    check->reason = check->solver ? NULL : g_strdup("no verdict in an earlier collection");
    Vsel__Check more = VSEL__CHECK__INIT;

    more.property = property;
    g_autofree char *line = g_strconcat(verdict_name(check->verdict), "\n", NULL);
    wire_reply_bytes(request, VSEL__REPLY__BODY_OUTPUT, line, strlen(line));
    wire_reply_check(request, check, more);
}

static void reply_task(struct request *request, struct check_result *parts, GPtrArray *properties)
{
    size_t decisive = 0;
    for (size_t i = 1; i < properties->len; i++)
        if (verdict_weight(parts[i].verdict) > verdict_weight(parts[decisive].verdict))
            decisive = i;
    g_autoptr(GString) named = g_string_new(properties->pdata[decisive]);
    for (size_t i = 0; i < properties->len; i++) {
        if (i == decisive)
            continue;
        g_array_append_vals(parts[decisive].runs, parts[i].runs->data, parts[i].runs->len);
        if (parts[decisive].verdict == VERDICT_TRUE)
            g_string_append_printf(named, ",%s", (char *)properties->pdata[i]);
    }
    reply_stored(request, &parts[decisive], named->str);
}

static int look_up(struct request *request, struct database *db, struct error *error)
{
    const Vsel__Collect *asked = request->message->collect;
    g_autoptr(GArray) checks = check_results_new();
    g_autofree char *name = g_utf8_make_valid(asked->name, -1);
    g_autoptr(GPtrArray) logics =
        catalog_collected(db, asked->dataset, name, request->fingerprint, checks);
    bool reuses = can_reuse(request, db, checks, logics);
    if (reuses && request->kind == KIND_C)
        reply_task(request, (struct check_result *)(void *)checks->data, logics);
    for (size_t i = 0; reuses && request->kind != KIND_C && i < checks->len; i++)
        reply_stored(request, &g_array_index(checks, struct check_result, i), NULL);
    return record_check_dataset(db, asked->dataset, false, error);
}

static void on_looked_up(struct request *request)
{
    if (request->replies->len)
        request_succeed(request);
    else if (request->connection)
        request->next(request);
}

static void on_fingerprint(struct request *request)
{
    request_store(request, look_up, on_looked_up);
}

void collection_start(struct request *request, void (*then)(struct request *))
{
    const Vsel__Collect *asked = request->message->collect;
    request->next = then;
    if (input_check_timeout(request, asked->timeout_s) &&
        input_check_dataset(request, asked->dataset) &&
        input_choose_portfolio(request,
                               (struct portfolio_wish){asked->solver, asked->grid, asked->seed}))
        request_work(request, take_fingerprint, on_fingerprint);
}

struct race_setup collection_setup(struct request *request)
{
    struct race_setup setup = input_race_setup(request, 0, request->message->collect->memory_mib);
    setup.priority = PRIORITY_COLLECT;
    setup.plan_kind = PLAN_EXHAUSTIVE;
    setup.limit_s = limit_of(request);
    return setup;
}
