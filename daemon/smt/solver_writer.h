/* Produces one solver's input, in its dialect: first the commands that bring the solver up to the
 * script's live state, and then the commands of a step. A new solver gets the whole live state.
 *
 * Each command whose reply matters is followed by an echo of a random marker. The script never
 * learns the marker, so nothing that it makes a solver print can be mistaken for the end of a
 * reply. */
#pragma once

#include "smt/state.h"
#include "smt/transcript.h"

/* What solvers are asked for, beyond accepting the state. Either command may be NULL. */
struct smt_step {
    const struct smt_command *check;
    uint64_t check_serial; /* a solver that has made this check does not make it again */
    const GString
        *model_constraints; /* assertions that hold a repeated check to the model given so far */
    const struct smt_command *query;
    bool is_vsels_query; /* the reply is kept as it is, even if it is empty or an error */
    struct smt_transcripts *transcripts; /* where new solvers keep theirs; or NULL */
};

enum smt_exchange_kind {
    SMT_EXCHANGE_STATE,    /* one or more commands; any reply is a rejection */
    SMT_EXCHANGE_LOGIC,    /* may also be unsupported */
    SMT_EXCHANGE_OPTIONAL, /* the reply does not matter */
    SMT_EXCHANGE_OPTION,   /* one that no profile lists; any reply is a refusal */
    SMT_EXCHANGE_CHECK,
    SMT_EXCHANGE_QUERY,
};

/* What has been written up to one marker. */
struct smt_exchange {
    enum smt_exchange_kind kind;
    uint32_t line;             /* in the script, of its first command */
    struct smt_stance *stance; /* of an option */
};

struct solver_writer {
    const struct smt_state *state; /* must not advance during a step */
    const struct solver *solver;
    struct smt_transcript *transcript; /* gets what is written; borrowed, and may be NULL */
    const char *const *rewrites;       /* for smt/rewrite.h; borrowed, and may be NULL */
    /* Flags. One of the form NAME=VALUE or --NAME=VALUE keeps the script from setting that tuning
     * option. Or NULL.
     */
    const struct texts *overrides;
    const uint8_t *depths; /* by entry; it leaves out those past `most_depth`. Borrowed, or NULL. */
    unsigned most_depth;
    char marker[33];
    GArray *exchanges; /* of struct smt_exchange, for this step so far */

    /* What the solver has: */
    struct smt_cursor cursor;
    uint32_t prepared_for;
    uint64_t options_serial, limits_serial;
    char logic[SMT_MAX_LOGIC]; /* as sent; empty for none */
    bool started;              /* it has had a command that fixes the logic */
    uint64_t check_serial;     /* of the check whose result it holds, or 0 */
    bool has_checked, constrained;

    struct smt_step step;
    const char *wanted_logic;
    int stage;
    const char *rest; /* of the text being written */
    size_t rest_length;
    GString *rewritten; /* holds that text if there are rewrites */
    bool marker_owed;
    uint64_t line;  /* being written, from 0 */
    GArray *places; /* where this step's lines part from the script's */
};

void solver_writer_init(struct solver_writer *writer, const struct smt_state *state,
                        const struct solver *solver);
void solver_writer_done(struct solver_writer *writer);

/* Whether this solver can still be brought to the live state with that logic, empty for none. */
bool solver_writer_can_follow(const struct solver_writer *writer, const char *logic);

/* Starts a step, once the last is written. `logic` must last as long as the step. */
void solver_writer_begin(struct solver_writer *writer, const struct smt_step *step,
                         const char *logic);

/* Appends to `out` until that holds about `bytes`, or the step is written. */
void solver_writer_fill(struct solver_writer *writer, GString *out, size_t bytes);
bool solver_writer_is_finished(const struct solver_writer *writer);

/* The script's line for a line that was written in this step, counted from 0; or else 0. */
uint32_t solver_writer_script_line(const struct solver_writer *writer, uint64_t line);
