/* Writes what one solver gets to read: the script's commands that concern it, in its dialect.
 *
 * After each command whose reply matters comes an echo of a random marker. The script never learns
 * the marker, so whatever it makes a solver print, the replies stay apart. */
#pragma once

#include "smt/task.h"

enum smt_exchange_kind {
    SMT_EXCHANGE_STATE,    /* one or more commands; any reply is a rejection */
    SMT_EXCHANGE_LOGIC,    /* may also be unsupported */
    SMT_EXCHANGE_OPTIONAL, /* the reply does not matter */
    SMT_EXCHANGE_OPTION,   /* an unclaimed option; any reply is a refusal */
    SMT_EXCHANGE_CHECK,
    SMT_EXCHANGE_QUERY, /* the reply goes to the caller */
};

/* What has been written up to one marker. */
struct smt_exchange {
    enum smt_exchange_kind kind;
    size_t command; /* the first, in the script */
};

/* How this attempt differs from the first, after solvers have rejected that. */
struct smt_concessions {
    bool open_logic;             /* ALL stays ALL */
    GHashTable *dropped_options; /* a set of struct smt_option that no solver accepts */
};

struct smt_feeder {
    const struct smt_task *task;
    const struct profile *profile;
    struct smt_concessions concessions;
    char marker[33];
    GArray *exchanges; /* of struct smt_exchange, for this step so far */
    bool logic_inferred;

    const struct smt_step *step;
    size_t next;      /* command */
    const char *rest; /* of the command being written */
    size_t rest_length;
    bool marker_owed;
    bool prepared; /* since the start or the last reset */
    bool logic_set;
    bool negatives_defined;
    uint32_t line;  /* being written, from 0 */
    GArray *places; /* where the lines written part from the script's */
};

void smt_feeder_init(struct smt_feeder *feeder, const struct smt_task *task,
                     const struct profile *profile, struct smt_concessions concessions);
void smt_feeder_done(struct smt_feeder *feeder);

/* Aims at a later step, once the last is written. State from steps in between is replayed. */
void smt_feeder_begin(struct smt_feeder *feeder, const struct smt_step *step);

/* Appends to `out` until that holds about `bytes`, or the step is written. */
void smt_feeder_fill(struct smt_feeder *feeder, GString *out, size_t bytes);
bool smt_feeder_is_finished(const struct smt_feeder *feeder);

/* The script's line for a line that was written, counted from 0. */
uint32_t smt_feeder_script_line(const struct smt_feeder *feeder, uint64_t line);
