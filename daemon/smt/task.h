/* A script that has been read, made ready for solvers: its checks, its options, its logic, and who
 * may answer it. Built on any thread, and then never changed. */
#pragma once

#include "smt/features.h"
#include "smt/option.h"
#include "smt/script.h"

/* A check with the commands that lead to it and the follow-ups after it, as command indices. The
 * steps cover the script without gaps. */
struct smt_step {
    size_t first, check, end;
    size_t replay_from; /* a new solver needs no state from before this */
    double limit_s;     /* the script's own, or 0 */
};

struct smt_option {
    char *name;
    enum smt_option_class class;
};

struct smt_candidate {
    const struct solver *solver;
    const char *distrust[VERDICT_COUNT]; /* why that verdict of its does not count alone, or NULL */
};

struct smt_task {
    struct smt_script *script;
    float *features;
    const struct config *config;

    GArray *steps; /* of struct smt_step */
    char *fault;   /* why the script ends with an error after those steps, or NULL */

    char logic[SMT_MAX_LOGIC]; /* as declared; as inferred if that is missing, ALL or varies */
    char inferred_logic[SMT_MAX_LOGIC];
    GHashTable *options;       /* of struct smt_option, by name: every one that the script sets */
    GHashTable *own_commands;  /* of the first struct smt_command with that name, by name */
    GHashTable *known_replies; /* of texts, by struct smt_command: to get-option */

    GArray *candidates;           /* of struct smt_candidate; never empty if there are steps */
    const struct profile *author; /* the one solver whose tuning options it sets, or NULL */
};

/* Reads the rest of `script` and takes it over. `config` must outlive the task. `only` limits the
 * candidates to one solver, or is NULL. */
struct smt_task *smt_task_new(struct smt_script *script, const struct config *config,
                              const struct solver *only);
void smt_task_free(struct smt_task *task);

/* The option that a set-option command sets. */
const struct smt_option *smt_task_option(const struct smt_task *task,
                                         const struct smt_command *command);

/* Whether a solver must be ready for push, pop, a second check or get-unsat-assumptions. */
bool smt_task_is_incremental(const struct smt_task *task);

/* Whether a declared logic says nothing about the script. */
bool smt_logic_is_open(const char *logic);
