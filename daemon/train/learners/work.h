/* The trainer's threads and its progress bar. There is one of each for the whole process.
 *
 * A `fraction` is how much of the progress bar a piece of work fills. */
#pragma once

#include <stddef.h>

/* At most `threads` will ever work at once. `report`, which may be NULL, gets the part that is
 * done, from one thread at a time. Without this call there is one thread. */
void work_set_up(unsigned threads, void (*report)(double done));

/* Fewer may work for now, though at least one. The others wait at their next work_advance. */
void work_allow(unsigned threads);

/* Calls `job` for each index, on this thread and on those that are free. Jobs may nest. */
void work_each(size_t count, void (*job)(size_t index, void *data), void *data);

void work_advance(double fraction);
