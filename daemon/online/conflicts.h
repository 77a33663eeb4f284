/* What follows when solvers contradict each other, or a known answer: the suspects are quarantined,
 * their cached verdicts are voided, and the conflict is stored with a reproducer. Loop thread only.
 */
#pragma once

#include "online/context.h"
#include "solve/report.h"

struct conflicts {
    const struct online_context *context;
    GArray *quarantines; /* of struct quarantine */
    unsigned unstored;   /* conflicts on their way to the store */
};

struct conflict {
    const struct config *config; /* that the runs were made under */
    uint32_t owner;
    const char *name;
    const char *logic; /* empty to quarantine the suspects in all logics */
    const GArray *runs;
    enum verdict expected; /* the right verdict, if it is known */
    struct goal_input input;
    /* Its client is told of it, and may send it again. So it is stored only for a new suspect. */
    bool live;
};

void conflicts_init(struct conflicts *conflicts, const struct online_context *context);
void conflicts_done(struct conflicts *conflicts);

/* Does nothing unless the runs contradict each other or `expected`. The verdict of a replay file is
 * only the caller's word, and quarantines no solver. */
void conflicts_raise(struct conflicts *conflicts, const struct conflict *conflict);

/* Call when the context has a new config. */
void conflicts_note_versions(struct conflicts *conflicts);

/* Takes over the result of conflicts_quarantines. */
void conflicts_set_quarantines(struct conflicts *conflicts, GArray *quarantines);

/* Of a stored conflict's `file`. To be freed. Any thread. */
char *conflicts_reproducer_path(const struct conflicts *conflicts, const char *file);
