/* Puts the evidence of a violation, as c/evidence.h describes it, into a reply. */
#pragma once

#include "c/task.h"
#include "proto/vsel.pb-c.h"

/* `evidence` may be NULL. What the check then points to is added to `memory`, to free with g_free.
 */
void wire_evidence(Vsel__Check *check, const char *evidence, const struct c_task *task,
                   GPtrArray *memory);
