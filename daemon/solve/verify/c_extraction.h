/* Gets a task's features from vsel-extract, a separate process that holds one core from the core
 * scheduler. Loop thread only. */
#pragma once

#include "c/task.h"
#include "race/race.h"

struct extraction;

/* `ended` runs once, never from inside this call. By then the task has its features or the reason
 * why not; `result` is negative if it cannot be verified at all. Of the setup, the limit is the
 * extractor's own, and must be set. */
struct extraction *extraction_start(const struct race_setup *setup, struct c_task *task,
                                    void (*ended)(void *owner, int result, const struct error *),
                                    void *owner);

/* Stops and frees it; also from inside `ended`. */
void extraction_close(struct extraction *extraction);
