/* The roles of variables, after Demyanova, Veith and Zuleger, "On the Concept of Variable Roles and
 * its Use in Software Analysis" (2013). The order of statements plays no part. */
#pragma once

#include "c/extract/tree.h"

struct roles;

struct roles *roles_new(const struct tree *tree);

/* Gives a role that one matching use is enough for. `variable` may be NONE. */
void roles_give(struct roles *roles, int variable, enum c_feature role);

/* Works out all other roles, sets the share of the variables that hold each, and frees `roles`. */
void roles_finish(struct roles *roles, double *features);
