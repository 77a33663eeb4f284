/* The data that training and evaluation work on: inputs, their features, and an observation of how
 * each solver did on each input. */
#pragma once

#include "base/kind.h"
#include "base/outcome.h"

#define WRONG_COST 16 /* in unsolved inputs, as in SV-COMP's score */

/* If a solver ran more than once on an input, the state that is listed later here wins. */
enum observation_state {
    OBSERVATION_MISSING,  /* never started */
    OBSERVATION_CENSORED, /* needs more than time_s */
    OBSERVATION_BROKEN,   /* ended after time_s with an error, a crash or too much memory */
    OBSERVATION_FAILED,   /* ended after time_s with no verdict that counts */
    OBSERVATION_SOLVED,
    OBSERVATION_WRONG,
};

struct observation {
    enum observation_state state;
    float time_s;
};

struct instance {
    uint64_t id;
    char *name;
    const char *logic; /* this and `family` are interned */
    const char *family;
    float *features;                  /* NaN where a table has no value */
    struct observation *observations; /* one for each of the data set's solvers */
    float features_s;                 /* time to read the input and compute its features */
    GBytes *graph; /* as graph_bytes.h has it; NULL if there is none, or none is needed */
    float graph_s; /* further time to build the graph */
    float limit_s;
    enum verdict verdict; /* the right one, if it is known */
    bool untimed;         /* its observations have outcomes but no times */
    bool complete;        /* every eligible solver ran to its end, so it can be replayed */
    bool held_out;        /* it belongs to the test set */
    bool presolved;       /* it was solved while its features were computed */
    int fold;             /* that its source tests it in, from 1; -1 for none, 0 if not stated */
    struct observation served; /* how vsel did on it live, if it was asked */

    int64_t created, request; /* of its latest request */
    float weight;             /* in training, up to 1 */
    float *
        inverse_weights; /* inverse-probability weight of each run; 0 if seen only in a live race */
    float probability;   /* for an audit: the probability that it was drawn */
    unsigned lanes;      /* for an audit: the lanes of its live race */
};

/* The identity of a configuration: name, version and flags. All texts are interned. */
struct configuration_id {
    const char *name, *version;
    const char *flags; /* NULL if unknown, which matches any flags */
};

struct dataset {
    enum kind kind;
    const char *const *feature_names; /* ended by NULL */
    size_t feature_count;
    GArray *solvers;      /* of struct configuration_id */
    GPtrArray *instances; /* of struct instance */
    bool imported;
};

void dataset_init(struct dataset *dataset, const char *const *feature_names);

/* Before any instance is added. A name that is there already does no harm. */
void dataset_add_features(struct dataset *dataset, const char *const *names);
void dataset_done(struct dataset *dataset);

/* Adds an instance with every observation missing. Add all solvers first. */
struct instance *dataset_add(struct dataset *dataset, const char *logic, const char *family);

/* Removes the instances on which no solver ran, and those of the training set that are also in the
 * test set. */
void dataset_drop_unusable(struct dataset *dataset);

/* Cuts every run off at the new limit. Returns the highest limit from before. */
double dataset_lower_limit(struct dataset *dataset, double limit_s);

static inline struct configuration_id dataset_solver_at(const struct dataset *dataset, size_t index)
{
    return g_array_index(dataset->solvers, struct configuration_id, index);
}

/* Each solver's name, with its version if another has that name too. */
GPtrArray *dataset_solver_labels(const struct dataset *dataset);

static inline bool observation_solves(struct observation observation, double limit_s)
{
    return observation.state == OBSERVATION_SOLVED && observation.time_s <= limit_s;
}

/* `expected` may be VERDICT_UNKNOWN. */
struct observation observation_of_run(const struct run *run, enum verdict expected);

/* Adds what a later run of the same solver on the same input has shown. */
void observation_merge(struct observation *observation, struct observation later);

/* The PAR-2 of one observation. */
double observation_par2(struct observation observation, double limit_s);

/* Splits instances by logic, in order of first appearance: arrays of borrowed instances. */
GPtrArray *instances_by_logic(const GPtrArray *instances);

/* For each of `count` wanted features, its index among `names`, which ends with NULL, or -1. The
 * caller frees the result. */
int *features_locate(const char *const *wanted, size_t count, const char *const *names);
