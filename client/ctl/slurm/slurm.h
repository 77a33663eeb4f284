/* Runs solve, verify or collect as a Slurm job array, and merges what the jobs have logged. */
#pragma once

#include "client/ctl/cli.h"

/* Submits the jobs, waits for them and prints their output. `words` is the vselctl command for each
 * job, without the inputs. Running an interrupted command again resumes it. */
void slurm_run(struct cli *cli, const GPtrArray *words);
