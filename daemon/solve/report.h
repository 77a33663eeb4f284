/* What there is to say about a goal once it is solved: for the client, the run log and the auditor.
 * A report borrows all that it points to, and lasts only for the event that passes it. */
#pragma once

#include "c/task.h"
#include "trust/eligibility.h"

struct session;

struct report {
    const struct check_result *check;
    bool repeats; /* it has only further runs of the last check, made for a reply such as a model */

    /* Of a conflict or a bad model, or else NULL: */
    const GArray *conflicting_runs;
    const GString *reproducer; /* only for SMT */

    /* The goal: */
    enum kind kind;
    const struct session *session; /* for SMT */
    const struct c_goal *c_goal;   /* for C */
    uint8_t key[KEY_BYTES];        /* of what is asked, whichever solvers are installed */
    const char *logic;
    enum verdict expected;
    uint64_t bytes;
    const float *features;
    double features_s;
    GBytes *graph; /* of a collection's first check, or NULL */
    double graph_s;

    /* How it was solved: */
    double limit_s; /* that held for it, or else the horizon */
    bool planned;   /* it was not just handed to the last winner */
    bool by_selector;
    const struct eligible_set *eligible; /* NULL unless the goal can be audited */
};

/* A goal by itself, so that it can be run again or saved. One of the two is set. */
struct goal_input {
    GString *script; /* with one check */
    const struct c_goal *c_goal;
};

/* The part of a report that describes the goal. */
static inline struct report report_of_c_goal(const struct c_goal *goal)
{
    const struct c_task *task = goal->task;
    struct report report = {
        .kind = KIND_C,
        .c_goal = goal,
        .logic = property_name(goal->property),
        .expected = goal->count == 1 ? task->question.expected[goal->property] : VERDICT_UNKNOWN,
        .bytes = task->source.text->len,
        .features = goal->features,
        .features_s = task->features_s,
        .planned = true,
    };
    memcpy(report.key, goal->key, sizeof report.key);
    return report;
}
