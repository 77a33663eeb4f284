/* A C program and the properties to check. The task is split into goals: one for each property, or
 * for each group of assertions. Each goal has its own eligible verifiers. The task holds if every
 * goal does. Any thread. */
#pragma once

#include "base/key.h"
#include "c/contracts.h"
#include "c/features.h"
#include "c/reach.h"
#include "c/sites.h"
#include "config/config.h"

enum { C_MAX_UNITS = 4096, C_MAX_GOALS = 256, C_MAX_HARMLESS = 1024, C_MAX_UNWIND = 1000000 };

struct c_question {
    unsigned properties; /* a bit for each */
    enum verdict expected[PROPERTY_COUNT];
    bool strict; /* the goals of the assertions check for undefined behaviour too */
    bool ilp32, arm;
    unsigned unwind; /* the user's bound on loops, or 0 */
    const char *entry;
    const char *error_function; /* of unreach-call; NULL for either of the usual two */
    char *const *harmless;      /* functions without a body that do nothing but return a value */
    size_t harmless_count;
    char *const *inlined; /* functions whose contracts are not to be assumed */
    size_t inlined_count;
    unsigned most_goals; /* for the assertions of one property */
    bool wants_witness;
};

/* A probe is a goal that asks whether any execution reaches some point. If none does, a proof is
 * vacuous. */
enum c_probe { C_NO_PROBE, C_PROBE_ASSERTIONS, C_PROBE_END };
enum { C_MAX_PROBES = 2 };

struct c_goal {
    const struct c_task *task;
    enum property property;
    uint32_t first_call, end_call; /* the calls that it checks, as indices of mentions */
    uint32_t number, count;        /* among the goals of its property, from 1 */
    float features[C_FEATURE_COUNT];
    uint8_t key[KEY_BYTES];       /* of all of its text */
    uint8_t reach_key[KEY_BYTES]; /* of only what its verdict depends on */
    uint8_t entry_key[KEY_BYTES]; /* of only the entry function and the property */

    enum c_probe probe;
};

struct c_task {
    struct c_question question;
    GStringChunk *names; /* the question's texts */
    GPtrArray *watched;  /* the names that the source's mentions refer to */
    GPtrArray *inlined;  /* the question's */
    char unwind_text[12];
    struct c_source source;
    struct c_reach reach; /* once it has been split */
    uint8_t key[KEY_BYTES];

    float features[C_FEATURE_COUNT];
    GHashTable *uses; /* a set: what vsel-extract says that the reachable code uses; or NULL */
    struct c_sites sites;
    char *unread;   /* why there are no features, or NULL */
    bool is_faulty; /* the reason is an error that Clang found */
    double features_s;

    struct c_goal *goals;
    size_t goal_count;
    struct c_goal probes[C_MAX_PROBES]; /* only for a program that makes assumptions */
    size_t probe_count;
    struct c_contracts contracts;
    const char *obstacle; /* why no verifier can be given the task, or NULL */
};

/* What a verifier gets in place of a mention. */
enum c_rewrite {
    C_KEEP,
    C_VIOLATE,
    C_STOP,
    C_VIOLATE_UNLESS, /* the argument holds */
    C_STOP_UNLESS,
    C_MAKE_INPUT,
    C_MAKE_PLAIN, /* drop _Atomic */
};

/* Takes over `text`. Fails if that is not preprocessed C. */
int c_task_new(GString *text, GArray *unit_ends, const struct c_question *question,
               struct c_task **out, struct error *error);
struct c_task *c_task_ref(const struct c_task *task);
void c_task_unref(struct c_task *task); /* accepts NULL */

/* Takes what vsel-extract printed. Fails only if the entry function is missing. */
int c_task_take_features(struct c_task *task, const char *printed, struct error *error);

/* Splits the task into goals. Call once the features are there or `unread` is set. */
void c_task_split(struct c_task *task);

/* The task's goals, and after them its probes. */
static inline const struct c_goal *c_task_goal(const struct c_task *task, size_t index)
{
    return index < task->goal_count ? &task->goals[index] : &task->probes[index - task->goal_count];
}

/* Whether the program uses its error function other than by calling it. A call through a pointer is
 * not rewritten, so no verifier would see it as a violation. */
bool c_goal_target_escapes(const struct c_goal *goal);

enum c_rewrite c_goal_rewrite(const struct c_goal *goal, size_t index);

/* Whether the mention belongs to a call whose second argument is a message. */
bool c_mention_has_message(const struct c_mention *mention);

/* Whether undefined behaviour violates it. */
static inline bool c_goal_is_strict(const struct c_goal *goal)
{
    return goal->property == PROPERTY_DEFINED || goal->property == PROPERTY_CONTRACTS ||
           (goal->property == PROPERTY_ASSERTIONS && goal->task->question.strict && !goal->probe);
}

/* Such as "ILP32" or "Arm LP64". */
const char *c_question_target(const struct c_question *question);

/* The names under which a verifier finds the units. Interned. */
const char *c_unit_name(size_t unit);
#define C_PROPERTY_FILE "property.prp"
