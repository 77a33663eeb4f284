#include "online/tune/search_internal.h"

#include <math.h>

enum {
    MOST_KEPT = 10,
    MANY_GOALS = 12, /* slow ones; with so many, a single win may be luck */
};

#define LEAST_COST_PART 0.04 /* of the time limit, that a trial is charged */
#define CLEAR_WIN 1.3        /* times as fast */

/* The gain that is expected of a configuration before it has been tried. */
#define HOPE 1.0
#define CHILDS_HOPE 0.4

/* Without what other programs have added to it, or a flag that does nothing would win by luck. */
double search_time_s(const struct search *search, const struct contender *contender, size_t goal)
{
    const struct cell *cell = contender->cells ? &contender->cells[goal] : NULL;
    return cell && verdict_of(cell) && cell->run.wall_s <= search->limit_s
               ? run_unhindered(cell->run).wall_s
               : INFINITY;
}

double search_gain(const struct search *search, double before_s, double after_s)
{
    double floor_s = FLOOR_PART * search->limit_s,
           ratio = (before_s + floor_s) / (after_s + floor_s);
    return ratio >= CLEAR_WIN ? log(ratio) : 0;
}

size_t count_shared_choices(const struct configuration *one, const struct configuration *other)
{
    size_t shared = 0;
    for (size_t i = 0; i < other->recipe.count; i++)
        for (size_t k = 0; k < one->recipe.count; k++)
            shared += other->recipe.choices[i] == one->recipe.choices[k];
    return shared;
}

static bool has_choices_of(const struct configuration *configuration,
                           const struct configuration *other)
{
    return configuration == other ||
           (other->recipe.count &&
            count_shared_choices(configuration, other) == other->recipe.count);
}

bool search_is_rejected(const struct search *search, const struct configuration *configuration)
{
    for (size_t i = 0; i < search->rejected->len; i++)
        if (has_choices_of(configuration, search->rejected->pdata[i]))
            return true;
    return false;
}

/* Returns NULL if it can take no goal. */
static struct contender *enter(struct search *search, const struct configuration *configuration,
                               double hope)
{
    struct contender *contender = g_hash_table_lookup(search->by_configuration, configuration);
    if (contender || !configuration || configuration_left_out(search->config, configuration))
        return contender;
    size_t goal = 0;
    while (goal < search->count && !takes(configuration, &search->goals[goal].given))
        goal++;
    if (goal == search->count)
        return NULL;
    contender = g_new(struct contender, 1);
    *contender = (struct contender){configuration,
                                    .hope = hope * g_rand_double_range(search->random, 0.9, 1),
                                    .is_rejected = search_is_rejected(search, configuration)};
    g_ptr_array_add(search->contenders, contender);
    g_hash_table_insert(search->by_configuration, (void *)configuration, contender);
    return contender;
}

static void enter_child(struct search *search, const struct configuration *parent,
                        const struct search_choice *choice, double hope)
{
    struct recipe recipe = parent->recipe;
    recipe.only_refutes = false;
    const struct configuration *child =
        recipe_add(&recipe, choice) ? search_space_make(parent->solver, recipe) : NULL;
    struct contender *contender = enter(search, child, hope);
    if (contender && contender->hope < CHILDS_HOPE && hope > CHILDS_HOPE)
        contender->hope = hope;
}

static void enter_children(struct search *search, const struct configuration *parent, double hope)
{
    const struct search_choice *choices = parent->solver->search.choices.items;
    for (size_t i = 0; i < parent->solver->search.choices.count; i++)
        enter_child(search, parent, &choices[i], hope);
}

/* The choices of the other kept contenders are the likeliest to help. */
void search_breed(struct search *search, struct contender *parent)
{
    const struct configuration *configuration = parent->configuration;
    if (parent->has_children || !configuration->recipe.count)
        return;
    parent->has_children = true;
    for (size_t i = 0; i < search->kept->len; i++) {
        const struct configuration *mate =
            ((struct contender *)search->kept->pdata[i])->configuration;
        for (size_t k = 0; mate->solver == configuration->solver && k < mate->recipe.count; k++)
            enter_child(search, configuration, mate->recipe.choices[k], HOPE);
    }
    enter_children(search, configuration, CHILDS_HOPE);
}

static void rate(const struct search *search, struct contender *contender)
{
    contender->gain = contender->wins = 0;
    for (size_t goal = 0; contender->cells && !contender->is_rejected && goal < search->count;
         goal++) {
        double gain =
            search_gain(search, search->goals[goal].best_s, search_time_s(search, contender, goal));
        contender->gain += gain;
        contender->wins += gain > 0;
    }
}

/* Keeps the contender that gains most, again and again. */
void search_rank(struct search *search)
{
    g_ptr_array_set_size(search->kept, 0);
    for (size_t goal = 0; goal < search->count; goal++)
        search->goals[goal].best_s = search->goals[goal].given.cost_s;
    for (;;) {
        struct contender *best = NULL;
        for (size_t i = 0; i < search->contenders->len; i++) {
            struct contender *contender = search->contenders->pdata[i];
            if (g_ptr_array_find(search->kept, contender, NULL) ||
                (search->finalists && !g_ptr_array_find(search->finalists, contender, NULL)))
                continue;
            rate(search, contender);
            contender->is_exhausted = false;
            if (contender->wins >= search->least_wins && (!best || contender->gain > best->gain))
                best = contender;
        }
        if (!best || search->kept->len == MOST_KEPT)
            break;
        g_ptr_array_add(search->kept, best);
        for (size_t goal = 0; goal < search->count; goal++)
            search->goals[goal].best_s =
                fmin(search->goals[goal].best_s, search_time_s(search, best, goal));
    }
}

static void free_contender(void *contender)
{
    g_free(((struct contender *)contender)->cells);
    g_free(contender);
}

void search_add_goals(struct search *search, const struct search_goal *goals, size_t count)
{
    search->goals = g_renew(struct goal_state, search->goals, search->count + count);
    for (size_t i = 0; i < count; i++)
        search->goals[search->count + i] = (struct goal_state){goals[i], .best_s = goals[i].cost_s};
    for (size_t i = 0; i < search->contenders->len; i++) {
        struct contender *contender = search->contenders->pdata[i];
        if (!contender->cells)
            continue;
        contender->cells = g_renew(struct cell, contender->cells, search->count + count);
        memset(contender->cells + search->count, 0, count * sizeof *contender->cells);
    }
    search->count += count;
}

struct search *search_new(const struct config *config, enum kind kind,
                          const struct search_goal *goals, size_t count, double limit_s,
                          uint32_t seed)
{
    struct search *search = g_new(struct search, 1);
    *search = (struct search){config,
                              limit_s,
                              .random = g_rand_new_with_seed(seed),
                              g_ptr_array_new_with_free_func(free_contender),
                              g_ptr_array_new(),
                              g_hash_table_new(NULL, NULL),
                              .rejected = g_ptr_array_new()};
    search_add_goals(search, goals, count);
    size_t slow = 0;
    for (size_t goal = 0; goal < count; goal++)
        slow += goals[goal].cost_s > FIRST_PART * limit_s;
    search->least_wins = slow < MANY_GOALS ? 1 : 2;
    g_autoptr(GPtrArray) usable = configurations_usable(config, kind, false);
    for (size_t i = 0; i < usable->len; i++) {
        const struct configuration *configuration = usable->pdata[i];
        enter(search, configuration, HOPE);
        if (configuration == &configuration->solver->base)
            enter_children(search, configuration, HOPE);
        for (size_t k = 0; k < configuration->solver->search.retries->len; k++)
            enter(search, configuration->solver->search.retries->pdata[k], HOPE);
    }
    return search;
}

void search_free(struct search *search)
{
    g_free(search->goals);
    g_rand_free(search->random);
    g_ptr_array_unref(search->contenders);
    g_ptr_array_unref(search->kept);
    g_hash_table_unref(search->by_configuration);
    g_ptr_array_unref(search->rejected);
    g_clear_pointer(&search->finalists, g_ptr_array_unref);
    g_free(search);
}

struct cell *search_cell(const struct search *search, struct contender *contender, size_t goal)
{
    if (!contender->cells)
        contender->cells = g_new0(struct cell, search->count);
    return &contender->cells[goal];
}

void search_reject(struct search *search, const struct configuration *configuration)
{
    if (search_is_rejected(search, configuration))
        return;
    g_ptr_array_add(search->rejected, (void *)configuration);
    for (size_t i = 0; i < search->contenders->len; i++) {
        struct contender *contender = search->contenders->pdata[i];
        contender->is_rejected |= has_choices_of(contender->configuration, configuration);
    }
    search_rank(search);
}

const GPtrArray *search_rejected(const struct search *search)
{
    return search->rejected;
}

/* Where no verdict is known and no model has been checked, nothing tells who is wrong. */
static void reject_opponents(struct search *search, const struct contender *contender, size_t goal)
{
    const struct cell *own = &contender->cells[goal];
    for (size_t i = 0; i < search->contenders->len; i++) {
        const struct contender *other = search->contenders->pdata[i];
        if (!other->cells ||
            verdict_join(verdict_of(own), verdict_of(&other->cells[goal])) != VERDICT_CONFLICT)
            continue;
        if (!own->is_checked && !other->is_rejected)
            search_reject(search, contender->configuration);
        if (!other->cells[goal].is_checked)
            search_reject(search, other->configuration);
    }
}

void search_tell(struct search *search, const struct configuration *configuration, size_t goal,
                 const struct run *run, bool is_checked)
{
    struct contender *contender = enter(search, configuration, CHILDS_HOPE);
    if (!contender)
        return;
    struct goal_state *state = &search->goals[goal];
    struct cell *cell = search_cell(search, contender, goal),
                told = {run ? CELL_FILLED : CELL_OUT, .is_checked = is_checked};
    told.run = run ? *run : told.run;
    bool was_asked = cell->is_running;
    cell->is_running = contender->is_exhausted = false;
    if (cell->state == CELL_FILLED &&
        (!was_stopped(cell) ||
         (run && was_stopped(&told) && run->wall_s <= cell->run.wall_s && !was_asked)))
        return;
    /* A run that other work has held up must not be asked for again and again. */
    told.run.status = was_asked && cell->state == CELL_FILLED && was_stopped(&told) &&
                              told.run.wall_s * NEAR_ENOUGH < cell->run.wall_s
                          ? RUN_UNKNOWN
                          : told.run.status;
    *cell = told;
    contender->trials++;
    contender->spent_s += fmax(told.run.wall_s, LEAST_COST_PART * search->limit_s);

    bool contradicts = verdict_join(verdict_of(cell), state->given.verdict) == VERDICT_CONFLICT;
    /* A plain solver's bad model is caught again each time, and puts it in quarantine for that
     * logic. */
    if (contradicts || (cell->run.status == RUN_BAD_MODEL && configuration->recipe.count))
        search_reject(search, configuration);
    else if (verdict_of(cell) && !state->given.verdict)
        reject_opponents(search, contender, goal);
    double time_s = search_time_s(search, contender, goal);
    state->wins += was_asked && search_gain(search, state->best_s, time_s) > 0;
    if (time_s < state->given.cost_s)
        search_rank(search);
}

const struct configuration *search_take_untested(struct search *search)
{
    for (size_t i = 0; i < search->kept->len; i++) {
        struct contender *contender = search->kept->pdata[i];
        const struct configuration *configuration = contender->configuration;
        if (!contender->is_tested && configuration->recipe.count && configuration->flags.count) {
            contender->is_tested = true;
            return configuration;
        }
    }
    return NULL;
}

const struct run *search_run(const struct search *search, const struct configuration *configuration,
                             size_t goal)
{
    const struct contender *contender =
        g_hash_table_lookup(search->by_configuration, configuration);
    return contender && contender->cells && contender->cells[goal].state == CELL_FILLED
               ? &contender->cells[goal].run
               : NULL;
}

bool search_is_filled(const struct search *search, size_t goal)
{
    for (size_t i = 0; i < search->finalists->len; i++) {
        struct contender *contender = search->finalists->pdata[i];
        if (!contender->is_rejected && search_cell(search, contender, goal)->state == CELL_EMPTY)
            return false;
    }
    return true;
}

size_t search_tried(const struct search *search)
{
    size_t tried = 0;
    for (size_t i = 0; i < search->contenders->len; i++)
        tried += ((struct contender *)search->contenders->pdata[i])->trials > 0;
    return tried;
}
