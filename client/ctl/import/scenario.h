/* Reads the description.txt of an ASlib scenario. */
#pragma once

#include "config/schema.h"

struct scenario {
    const char *name;
    double limit_s;
    const char *measure; /* the column that holds the times */
    GPtrArray *steps;    /* the names of the default feature steps, and of all that they require */
    GHashTable *barred;  /* features to leave out, in lower case: other steps provide them */
    GPtrArray *memory;
};

/* `path` is for messages. Call scenario_done even after a failure. */
int scenario_parse(const char *path, const GString *text, struct scenario *out,
                   struct error *error);
void scenario_done(struct scenario *scenario);
