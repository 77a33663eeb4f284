/* Reads a solver's reply to get-model: SMT-LIB's definitions, or the equations and tables that some
 * solvers print instead. The reply is not trusted. A definition that cannot be read, or is of the
 * wrong sort, leaves its symbol without a known value. */
#pragma once

#include "smt/terms/reader.h"

/* Fills an empty model of the reader's script, and `elements` as in struct term_reader. `rounds` is
 * as there too. Returns false if the text is no model. The text must end with a zero byte. */
bool model_read(struct term_reader *reader, char *text, uint32_t length, bool rounds,
                struct model *model, GHashTable *elements);

/* Makes the value of each declared symbol unknown. */
void model_forget(struct term_reader *reader, struct model *model);
