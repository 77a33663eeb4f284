/* A solver is one program, as its profile (a YAML file) describes it: how to run it, what it
 * understands and what it gets wrong. docs/reference/solvers.md explains each key. */
#pragma once

#include "base/kind.h"
#include "base/outcome.h"
#include "config/grid.h"
#include "config/search_space.h"
#include "config/stand_in.h"
#include "config/verifier.h"

/* A solver with a set of flags. A solver's first configuration adds no flags, and has the solver's
 * name. */
struct configuration {
    const char *name;
    unsigned line; /* of its entry in the profile */
    struct texts flags;
    struct texts logics;
    struct texts lacks;
    struct weights shares;
    unsigned
        prune; /* it gets only the commands up to that depth, as in smt/terms/pruning.h; or 0 */
    enum verdict only; /* the one verdict that it can show, or VERDICT_UNKNOWN */
    bool
        in_grid; /* or tuned: it runs only when it is asked for, or when a selector has chosen it */
    struct recipe recipe; /* of a tuned one; otherwise empty */
    bool is_retry;        /* as in struct search_space */
    struct texts needs;   /* words that the program must list among what it offers */
    const struct solver *solver;
    /* Its flags and those of its solver's command, in brackets; interned. With its name and its
     * solver's version, they identify it in the run log and in selectors. */
    const char *all_flags;
};

/* Facts that hold for only some versions of a solver. */
struct version_note {
    struct version_range versions;
    struct texts flags;
    struct texts lacks;
    struct texts logics; /* in which it lacks them; with none, all */
    bool negative_literals, lines_from_zero, rounds_values;
    struct texts value_flags; /* only for a script that may ask for values or a model */
    const char *why;
};

/* What an option makes a solver print without being asked. */
enum prints {
    PRINTS_SUCCESS,
    PRINTS_MODEL, /* this and the next two come after each check that has one */
    PRINTS_CORE,
    PRINTS_PROOF,
    PRINTS_STATISTICS, /* this and the next come at the end */
    PRINTS_LAST_MODEL,
    PRINTS_COUNT,
};

struct known_fault {
    struct version_range versions;
    struct texts verdicts;
    struct texts solvers; /* patterns of configuration names; empty means all */
    struct pattern says;  /* if it is given, only where a verifier's output matches */
    struct texts uses;    /* each item lists constructs, of which the input has at least one */
    struct texts logics;  /* with none, all */
    struct texts cure;    /* flags that avoid the fault, if any do */
    struct texts rewrite; /* equations that do, for smt/rewrite.h */
    const char *library;  /* that has the fault, if other solvers use it too; or NULL */
    const char *why;
};

struct solver {
    struct configuration base;
    struct texts command;
    bool untried;
    const char *good_for, *get; /* for `vselctl doctor`: why to have it, and how; or NULL */
    struct texts incremental_flags;
    struct texts version_flags;
    const char *version_pattern;
    const char *least_version;
    const char *current_version; /* an older one is reported as old; or NULL */
    const char *error_pattern;
    unsigned first_line;
    struct pattern warning; /* a line of output that is no reply */
    bool infer_logic;
    bool negative_literals;
    bool bare_echo;
    bool keeps_model;
    struct texts state_commands, check_commands, query_commands;
    struct texts tuning_options, meaning_options, limit_options, ignored_options;
    struct texts printing_options[PRINTS_COUNT];
    bool accepts_any_option;
    bool stops_itself; /* at the limit that one of its limit_options sets, and goes on afterwards */
    bool options_outlive_reset;
    double start_ms, check_ms;
    struct list by_version; /* of struct version_note */
    struct list unsound;    /* of struct known_fault */
    struct list variants;   /* of struct configuration */
    struct list flags;      /* of struct solver_flag */
    struct list replies;    /* of struct format_rule */
    struct grid grid;
    struct search_space search;
    struct verifier verifier;

    enum kind kind;
    struct list grid_configurations; /* of struct configuration */
    const char *path;
    size_t index;         /* in its config */
    GRegex *error_regex;  /* from error_pattern, or NULL */
    const char *program;  /* this and the rest are set by probing */
    const char *version;  /* interned */
    const char *banner;   /* the line that stated it */
    const char *offers;   /* its list of what it offers, or NULL */
    const char *left_out; /* why it cannot be used, or NULL */
};

/* What a profile is checked against. */
struct profile_context {
    bool (*construct_exists[KIND_COUNT])(const char *construct); /* for `lacks` and `uses` */
    const char *(*check_rewrite)(const char *equation);          /* as smt_rewrite_check */
};

/* Reads a profile into a zeroed struct, whose `path` is set. `memory` takes what it needs, to free
 * with g_free. Call solver_done even after a failure. */
int profile_parse(struct solver *solver, const GString *text, const struct profile_context *context,
                  GPtrArray *memory, struct error *error);
void solver_done(struct solver *solver);

size_t solver_configuration_count(const struct solver *solver);
const struct configuration *solver_configuration(const struct solver *solver, size_t index);

/* Whether the installed version is in the range. A program that is not installed is taken to be of
 * its current version. */
bool solver_is_within(const struct solver *solver, struct version_range range);

/* Iterates over the notes that hold for the installed version. Pass NULL to get the first. */
const struct version_note *solver_next_note(const struct solver *solver,
                                            const struct version_note *previous);

/* Whether a flag of struct version_note is set in any note that holds for the installed version. */
#define solver_notes(profile, member)                                                              \
    solver_notes_flag(profile, offsetof(struct version_note, member))
bool solver_notes_flag(const struct solver *solver, size_t offset);

/* Whether one of the profile's own commands has that name. */
bool solver_has_command(const struct solver *solver, const char *name);

static inline bool known_fault_is_cured(const struct known_fault *rule)
{
    return rule->cure.count || rule->rewrite.count;
}

/* Whether the fault concerns this configuration in its installed version. */
bool known_fault_applies(const struct known_fault *rule, const struct configuration *configuration);

const char *configuration_check_name(const char *text, const void *context);

/* The length of the longest shell pattern that matches `name`, or 0. `which` may be NULL. */
size_t patterns_match(const struct texts *patterns, const char *name, size_t *which);

/* Whether a `lacks` of the installed version names that construct by itself. */
bool solver_lacks(const struct solver *solver, const char *construct);

bool configuration_takes(const struct configuration *configuration, const char *logic);

/* Whether its flags leave its solver's own commands and options in force. */
bool configuration_keeps_dialect(const struct configuration *configuration);

/* The configuration's share of the time in the built-in schedule for `logic`. */
double configuration_share(const struct configuration *configuration, const char *logic);

/* The configuration's command line, ended by NULL. The strings belong to its solver. */
GPtrArray *configuration_command(const struct configuration *configuration);

void texts_append(GPtrArray *words, const struct texts *texts);

/* Adds the choice, in place of one of its group. Returns false if it is there already, or there is
 * no room. */
bool recipe_add(struct recipe *recipe, const struct search_choice *choice);

/* It lasts as long as the solver. NULL if the choices contradict each other, or too many have been
 * made. */
const struct configuration *search_space_make(const struct solver *solver, struct recipe recipe);

/* NULL unless the name is the solver's, followed by choices of its space. */
const struct configuration *search_space_find(const struct solver *solver, const char *name);
