/* The rollout of selectors for one kind of input: which selector is in use, which are on trial, and
 * the decisions that change this. Every change of the selector in use is stored as a decision. The
 * id 0 stands for the default plans. */
#pragma once

#include "base/kind.h"
#include "schedule/ab_test.h"
#include "store/catalog.h"

/* A trial is looked at several times. The first look is early, and can only end the trial with a
 * loss. Each later look has twice the window of the one before. */
enum { ROLLOUT_MAX_LOOKS = 3, DECISION_MAX_REASON = 200 };

struct rollout {
    int64_t incumbent;
    int64_t previous;   /* that the incumbent replaced */
    int64_t challenger; /* or 0 */
    bool watching;      /* the incumbent is still compared with the previous one */
    bool frozen;
    int64_t trial, since;
    unsigned looks;
};

enum action {
    ACTION_WAIT,  /* for more evidence; it is not stored */
    ACTION_START, /* there was no challenger to judge */
    ACTION_PROMOTE,
    ACTION_REJECT,
    ACTION_ROLL_BACK,
    ACTION_IMPORT,
    ACTION_FREEZE,
    ACTION_THAW,
    ACTION_COUNT,
};

struct decision {
    int64_t id, created; /* these and `incumbent` are set by storing it */
    enum kind kind;
    enum action action;
    int64_t selector, incumbent;
    bool automatic;
    int64_t until; /* of an automatic one: the latest request that its challenger knows */
    char reason[DECISION_MAX_REASON];
    struct ab_test ab_test; /* `selector` is its rival */
};

const char *action_name(enum action action);

/* -EINVAL for any other word. */
int action_parse(const char *name);

struct rollout rollout_read(struct database *db, enum kind kind);

/* The latest request that has been audited. Training stops there. So after a busy spell, the
 * requests that still wait for their audits are newer than the challenger, and can be used to test
 * it. */
int64_t rollout_front(struct database *db);

/* Whether there are enough new audits for a review. */
bool rollout_is_due(struct database *db, enum kind kind);

/* Stores the decision and carries it out. `next`, unless it is NULL, is added as the challenger,
 * and its id is returned. */
int64_t rollout_decide(struct database *db, struct decision *decision,
                       const struct selector_entry *next);

/* The latest ones, oldest first: those that concern the selector, or with 0 all. */
void rollout_decisions(struct database *db, int64_t selector, uint32_t limit,
                       void (*visit)(const struct decision *decision, void *data), void *data);

/* Forgets the older selectors that were trained automatically. Adds the names of the files that are
 * no longer needed to `files`. */
void rollout_forget_selectors(struct database *db, GPtrArray *files);
