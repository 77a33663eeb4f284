/* Checks a solver's model against a script's live assertions. It keeps the script's terms from one
 * check to the next, and reads only the commands that are new.
 *
 * model_checker_take copies what it needs of the script's state, so model_checker_run can be on
 * another thread while that state changes or goes. One thread at a time. */
#pragma once

#include "smt/state.h"
#include "smt/terms/statements.h"
#include "term/evaluate.h"

enum model_finding {
    MODEL_HOLDS,
    MODEL_BROKEN,
    MODEL_UNDECIDED, /* no assertion is false, but the value of some cannot be told */
};

struct model_checker {
    struct statements statements;
    struct model model;
    struct evaluator evaluator;

    /* Of the latest run: */
    enum model_finding finding;
    uint32_t line;            /* of the broken assertion */
    bool has_model;           /* the solver's text could be read */
    bool failed_with_guesses; /* it is undecided only because those are not binding */
    bool ran_out;             /* of work or memory */
    GHashTable *elements; /* from the text of the solver's name to an element of a declared sort */
    GHashTable *callers_elements, *shown; /* the same for the caller's names, and the reverse */
    size_t entries_seen; /* with those that have come since the check, and go with the model */

    /* What it has read of the state, without the check and the model: */
    struct smt_cursor cursor;
    GArray *marks; /* of struct statements_mark, at the start of each scope */
    struct statements_mark empty, settled;

    /* For the next run: */
    GString *text;
    GArray *pieces;
    bool rounds;
};

struct model_checker *model_checker_new(void);
void model_checker_free(struct model_checker *checker);

/* Readies a run on `model`, which is `solver`'s reply to get-model after `check`, or NULL if there
 * is none; then `solver` may be NULL too. Returns about how many bytes and terms the run has to go
 * through. */
size_t model_checker_take(struct model_checker *checker, const struct smt_state *state,
                          const struct smt_command *check, const struct solver *solver,
                          const char *model);

/* Builds the terms of what it has taken. A run begins with this, unless it has been done. */
void model_checker_load(struct model_checker *checker);

/* After that: takes a model with exact values, if it has been given none. */
void model_checker_read_model(struct model_checker *checker, char *model);

/* Evaluates with at most `work` steps. If those run out, a second call goes on with more. */
void model_checker_run(struct model_checker *checker, int64_t work);

/* Makes a run end soon, as undecided. Any thread. The checker can then only be freed. */
void model_checker_cancel(struct model_checker *checker);

/* Reads the definitions and declarations that the state has gained since the check. */
void model_checker_catch_up(struct model_checker *checker, const struct smt_state *state);
