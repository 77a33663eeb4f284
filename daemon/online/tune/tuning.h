/* One tuning, from its inputs to a new selector. Loop thread only.
 *
 * It races the inputs as they are served today, and sets a third of them aside. On the others it
 * searches for better configurations, as in search.h. It logs the finalists' runs and has a
 * selector trained. Then it races the inputs that it has set aside with that selector. If it is
 * faster there, it is trained on those too, and put to use. */
#pragma once

#include "online/journal.h"
#include "online/retrainer.h"
#include "online/tune/search.h"

struct tuning_input {
    struct goal_input input; /* a script may have several checks */
    char *name, *family;
    uint32_t owner;
};

/* Takes over the script, or a reference to the C goal's task. */
struct tuning_input *tuning_input_new(struct goal_input input, const char *name, const char *family,
                                      uint32_t owner);
void tuning_input_free(struct tuning_input *input);

/* What a tuning borrows from the daemon. */
struct tuning_site {
    const struct online_context *context;
    struct run_log *log;
    struct selectors *selectors;
    struct conflicts *conflicts;
    struct reviewer reviewer;
};

struct tuning_order {
    GPtrArray *inputs; /* of struct tuning_input, all of one kind; not empty */
    double limit_s;    /* for each check */
    double budget_s;
    uint32_t seed;
    /* Where the finalists' runs are logged. With NULL, the daemon tunes by itself: on idle cores,
     * with a budget of CPU time, and with no trials logged. */
    const char *dataset;
    bool only_searches; /* it leaves the rest to whoever merges its trials */
    struct requester requester;
};

struct tuning_score {
    double par2_s;
    unsigned solved;
};

struct tuning_result {
    enum kind kind;
    unsigned searched, set_aside; /* goals */
    unsigned tried;               /* configurations */
    unsigned trials, resumed;     /* their runs, and those that the log had already */
    GArray *finalists;            /* of struct finalist */
    const GPtrArray *rejected;    /* of const struct configuration; or NULL */
    /* On the goals that were set aside; zeros unless it has come to that. */
    struct tuning_score before, after;
    int64_t selector; /* that is now in use, or 0 */
    char *outcome;    /* why there is none, or NULL */
    bool has_failed;
};

struct tuning_events {
    void (*progress)(void *owner, double fraction); /* optional */
    /* The only event in which the tuning may be closed. The result lasts until then. */
    void (*ended)(void *owner, const struct tuning_result *result);
};

/* Takes over the order's inputs. No event comes from inside this call. */
struct tuning *tuning_start(const struct tuning_site *site, const struct tuning_order *order,
                            const struct tuning_events *events, void *owner);

/* Returns the time of all its runs. */
double tuning_close(struct tuning *tuning);
