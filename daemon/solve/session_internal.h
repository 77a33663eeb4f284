/* The inside of a session. session.c moves through the script, session_commands.c gets checks and
 * acknowledgements answered, and follow_up.c does so for commands such as get-model.
 * session_cache.c has the look-ups of checks. */
#pragma once

#include "solve/session.h"
#include "solve/smt_driver.h"
#include "solve/smt_lookup.h"

/* The latest check, while follow-ups may refer to it. */
struct last_check {
    struct smt_command *command; /* NULL if it ended in an error or a conflict */
    uint64_t serial;
    enum run_status status;
    bool timed_out;
    const struct configuration *source; /* that answered it, or its last follow-up; or NULL */
    double solved_in_s;
    GPtrArray *only; /* the configurations that a replay file names for it, or NULL */

    /* Assertions that hold another solver to the values that the caller has seen. */
    GString *model_constraints;
    bool unconstrained; /* the caller has also seen values that no assertion can state */

    /* A model can leave values open, and vsel may fill them in otherwise than the solver would. */
    bool shown_by_solver; /* a solver or the cache has given values */
    bool filled_in;       /* vsel has given values of its own choice since the last such check */

    bool is_cached;  /* and so its follow-ups may be */
    bool from_cache; /* it has come from there, and so have all its follow-ups so far */

    uint8_t chain[KEY_BYTES]; /* the key of all that has been asked and said about it */
};

/* The current follow-up, while a better reply is looked for. */
struct follow_up {
    GPtrArray *tried; /* the configurations that cannot give a reply fit to pass on */
    char *spare;      /* the first of those replies that is better than none; or NULL */
    const struct configuration *spare_source;
    GPtrArray *only; /* the configurations that are asked now */
};

struct lookups {
    double spent_s, earned_s; /* in the whole session */

    /* Of the latest check: */
    struct smt_lookup *current; /* or NULL */
    struct findings findings;
    uint8_t key[KEY_BYTES]; /* of its text */
    uint8_t tuning_key[KEY_BYTES];
    bool is_cached, skips_look_up, expects_hit;
    uint64_t model_serial; /* of the check whose model the caller has asked for, or 0 */
    bool is_mostly_new;    /* no solver has read most of its commands */
    uint64_t generation;   /* this and the next are of its stack */
    size_t bytes;
};

enum session_state {
    SESSION_WAITING, /* for input, or for a pause to end */
    SESSION_RUNNING, /* it carries out commands on the loop */
    SESSION_READING, /* the same on a worker thread, which has the script to itself meanwhile */
    SESSION_SOLVING, /* a command is in the pipeline */
    SESSION_ENDED,
    SESSION_CLOSED,
};

/* What happens before the next command. */
enum session_flow { FLOW_GO, FLOW_PAUSE, FLOW_HALT };

struct session {
    struct session_setup setup;
    const struct session_events *events;
    void *owner;
    enum session_state phase;
    enum session_flow flow;
    uv_work_t reading;

    struct smt_state *state;
    size_t state_size;
    GString *pending;  /* input that the state has not been given yet */
    bool pending_last; /* no more will come */

    /* Where the state last stopped: */
    enum smt_need need;
    GString *replies;
    struct smt_eligibility *eligibility;
    struct report report;

    struct pipeline *pipeline;
    struct smt_round round_input;
    struct goal_result result;
    const struct configuration *last_winner;
    struct last_check last;
    struct follow_up follow_up;
    struct smt_transcripts *transcripts;
    struct model_checks model_checks;
    struct lookups lookups;
};

/* Each deals with the state's command. It returns true if that has gone into the pipeline. */
bool session_check(struct session *session);
bool session_ack(struct session *session);
bool follow_up_ask(struct session *session);

/* Each deals with the pipeline's result. It returns true if the command has gone in again. */
bool session_conclude(struct session *session);
bool follow_up_conclude(struct session *session, struct round_result *result);

/* The pipeline's `review`. */
void session_review(void *owner, struct round_result *result);

/* The pipeline's `search`, `vet` and `keep`. */
void session_search(void *owner);
bool session_vet(void *owner, const Cached__Entry *entry);
bool session_keep(void *owner, Cached__Entry *entry);

/* Before a check goes into the pipeline, and after it has come out. */
void session_prepare_look_up(struct session *session, struct goal *goal);
void session_note_look_up(struct session *session, const struct goal_result *result);

/* Is done with the latest check's look-up. */
void session_end_look_up(struct session *session);

/* Reports an error in the script. */
void session_refuse(struct session *session, const char *reason);

/* Completes the goal with the step, the session's candidates and limits, and an opening that
 * favours `last_winner`. Returns true if it has gone into the pipeline, and false if the result was
 * there at once. */
bool session_solve(struct session *session, struct goal goal, struct smt_step step,
                   const struct configuration *last_winner);

/* Reports the runs that repeated the last check for a follow-up. */
void session_report_repeats(struct session *session, const struct check_result *repeated);

/* The last winner if its process is alive, or else NULL. */
const struct configuration *session_living_winner(const struct session *session);

/* The solver that the caller takes vsel for, or else the one that the script is tuned for. NULL
 * unless it is among the candidates. */
const struct configuration *session_callers_configuration(const struct session *session);

static inline const struct eligible_set *session_eligible(const struct session *session)
{
    return &session->eligibility->eligible;
}

/* Collections and audits compare all solvers' verdicts instead. */
static inline bool session_checks_models(const struct session *session)
{
    const struct solve_setup *setup = &session->setup.solve;
    return setup->config->settings.check_models && setup->race.plan_kind == PLAN_RACING;
}
