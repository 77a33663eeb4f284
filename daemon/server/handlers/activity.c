/* Also has the handler of `cancel`. */
#include "server/handlers/activity.h"

#include "base/clock.h"
#include "server/handlers/handlers.h"

enum { SHOWN_BYTES = 1000 };

static GPtrArray *visible_to(const struct request *asking)
{
    GPtrArray *requests = g_ptr_array_new();
    for (GList *link = asking->server->requests.head; link; link = link->next) {
        const struct request *request = link->data;
        if (request->handler != &status_handler && request != asking &&
            (asking->privileged || request->owner == asking->owner))
            g_ptr_array_add(requests, link->data);
    }
    return requests;
}

static char *shown(const char *text)
{
    return g_utf8_make_valid(text, (gssize)strnlen(text, SHOWN_BYTES));
}

static Vsel__Activity *describe(const struct request *request)
{
    const Vsel__Request *asked = request->message;
    bool has_core_request = false, wants = false;
    Vsel__Activity *activity = g_new(Vsel__Activity, 1);
    vsel__activity__init(activity);
    for (GList *link = request->server->scheduler.core_requests.head; link; link = link->next) {
        const struct core_request *core_request = link->data;
        if (core_request->requester.request != request->serial)
            continue;
        activity->cores += core_request->granted + core_request->is_away;
        wants |= core_request->wanted > 0;
        has_core_request = true;
    }
    activity->request = request->serial;
    activity->user = request->owner;
    activity->what = g_strdup(request_type(request));
    activity->state =
        g_strdup(activity->cores                                           ? "running"
                 : wants                                                   ? "queued"
                 : has_core_request && request->phase == REQUEST_RECEIVING ? "idle"
                                                                           : "reading");
    activity->age_s = clock_now_s() - request->opened_s;
    activity->file = shown(request_name(asked));
    activity->label = shown(request_label(asked));
    return activity;
}

GPtrArray *activity_list(const struct request *asking, size_t most)
{
    g_autoptr(GHashTable) running = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (GList *link = asking->server->scheduler.core_requests.head; link; link = link->next)
        if (core_request_is_served(link->data))
            g_hash_table_add(running, &((struct core_request *)link->data)->requester.request);

    g_autoptr(GPtrArray) requests = visible_to(asking);
    GPtrArray *list = g_ptr_array_new_with_free_func(frame_free);
    for (int runs = TRUE; runs >= FALSE; runs--)
        for (size_t i = 0; i < requests->len && list->len < most; i++)
            if (g_hash_table_contains(running, &((struct request *)requests->pdata[i])->serial) ==
                runs)
                g_ptr_array_add(list, describe(requests->pdata[i]));
    return list;
}

/* `all` and a label never reach past the sender's own, even an administrator's. */
static bool is_meant(const struct request *asking, const struct request *request)
{
    const Vsel__Revoke *asked = asking->message->revoke;
    for (size_t i = 0; i < asked->n_requests; i++)
        if (asked->requests[i] == request->serial)
            return true;
    return request->owner == asking->owner &&
           (asked->all ||
            (*asked->label && g_str_equal(asked->label, request_label(request->message))));
}

static bool has_serial(const GPtrArray *requests, uint64_t serial)
{
    for (size_t i = 0; i < requests->len; i++)
        if (((struct request *)requests->pdata[i])->serial == serial)
            return true;
    return false;
}

static void start_revoking(struct request *asking)
{
    enum { MAX_NAMED = 1000 };
    const Vsel__Revoke *asked = asking->message->revoke;
    g_autoptr(GPtrArray) requests = visible_to(asking);
    if (asked->n_requests > MAX_NAMED) {
        request_refuse(asking, "name at most %d requests, or use --all", MAX_NAMED);
        return;
    }
    for (size_t i = 0; i < asked->n_requests; i++) {
        if (!has_serial(requests, asked->requests[i])) {
            request_refuse(asking,
                           "you have no unfinished request %" G_GUINT64_FORMAT
                           ", so nothing was cancelled; `vselctl status` lists them",
                           asked->requests[i]);
            return;
        }
    }
    for (size_t i = 0; i < requests->len; i++) {
        struct request *request = requests->pdata[i];
        if (!is_meant(asking, request))
            continue;
        Vsel__Activity *activity = describe(request);
        request_reply(asking, FRAME_REPLY(ACTIVITY, activity, activity));
        frame_free(activity);
        request_finish(request, VSEL__DONE__CODE__CANCELLED,
                       request->owner == asking->owner ? "cancelled with `vselctl cancel`"
                                                       : "cancelled by an administrator");
    }
    request_succeed(asking);
}

const struct handler revoke_handler = {.start = start_revoking};
