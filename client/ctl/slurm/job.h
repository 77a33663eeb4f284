/* The folder of a batch on Slurm, which all nodes must see:
 *
 *     job.sh     what each task of the job array runs: a daemon of its own, and vselctl against it
 *     N.inputs   of task N
 *     N.log      what Slurm and that daemon said
 *     N.done/    its output, exit status and log of runs; renamed into place, so whole and only
 * once
 */
#pragma once

#include "client/ctl/cli.h"

struct job_array {
    char *name; /* the same for the same command on the same unchanged files */
    char *folder;
    const GPtrArray *words; /* the vselctl command that each task runs; borrowed */
    const GPtrArray *paths; /* all the inputs; borrowed */
    size_t per_task, tasks;
};

/* Each task takes more inputs if there would be more than `most_tasks`. */
void job_array_init(struct job_array *array, struct cli *cli, const GPtrArray *words,
                    const GPtrArray *paths, size_t most_tasks);
void job_array_done(struct job_array *array);

/* A file of task N, such as ".log". To be freed. */
char *job_array_path(const struct job_array *array, size_t task, const char *ending);

/* Writes the folder's files, with the daemon's settings, models and doubts, unless they are there.
 * It reports a failure itself, and then returns false. */
bool job_array_write(const struct job_array *array, struct cli *cli);

void job_array_remove(const struct job_array *array);
