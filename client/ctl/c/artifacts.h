/* The files that `verify` writes beside its output: a witness, a test, and reports for CI. */
#pragma once

#include "client/ctl/c/ci_report.h"
#include "client/ctl/c/program.h"

/* Whether the options' paths may be written, for that many inputs. If not, it has said why. */
bool artifacts_are_possible(struct cli *cli, size_t inputs);

/* Saves what is asked for of the one task. */
void artifacts_save_for_task(struct cli *cli, const struct program *program,
                             const Vsel__Check *check);

void artifacts_save_reports(struct cli *cli, const struct ci_report *report);
