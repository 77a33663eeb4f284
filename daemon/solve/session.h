/* Answers one SMT script, whole or as it streams in. The session carries out the commands itself,
 * and puts each one that needs a solver through its pipeline. Loop thread only; long stretches of
 * text are read on a worker thread. */
#pragma once

#include "solve/pipeline.h"
#include "solve/report.h"
#include "solve/smt_eligibility.h"

struct session;

struct session_events {
    /* Replies other than verdicts. `follows` says that they belong with the last check. */
    void (*text)(void *owner, const char *text, size_t length, bool follows);
    /* A check has ended, or a command has been refused. */
    void (*report)(void *owner, const struct report *report);
    /* All the input so far has been answered. */
    void (*idle)(void *owner);
    /* The last event, and the only one in which the owner may close the session. */
    void (*ended)(void *owner);
};

struct session_setup {
    struct solve_setup solve;
    bool stops_at_error;
    bool takes_graph; /* of its first check, for a data set */

    /* Each is 0 for none: */
    double check_limit_s;
    double wall_check_limit_s; /* the same, but waiting for a core counts too */
    double ends_at_s;          /* for all checks, by clock_now_s() */

    /* A replay file, from the start of a query's key in hexadecimal to "VERDICT SOLVERS". Only
     * those solvers answer that query, and another verdict is a conflict. It must outlive the
     * session, and may be NULL. */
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

/* Call these from inside an event. Before its next command, the session waits or ends. */
void session_pause(struct session *session);
void session_halt(struct session *session);

/* Ends a pause, if there is one. Events may come from inside this call. */
void session_resume(struct session *session);

/* A script of just the check that is being reported, unless that has ended in an error. */
GString *session_print_check(const struct session *session);

/* Whether that check is in the dialect of one solver. */
bool session_has_dialect(const struct session *session);

/* The bytes that it holds: live commands, and input that it has not come to. */
size_t session_size(const struct session *session);

/* Kills its solvers and frees the session. A check that has started is reported as cancelled. */
void session_close(struct session *session);
