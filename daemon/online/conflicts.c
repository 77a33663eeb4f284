#include "online/conflicts.h"

#include "base/log.h"
#include "base/text.h"
#include "server/handlers/handlers.h"
#include "server/wire.h"
#include "store/conflicts.h"
#include "trust/quarantine.h"

#include <unistd.h>

/* Past this, a reproducer is kept only if it has a new suspect. */
enum { MOST_CONFLICTS = 20 };

struct filing {
    struct server *server;
    uint32_t owner;
    char *name, *logic, *file;
    GString *reason, *reproducer;
    GArray *suspects;
    bool is_news;
};

static char *reproducer_path(const struct server *server, const char *file)
{
    return g_build_filename(server->options->state_dir, CONFLICT_FOLDER, file, NULL);
}

static void count_conflict(const struct stored_conflict *conflict, void *count)
{
    *(unsigned *)count += !conflict->settled;
}

/* The doubt must be stored even if the reproducer cannot be. */
static int store_filing(struct database *db, void *data, struct error *error)
{
    (void)error;
    struct filing *filing = data;
    unsigned open = 0;
    conflicts_list(db, 0, count_conflict, &open);
    if (open >= MOST_CONFLICTS && !filing->is_news)
        return 0;
    g_autofree char *path = reproducer_path(filing->server, filing->file);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    bool kept =
        g_file_set_contents_full(path, filing->reproducer->str, (gssize)filing->reproducer->len,
                                 G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
    conflicts_add(db,
                  &(struct stored_conflict){.owner = filing->owner,
                                            filing->name,
                                            filing->logic,
                                            filing->reason->str,
                                            .file = kept ? filing->file : ""},
                  (struct suspect *)(void *)filing->suspects->data, filing->suspects->len);
    return 0;
}

static void free_filing(struct filing *filing)
{
    g_free(filing->name);
    g_free(filing->logic);
    g_free(filing->file);
    g_string_free(filing->reason, TRUE);
    text_free(filing->reproducer);
    g_array_unref(filing->suspects);
    g_free(filing);
}

static void on_filed(void *data, int result, const struct error *error)
{
    struct server *server = ((struct filing *)data)->server;
    free_filing(data);
    server_set_problem(server, PROBLEM_LOG, result < 0 ? error->message : NULL);
    server->filings--;
    server_release(server);
}

/* A verdict that was not trusted alone is part of a conflict where another program seconded it. */
static bool counted(const GArray *runs, const struct run *run)
{
    bool backed = false, seconded = false;
    for (size_t i = 0; i < runs->len; i++) {
        const struct run *other = &g_array_index(runs, struct run, i);
        backed |= other->status == run->status && other->trusted;
        seconded |= other->status == run->status && other->solver != run->solver;
    }
    return run->trusted || (seconded && !backed);
}

/* The verdict of a replay file is the caller's word, which puts no solver in doubt. */
static bool has_both_sides(const struct accusation *accusation)
{
    bool given[VERDICT_COUNT] = {0};
    for (size_t i = 0; i < accusation->runs->len; i++)
        given[run_status_verdict(g_array_index(accusation->runs, struct run, i).status)] = true;
    return accusation->expected || (given[VERDICT_SAT] && given[VERDICT_UNSAT]) ||
           (given[VERDICT_TRUE] && given[VERDICT_FALSE]);
}

static void accuse(struct filing *filing, const struct accusation *accusation,
                   const struct run *run)
{
    enum verdict verdict = run_status_verdict(run->status);
    bool suspected = accusation->goal ? run->trusted : counted(accusation->runs, run);
    if (!suspected || !verdict || verdict == accusation->expected)
        return;
    const struct solver *solver = configuration_find(accusation->config, run->solver)->solver;
    struct suspect suspect = {solver->base.name, solver->version, verdict};
    g_array_append_val(filing->suspects, suspect);
    g_string_append_printf(filing->reason, "%s%s: %s", filing->reason->len ? "; " : "", run->solver,
                           verdict_name(verdict));
    if (quarantine_applies(filing->server->quarantines, solver, accusation->logic))
        return;
    g_array_append_vals(filing->server->quarantines,
                        &(struct quarantine){suspect.program, suspect.version,
                                             .logic = g_intern_string(accusation->logic)},
                        1);
    filing->is_news = true;
}

static GString *reproduce(const struct accusation *accusation, const char *reason)
{
    GString *text = g_string_new(NULL);
    if (accusation->script) {
        g_string_printf(text, "; %s\n", reason);
        return g_string_append_len(text, accusation->script->str, (gssize)accusation->script->len);
    }
    const struct c_goal *goal = accusation->goal;
    const struct c_task *task = goal->task;
    g_string_printf(text, "/* %s\n * %s (part %u of %u), %s, from %s */\n", reason,
                    property_name(goal->property), goal->number, goal->count,
                    task->question.ilp32 ? "ILP32" : "LP64", task->question.entry);
    return g_string_append_len(text, task->source.text->str, (gssize)task->source.text->len);
}

void conflicts_note_versions(struct server *server)
{
    for (size_t i = 0; i < server->quarantines->len; i++) {
        struct quarantine *quarantine = &g_array_index(server->quarantines, struct quarantine, i);
        const struct configuration *configuration =
            configuration_find(server->config, quarantine->program);
        quarantine->installed =
            configuration && configuration->solver->version == quarantine->version;
    }
}

void conflicts_raise(struct server *server, const struct accusation *accusation)
{
    if (!has_both_sides(accusation))
        return;
    g_autofree char *unique = g_uuid_string_random();
    struct filing *filing = g_new(struct filing, 1);
    *filing =
        (struct filing){server,
                        accusation->owner,
                        g_strdup(accusation->name),
                        g_strdup(accusation->logic),
                        g_strdup_printf("%.13s.%s", unique, accusation->script ? "smt2" : "i"),
                        g_string_new(NULL),
                        .suspects = g_array_new(FALSE, FALSE, sizeof(struct suspect))};
    for (size_t i = 0; i < accusation->runs->len; i++)
        accuse(filing, accusation, &g_array_index(accusation->runs, struct run, i));
    if (accusation->live && !filing->is_news) {
        free_filing(filing);
        return;
    }
    if (accusation->expected)
        g_string_append_printf(filing->reason, "; the known answer: %s",
                               verdict_name(accusation->expected));
    filing->reproducer = reproduce(accusation, filing->reason->str);
    log_line("a conflict: %s; see `vselctl conflicts`", filing->reason->str);
    conflicts_note_versions(server);
    cache_clear(&server->cache); /* any verdict there may be a suspect's */
    server->filings++;
    server_hold(server);
    store_submit(server->store, store_filing, on_filed, filing);
}

void conflicts_set_quarantines(struct server *server, GArray *quarantines)
{
    if (!server->filings) /* or it would lose those that are not stored yet */
        g_array_set_size(server->quarantines, 0);
    g_array_append_vals(server->quarantines, quarantines->data, quarantines->len);
    g_array_unref(quarantines);
    conflicts_note_versions(server);
}

struct listing {
    const struct request *request;
    GPtrArray *list;
};

static void note_conflict(const struct stored_conflict *stored, void *data)
{
    const struct listing *listing = data;
    bool shown = listing->request->privileged || stored->owner == listing->request->owner;
    g_autofree char *path = reproducer_path(listing->request->server, stored->file);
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
        conflicts_set_quarantines(request->server, g_steal_pointer(&settling->quarantines));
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
