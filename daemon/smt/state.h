/* Carries out a script's commands, up to the next one that needs a solver. Commands that need no
 * solver are answered here. One thread at a time. */
#pragma once

#include "base/key.h"
#include "smt/features.h"
#include "smt/option.h"
#include "smt/stack.h"

/* Why smt_state_advance has returned. For the first four, see the state's `command`. */
enum smt_need {
    SMT_NEEDS_CHECK,
    SMT_NEEDS_QUERY,
    SMT_NEEDS_ACK, /* of the stack's last entry, since the caller waits for its success */
    SMT_REFUSED,   /* see `refusal`; unless it is a setting, the scope gets an error */
    SMT_NEEDS_INPUT,
    SMT_NEEDS_ALLOWANCE,
    SMT_FINISHED, /* with the script's `fault`, if it has one */
};

struct smt_state {
    const struct config *config;
    struct smt_script *script;
    bool whole;      /* all the text is there before the first command is carried out */
    bool wall_clock; /* the script's own time limit counts the time that it waits for a core */
    const struct solver *emulated_solver; /* the solver that the caller takes vsel for, or NULL */
    struct reply_format format; /* the emulated solver's, under the options that are set */

    struct smt_stack stack;
    struct smt_options options;
    char declared_logic[SMT_MAX_LOGIC]; /* or empty */
    uint32_t logic_line;
    GHashTable *own_commands; /* by name: the line of its first use, a uint32_t */
    bool foreseen;
    uint32_t coming[SMT_COMMAND_COUNT]; /* of a whole script: the commands after its first need */
    bool incremental;
    uint32_t prepared_for; /* a bit for each kind of query whose option solvers must have on */

    struct smt_command *command;
    struct error refusal;
    bool following_up;    /* the latest check's state still holds */
    size_t moved_on_at;   /* where in the replies that ended, or SIZE_MAX; set by each advance */
    enum verdict verdict; /* of the latest check */
    unsigned unprinted;   /* a bit for each enum prints that has not been given since that check */
};

/* Takes over `script`. `config` must outlive the state. */
struct smt_state *smt_state_new(struct smt_script *script, const struct config *config,
                                enum smt_keeping keeping);
void smt_state_free(struct smt_state *state);

/* Makes the replies look like those of the emulated solver. Call before any option is set. */
void smt_state_impersonate(struct smt_state *state, const struct solver *emulated_solver);

/* Has solvers keep a model after each check, whether the script asks for one or not. */
void smt_state_require_models(struct smt_state *state);

/* Sets an option from outside the script, as NAME=VALUE. Call before the first advance. */
int smt_state_preset(struct smt_state *state, const char *setting, struct error *error);

/* Reads about `*allowance` bytes at most, and appends the replies that it gives itself. It also
 * needs a new allowance once those are long. */
enum smt_need smt_state_advance(struct smt_state *state, size_t *allowance, GString *replies);

/* Call when the check that it has stopped at is over. */
void smt_state_note_verdict(struct smt_state *state, enum verdict verdict);

/* As declared; as inferred from the live state if that is missing or ALL. */
void smt_state_logic(const struct smt_state *state, char logic[SMT_MAX_LOGIC]);

/* A key for the live state and the check in `command`. It covers everything in the script that can
 * affect a reply. */
void smt_state_key(const struct smt_state *state, uint8_t key[KEY_BYTES]);

/* Appends the commands that set the options that some solver may get. */
void smt_state_print_options(const struct smt_state *state, GString *out);

/* Appends a script that has just the live state and `check`. */
void smt_state_print(const struct smt_state *state, const struct smt_command *check, GString *out);

/* The enum smt_effect of one of the solver's own commands, or -1 if it has none of that name. */
int smt_own_command_effect(const struct solver *solver, const char *name);

/* Whether a declared logic says nothing about the script. */
bool smt_logic_is_open(const char *logic);
