/* merge and drop: whole logs and data sets in and out. */
#include "server/handlers/handlers.h"
#include "store/merge.h"
#include "store/retention.h"

static int open_source(struct request *request, struct error *error)
{
    struct merging *merging = request->state;
    merging->owner = request->owner;
    int r = database_open_image(&merging->source, request->script->text, error);
    g_clear_pointer(&request->script, smt_script_free);
    return r;
}

static int check_source(struct request *request, struct database *db, struct error *error)
{
    return merge_check(request->state, db, error);
}

static int step(struct request *request, struct database *db, struct error *error)
{
    return merge_some(request->state, db, error);
}

/* In steps, so that others' work on the log goes on meanwhile. */
static void go_on(struct request *request)
{
    const struct merging *merging = request->state;
    if (!merging->finished && request->connection) {
        request_store(request, step, go_on);
        return;
    }
    Vsel__Merged merged = VSEL__MERGED__INIT;
    merged.requests = merging->added;
    merged.runs = merging->runs;
    merged.known = merging->known;
    request_reply(request, FRAME_REPLY(MERGED, merged, &merged));
    request_trim_and_succeed(request);
}

static void on_opened(struct request *request)
{
    request_store(request, check_source, go_on);
}

static void start_merge(struct request *request)
{
    request_work(request, open_source, on_opened);
}

static void release_merge(struct request *request)
{
    struct merging *merging = request->state;
    if (merging->source.statements)
        database_close(&merging->source);
}

const struct handler merge_handler = {true, sizeof(struct merging), start_merge,
                                      .release = release_merge};

static int drop(struct request *request, struct database *db, struct error *error)
{
    Vsel__Dataset dropped = VSEL__DATASET__INIT;
    dropped.name = request->message->drop;
    int inputs = retention_drop_dataset(db, dropped.name, error);
    dropped.inputs = (uint32_t)inputs;
    request_reply(request, FRAME_REPLY(DATASET, dataset, &dropped));
    return MIN(inputs, 0);
}

static void start_drop(struct request *request)
{
    request_store(request, drop, request_trim_and_succeed);
}

const struct handler drop_handler = {.start = start_drop};
