/* Decides which configuration to try on which goal, to find those that add most to the present
 * portfolio. It has no clock, process or database inside.
 *
 * As in Hydra (Xu, Hoos and Leyton-Brown, 2010), a configuration counts only for the goals on which
 * it beats all that have been kept before it, and a run is cut off at the best time so far. The
 * next trial goes to the configuration that has gained most for the time spent on it. One that is
 * kept gets children, which have one more choice. */
#pragma once

#include "config/config.h"

struct search_goal {
    const char *logic;
    uint64_t solvers; /* a bit for the index of each that is eligible */
    bool has_dialect;
    double reading_s;                   /* a guess at how long any solver takes to read it */
    double cost_s;                      /* its PAR-2 under the present portfolio */
    enum verdict verdict;               /* if it is known */
    const struct configuration *winner; /* of the present portfolio, or NULL */
};

struct trial {
    const struct configuration *configuration;
    size_t goal;
    double limit_s;
};

struct finalist {
    const struct configuration *configuration;
    /* The same, unless it has since been held to one verdict. */
    const struct configuration *tried_as;
    /* The goals on which it clearly beats the present portfolio and the earlier finalists. */
    unsigned wins;
};

struct search;

/* The goals are copied. All of `config`'s configurations and choices of that kind are candidates.
 */
struct search *search_new(const struct config *config, enum kind kind,
                          const struct search_goal *goals, size_t count, double limit_s,
                          uint32_t seed);
void search_free(struct search *search);

/* Returns false if no trial is worth starting now. Each trial must be answered with search_tell. */
bool search_next(struct search *search, struct trial *trial);

/* The same, but it only fills in the times of the kept configurations, as the finals would. */
bool search_next_for_kept(struct search *search, struct trial *trial);

/* Also takes runs that were not asked for. `run` is NULL if the configuration could not take the
 * goal. A configuration that contradicts another is rejected, unless its model has been checked.
 */
void search_tell(struct search *search, const struct configuration *configuration, size_t goal,
                 const struct run *run, bool is_checked);

/* A kept configuration that has new flags and has not been given out here before; or NULL. */
const struct configuration *search_take_untested(struct search *search);

/* Rejects it for good, with all that have its choices and more. */
void search_reject(struct search *search, const struct configuration *configuration);
bool search_is_rejected(const struct search *search, const struct configuration *configuration);
const GPtrArray *search_rejected(const struct search *search);

/* A guess at the time that the kept configurations need on all goals, and at what is still to run
 * of that. */
struct finals_cost {
    double whole_s, left_s;
};

struct finals_cost search_finals_cost(const struct search *search);

/* From now on, the trials only fill in the times of the finalists. */
void search_settle(struct search *search);

/* Adds goals once it is settled. */
void search_add_goals(struct search *search, const struct search_goal *goals, size_t count);

/* Of struct finalist: the kept configurations, and those of the present portfolio that win often.
 * Those that gain most come first. One whose proofs have seldom been confirmed by another is held
 * to the opposite verdict. */
GArray *search_finalists(struct search *search);

/* Its longest run on that goal, or NULL. */
const struct run *search_run(const struct search *search, const struct configuration *configuration,
                             size_t goal);

/* Whether every finalist has been tried on that goal. */
bool search_is_filled(const struct search *search, size_t goal);

/* How many configurations have been tried. */
size_t search_tried(const struct search *search);
