/* Writes the files of one run as exec/stage.h takes them, piece by piece, so that no run needs a
 * copy of the program.
 *
 * Verifiers disagree on what a call of the error function, or a failed assertion, means. So each
 * such call becomes the verifier's own way to say "this is a violation" or "the program ends here".
 * Lines stay where they were. */
#pragma once

#include "c/task.h"

/* Put before the name of a function that is assumed harmless. Verifiers then treat the function's
 * result as an input. */
#define C_HARMLESS_PREFIX "__VERIFIER_nondet_harmless_"

enum { C_MARK_DIGITS = 32 };

struct c_writer {
    const struct c_task *task;
    const struct c_goal *goal; /* NULL to write the program for vsel-extract */
    const struct verifier *verifier;
    char mark[C_MARK_DIGITS + 1]; /* a secret in each violation, which the program cannot forge */

    const char *inputs; /* the text of a file for an execution to take its inputs from, or NULL */

    size_t unit, offset, mention, marker, site, edge, specification;
    bool in_unit, finished;
};

void c_writer_init(struct c_writer *writer, const struct c_task *task, const struct c_goal *goal,
                   const struct verifier *verifier);

/* Appends until `out` has about `bytes`, or everything is written. */
void c_writer_fill(struct c_writer *writer, GString *out, size_t bytes);
