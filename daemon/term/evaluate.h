/* Evaluates terms in a model, in three values: a term whose value cannot be told gets TERM_NONE.
 * That is so for quantifiers, for what is opaque, and once the work or the memory has run out. But
 * (or true X) is true whatever X is. Nothing here recurses on a term's depth. */
#pragma once

#include "term/evaluator.h"

/* The store and the model must outlive the evaluator. */
void evaluator_init(struct evaluator *evaluator, struct term_store *store, struct model *model);
void evaluator_done(struct evaluator *evaluator);

/* Forgets all values and guesses. Call after the model has changed or the store has been cut. */
void evaluator_reset(struct evaluator *evaluator, bool strict);

/* Allows that many more steps, of some 10 ns each, and that much more memory in the store. */
void evaluator_allow(struct evaluator *evaluator, int64_t work, size_t bytes);

/* The value of a closed term. */
term_t term_evaluate(struct evaluator *evaluator, term_t term);

/* The value that stands in for any of that sort, such as 0; or none. */
term_t evaluator_default(struct evaluator *evaluator, term_t sort);
