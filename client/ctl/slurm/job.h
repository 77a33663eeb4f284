/* Prepares a Slurm job array: a folder that all nodes see, with these files for the tasks.
 *
 *     job.sh     what each task runs: it starts a daemon of its own, and runs vselctl against that
 *     N.inputs   the input files of task N
 *     N.log      the messages of Slurm and of that daemon
 *     N.done/    the task's output, exit status and log of runs
 *
 * N.done is renamed into place, so it is always complete, and a task can finish only once. */
#pragma once

#include "client/ctl/cli.h"

struct job_array {
    char *name; /* a hash of the command and its inputs, so that a rerun resumes */
    char *folder;
    const GPtrArray *words; /* the vselctl command that each task runs; borrowed */
    const GPtrArray *paths; /* all the inputs; borrowed */
    size_t per_task, tasks;
};

/* Divides the inputs among tasks. A task gets more than --per-job asks for if there would otherwise
 * be more than `most_tasks`. */
void job_array_init(struct job_array *array, struct cli *cli, const GPtrArray *words,
                    const GPtrArray *paths, size_t most_tasks);
void job_array_done(struct job_array *array);

/* The path of a task's file with that ending, such as ".log". The caller frees it. */
char *job_array_path(const struct job_array *array, size_t task, const char *ending);

/* Writes the folder's files, unless they exist. The jobs get the connected daemon's settings,
 * selectors and quarantines. On failure, it prints a message and returns false. */
bool job_array_write(const struct job_array *array, struct cli *cli);

void job_array_remove(const struct job_array *array);
