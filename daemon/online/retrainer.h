/* Starts a review of the selectors when there are enough new audits, and carries out its decision.
 * train/review.h says what a review is. Loop thread only. */
#pragma once

#include "online/auditor.h"

struct review_result {
    struct decision decision;
    int64_t trial;              /* that it was about */
    struct selector_entry next; /* the next challenger; its file is NULL if there is none */
};

struct review_order {
    enum kind kind;
    struct core_request_group *group;
    enum priority priority;
    /* NULL for a review. Otherwise a selector is only trained, on all but these inputs, each given
     * by the first 8 bytes of its key. */
    const GArray *unseen;
};

/* Runs reviews. The daemon's reviewer starts vsel-train for each. */
struct reviewer {
    /* Returns the review, whose type is the reviewer's own. `ended` runs once, never from inside
     * this call, with either a result or the reason why there is none. */
    void *(*start)(void *self, struct review_order order,
                   void (*ended)(void *owner, const struct review_result *, const char *failure),
                   void *owner);
    /* Ends the review and frees it with its result. Returns the CPU time that it has used. */
    double (*close)(void *review);
    void *self;
};

/* Set the first four members, and the rest to zero. */
struct retrainer {
    const struct online_context *context;
    struct selectors *selectors;
    struct auditor *auditor;
    struct reviewer reviewer;

    struct core_request_group group;
    struct retrain_job *job; /* under way, or NULL */
    double not_before_s;     /* after a failure */
};

/* Does nothing if a review is under way. The next audit asks again. */
void retrainer_review(struct retrainer *retrainer, enum kind kind);

void retrainer_abandon(struct retrainer *retrainer);
