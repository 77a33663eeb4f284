/* The inside of a session, for session.c, which moves through the script, and asking.c, which gets
 * each check answered, and follow_up.c, which does so for each query. */
#pragma once

#include "solve/session.h"

/* The latest check, while follow-ups may refer to it. */
struct last_check {
    struct smt_command *command; /* NULL if it ended in an error or a conflict */
    uint64_t serial;
    enum run_status status;
    bool timed_out;
    const struct configuration *source; /* that gave it, or its last follow-up; NULL if none did */
    GString *model_constraints;
    bool loose;          /* the caller has seen a part of the model that no pin holds */
    struct cache *cache; /* NULL unless it may be cached */
    double solved_in_s;
    bool from_cache; /* and so have all its follow-ups so far */
    uint8_t cache_key[SMT_KEY_BYTES];
    uint8_t chain[SMT_KEY_BYTES]; /* the key of all that has been asked and said about it */
    char *only;
    enum verdict recorded;
};

/* The current query, while better replies are looked for. */
struct asked_query {
    GPtrArray *tried; /* the profiles whose reply was not fit */
    char *spare;      /* the first of those replies that is better than none; or NULL */
    const struct configuration *spare_source;
    char *only;
};

struct session {
    struct session_setup setup;
    const struct session_events *events;
    void *owner;
    struct smt_state *state;
    struct race *race;
    unsigned holds; /* the owner's, and one for each job on the worker pool */
    bool closed, paused, halted;
    bool failed; /* an error has been reported */

    GString *pending; /* input that the state has not been given yet */
    bool pending_last;
    size_t state_size;
    bool busy; /* with a heat, or with reading on the worker pool */

    /* From the last advance: */
    enum smt_need need;
    GString *replies;
    struct smt_eligibility *eligibility;
    struct report report;

    uint64_t rounds; /* that have ended; a plan is for one of them */
    const struct configuration *last_winner;
    struct last_check last;
    struct asked_query query;
    struct smt_transcripts *transcripts;
};

/* Each deals with the state's command. It returns true if that needs a heat, which it has begun. */
bool asking_check(struct session *session);
bool asking_ack(struct session *session);
bool follow_up_ask(struct session *session);

/* Deals with the end of that heat. Returns true if it has begun another for the same command. */
bool asking_conclude(struct session *session, struct race_result *result);
bool follow_up_conclude(struct session *session, const struct race_result *result);

/* Reports an error in the script. */
void asking_refuse(struct session *session, const char *reason);

/* For follow_up.c: */

/* Adds the session's lineup and limits to `heat`, and begins it. Returns true. */
bool asking_begin_round(struct session *session, struct round round,
                        const struct configuration *last_winner);

/* Reports the runs that repeated the last check for a follow-up. */
void asking_report_repeats(struct session *session, const struct check_result *repeated);

/* NULL unless its process is alive. */
const struct configuration *session_living_winner(const struct session *session);

/* The solver that the caller takes vsel for, or else that the script is tuned for. NULL unless it
 * is among the candidates. */
const struct configuration *session_callers_configuration(const struct session *session);
