/* vselctl's commands. Each prints its own results and errors, and leaves its exit status in
 * cli->status. */
#pragma once

#include "client/ctl/cli.h"

#define MODEL_ARGUMENTS                                                                            \
    "[show [ID] | promote ID|none | rollback | freeze | thaw | export ID FILE | import FILE]"

#define CACHE_ARGUMENTS "[stats | export FILE | import FILE | clear | recheck]"

void command_run(struct cli *cli);
void command_cache(struct cli *cli);
void command_solve(struct cli *cli); /* and verify */
void command_collect(struct cli *cli);
void command_select(struct cli *cli);
void command_features(struct cli *cli);
void command_import(struct cli *cli);
void command_train(struct cli *cli);
void command_evaluate(struct cli *cli);
void command_report(struct cli *cli);
void command_export(struct cli *cli);
void command_model(struct cli *cli);
void command_status(struct cli *cli);
void command_solvers(struct cli *cli);
void command_history(struct cli *cli);
void command_conflicts(struct cli *cli);
void command_merge(struct cli *cli);
void command_drop(struct cli *cli);
void command_cancel(struct cli *cli);
void command_backup(struct cli *cli);
void command_metrics(struct cli *cli);
void command_doctor(struct cli *cli);
void command_stop(struct cli *cli);

void command_tune(struct cli *cli);

/* If there are no arguments, puts the inputs of the data set in their place. */
bool tune_find_inputs(struct cli *cli);
