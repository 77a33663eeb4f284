/* Output that a solver's options ask for, such as a model after each check. vsel gets it with a
 * standard command such as get-model, so that any solver can give it. */
#pragma once

#include "base/outcome.h"
#include "smt/script.h"

/* Each takes `prints`, a bit for each enum prints. */

/* Sets to 1 the count of each kind of command that those may need. */
void smt_printing_foresee(unsigned prints, uint32_t coming[SMT_COMMAND_COUNT]);

/* Finds the next query that is due, removes its bit, and returns true; or returns false. `verdict`
 * is that of the latest check if its state still holds. */
bool smt_printing_next(unsigned *prints, enum verdict verdict, bool at_end,
                       struct smt_command *query);
