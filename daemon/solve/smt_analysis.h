/* What vsel sees in a whole script without running it: the state at its first check, or at its end
 * if it has none. Any thread. */
#pragma once

#include "base/error.h"
#include "smt/graph/builder.h"
#include "solve/smt_eligibility.h"

/* Any of these together. */
enum smt_analysis_extra {
    SMT_ANALYSIS_KEY = 1,
    SMT_ANALYSIS_ELIGIBILITY = 2,
    SMT_ANALYSIS_GRAPH = 4
};

struct smt_analysis {
    float *features;
    double features_s;
    char logic[SMT_MAX_LOGIC];
    struct smt_eligibility *eligibility; /* NULL unless it is asked for */
    struct graph *graph;                 /* the same, and NULL past its limits */
    double graph_s;
    uint8_t key[KEY_BYTES]; /* meaningless unless it is asked for */
    uint64_t bytes;
    double limit_s; /* the script's own, or 0 */
    char *refusal;  /* of a command before that check, or NULL */
};

/* Takes over the script. The portfolio is used only for `eligibility`. Fails only if the text
 * cannot be read. Either way, call smt_analysis_done. */
int smt_analysis(struct smt_script *script, const struct config *config,
                 const struct portfolio *portfolio, unsigned extra, struct smt_analysis *analysis,
                 struct error *error);
void smt_analysis_done(struct smt_analysis *analysis);
