/* Parses one solver's replies, without any I/O. The caller sends the solver what
 * smt/solver_writer.h produces, and passes its output to solver_reader_hear. A verdict must be the
 * whole reply to a check command, and counts only if the solver accepted every command before
 * it. */
#pragma once

#include "base/answer.h"
#include "smt/solver_writer.h"

struct solver_reader {
    struct solver_writer writer;
    struct answer *answer; /* of the current step */
    bool broken;           /* the solver is of no further use */

    size_t heard;      /* exchanges of this step */
    GString *incoming; /* since the last marker */
    size_t line_start; /* of its unfinished line */
};

struct solver_reader *solver_reader_new(const struct smt_state *state, const struct solver *solver);
void solver_reader_free(struct solver_reader *reader);

/* Starts a step, whose result goes to `answer`. The step before must be over. */
void solver_reader_begin(struct solver_reader *reader, const struct smt_step *step,
                         const char *logic, struct answer *answer);

void solver_reader_hear(struct solver_reader *reader, const char *bytes, size_t length);

/* The solver is gone. Unless it has answered or complained, in its replies or its `diagnostics`,
 * the step ends with `status` and `detail`. */
void solver_reader_hang_up(struct solver_reader *reader, enum run_status status, const char *detail,
                           const char *diagnostics);

/* Whether nothing more will be added to the step's answer. */
bool solver_reader_is_over(const struct solver_reader *reader);

/* Whether a reply is an error or `unsupported`. */
bool smt_reply_is_failure(const char *reply);
