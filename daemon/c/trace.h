/* Reads the inputs and the path out of a verifier's counterexample. Any thread. */
#pragma once

#include "c/task.h"

/* The inputs, as the file that c/execution.h describes. */
char *c_trace_inputs(const struct c_task *task, const struct verifier *verifier, const char *trace);

/* Adds the inputs and the path to evidence, as c/evidence.h describes it. */
void c_trace_add_evidence(const struct c_task *task, const struct verifier *verifier,
                          const char *trace, GString *evidence);
