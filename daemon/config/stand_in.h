/* The section of a profile that lets vsel-smt stand in for the solver: the flags that the solver
 * takes, and the format of its replies. docs/reference/solvers.md explains each key. */
#pragma once

#include "config/schema.h"
#include "config/version.h"

struct solver_flag {
    struct texts names; /* shell patterns */
    const char *effect; /* the name of an enum flag_effect */
    const char *option; /* that it sets, if that is not named like the flag; or NULL */
};

/* In a template, {1} to {4} stand for the parts. A list's template shows it with two items. */
struct reply_format {
    const char *bits;     /* hex, binary or decimal */
    const char *floats;   /* named, as in (_ NaN 8 24) and Float32; or bits */
    const char *rounding; /* long or short; NULL keeps the winner's */
    const char *arrays;   /* standard or own */
    const char *element;  /* the name for an element, of its declared sort and a number */
    const char *elements; /* bare, qualified by their sort, or qualified-in-models */
    const char *echo;  /* quoted, bare, or acknowledged: quoted, and then success if that is on */
    const char *reset; /* keeps-success or ends-success */
    const char *whole_real, *fraction, *negative_fraction;
    const char *values, *one_value, *model, *core, *assumptions, *assignment;
    const char *definition;           /* of the name, the parameters, the sort and the value */
    const char *timeout, *incomplete; /* the reasons for an unknown */
    const char *without_flag;         /* that vsel otherwise gives the solver; or NULL */
};

/* Where a rule's conditions hold, the keys that it sets override those of earlier rules. */
struct format_rule {
    struct reply_format format;
    struct version_range versions;
    const char *when, *unless; /* an option, as NAME or NAME=VALUE; or NULL */
};

extern const struct field solver_flag_fields[], format_rule_fields[];

/* The format under vsel's own name. */
extern const struct reply_format standard_reply_format;

void reply_format_apply(struct reply_format *format, const struct format_rule *rule);
