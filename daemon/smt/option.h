/* The options that a script has set, and which solvers each is sent to. */
#pragma once

#include "config/config.h"
#include "smt/script.h"

/* If profiles put an option in different classes, the one listed later here wins. */
enum smt_option_class {
    SMT_OPTION_UNCLAIMED, /* in no profile: only the solvers that accept it may answer */
    SMT_OPTION_TUNING,    /* sent only to the solvers whose profiles list it */
    SMT_OPTION_MEANING,   /* only the solvers whose profiles list it may answer */
    SMT_OPTION_LIMIT,     /* a time limit in milliseconds, which vsel enforces itself */
    SMT_OPTION_IGNORED,   /* no solver sees it */
};

/* How one solver treats an option. */
struct smt_stance {
    enum smt_option_class claim;
    bool accepted, refused; /* its reply to an option that no profile lists */
};

struct smt_option {
    char *name;                  /* without its colon */
    enum smt_option_class class; /* over all profiles, installed or not */
    struct smt_stance *stances;  /* by the solver's index */
    bool outlives_reset;
    unsigned prints; /* a bit for each enum prints that it turns on and off */

    struct smt_command *command; /* that set it last, or NULL while it is not set */
    char *value;                 /* NULL unless it is an atom */
    uint64_t serial;             /* of that setting */
};

struct smt_options {
    const struct config *config;
    const struct solver *emulated_solver; /* if there is one, only its options ask for output */
    GPtrArray *all;                       /* of struct smt_option, in the order of first setting */
    GHashTable *by_name;
    uint64_t serial;             /* of the latest setting */
    uint64_t meaning_serial;     /* of the latest that may have changed the meaning */
    unsigned prints;             /* a bit for each enum prints that is on */
    uint64_t eligibility_serial; /* changes when an option becomes set or unset */
};

void smt_options_init(struct smt_options *options, const struct config *config);
void smt_options_done(struct smt_options *options);

/* Carries out a set-option, unless it is malformed. */
int smt_options_set(struct smt_options *options, const struct smt_command *command,
                    struct error *error);

/* Makes the options set so far outlive a reset, as those of a command line do. */
void smt_options_keep(struct smt_options *options);
void smt_options_reset(struct smt_options *options, bool keeps_success);

/* NULL unless the option is set to an atom. In names, letter case does not count, and - is _. */
const char *smt_options_value(const struct smt_options *options, const char *name);
bool smt_options_is_on(const struct smt_options *options, const char *name);

/* The script's own time limit for a check, or 0. */
double smt_options_limit_s(const struct smt_options *options);

/* Whether the option is set, and may be sent to some solver. */
bool smt_option_matters(const struct smt_option *option);

/* Whether an option of that class is set. */
bool smt_options_has(const struct smt_options *options, enum smt_option_class class);

/* Whether a keyword of that name may stand inside one of a solver's own commands. */
bool smt_option_is_harmless(const struct config *config, const char *name);

/* Whether it is a simple symbol of fewer than `max_length` bytes. */
bool smt_name_is_plain(const char *name, size_t max_length);
