#include "server/portfolio.h"

static GHashTable *chosen_by(const struct selector *selector)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t p = 0; selector && p < selector->stored->n_parts; p++) {
        const Stored__Part *part = selector->stored->parts[p];
        for (size_t c = 0; c < part->n_solvers; c++)
            g_hash_table_add(names, selector->stored->solvers[part->solvers[c]]->name);
    }
    return names;
}

/* The same seed gives the same solvers, so that a collection's inputs can be compared. */
static void add_sample(GPtrArray *configurations, GPtrArray *grid, struct portfolio_wish wish)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(wish.seed);
    size_t wanted = wish.sample;
    for (size_t i = 0; wanted && i < grid->len; i++) {
        if ((size_t)g_rand_int_range(random, 0, (gint32)(grid->len - i)) < wanted) {
            g_ptr_array_add(configurations, grid->pdata[i]);
            wanted--;
        }
    }
}

static void add_profile(const struct request *request, const struct solver *solver,
                        GHashTable *chosen, struct portfolio_wish wish)
{
    const struct texts pattern = {&wish.pattern, 1};
    g_autoptr(GPtrArray) grid = g_ptr_array_new();
    for (size_t i = 0; i < solver_configuration_count(solver); i++) {
        struct configuration *configuration =
            (struct configuration *)solver_configuration(solver, i);
        if (*wish.pattern && !patterns_match(&pattern, configuration->name, NULL))
            continue;
        bool certain =
            !configuration->in_grid || g_ascii_strcasecmp(configuration->name, wish.pattern) == 0;
        if (!certain && configuration_left_out(request->config, configuration))
            continue;
        if (!certain && wish.sample)
            g_ptr_array_add(grid, configuration);
        else if (certain || *wish.pattern || g_hash_table_contains(chosen, configuration->name))
            g_ptr_array_add(request->portfolio.configurations, configuration);
    }
    if (grid->len)
        add_sample(request->portfolio.configurations, grid, wish);
}

bool portfolio_make(struct request *request, struct portfolio_wish wish)
{
    g_autoptr(GHashTable) chosen = chosen_by(request->selector);
    request->portfolio = (struct portfolio){g_ptr_array_new(), .named = *wish.pattern};
    for (size_t i = 0; i < request->config->solvers->len; i++) {
        const struct solver *solver = request->config->solvers->pdata[i];
        if (solver->kind == request->kind)
            add_profile(request, solver, chosen, wish);
    }
    if (request->portfolio.configurations->len || !*wish.pattern)
        return true;
    request_refuse(request, "there is no solver %.100s for %s; `vselctl solvers` lists them",
                   wish.pattern, request->kind == KIND_C ? "C" : "SMT");
    return false;
}
