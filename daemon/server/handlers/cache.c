/* cache and import_cache. Each deals only with the sender's own entries. */
#include "server/handlers/cache.h"

#include "cache/transfer.h"
#include "server/handlers/handlers.h"

#include <errno.h>

static struct user_cache cache_of(const struct request *request)
{
    return (struct user_cache){request->server->cache, request->owner};
}

Vsel__CacheStats *describe_cache(const struct request *request)
{
    struct cache_account account = cache_account(cache_of(request));
    Vsel__CacheStats *stats = g_new(Vsel__CacheStats, 1);
    vsel__cache_stats__init(stats);
    stats->entries = account.entries;
    stats->bytes = account.bytes;
    stats->limit_bytes = request->config->settings.cache_mib * MIB;
    stats->saved_s = account.saved_s;
    for (size_t i = 0; i < CACHE_OUTCOME_COUNT; i++)
        stats->checks += account.outcomes[i];
    stats->hits_by_subset = account.outcomes[CACHE_HIT_BY_SUBSET];
    stats->hits = account.outcomes[CACHE_HIT] + stats->hits_by_subset;
    stats->missed_new = account.outcomes[CACHE_NEW];
    stats->missed_changed = account.outcomes[CACHE_CHANGED];
    stats->missed_voided = account.outcomes[CACHE_VOIDED];
    stats->missed_other_solvers = account.outcomes[CACHE_OTHER_SOLVERS];
    stats->missed_timed_out = account.outcomes[CACHE_TIMED_OUT];
    stats->missed_rechecked = account.outcomes[CACHE_RECHECKED];
    stats->missed_too_quick = account.outcomes[CACHE_TOO_QUICK];
    stats->missed_uncacheable = account.outcomes[CACHE_UNCACHEABLE];
    char *trouble = cache_trouble(request->server->cache);
    stats->problem = trouble ? trouble : stats->problem;
    return stats;
}

static void reply_stats(struct request *request, uint64_t transferred)
{
    Vsel__CacheStats *stats = describe_cache(request);
    stats->transferred = transferred;
    request_reply(request, FRAME_REPLY(CACHE, cache, stats));
    frame_free(stats);
}

static void export(struct request *request)
{
    uint64_t count;
    g_autoptr(GString) bytes = transfer_export(cache_of(request), &count);
    for (size_t at = 0; at < bytes->len; at += FRAME_CHUNK_BYTES) {
        Vsel__File piece = VSEL__FILE__INIT;
        piece.data = (ProtobufCBinaryData){MIN(bytes->len - at, FRAME_CHUNK_BYTES),
                                           (uint8_t *)bytes->str + at};
        request_reply(request, FRAME_REPLY(FILE, file, &piece));
    }
    reply_stats(request, count);
}

static int act(struct request *request, struct error *error)
{
    const char *action = request->message->cache;
    if (g_str_equal(action, "export")) {
        export(request);
        return 0;
    }
    if (g_str_equal(action, "clear") && !cache_clear(cache_of(request)))
        return error_set(error, -EIO, "the cache cannot be written; `vselctl status` says why");
    if (g_str_equal(action, "recheck"))
        cache_start_rechecking(cache_of(request));
    else if (!g_str_equal(action, "stats") && !g_str_equal(action, "clear"))
        return error_set(error, -EINVAL, "the action must be stats, export, clear or recheck");
    reply_stats(request, 0);
    return 0;
}

static void start(struct request *request)
{
    if (g_str_equal(request->message->cache, "clear"))
        core_finder_forget(&request->server->online.core_finder, request->owner);
    request_work(request, act, request_succeed);
}

const struct handler cache_handler = {.start = start};

static int import(struct request *request, struct error *error)
{
    const GString *bytes = request->script->text;
    uint64_t count;
    if (!request->config->settings.cache_mib)
        return error_set(error, -EINVAL, "the cache is off (the setting cache_mib)");
    int r =
        transfer_import(cache_of(request), (const uint8_t *)bytes->str, bytes->len, &count, error);
    if (r == 0)
        reply_stats(request, count);
    return r;
}

static void start_import(struct request *request)
{
    request_work(request, import, request_succeed);
}

const struct handler import_cache_handler = {true, .start = start_import};
