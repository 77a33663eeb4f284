/* How runs and checks end. The race, the run log and the trainer all use these types. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum verdict {
    VERDICT_UNKNOWN,
    VERDICT_SAT,
    VERDICT_UNSAT,
    VERDICT_TRUE,
    VERDICT_FALSE,
    VERDICT_CONFLICT,
    VERDICT_ERROR,
    VERDICT_COUNT,
};

enum run_status {
    RUN_UNKNOWN, /* the solver gave up */
    RUN_SAT,
    RUN_UNSAT,
    RUN_TRUE,
    RUN_FALSE,
    RUN_ERROR, /* the solver rejected the input */
    RUN_CRASH,
    RUN_TIMEOUT,
    RUN_MEMOUT,
    RUN_OUTPUT_LIMIT,
    RUN_BAD_MODEL, /* its model breaks the assertions, or its counterexample does no harm when run
                    */
    RUN_CENSORED,  /* vsel stopped it early, so its time is only a lower bound */
    RUN_SOLVED,    /* in imported results that do not say with which verdict */
    RUN_STATUS_COUNT,
};

/* How a verdict was checked, beyond trusting its solver. */
enum checked { CHECKED_NO, CHECKED_MODEL, CHECKED_SECOND_SOLVER, CHECKED_EXECUTION, CHECKED_COUNT };

/* One solver's work on one check. Times leave out time spent suspended. */
struct run {
    const char *solver, *version; /* of its configuration; both interned */
    enum run_status status;
    bool trusted; /* its verdict counts on its own */
    double cpu_s;
    double wall_s;
    uint64_t peak_bytes;
    double launch_probability;
    bool audit;        /* it was made afterwards, in the background */
    const char *host;  /* interned; NULL for this one */
    const char *flags; /* as in struct configuration_id */
};

struct check_result {
    enum verdict verdict;
    const char *solver;    /* interned; whose verdict it is, or NULL */
    const char *confirmer; /* interned; the second solver that made the verdict count, or NULL */
    enum checked checked;
    bool cached;
    double wall_s;
    double saved_s; /* of a cached result: how long it once took */
    double core_s;  /* core time granted to a live race, whether used or not */
    char *reason;   /* why there is no verdict, or NULL */
    GArray *runs;   /* of struct run */
};

const char *verdict_name(enum verdict verdict);
const char *run_status_name(enum run_status status);
const char *checked_name(enum checked checked);

/* Either letter case; -EINVAL for any other word. */
int verdict_parse(const char *name);
int checked_parse(const char *name);
int run_status_parse(const char *name);

/* VERDICT_UNKNOWN unless the run decided its check. */
enum verdict run_status_verdict(enum run_status status);
bool verdict_is_decided(enum verdict verdict);
enum verdict verdict_opposite(enum verdict verdict); /* unknown, unless it is decided */

/* Combines two verdicts on the same check. Two decided verdicts that differ give a conflict. An
 * unknown adds nothing, and a conflict stays a conflict. */
enum verdict verdict_join(enum verdict one, enum verdict other);

/* Orders the verdicts of a C task's goals. The task gets the heaviest: one violation refutes it,
 * and a proof needs every goal. */
int verdict_weight(enum verdict verdict);

bool run_status_solves(enum run_status status);

double runs_cpu_s(const GArray *runs);

/* The run as it would have been with a core to itself. If other programs delayed the run, its CPU
 * time is used, and a timeout becomes censored. */
struct run run_unhindered(struct run run);

void check_result_init(struct check_result *check);
void check_result_done(struct check_result *check);

/* A new array of its runs that are RUN_BAD_MODEL, or NULL if there are none. */
GArray *check_result_bad_models(const struct check_result *check);

/* Turns a decided check into a conflict with what `who` has said. */
void check_result_contradict(struct check_result *check, const char *who, enum verdict verdict);

/* A deep copy, with its own reason and runs. */
struct check_result check_result_copy(const struct check_result *check);

/* An array that owns its items, of struct check_result. */
GArray *check_results_new(void);

/* Sets the verdict, solver and time of a check whose runs all ran to their ends. The fastest
 * trusted verdict wins. Opposite trusted verdicts give a conflict. */
void check_result_conclude(struct check_result *check);
