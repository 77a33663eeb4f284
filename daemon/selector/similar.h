/* The default method: finds the training rows that resemble a query, and builds the schedule that
 * suits them. */
#pragma once

#include "schedule/plan.h"
#include "selector/plan_request.h"

/* Gives each of the part's rows a weight; they sum to 1. `logs` holds feature_log of the selector's
 * features; with NULL all rows count alike. Returns how unfamiliar the query is, from 0 to 1. */
float similar_weigh(const Stored__Part *part, const float *logs, float *weights);

/* What one selector's rows say about a query. */
struct precedents {
    const struct plan_request *request;
    float *row_weights; /* this and the next are from similar_weigh */
    float novelty;
    float share;    /* beside other selectors' */
    bool is_sparse; /* a solver that solves none of its rows may just not have run on them */
};

/* The requests differ only in their parts and columns, and the shares sum to 1. `favour` may be
 * NULL. It biases the schedule: each solver gets made-up rows of that weight, which only it solves.
 */
struct plan *similar_schedule(const struct precedents *precedents, size_t count,
                              const float *favour);
