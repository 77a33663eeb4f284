/* What one solver said in one step, and the transcript that the caller gets from it. */
#pragma once

#include "smt/task.h"

struct smt_reply {
    size_t command;
    char *text;
};

struct smt_answer {
    enum run_status status; /* RUN_CENSORED until the solver has replied or failed */
    char *detail;           /* of an error or a crash */
    GArray *replies;        /* of struct smt_reply, in order: all but the verdict */
    bool lacking;           /* a follow-up that the verdict allows has failed or is still owed */

    /* With RUN_ERROR: */
    uint32_t rejected_line;
    bool state_rejected; /* so the solver is out until the next (reset) */
    bool blame_logic;    /* the logic that vsel inferred may be too narrow */
    const struct smt_option *refused_option;
};

void smt_answer_init(struct smt_answer *answer);
void smt_answer_done(struct smt_answer *answer);

/* Appends the replies to a step's commands, as a solver would print them. `answer` is NULL if no
 * solver answered; then the verdict is unknown. Returns where the verdict's line starts. */
size_t smt_transcript(const struct smt_task *task, const struct smt_step *step,
                      const struct smt_answer *answer, GString *out);

/* Appends (error "message") with the quotes in it doubled. */
void smt_append_error(GString *out, const char *message);

/* Some solvers reply to get-unsat-assumptions with the whole core. Takes the symbols that the
 * step's check does not mention out of such a list. */
void smt_keep_assumptions(const struct smt_task *task, const struct smt_step *step, GString *list);
