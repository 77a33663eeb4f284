#include "online/active_selectors.h"

#include "base/paths.h"
#include "selector/selector_file.h"
#include "solve/kinds.h"
#include "solve/portfolio.h"

#include <unistd.h>

struct selector_swap {
    struct active_selectors active[KIND_COUNT];
    GPtrArray *useless; /* files */
    struct error problem;
};

void selectors_add_tuned(const struct selectors *selectors, const struct config *config,
                         GPtrArray *configurations)
{
    for (enum kind kind = KIND_SMT; kind <= KIND_C; kind++)
        portfolio_add_tuned(config, kind, selectors->active[kind].selectors[0], configurations);
}

char *selectors_folder(const struct selectors *selectors)
{
    return g_build_filename(selectors->context->state_dir, SELECTOR_FOLDER, NULL);
}

/* The store's thread remembers the last selector that it was asked for, since `select --model` asks
 * once for each of many files. */
int selectors_fetch(struct selectors *selectors, struct database *db, int64_t id,
                    struct selector **out, struct error *error)
{
    if (selectors->fetched_id != id) {
        g_autofree char *file = catalog_selector_file(db, id);
        g_autofree char *folder = selectors_folder(selectors);
        if (!file)
            return error_set(
                error, -ENOENT,
                "there is no selector m%" G_GINT64_FORMAT "; `vselctl model` lists them", id);
        struct selector *selector;
        if (selector_open(folder, file, kind_feature_names, &selector, error) < 0)
            return -EIO;
        g_clear_pointer(&selectors->fetched, selector_unref);
        selectors->fetched = selector;
        selectors->fetched_id = id;
    }
    *out = selector_ref(selectors->fetched);
    return 0;
}

static void add_selector(struct selectors *selectors, struct database *db, int64_t id,
                         struct active_selectors *active, struct error *problem)
{
    struct selector **place = &active->selectors[active->count++];
    struct error error;
    if (id && selectors_fetch(selectors, db, id, place, &error) < 0 && place == active->selectors)
        error_describe(problem, "%s; the default plans are used until there is another selector",
                       error.message);
}

struct selector_swap *selectors_read(struct selectors *selectors, struct database *db)
{
    struct selector_swap *swap = g_new0(struct selector_swap, 1);
    swap->useless = g_ptr_array_new_with_free_func(g_free);
    for (enum kind kind = KIND_SMT; kind <= KIND_C; kind++) {
        struct active_selectors *active = &swap->active[kind];
        struct rollout rollout = active->rollout = rollout_read(db, kind);
        add_selector(selectors, db, rollout.incumbent, active, &swap->problem);
        if (rollout.challenger && !rollout.frozen)
            add_selector(selectors, db, rollout.challenger, active, &swap->problem);
        if (rollout.watching && !rollout.frozen)
            add_selector(selectors, db, rollout.previous, active, &swap->problem);
    }
    return swap;
}

struct selector_swap *selectors_read_decided(struct selectors *selectors, struct database *db)
{
    struct selector_swap *swap = selectors_read(selectors, db);
    rollout_forget_selectors(db, swap->useless);
    return swap;
}

struct selector_swap *selectors_read_anew(struct selectors *selectors, struct database *db)
{
    selectors->fetched_id = 0;
    return selectors_read(selectors, db);
}

struct active_selectors active_selectors_copy(const struct active_selectors *active)
{
    for (size_t i = 0; i < active->count; i++)
        if (active->selectors[i])
            selector_ref(active->selectors[i]);
    return *active;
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

void selectors_apply_swap(struct selectors *selectors, struct selector_swap *swap)
{
    if (!swap)
        return;
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        struct active_selectors old = selectors->active[kind];
        selectors->active[kind] = swap->active[kind];
        swap->active[kind] = old;
    }
    problems_set(selectors->context->problems, PROBLEM_SELECTOR,
                 *swap->problem.message ? swap->problem.message : NULL);
    g_autofree char *folder = selectors_folder(selectors);
    for (size_t i = 0; i < swap->useless->len; i++) {
        g_autofree char *path = g_build_filename(folder, swap->useless->pdata[i], NULL);
        unlink(path);
    }
    selector_swap_free(swap);
}

void selectors_discard_file_now(const struct selectors *selectors, struct database *db,
                                const char *file)
{
    g_autofree char *folder = selectors_folder(selectors);
    g_autofree char *path = g_build_filename(folder, file, NULL);
    if (!catalog_has_selector_file(db, file))
        unlink(path);
}

struct discarding {
    const struct selectors *selectors;
    char *file;
};

static int discard(struct database *db, void *data, struct error *error)
{
    (void)error;
    const struct discarding *discarding = data;
    selectors_discard_file_now(discarding->selectors, db, discarding->file);
    return 0;
}

static void on_discarded(void *data, int result, const struct error *error)
{
    (void)result, (void)error;
    g_free(((struct discarding *)data)->file);
    g_free(data);
}

void selectors_discard_file(const struct selectors *selectors, const char *file)
{
    struct discarding discarding = {selectors, g_strdup(file)};
    store_submit(selectors->context->store, discard, on_discarded,
                 g_memdup2(&discarding, sizeof discarding));
}

void selectors_done(struct selectors *selectors)
{
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        active_selectors_done(&selectors->active[kind]);
    g_clear_pointer(&selectors->fetched, selector_unref);
}
