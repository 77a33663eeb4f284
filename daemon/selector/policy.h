/* Gives an input its plan, from the site's selector, the shipped one or the built-in schedule. The
 * daemon and the evaluation of selectors both use this, so they plan alike. */
#pragma once

#include "selector/selector.h"

/* An eligible solver. */
struct selector_candidate {
    struct configuration_id id;
    double share; /* in the built-in schedule */
    bool futile;  /* nothing that it could say would count */
};

struct selector_input {
    const char *logic;
    struct selector_candidate *entries;
    size_t count;
    const float *features;          /* NULL if they could not be taken */
    const struct graph *graph;      /* or NULL */
    const struct selector *shipped; /* or NULL */
    double least_turn_s;            /* in the built-in schedule */
};

/* Whether the selector, which may be NULL, knows enough of the logic and its solvers to be
 * asked. */
bool policy_applies(const struct selector *selector, const struct selector_input *input);

/* Each candidate's column in a selector that applies. The caller frees the array. */
int *policy_columns(const struct selector *selector, const struct selector_input *input);

/* What a selector that applies is asked for the input. `columns` are from policy_columns. It has no
 * view. */
struct plan_request policy_request(const struct selector *selector,
                                   const struct selector_input *input, const int *columns,
                                   size_t lanes, double limit_s);

/* A plan over the input's candidates. It is the built-in schedule if neither selector applies. If
 * both do, the shipped one has the more say, the less the site's has seen of such inputs. */
struct plan *policy_plan(const struct selector *selector, const struct selector_input *input,
                         size_t lanes, double limit_s);
