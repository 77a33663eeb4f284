/* One solver's part in a race: its process, its dialogue and its clocks. Loop thread only. */
#pragma once

#include "run/process.h"
#include "smt/dialogue.h"

/* What the entrants of a race share. */
struct track {
    const struct smt_task *task;
    const struct smt_step *step;
    struct process_pool *processes;
    struct process_limits limits;
    GHashTable *dropped_options;
    void (*on_news)(struct track *track); /* an entrant has answered or ended; it may be freed */
};

struct entrant {
    struct track *track;
    const struct smt_candidate *candidate;
    struct process *process; /* both NULL unless the solver is alive */
    struct smt_dialogue *dialogue;
    bool open_logic;

    /* In the current step: */
    struct smt_answer answer;
    bool begun;
    bool over; /* it has nothing more to say */
    bool running;
    double used_s, running_since_s;
    struct run run; /* valid once `measured` */
    bool measured;
    double earlier_cpu_s; /* of the same process, in the steps before */
    double answered_at_s;
};

void entrant_init(struct entrant *entrant, struct track *track,
                  const struct smt_candidate *candidate);
void entrant_done(struct entrant *entrant);

/* Starts, resumes or suspends its work on the track's step. A failure to start makes it `over`. */
void entrant_set_running(struct entrant *entrant, bool running);
double entrant_used_s(const struct entrant *entrant);

/* Ends its work on this step, as `status` if it has not answered. A solver in mid-check is killed;
 * one that has finished stays, with what it has learned. */
void entrant_stop(struct entrant *entrant, enum run_status status);

/* Forgets the step that it has been stopped in, to try again or to go on to the next. */
void entrant_reset(struct entrant *entrant);
