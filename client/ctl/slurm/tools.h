/* Slurm's commands, run so that they all speak of the jobs that sbatch submits, whatever the user's
 * environment and --sbatch options are. Each reports a failure itself. */
#pragma once

#include "client/ctl/cli.h"

/* The most tasks that a job array may have; 0 after a failure. */
size_t slurm_most_tasks(struct cli *cli);

/* The array indices of the waiting and running jobs of that name, among lines that are no numbers.
 * NULL after a failure. */
char **slurm_queued(struct cli *cli, const char *name);

/* Submits `folder`/job.sh for the `indices`, such as "0-7,9". */
bool slurm_submit(struct cli *cli, const char *name, const char *folder, const char *indices);

/* The command that ends the jobs of that name, to show to the user. To be freed. */
char *slurm_cancel_command(const struct cli *cli, const char *name);
