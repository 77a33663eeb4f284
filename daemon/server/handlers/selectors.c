/* What an operator does with selectors: list, show, promote, roll back, freeze, export and
 * import. */
#include "selector/selector_file.h"
#include "server/handlers/handlers.h"
#include "server/wire.h"

enum { MAX_DECISIONS = 100 };

#define BY_HAND "an administrator chose it"

struct listing {
    struct rollout rollouts[KIND_COUNT];
    struct selector_swap *swap;
    char *file; /* that has been imported */
};

static void reply_selector(const struct selector_entry *entry, void *data)
{
    struct request *request = data;
    const struct rollout *rollout =
        &((struct listing *)request->state)->rollouts[MAX(kind_parse(entry->kind), 0)];
    g_autofree char *id = wire_selector_id(entry->id);
    g_autofree char *time = wire_time(entry->created);
    Vsel__Model selector = wire_selector(entry);
    selector.model = id;
    selector.time = time;
    selector.challenger = rollout->challenger == entry->id;
    request_reply(request, FRAME_REPLY(MODEL, model, &selector));
}

static void list(struct request *request, struct database *db, int64_t which)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        ((struct listing *)request->state)->rollouts[kind] = rollout_read(db, kind);
    catalog_selectors(db, which, reply_selector, request);
}

static int list_all(struct request *request, struct database *db, struct error *error)
{
    (void)error;
    list(request, db, CATALOG_ALL);
    return 0;
}

static void reply_decision(const struct decision *decision, void *request)
{
    g_autofree char *selector = wire_selector_id(decision->selector);
    g_autofree char *incumbent = wire_selector_id(decision->incumbent);
    g_autofree char *time = wire_time(decision->created);
    Vsel__Decision message = wire_decision(decision);
    message.model = selector;
    message.incumbent = incumbent;
    message.time = time;
    request_reply(request, FRAME_REPLY(DECISION, decision, &message));
}

static int show(struct request *request, struct database *db, struct error *error)
{
    (void)error;
    if (request->selector_id)
        list(request, db, request->selector_id);
    rollout_decisions(db, request->selector_id, MAX_DECISIONS, reply_decision, request);
    return 0;
}

static int encode(struct request *request, struct error *error)
{
    (void)error;
    g_autoptr(GString) file = selector_encode(request->selector->stored);
    frame_append_file(request->replies, request->message->id, "", file);
    return 0;
}

/* The decision for one kind of input. Returns false if there is none to make. */
static bool decision_for(const struct request *request, struct rollout rollout,
                         struct decision *decision)
{
    const Vsel__Models *asked = request->message->models;
    if ((request->selector && request->selector->kind != decision->kind) ||
        (*asked->kind && kind_parse(asked->kind) != (int)decision->kind))
        return false;
    decision->selector = decision->action == ACTION_ROLL_BACK ? rollout.previous
                         : decision->action == ACTION_PROMOTE ? request->selector_id
                                                              : rollout.incumbent;
    if (decision->action == ACTION_FREEZE || decision->action == ACTION_THAW)
        return rollout.frozen != (decision->action == ACTION_FREEZE);
    return decision->selector != rollout.incumbent;
}

static int decide(struct request *request, struct database *db, struct error *error)
{
    enum action action = (enum action)action_parse(request->message->models->action);
    if (request->selector && request->selector->stored->imported)
        return error_set(error, -EINVAL,
                         "that selector was trained on imported runs; to use it, train with --map");
    unsigned made = 0;
    for (enum kind kind = KIND_SMT; kind <= KIND_C; kind++) {
        struct decision decision = {.kind = kind, .action = action, .reason = BY_HAND};
        if (!decision_for(request, rollout_read(db, kind), &decision))
            continue;
        rollout_decide(db, &decision, NULL);
        made++;
    }
    if (action == ACTION_ROLL_BACK && made != 1)
        return error_set(
            error, -EINVAL, "%s",
            made ? "SMT and C both have a selector; name one, as in `model rollback smt`"
                 : "there is no selector to roll back; the default plans are in use");
    ((struct listing *)request->state)->swap =
        selectors_read_decided(&request->server->online.selectors, db);
    return list_all(request, db, error);
}

static void on_decided(struct request *request)
{
    selectors_apply_swap(&request->server->online.selectors,
                         g_steal_pointer(&((struct listing *)request->state)->swap));
    request_succeed(request);
}

static void go_on(struct request *request)
{
    const char *action = request->message->models->action;
    if (g_str_equal(action, "show"))
        request_store(request, show, request_succeed);
    else if (g_str_equal(action, "export"))
        request_work(request, encode, request_succeed);
    else
        request_store(request, decide, on_decided);
}

static void start(struct request *request)
{
    static const char *const actions[] = {"show",   "export", "promote", "rollback",
                                          "freeze", "thaw",   NULL};
    const Vsel__Models *asked = request->message->models;
    bool promotes = g_str_equal(asked->action, "promote");
    g_clear_pointer(&request->selector, selector_unref);
    request->selector_id = 0;
    if (!*asked->action)
        request_store(request, list_all, request_succeed);
    else if (!g_strv_contains(actions, asked->action))
        request_refuse(request, "there is no action %.100s on selectors", asked->action);
    else if (*asked->kind && kind_parse(asked->kind) != KIND_SMT &&
             kind_parse(asked->kind) != KIND_C)
        request_refuse(request, "the kind of input must be smt or c, not %.100s", asked->kind);
    else if (promotes ? g_ascii_strcasecmp(asked->model, "none") != 0
                      : *asked->model || g_str_equal(asked->action, "export"))
        request_fetch_selector(request, asked->model, go_on);
    else
        go_on(request);
}

static void release(struct request *request)
{
    selector_swap_free(((struct listing *)request->state)->swap);
    g_free(((struct listing *)request->state)->file);
}

const struct handler selectors_handler = {false, sizeof(struct listing), start, .release = release};

static int save(struct request *request, struct error *error)
{
    Stored__Selector *stored;
    int r = selector_decode(request->script->text, &stored, error);
    if (r < 0)
        return error_set(error, r, "cannot import the selector: %s", error->message);
    g_clear_pointer(&request->selector, selector_unref);
    request->selector = selector_new(stored, (const char *const[]){NULL});
    g_autofree char *folder = selectors_folder(&request->server->online.selectors);
    return selector_save(stored, folder, &((struct listing *)request->state)->file, error) < 0
               ? -EIO
               : 0;
}

/* It has to prove itself here, like any other challenger. */
static int register_import(struct request *request, struct database *db, struct error *error)
{
    (void)error;
    struct listing *listing = request->state;
    const struct selector *selector = request->selector;
    g_autofree char *method = g_utf8_make_valid(selector->stored->method, -1);
    struct selector_entry entry = {.file = listing->file,
                                   .kind = kind_name(selector->kind),
                                   .method = method,
                                   .dataset = "",
                                   .instances = selector_part(selector, "")->instances,
                                   .imported =
                                       selector->stored->imported || selector->kind == KIND_TABLE};
    struct decision decision = {.kind = selector->kind, .action = ACTION_IMPORT, .reason = BY_HAND};
    list(request, db,
         entry.imported ? catalog_add_selector(db, &entry) : rollout_decide(db, &decision, &entry));
    listing->swap = selectors_read_decided(&request->server->online.selectors, db);
    return 0;
}

static void on_saved(struct request *request)
{
    request_store(request, register_import, on_decided);
}

static void start_import(struct request *request)
{
    request_work(request, save, on_saved);
}

const struct handler import_selector_handler = {true, sizeof(struct listing), start_import,
                                                .release = release};
