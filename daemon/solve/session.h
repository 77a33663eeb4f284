/* Answers one script, whole or as it streams in: it carries out the commands, and races whatever
 * needs a solver. Loop thread only; reading at length, and planning, go to the worker pool. */
#pragma once

#include "cache/cache.h"
#include "race/race.h"
#include "selector/selector.h"
#include "solve/smt_eligibility.h"

struct session;

/* What there is to say about a check, or about a command that was refused. It lasts for the event.
 */
struct report {
    const struct check_result *check;
    const char *agreed; /* the solvers behind a verdict, joined by commas; or NULL */
    bool repeats;       /* it has only further runs of the last check, made for a follow-up */
    const GString *reproducer;      /* of a conflict, or NULL */
    const GArray *conflicting_runs; /* of a conflict, the runs on both sides; or NULL */

    uint8_t key[SMT_KEY_BYTES]; /* of the query, whichever solvers are installed */
    enum kind kind;
    const char *logic;
    enum verdict expected;
    const float *features;
    double features_s;
    GBytes *graph; /* of a collection's first check, or NULL */
    double graph_s;
    uint64_t bytes;
    double limit_s; /* that held for it, or else the horizon */
    bool planned;   /* it was not just handed to the last winner */
    bool by_selector;
    const struct eligible_set *eligible; /* NULL unless the check can be audited */
};

struct session_events {
    /* Replies other than verdicts. `follows` says that they belong with the last check. */
    void (*text)(void *owner, const char *text, size_t length, bool follows);
    void (*check)(void *owner, const struct report *report);
    /* All the input so far has been answered. */
    void (*idle)(void *owner);
    /* The last event, and the only one in which the owner may close the session. */
    void (*ended)(void *owner);
};

struct session_setup {
    struct race_setup race;
    struct config *config;
    struct selector *selector; /* or NULL */
    struct portfolio portfolio;
    double check_limit_s; /* or 0 */
    /* By the wall clock, or 0: when all checks end, by clock_now_s(), and how long each may take.
     */
    double ends_at_s, wall_check_limit_s;
    bool cross_check;
    bool stops_at_error;
    bool explores, takes_graph;
    struct cache *cache; /* or NULL */
    uint32_t user;
    /* From the start of a query's key in hexadecimal to "VERDICT SOLVERS". Those solvers alone
     * answer it, and another verdict is a conflict. It must outlive the session; or NULL. */
    GHashTable *winners;
};

enum { SESSION_KEY_DIGITS = 32 };

/* Takes over `state`. */
struct session *session_new(const struct session_setup *setup, struct smt_state *state,
                            const struct session_events *events, void *owner);

/* With `at_once`, a short script is read inside this call, and any event may come from there. */
void session_begin(struct session *session, bool at_once);

/* Adds to a stream. Events may come from inside this call, `ended` included. */
void session_feed(struct session *session, const char *bytes, size_t length, bool last);

/* From inside an event: before its next command, it waits or it ends. */
void session_pause(struct session *session);
void session_halt(struct session *session);

/* Ends a pause, if there is one. Events may come from inside this call. */
void session_resume(struct session *session);

/* During the report of a check that has a lineup: a script of just that check. */
GString *session_print_check(const struct session *session);

/* The bytes that it holds: live commands, and input that it has not come to. */
size_t session_size(const struct session *session);

/* Kills its solvers and frees the session. A check that has started is reported as cancelled first.
 */
void session_close(struct session *session);
