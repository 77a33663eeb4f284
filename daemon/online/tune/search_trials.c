/* Which configuration a search runs next, on which goal, and for how long. */
#include "online/tune/search_internal.h"

#include <math.h>

enum { TRIALS_PER_STEP = 4 }; /* after which a configuration's limit is doubled */

#define FINALISTS_FACTOR 3 /* times the best time, for which a finalist runs */
#define TYPICAL_PART 0.6   /* of its limit, that a finalist's run takes */

/* Whether a run with that limit would show something new. */
static bool is_open(const struct search *search, struct contender *contender, size_t goal,
                    double limit_s)
{
    struct cell *cell = search_cell(search, contender, goal);
    if (cell->state == CELL_EMPTY && !takes(contender->configuration, &search->goals[goal].given))
        cell->state = CELL_OUT;
    return !cell->is_running &&
           (cell->state == CELL_EMPTY || (cell->state == CELL_FILLED && was_stopped(cell) &&
                                          cell->run.wall_s < NEAR_ENOUGH * limit_s));
}

static bool begin(const struct search *search, struct contender *contender, struct trial chosen,
                  struct trial *trial)
{
    search_cell(search, contender, chosen.goal)->is_running = true;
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
        double promise = search_gain(search, state->best_s,
                                     FLOOR_PART * search->limit_s + state->given.reading_s) *
                         (1 + state->wins) / (2 + state->trials);
        promise /= search_cell(search, contender, goal)->state == CELL_FILLED ? 4 : 1;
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

static bool choose_gap(const struct search *search, const GPtrArray *contenders, double most_part,
                       struct trial *trial)
{
    for (size_t goal = search->count; goal-- > 0;) {
        for (size_t i = 0; i < contenders->len; i++) {
            struct contender *contender = contenders->pdata[i];
            double limit_s = finalists_limit_s(search, goal, most_part);
            if (!contender->is_rejected && is_open(search, contender, goal, limit_s))
                return begin(search, contender,
                             (struct trial){contender->configuration, goal, limit_s}, trial);
        }
    }
    return false;
}

bool search_next_for_kept(struct search *search, struct trial *trial)
{
    return !search->finalists && choose_gap(search, search->kept, LAST_PART, trial);
}

/* The easiest goal with that verdict that is open for such a limit, or SIZE_MAX. */
static size_t easiest_open_goal(const struct search *search, struct contender *contender,
                                enum verdict verdict, double limit_s)
{
    size_t easiest = SIZE_MAX;
    for (size_t goal = 0; goal < search->count; goal++) {
        const struct search_goal *given = &search->goals[goal].given;
        if (given->verdict == verdict && is_open(search, contender, goal, limit_s) &&
            (easiest == SIZE_MAX || given->cost_s < search->goals[easiest].given.cost_s))
            easiest = goal;
    }
    return easiest;
}

/* A kept contender that lies would hide all that the others gain. So it first gets easy goals with
 * each verdict. */
static bool choose_known_goal(const struct search *search, struct contender *contender,
                              enum verdict verdict, struct trial *trial)
{
    size_t easiest = easiest_open_goal(search, contender, verdict, 0), tried = 0;
    for (size_t goal = 0; goal < search->count; goal++)
        tried += search->goals[goal].given.verdict == verdict &&
                 (contender->cells[goal].state == CELL_FILLED || contender->cells[goal].is_running);
    return tried < LEAST_AGREEMENTS && easiest != SIZE_MAX &&
           begin(search, contender,
                 (struct trial){contender->configuration, easiest,
                                finalists_limit_s(search, easiest, LAST_PART)},
                 trial);
}

/* A finalist that is slow on easy goals has been cut off before it could agree with the others
 * there. So it gets the whole limit on a few. */
static bool choose_for_record(const struct search *search, struct trial *trial)
{
    for (size_t i = 0; i < search->finalists->len; i++) {
        struct contender *contender = search->finalists->pdata[i];
        size_t easiest = easiest_open_goal(search, contender, proof_of(contender), search->limit_s);
        if (easiest == SIZE_MAX || contender->is_rejected ||
            contender->record_trials == LEAST_AGREEMENTS || !search_lacks_record(search, contender))
            continue;
        contender->record_trials++;
        return begin(search, contender,
                     (struct trial){contender->configuration, easiest, search->limit_s}, trial);
    }
    return false;
}

bool search_next(struct search *search, struct trial *trial)
{
    /* If time is left, a second pass shows whether a finalist solves a hard goal late. */
    if (search->finalists)
        return choose_gap(search, search->finalists, LAST_PART, trial) ||
               choose_for_record(search, trial) || choose_gap(search, search->finalists, 1, trial);
    for (size_t i = 0; i < search->kept->len; i++) {
        struct contender *kept = search->kept->pdata[i];
        for (enum verdict verdict = VERDICT_SAT; verdict <= VERDICT_FALSE; verdict++)
            if (choose_known_goal(search, kept, verdict, trial))
                return true;
        if (kept->wins > 1)
            search_breed(search, kept);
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
