#include "solve/portfolio.h"

#include "selector/shipped.h"
#include "solve/kinds.h"

const struct selector *portfolio_shipped_selector(const struct config *config, enum kind kind)
{
    return config->settings.builtin_selector ? selector_shipped(kind, kind_feature_names) : NULL;
}

static bool is_chosen(const struct portfolio *portfolio, const struct configuration *configuration,
                      const char *logic)
{
    for (size_t i = 0; i < G_N_ELEMENTS(portfolio->choosers); i++) {
        const struct selector *selector = portfolio->choosers[i];
        const Stored__Part *part = selector ? selector_part(selector, logic) : NULL;
        for (size_t c = 0; part && c < part->n_solvers; c++)
            if (selector->names[part->solvers[c]] == configuration->name)
                return true;
    }
    return false;
}

static void add_chosen(const struct config *config, const struct selector *selector,
                       GPtrArray *chosen)
{
    for (size_t i = 0; selector && selector->kept_names[i]; i++) {
        const struct configuration *configuration =
            configuration_find(config, selector->kept_names[i]);
        if (configuration && configuration->in_grid &&
            !g_ptr_array_find(chosen, configuration, NULL))
            g_ptr_array_add(chosen, (void *)configuration);
    }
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

static bool matches(struct portfolio_wish wish, const struct configuration *configuration)
{
    return !*wish.pattern ||
           patterns_match(&(struct texts){&wish.pattern, 1}, configuration->name, NULL);
}

static void add_profile(const struct config *config, const struct solver *solver, GPtrArray *chosen,
                        struct portfolio_wish wish, GPtrArray *out)
{
    g_autoptr(GPtrArray) grid = g_ptr_array_new();
    for (size_t i = 0; i < solver_configuration_count(solver); i++) {
        struct configuration *configuration =
            (struct configuration *)solver_configuration(solver, i);
        if (!matches(wish, configuration))
            continue;
        bool certain =
            !configuration->in_grid || g_ascii_strcasecmp(configuration->name, wish.pattern) == 0;
        if (!certain && configuration_left_out(config, configuration))
            continue;
        if (!certain && wish.sample)
            g_ptr_array_add(grid, configuration);
        else if (certain || *wish.pattern || g_ptr_array_find(chosen, configuration, NULL))
            g_ptr_array_add(out, configuration);
    }
    if (grid->len)
        add_sample(out, grid, wish);
    for (size_t i = 0; i < chosen->len; i++) {
        const struct configuration *tuned = chosen->pdata[i];
        if (tuned->solver == solver && tuned->recipe.count && matches(wish, tuned) &&
            !configuration_left_out(config, tuned))
            g_ptr_array_add(out, chosen->pdata[i]);
    }
}

struct portfolio portfolio_make(const struct config *config, enum kind kind,
                                const struct selector *selector, struct portfolio_wish wish)
{
    const struct selector *shipped = portfolio_shipped_selector(config, kind);
    struct portfolio portfolio = {g_ptr_array_new(), *wish.pattern, is_chosen,
                                  .choosers = {selector, shipped}};
    const struct configuration *named =
        *wish.pattern ? configuration_find(config, wish.pattern) : NULL;
    if (named && named->recipe.count && named->solver->kind == kind) {
        g_ptr_array_add(portfolio.configurations, (void *)named);
        portfolio.is_chosen = NULL;
        return portfolio;
    }
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (size_t i = 0; i < config->solvers->len; i++)
        g_ptr_array_extend(chosen, ((struct solver *)config->solvers->pdata[i])->search.retries,
                           NULL, NULL);
    add_chosen(config, selector, chosen);
    add_chosen(config, shipped, chosen);
    for (size_t i = 0; i < config->solvers->len; i++) {
        const struct solver *solver = config->solvers->pdata[i];
        if (solver->kind == kind)
            add_profile(config, solver, chosen, wish, portfolio.configurations);
    }
    return portfolio;
}

void portfolio_add_tuned(const struct config *config, enum kind kind,
                         const struct selector *selector, GPtrArray *configurations)
{
    g_autoptr(GPtrArray) serving =
        portfolio_make(config, kind, selector, (struct portfolio_wish){.pattern = ""})
            .configurations;
    for (size_t i = 0; i < serving->len; i++)
        if (((struct configuration *)serving->pdata[i])->recipe.count)
            g_ptr_array_add(configurations, serving->pdata[i]);
}
