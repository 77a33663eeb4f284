/* What becomes of a script's set-option commands. */
#pragma once

#include "config/config.h"

/* Where profiles differ, the later class wins. */
enum smt_option_class {
    SMT_OPTION_UNCLAIMED, /* in no profile: only the solvers that accept it may answer */
    SMT_OPTION_TUNING,    /* goes to the solvers that claim it, and is dropped for the others */
    SMT_OPTION_MEANING,   /* only the solvers that claim it may answer */
    SMT_OPTION_LIMIT,     /* a time limit in milliseconds, which vsel enforces itself */
    SMT_OPTION_IGNORED,   /* no solver sees it */
};

/* `name` is without its colon. Either letter case matches, and - matches _. */
enum smt_option_class smt_option_claim(const struct profile *profile, const char *name);

/* Over all profiles, installed or not: an absent solver's option still changes the meaning. */
enum smt_option_class smt_option_classify(const struct config *config, const char *name);
