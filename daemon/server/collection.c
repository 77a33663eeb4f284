#include "server/collection.h"

#include "server/input.h"
#include "server/roster.h"
#include "server/wire.h"

#include <sodium.h>

static double limit_of(const struct request *request)
{
    double timeout_s = request->message->collect->timeout_s;
    return input_limit_s(request, timeout_s > 0 ? timeout_s : request->config->settings.horizon_s);
}

static void describe_solvers(const struct request *request, GString *out)
{
    for (size_t i = 0; i < request->roster.solvers->len; i++) {
        const struct solver *solver = request->roster.solvers->pdata[i];
        if (config_left_out(request->config, solver))
            continue;
        g_autoptr(GPtrArray) words = solver_command(solver);
        g_autofree char *flags = g_strjoinv(" ", (char **)words->pdata + 1);
        g_string_append_printf(out, "%s %s %s\n", solver->name, solver->profile->version, flags);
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

static int look_up(struct request *request, struct database *db, struct error *error)
{
    const Vsel__Collect *asked = request->message->collect;
    g_autoptr(GArray) checks = checks_new();
    g_autofree char *name = g_utf8_make_valid(asked->name, -1);
    g_autoptr(GPtrArray) logics =
        catalog_collected(db, asked->dataset, name, request->fingerprint, checks);
    for (size_t i = 0; !asked->again && i < checks->len; i++) {
        struct check *check = &g_array_index(checks, struct check, i);
        check->cached = true;
        check->reason = check->solver ? NULL : g_strdup("when it was collected before");
        Vsel__Check more = VSEL__CHECK__INIT;
        more.agreed = (char *)check->solver;
        more.property = request->kind == KIND_C ? logics->pdata[i] : NULL;
        g_autofree char *line = g_strconcat(verdict_name(check->verdict), "\n", NULL);
        wire_reply_bytes(request, VSEL__REPLY__BODY_OUTPUT, line, strlen(line));
        wire_reply_check(request, check, more);
    }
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
        roster_make(request, (struct roster_wish){asked->solver, asked->grid, asked->seed}))
        request_work(request, take_fingerprint, on_fingerprint);
}

struct race_setup collection_setup(struct request *request)
{
    struct race_setup setup = input_race_setup(request, 0, request->message->collect->memory_mib);
    setup.priority = PRIORITY_COLLECT;
    setup.exhaustive = true;
    setup.limit_s = limit_of(request);
    return setup;
}
