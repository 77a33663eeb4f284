/* The handler of `conflicts`: lists them, and settles one. */
#include "server/handlers/conflicts.h"

#include "server/handlers/handlers.h"
#include "server/wire.h"
#include "store/conflicts.h"

#include <unistd.h>

struct listing {
    const struct request *request;
    GPtrArray *list;
};

static void note_conflict(const struct stored_conflict *stored, void *data)
{
    const struct listing *listing = data;
    bool shown = listing->request->privileged || stored->owner == listing->request->owner;
    g_autofree char *path =
        conflicts_reproducer_path(&listing->request->server->online.conflicts, stored->file);
    Vsel__Conflict *conflict = g_new(Vsel__Conflict, 1);
    vsel__conflict__init(conflict);
    conflict->conflict = (uint64_t)stored->id;
    conflict->time = wire_time(stored->created);
    conflict->file = g_strdup(shown ? stored->name : "another user's request");
    conflict->logic = g_strdup(stored->logic);
    conflict->reason = g_strdup(stored->reason);
    conflict->reproducer = g_utf8_make_valid(shown && *stored->file ? path : "", -1);
    conflict->suspects = g_strdup(stored->suspects);
    conflict->settled = stored->settled;
    g_ptr_array_add(listing->list, conflict);
}

static GPtrArray *list_some(const struct request *request, struct database *db, int64_t id)
{
    struct listing listing = {request, g_ptr_array_new_with_free_func(frame_free)};
    conflicts_list(db, id, note_conflict, &listing);
    return listing.list;
}

GPtrArray *list_open_conflicts(const struct request *request, struct database *db)
{
    return list_some(request, db, 0);
}

struct settling {
    GArray *quarantines;
    char *reproducer;
};

static int settle(struct request *request, struct database *db, struct error *error)
{
    const Vsel__Conflicts *asked = request->message->conflicts;
    g_autoptr(GPtrArray) found = list_some(request, db, (int64_t)asked->settle);
    if (!found->len)
        return error_set(error, -ENOENT,
                         "there is no conflict %" G_GUINT64_FORMAT
                         "; `vselctl conflicts` lists them",
                         asked->settle);
    enum verdict right = *asked->verdict ? (enum verdict)verdict_parse(asked->verdict) : 0;
    const char *reproducer = ((Vsel__Conflict *)found->pdata[0])->reproducer;
    conflicts_settle(db, (int64_t)asked->settle, right);
    *(struct settling *)request->state =
        (struct settling){conflicts_quarantines(db), g_strdup(reproducer)};
    return 0;
}

static int answer(struct request *request, struct database *db, struct error *error)
{
    int r = request->message->conflicts->settle ? settle(request, db, error) : 0;
    g_autoptr(GPtrArray) list = list_open_conflicts(request, db);
    for (size_t i = 0; i < list->len; i++)
        request_reply(request, FRAME_REPLY(CONFLICT, conflict, list->pdata[i]));
    return r;
}

static void on_answered(struct request *request)
{
    struct settling *settling = request->state;
    if (settling->quarantines) {
        conflicts_set_quarantines(&request->server->online.conflicts,
                                  g_steal_pointer(&settling->quarantines));
        unlink(settling->reproducer);
    }
    request_succeed(request);
}

static void start(struct request *request)
{
    const char *verdict = request->message->conflicts->verdict;
    if (*verdict &&
        (verdict_parse(verdict) < 0 || !verdict_is_decided((enum verdict)verdict_parse(verdict))))
        request_refuse(request, "the right verdict must be sat, unsat, true or false, not %.100s",
                       verdict);
    else
        request_store(request, answer, on_answered);
}

static void release(struct request *request)
{
    struct settling *settling = request->state;
    g_clear_pointer(&settling->quarantines, g_array_unref);
    g_free(settling->reproducer);
}

const struct handler conflicts_handler = {false, sizeof(struct settling), start,
                                          .release = release};
