/* The inside of a tuning. tuning.c has its stages, tuning_runs.c what it runs, and tuning_log.c
 * what it stores. */
#pragma once

#include "online/known_run.h"
#include "online/tune/tuning.h"

/* A check of one of the inputs, or a C task's goal. */
struct tuning_goal {
    const struct tuning_input *source;
    struct goal_input input; /* it owns the script */
    struct report report;    /* only what describes the goal; it owns the features */
    struct search_goal served;
    GArray *runs; /* of the race that has served it */
};

/* Has one core. */
struct lane {
    struct tuning *tuning;
    struct rerun *rerun;
    struct known_run *test;
    GArray *tested; /* by that */

    const struct tuning_input *input; /* that is being surveyed */
    GPtrArray *found;                 /* its goals so far */
    unsigned checks;
    struct trial trial;        /* a confirmation sets only its goal */
    struct check_result check; /* of that; zeros if none has been reported */
};

enum tuning_stage {
    TUNING_SURVEY,
    TUNING_RECALL, /* of the runs that the log has */
    TUNING_SEARCH,
    TUNING_FINALS,
    TUNING_TRAIN,
    TUNING_CONFIRM,
    TUNING_COMPLETE, /* the finals again, with the goals that were set aside */
    TUNING_RETRAIN,
    TUNING_PROMOTE,
    TUNING_OVER,
};

struct tuning {
    uv_timer_t timer; /* first, so that it leads back here */
    struct tuning_site site;
    struct tuning_order order;
    const struct tuning_events *events;
    void *owner;
    struct config *config;
    struct selector *incumbent, *rival; /* either may be NULL */
    GPtrArray *serving;                 /* the configurations of the incumbent's portfolio */
    struct core_request_group group;
    unsigned holds; /* one until its timer is closed, and one for each job of the store */
    bool is_closed;

    enum tuning_stage stage;
    double started_s, spent_s;
    struct lane *lanes;
    size_t lane_count;
    size_t next; /* of the inputs to survey, or of the goals to confirm on */

    GPtrArray *goals, *set_aside; /* of struct tuning_goal */
    struct search *search;
    GArray *recalled;              /* of struct recalled_run */
    void *training;                /* the reviewer's, or NULL */
    struct selector_entry trained; /* its file is NULL until there is one, and is owned */
    struct selector_swap *swap;
    struct tuning_result result;
};

struct recalled_run {
    size_t goal; /* those that are set aside count after the others */
    struct run run;
};

void tuning_goal_free(struct tuning_goal *goal);

/* Goes on, from the loop. */
void tuning_wake(struct tuning *tuning);
void tuning_release(struct tuning *tuning);

/* Skips the remaining stages. */
void tuning_give_up(struct tuning *tuning, const char *why);

/* Each starts a run in a free lane, and wakes the tuning when that is over. */
void lane_survey(struct lane *lane, const struct tuning_input *input);
void lane_try(struct lane *lane, struct trial trial);
void lane_test(struct lane *lane, const struct configuration *configuration);
void lane_confirm(struct lane *lane, size_t goal);

/* Ends its run, if it has one. */
void lane_clear(struct lane *lane);

/* These wake the tuning when they are done. */
void tuning_recall(struct tuning *tuning);
void tuning_promote(struct tuning *tuning);
/* Logs the finalists' runs, and trains on all but what is set aside. */
void tuning_train(struct tuning *tuning);

void tuning_log_trial(struct tuning *tuning, const struct tuning_goal *goal, const struct run *run);

/* Gives up, and takes the runs of the finalists that do not serve yet out of what selectors are
 * trained on. */
void tuning_retract(struct tuning *tuning, const char *why);

/* Removes the file of a selector that is not put to use. */
void tuning_discard_selector(struct tuning *tuning);

static inline bool tuning_serves(const struct tuning *tuning,
                                 const struct configuration *configuration)
{
    return g_ptr_array_find(tuning->serving, configuration, NULL);
}

/* The daemon's own tunings stay on its idle cores. */
static inline struct borrowing *tuning_borrowing(const struct tuning *tuning)
{
    return tuning->order.dataset ? fleet_borrowing(tuning->site.context->fleet) : NULL;
}

static inline enum priority tuning_priority(const struct tuning *tuning)
{
    return tuning->order.dataset ? PRIORITY_COLLECT : PRIORITY_IDLE;
}
