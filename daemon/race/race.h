/* Carries out plans on a task, check after check, within the daemon's budget. Loop thread only.
 *
 * Its clock runs only while it has a core, so a verdict does not depend on how busy the server is.
 */
#pragma once

#include "model/plan.h"
#include "race/budget.h"
#include "run/process.h"
#include "smt/task.h"

struct race;

struct race_setup {
    const struct smt_task *task;        /* must outlive the race */
    size_t first_candidate, candidates; /* of the task's; plans count from the first */
    struct budget *budget;
    struct process_pool *processes;
    struct claim_group *group;
    bool background;
    unsigned cores;        /* at most */
    double limit_s;        /* for all checks together, or 0 */
    uint64_t memory_bytes; /* for each run */

    /* A check has ended. The owner takes over `check`. It must not close the race here. */
    void (*on_check)(void *owner, struct check *check, const GString *transcript,
                     size_t verdict_at);
    /* After the last check. The owner closes the race, here or later. */
    void (*on_done)(void *owner);
    void *owner;
};

/* `plans` holds plans of rising width, the first with one lane; the race follows the widest that
 * fits its cores at each moment. It keeps a reference. The task must have a step. No callback comes
 * from inside this call. */
struct race *race_start(const struct race_setup *setup, GPtrArray *plans);

/* Lets other plans take over. Time that a solver has had counts toward its new slices. */
void race_replan(struct race *race, GPtrArray *plans);

/* Kills its solvers and frees the race. A check that has started ends as cancelled, through
 * on_check, before this returns. */
void race_close(struct race *race);
