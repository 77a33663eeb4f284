/* Runs solve, verify or collect as a Slurm job array, and merges what the jobs have logged. */
#pragma once

#include "client/ctl/cli.h"

/* The same command goes on where an interrupted one has stopped. */
void slurm_run(struct cli *cli, const GPtrArray *words);
