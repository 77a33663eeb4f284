/* One solver's conversation, without any I/O: bytes to write come from its feeder, and bytes read
 * go to smt_dialogue_hear. A verdict is the whole reply to a check command, and counts only from a
 * solver that accepted every command before it. */
#pragma once

#include "base/answer.h"
#include "smt/feeder.h"

struct smt_dialogue {
    struct smt_feeder feeder;
    struct answer *answer; /* of the current step */
    bool broken;           /* the solver is of no further use */

    size_t heard;      /* exchanges of this step */
    GString *incoming; /* since the last marker */
    size_t line_start; /* of its unfinished line */
};

struct smt_dialogue *smt_dialogue_new(const struct smt_state *state, const struct profile *profile);
void smt_dialogue_free(struct smt_dialogue *dialogue);

/* Starts a step, whose result goes to `answer`. The step before must be over. */
void smt_dialogue_begin(struct smt_dialogue *dialogue, const struct smt_step *step,
                        const char *logic, struct answer *answer);

void smt_dialogue_hear(struct smt_dialogue *dialogue, const char *bytes, size_t length);

/* The solver is gone. Unless it has answered or complained, in its replies or its `diagnostics`,
 * the step ends with `status` and `detail`. */
void smt_dialogue_hang_up(struct smt_dialogue *dialogue, enum run_status status, const char *detail,
                          const char *diagnostics);

/* Whether nothing more will be added to the step's answer. */
bool smt_dialogue_is_over(const struct smt_dialogue *dialogue);

/* Whether a reply is an error or `unsupported`. */
bool smt_reply_is_failure(const char *reply);
