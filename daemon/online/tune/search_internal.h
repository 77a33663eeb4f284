/* The inside of a search. search.c keeps the results and ranks the contenders, search_trials.c
 * chooses what to run next, and search_finalists.c decides which contenders may serve. */
#pragma once

#include "online/tune/search.h"

enum { LEAST_AGREEMENTS = 5 }; /* with other configurations, before one's proofs count */

/* Parts of the time limit. Most of what a new configuration solves, it solves early. */
#define FIRST_PART 0.125
#define LAST_PART 0.5
#define FLOOR_PART 0.025 /* differences between shorter times hardly count */

#define NEAR_ENOUGH 0.7 /* of a limit, for a stopped run not to be repeated */

struct cell {
    enum { CELL_EMPTY, CELL_OUT, CELL_FILLED } state; /* out: it cannot take the goal */
    bool is_running, is_checked;
    struct run run;
};

struct contender {
    const struct configuration *configuration;
    struct cell *cells; /* for each goal; NULL until it has been tried */
    double hope, spent_s;
    unsigned trials, record_trials;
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

double search_time_s(const struct search *search, const struct contender *contender, size_t goal);
double search_gain(const struct search *search, double before_s, double after_s);
size_t count_shared_choices(const struct configuration *one, const struct configuration *other);
void search_breed(struct search *search, struct contender *parent);
bool search_lacks_record(const struct search *search, const struct contender *contender);
void search_rank(struct search *search);
struct cell *search_cell(const struct search *search, struct contender *contender, size_t goal);

static inline enum verdict verdict_of(const struct cell *cell)
{
    return cell->state == CELL_FILLED && cell->run.trusted ? run_status_verdict(cell->run.status)
                                                           : VERDICT_UNKNOWN;
}

static inline enum verdict proof_of(const struct contender *contender)
{
    return contender->configuration->solver->kind == KIND_C ? VERDICT_TRUE : VERDICT_UNSAT;
}

static inline bool was_stopped(const struct cell *cell)
{
    return cell->run.status == RUN_TIMEOUT || cell->run.status == RUN_CENSORED;
}

static inline bool takes(const struct configuration *configuration, const struct search_goal *goal)
{
    return (goal->solvers >> configuration->solver->index % 64 & 1) &&
           configuration_takes(configuration, goal->logic) &&
           (!goal->has_dialect || configuration_keeps_dialect(configuration));
}
