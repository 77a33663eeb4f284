#include "online/active_selectors.h"

#include "selector/encoding.h"
#include "selector/selector_file.h"
#include "server/wire.h"

#include <unistd.h>

struct selector_swap {
    struct active_selectors active[KIND_COUNT];
    GPtrArray *useless; /* files */
    struct error problem;
};

char *selectors_folder(const struct server *server)
{
    return g_build_filename(server->options->state_dir, SELECTOR_FOLDER, NULL);
}

/* The store's thread remembers the last model that it was asked for, since `select --model` asks
 * once for each of many files. */
static int fetch(struct server *server, struct database *db, int64_t id, struct selector **out,
                 struct error *error)
{
    if (server->fetched_id != id) {
        g_autofree char *file = catalog_selector_file(db, id);
        g_autofree char *folder = selectors_folder(server);
        if (!file)
            return error_set(error, -ENOENT,
                             "there is no model m%" G_GINT64_FORMAT "; `vselctl model` lists them",
                             id);
        struct selector *selector;
        if (selector_open(folder, file, &selector, error) < 0)
            return -EIO;
        g_clear_pointer(&server->fetched, selector_unref);
        server->fetched = selector;
        server->fetched_id = id;
    }
    *out = selector_ref(server->fetched);
    return 0;
}

static void add_selector(struct server *server, struct database *db, int64_t id,
                         struct active_selectors *active, struct error *problem)
{
    struct selector **place = &active->selectors[active->count++];
    struct error error;
    if (id && fetch(server, db, id, place, &error) < 0 && place == active->selectors)
        error_describe(problem, "%s; the fixed schedules serve until there is another model",
                       error.message);
}

struct selector_swap *selectors_read(struct server *server, struct database *db)
{
    struct selector_swap *swap = g_new0(struct selector_swap, 1);
    swap->useless = g_ptr_array_new_with_free_func(g_free);
    for (enum kind kind = KIND_SMT; kind <= KIND_C; kind++) {
        struct active_selectors *active = &swap->active[kind];
        struct rollout rollout = active->rollout = rollout_read(db, kind);
        add_selector(server, db, rollout.incumbent, active, &swap->problem);
        /* Races keep no graphs, so nothing could be shown to beat a model that reads them. */
        if (active->selectors[0] && rule_reads_graphs(active->selectors[0]->stored->rule))
            rollout.frozen = active->rollout.frozen = true;
        if (rollout.challenger && !rollout.frozen)
            add_selector(server, db, rollout.challenger, active, &swap->problem);
        if (rollout.watching && !rollout.frozen)
            add_selector(server, db, rollout.previous, active, &swap->problem);
    }
    return swap;
}

struct selector_swap *selectors_look(struct server *server, struct database *db)
{
    struct selector_swap *swap = selectors_read(server, db);
    rollout_forget_selectors(db, swap->useless);
    return swap;
}

struct selector_swap *selectors_read_anew(struct server *server, struct database *db)
{
    server->fetched_id = 0;
    return selectors_read(server, db);
}

void active_selectors_done(struct active_selectors *active)
{
    for (size_t i = 0; i < active->count; i++)
        g_clear_pointer(&active->selectors[i], selector_unref);
}

void selector_swap_free(struct selector_swap *swap)
{
    if (!swap)
        return;
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        active_selectors_done(&swap->active[kind]);
    g_ptr_array_unref(swap->useless);
    g_free(swap);
}

void selectors_apply_swap(struct server *server, struct selector_swap *swap)
{
    if (!swap)
        return;
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        struct active_selectors old = server->active[kind];
        server->active[kind] = swap->active[kind];
        swap->active[kind] = old;
    }
    server_set_problem(server, PROBLEM_SELECTOR,
                       *swap->problem.message ? swap->problem.message : NULL);
    g_autofree char *folder = selectors_folder(server);
    for (size_t i = 0; i < swap->useless->len; i++) {
        g_autofree char *path = g_build_filename(folder, swap->useless->pdata[i], NULL);
        unlink(path);
    }
    selector_swap_free(swap);
}

static int fetch_for(struct request *request, struct database *db, struct error *error)
{
    return fetch(request->server, db, request->selector_id, &request->selector, error);
}

void selectors_fetch(struct request *request, const char *id, void (*then)(struct request *))
{
    g_clear_pointer(&request->selector, selector_unref);
    request->selector_id = wire_parse_selector_id(id);
    if (request->selector_id)
        request_store(request, fetch_for, then);
    else
        request_refuse(request, "there is no model %.100s; `vselctl model` lists them", id);
}
