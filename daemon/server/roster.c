#include "server/roster.h"

static GHashTable *chosen_by(const struct model *model)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t p = 0; model && p < model->stored->n_parts; p++) {
        const Stored__Part *part = model->stored->parts[p];
        for (size_t c = 0; c < part->n_solvers; c++)
            g_hash_table_add(names, model->stored->solvers[part->solvers[c]]->name);
    }
    return names;
}

/* The same seed gives the same solvers, so that a collection's inputs can be compared. */
static void add_sample(GPtrArray *solvers, GPtrArray *grid, struct roster_wish wish)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(wish.seed);
    size_t wanted = wish.sample;
    for (size_t i = 0; wanted && i < grid->len; i++) {
        if ((size_t)g_rand_int_range(random, 0, (gint32)(grid->len - i)) < wanted) {
            g_ptr_array_add(solvers, grid->pdata[i]);
            wanted--;
        }
    }
}

static void add_profile(const struct request *request, const struct profile *profile,
                        GHashTable *chosen, struct roster_wish wish)
{
    const struct texts pattern = {&wish.pattern, 1};
    g_autoptr(GPtrArray) grid = g_ptr_array_new();
    for (size_t i = 0; i < profile_solver_count(profile); i++) {
        struct solver *solver = (struct solver *)profile_solver(profile, i);
        if (*wish.pattern && !patterns_match(&pattern, solver->name, NULL))
            continue;
        bool certain = !solver->in_grid || g_ascii_strcasecmp(solver->name, wish.pattern) == 0;
        if (!certain && config_left_out(request->config, solver))
            continue;
        if (!certain && wish.sample)
            g_ptr_array_add(grid, solver);
        else if (certain || *wish.pattern || g_hash_table_contains(chosen, solver->name))
            g_ptr_array_add(request->roster.solvers, solver);
    }
    if (grid->len)
        add_sample(request->roster.solvers, grid, wish);
}

bool roster_make(struct request *request, struct roster_wish wish)
{
    g_autoptr(GHashTable) chosen = chosen_by(request->model);
    request->roster = (struct roster){g_ptr_array_new(), .named = *wish.pattern};
    for (size_t i = 0; i < request->config->profiles->len; i++) {
        const struct profile *profile = request->config->profiles->pdata[i];
        if (profile->kind == request->kind)
            add_profile(request, profile, chosen, wish);
    }
    if (request->roster.solvers->len || !*wish.pattern)
        return true;
    request_refuse(request, "there is no solver %.100s for %s; `vselctl solvers` lists them",
                   wish.pattern, request->kind == KIND_C ? "C" : "SMT");
    return false;
}
