/* Runs Slurm's commands: scontrol, squeue and sbatch. All of them address the same clusters,
 * whatever the user's environment and --sbatch options are. Each function prints its own error
 * message. */
#pragma once

#include "client/ctl/cli.h"

/* The most tasks that a job array may have; 0 after a failure. */
size_t slurm_most_tasks(struct cli *cli);

/* Returns the lines of squeue's output for the waiting and running jobs of that name. A line that
 * is a number is an array index; ignore the others. NULL after a failure. */
char **slurm_queued(struct cli *cli, const char *name);

/* Submits `folder`/job.sh for the `indices`, such as "0-7,9". */
bool slurm_submit(struct cli *cli, const char *name, const char *folder, const char *indices);

/* The command that cancels the jobs of that name, to show to the user. The caller frees it. */
char *slurm_cancel_command(const struct cli *cli, const char *name);
