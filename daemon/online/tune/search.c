#include "online/tune/search.h"

#include <math.h>

enum {
    MOST_KEPT = 10,
    MANY_GOALS = 12,     /* slow ones; with so many, a single win may be luck */
    TRIALS_PER_STEP = 4, /* after which a configuration's limit is doubled */
    LEAST_AGREEMENTS = 5,
};

/* Parts of the time limit. Most of what a new configuration solves, it solves early. */
#define FIRST_PART 0.125
#define LAST_PART 0.5
#define FLOOR_PART 0.025     /* differences between shorter times hardly count */
#define LEAST_COST_PART 0.04 /* that a trial is charged */

#define CLEAR_WIN 1.3      /* times as fast */
#define NEAR_ENOUGH 0.7    /* of a limit, for a stopped run not to be repeated */
#define FINALISTS_FACTOR 3 /* times the best time, for which a finalist runs */
#define TYPICAL_PART 0.6   /* of its limit, that a finalist's run takes */
#define OFTEN 0.15         /* of the goals */

/* The gain that is expected of a configuration before it has been tried. */
#define HOPE 1.0
#define CHILDS_HOPE 0.4

struct cell {
    enum { CELL_EMPTY, CELL_OUT, CELL_FILLED } state; /* out: it cannot take the goal */
    bool is_running, is_checked;
    struct run run;
};

struct contender {
    const struct configuration *configuration;
    struct cell *cells; /* for each goal; NULL until it has been tried */
    double hope, spent_s;
    unsigned trials;
    bool is_rejected, is_tested, has_children, is_exhausted;

    /* Beside the contenders that are kept before it: */
    double gain;
    unsigned wins;
};

struct goal_state {
    struct search_goal given;
    double best_s; /* with the kept contenders */
    unsigned trials, wins;
};

struct search {
    const struct config *config;
    double limit_s;
    struct goal_state *goals;
    size_t count;
    unsigned least_wins;
    GRand *random;
    GPtrArray *contenders, *kept; /* of struct contender */
    GHashTable *by_configuration;
    GPtrArray *rejected;  /* of const struct configuration */
    GPtrArray *finalists; /* of struct contender; NULL until it is settled */
};

static enum verdict verdict_of(const struct cell *cell)
{
    return cell->state == CELL_FILLED && cell->run.trusted ? run_status_verdict(cell->run.status)
                                                           : VERDICT_UNKNOWN;
}

static double time_of(const struct search *search, const struct contender *contender, size_t goal)
{
    const struct cell *cell = contender->cells ? &contender->cells[goal] : NULL;
    return cell && verdict_of(cell) && cell->run.wall_s <= search->limit_s ? cell->run.wall_s
                                                                           : INFINITY;
}

static double gain_of(const struct search *search, double before_s, double after_s)
{
    double floor_s = FLOOR_PART * search->limit_s,
           ratio = (before_s + floor_s) / (after_s + floor_s);
    return ratio >= CLEAR_WIN ? log(ratio) : 0;
}

static bool takes(const struct configuration *configuration, const struct search_goal *goal)
{
    return (goal->solvers >> configuration->solver->index % 64 & 1) &&
           configuration_takes(configuration, goal->logic) &&
           (!goal->has_dialect || configuration_keeps_dialect(configuration));
}

static size_t count_shared_choices(const struct configuration *one,
                                   const struct configuration *other)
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
static void breed(struct search *search, struct contender *parent)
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
        double gain = gain_of(search, search->goals[goal].best_s, time_of(search, contender, goal));
        contender->gain += gain;
        contender->wins += gain > 0;
    }
}

/* Keeps the contender that gains most, again and again. */
static void rank(struct search *search)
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
                fmin(search->goals[goal].best_s, time_of(search, best, goal));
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

static struct cell *cell_of(const struct search *search, struct contender *contender, size_t goal)
{
    if (!contender->cells)
        contender->cells = g_new0(struct cell, search->count);
    return &contender->cells[goal];
}

static bool was_stopped(const struct cell *cell)
{
    return cell->run.status == RUN_TIMEOUT || cell->run.status == RUN_CENSORED;
}

/* Whether a run with that limit would show something new. */
static bool is_open(const struct search *search, struct contender *contender, size_t goal,
                    double limit_s)
{
    struct cell *cell = cell_of(search, contender, goal);
    if (cell->state == CELL_EMPTY && !takes(contender->configuration, &search->goals[goal].given))
        cell->state = CELL_OUT;
    return !cell->is_running &&
           (cell->state == CELL_EMPTY || (cell->state == CELL_FILLED && was_stopped(cell) &&
                                          cell->run.wall_s < NEAR_ENOUGH * limit_s));
}

static bool begin(const struct search *search, struct contender *contender, struct trial chosen,
                  struct trial *trial)
{
    cell_of(search, contender, chosen.goal)->is_running = true;
    *trial = chosen;
    return true;
}

/* Prefers goals on which there is much to gain, and on which other trials have gained. */
static bool choose_goal(const struct search *search, struct contender *contender,
                        struct trial *trial)
{
    double part =
               fmin(ldexp(FIRST_PART, (int)MIN(contender->trials / TRIALS_PER_STEP, 8)), LAST_PART),
           most = 0;
    struct trial best = {0};
    for (size_t goal = 0; goal < search->count; goal++) {
        const struct goal_state *state = &search->goals[goal];
        double limit_s = fmin(
            fmin(part * search->limit_s + state->given.reading_s, search->limit_s), state->best_s);
        double promise =
            gain_of(search, state->best_s, FLOOR_PART * search->limit_s + state->given.reading_s) *
            (1 + state->wins) / (2 + state->trials);
        promise /= cell_of(search, contender, goal)->state == CELL_FILLED ? 4 : 1;
        if (promise > most && is_open(search, contender, goal, limit_s)) {
            most = promise;
            best = (struct trial){contender->configuration, goal, limit_s};
        }
    }
    if (most > 0)
        search->goals[best.goal].trials++;
    return most > 0 && begin(search, contender, best, trial);
}

/* A schedule must know how much slower than the best a finalist is. */
static double finalists_limit_s(const struct search *search, size_t goal, double most_part)
{
    const struct goal_state *state = &search->goals[goal];
    double limit_s = CLAMP(FINALISTS_FACTOR * state->best_s, FIRST_PART * search->limit_s,
                           most_part * search->limit_s);
    return fmin(limit_s + state->given.reading_s, search->limit_s);
}

struct finals_cost search_finals_cost(const struct search *search)
{
    struct finals_cost cost = {0};
    for (size_t i = 0; i < search->kept->len; i++) {
        const struct contender *contender = search->kept->pdata[i];
        for (size_t goal = 0; goal < search->count; goal++) {
            const struct cell *cell = &contender->cells[goal];
            double guess_s = takes(contender->configuration, &search->goals[goal].given)
                                 ? TYPICAL_PART * finalists_limit_s(search, goal, LAST_PART)
                                 : 0;
            cost.whole_s += cell->state == CELL_EMPTY
                                ? guess_s
                                : fmin(cell->run.wall_s, guess_s / TYPICAL_PART);
            cost.left_s += cell->state == CELL_EMPTY ? guess_s : 0;
        }
    }
    return cost;
}

/* If time is left, a second pass shows whether a finalist solves a hard goal late. */
static bool choose_for_finalists(const struct search *search, struct trial *trial)
{
    for (int pass = 0; pass < 2; pass++) {
        for (size_t goal = search->count; goal-- > 0;) {
            for (size_t i = 0; i < search->finalists->len; i++) {
                struct contender *contender = search->finalists->pdata[i];

                double limit_s = finalists_limit_s(search, goal, pass ? 1 : LAST_PART);
                if (!contender->is_rejected && is_open(search, contender, goal, limit_s))
                    return begin(search, contender,
                                 (struct trial){contender->configuration, goal, limit_s}, trial);
            }
        }
    }
    return false;
}

/* A kept contender that lies would hide all that the others gain. So it first gets easy goals with
 * each verdict. */
static bool choose_known_goal(const struct search *search, struct contender *contender,
                              enum verdict verdict, struct trial *trial)
{
    size_t easiest = SIZE_MAX, tried = 0;
    for (size_t goal = 0; goal < search->count; goal++) {
        const struct search_goal *given = &search->goals[goal].given;
        if (given->verdict != verdict)
            continue;
        tried += contender->cells[goal].state == CELL_FILLED || contender->cells[goal].is_running;
        if (is_open(search, contender, goal, 0) &&
            (easiest == SIZE_MAX || given->cost_s < search->goals[easiest].given.cost_s))
            easiest = goal;
    }
    return tried < LEAST_AGREEMENTS && easiest != SIZE_MAX &&
           begin(search, contender,
                 (struct trial){contender->configuration, easiest,
                                finalists_limit_s(search, easiest, LAST_PART)},
                 trial);
}

bool search_next(struct search *search, struct trial *trial)
{
    if (search->finalists)
        return choose_for_finalists(search, trial);
    for (size_t i = 0; i < search->kept->len; i++) {
        struct contender *kept = search->kept->pdata[i];
        for (enum verdict verdict = VERDICT_SAT; verdict <= VERDICT_FALSE; verdict++)
            if (choose_known_goal(search, kept, verdict, trial))
                return true;
        if (kept->wins > 1)
            breed(search, kept);
    }
    for (;;) {
        struct contender *best = NULL;
        double most = 0;
        for (size_t i = 0; i < search->contenders->len; i++) {
            struct contender *contender = search->contenders->pdata[i];
            double rate = (contender->gain + contender->hope) /
                          (contender->spent_s + LAST_PART * search->limit_s);
            if (rate > most && !contender->is_rejected && !contender->is_exhausted) {
                most = rate;
                best = contender;
            }
        }
        if (!best || choose_goal(search, best, trial))
            return best;
        best->is_exhausted = true;
    }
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
    rank(search);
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
    struct cell *cell = cell_of(search, contender, goal),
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
    double time_s = time_of(search, contender, goal);
    state->wins += was_asked && gain_of(search, state->best_s, time_s) > 0;
    if (time_s < state->given.cost_s)
        rank(search);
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

static bool wins_often(const struct search *search, const struct contender *contender)
{
    size_t wins = 0, solved = 0;
    for (size_t goal = 0; goal < search->count; goal++) {
        wins += search->goals[goal].given.winner == contender->configuration;
        solved += search->goals[goal].given.winner != NULL;
    }
    return wins && (double)wins >= OFTEN * (double)solved;
}

void search_settle(struct search *search)
{
    GPtrArray *finalists = g_ptr_array_copy(search->kept, NULL, NULL);
    for (size_t i = 0; i < search->contenders->len; i++) {
        struct contender *contender = search->contenders->pdata[i];
        if (wins_often(search, contender) && !g_ptr_array_find(finalists, contender, NULL))
            g_ptr_array_insert(finalists, MIN(1, (int)finalists->len), contender);
    }
    search->finalists = finalists;
    rank(search);
}

/* How many of its proofs a configuration with none of its choices has given too. */
static unsigned count_agreements(const struct search *search, const struct contender *contender)
{
    unsigned agreements = 0;
    for (size_t goal = 0; contender->cells && goal < search->count; goal++) {
        enum verdict verdict = verdict_of(&contender->cells[goal]);
        const struct search_goal *given = &search->goals[goal].given;
        if (verdict != VERDICT_UNSAT && verdict != VERDICT_TRUE)
            continue;
        bool agrees = given->verdict == verdict && given->winner != contender->configuration;
        for (size_t i = 0; !agrees && i < search->contenders->len; i++) {
            const struct contender *other = search->contenders->pdata[i];
            agrees = other->cells && !other->is_rejected &&
                     verdict_of(&other->cells[goal]) == verdict &&
                     !count_shared_choices(other->configuration, contender->configuration);
        }
        agreements += agrees;
    }
    return agreements;
}

/* One that serves already has been admitted before. */
static bool needs_record(const struct search *search, const struct contender *contender)
{
    const struct configuration *configuration = contender->configuration;
    for (size_t goal = 0; goal < search->count; goal++)
        if (search->goals[goal].given.winner == configuration)
            return false;
    return configuration->recipe.count && configuration->flags.count &&
           configuration->only != VERDICT_SAT && configuration->only != VERDICT_FALSE;
}

/* How often it clearly beats the present portfolio with a sat or a false. */
static unsigned count_refutations(const struct search *search, const struct contender *contender)
{
    unsigned count = 0;
    for (size_t goal = 0; contender->cells && goal < search->count; goal++) {
        enum verdict verdict = verdict_of(&contender->cells[goal]);
        count +=
            (verdict == VERDICT_SAT || verdict == VERDICT_FALSE) &&
            gain_of(search, search->goals[goal].given.cost_s, time_of(search, contender, goal)) > 0;
    }
    return count;
}

GArray *search_finalists(struct search *search)
{
    GArray *finalists = g_array_new(FALSE, FALSE, sizeof(struct finalist));
    for (size_t i = 0; i < search->finalists->len; i++) {
        const struct contender *contender = search->finalists->pdata[i];
        const struct configuration *configuration = contender->configuration;
        struct finalist finalist = {configuration, configuration, contender->wins};
        if (contender->is_rejected || (!contender->wins && !wins_often(search, contender)))
            continue;
        if (needs_record(search, contender) &&
            count_agreements(search, contender) < LEAST_AGREEMENTS) {
            struct recipe held = configuration->recipe;
            held.only_refutes = true;
            finalist.wins = MIN(finalist.wins, count_refutations(search, contender));
            finalist.configuration = finalist.wins >= search->least_wins
                                         ? search_space_make(configuration->solver, held)
                                         : NULL;
        }
        if (finalist.configuration)
            g_array_append_val(finalists, finalist);
    }
    return finalists;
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
        if (!contender->is_rejected && cell_of(search, contender, goal)->state == CELL_EMPTY)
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
