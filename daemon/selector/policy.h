/* The plan that an input gets under a model, or under none. The daemon serves by this, and learning
 * replays it. */
#pragma once

#include "selector/selector.h"

/* An eligible solver. */
struct selector_candidate {
    struct configuration_id id;
    double share; /* in the fixed schedule */
    bool futile;  /* nothing that it could say would count */
};

struct selector_input {
    const char *logic;
    struct selector_candidate *entries;
    size_t count;
    const float *features; /* NULL if they could not be taken */
    const float *view;     /* of selector_view, or NULL */
};

/* Whether the model, which may be NULL, knows enough of the logic and its solvers to be asked. */
bool policy_applies(const struct selector *selector, const struct selector_input *input);

/* Each entry's column in a model that applies. The caller frees them. */
int *policy_columns(const struct selector *selector, const struct selector_input *input);

/* What a selector that applies is asked for the input. `columns` are from policy_columns. */
struct plan_request policy_request(const struct selector *selector,
                                   const struct selector_input *input, const int *columns,
                                   size_t lanes, double limit_s);

/* Over the entries. Unless the model applies, it is the fixed schedule. */
struct plan *policy_plan(const struct selector *selector, const struct selector_input *input,
                         size_t lanes, double limit_s);
