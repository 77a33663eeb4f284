/* One solver's part in a race: its process, its dialogue and its clocks. The process lives on from
 * heat to heat, with what it has learned, unless it is stopped in the middle of one. Loop thread
 * only. */
#pragma once

#include "race/heat.h"
#include "race/standby.h"
#include "smt/dialogue.h"

/* What the entrants of a race share. */
struct track {
    const struct smt_state *state;
    struct heat heat;
    struct process_pool *processes;
    struct standby *standby; /* may be NULL */
    struct process_limits limits;
    GArray *runs;                         /* of struct run: the failed tries of this heat */
    void (*on_news)(struct track *track); /* an entrant is over, or must be started again */
};

struct entrant {
    struct track *track;
    const struct solver *solver;
    struct process *process; /* these three are NULL unless the solver is alive */
    struct smt_dialogue *dialogue;
    char **command;
    bool fresh;              /* the process was started for this heat */
    bool open_logic;         /* it is told ALL, since an inferred logic did not do */
    enum run_status checked; /* its reply to the last check that it made */
    double earlier_cpu_s;    /* of the same process, in the heats before */
    double total_s;          /* in all the heats before */

    /* In the current heat: */
    const struct smt_candidate *candidate;
    struct smt_answer answer;
    bool excluded;
    bool begun;
    bool over; /* it has nothing more to say */
    bool running;
    unsigned retries;
    double used_s, running_since_s;
    struct run run; /* once it is over, if it has begun */
    double over_at_s;
};

void entrant_init(struct entrant *entrant, struct track *track, const struct solver *solver);
void entrant_done(struct entrant *entrant);

/* Readies it for the track's heat. A process that cannot serve that heat is killed. */
void entrant_enter(struct entrant *entrant, const struct smt_candidate *candidate, bool excluded);

/* Starts, resumes or suspends its work. A failure to start makes it `over`. */
void entrant_set_running(struct entrant *entrant, bool running);
double entrant_used_s(const struct entrant *entrant);

/* Ends its work on this heat, as `status` if it has not answered. */
void entrant_stop(struct entrant *entrant, enum run_status status);
