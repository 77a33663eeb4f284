/* Finds the commands that a goal is likely to need. A subset of the assertions can only show unsat.
 *
 * The search starts from the last assertion and the assumptions. An axiom with patterns is added
 * once all the symbols of one pattern have been reached, and any other assertion through its rarest
 * symbols. The depth of a command is the round in which it is added. Any thread. */
#pragma once

#include "smt/terms/statements.h"

enum { PRUNING_NEVER = UINT8_MAX };

struct pruning {
    uint8_t *depths;                   /* by entry of the stack */
    uint64_t bytes[PRUNING_NEVER + 1]; /* of the commands up to each depth */
};

/* For a stack of that many entries. What cannot be pruned safely has depth 0. */
struct pruning *pruning_new(const struct statements *statements, size_t entries);
void pruning_free(struct pruning *pruning);

/* Whether a solver is likely to gain from that depth, if another tries `lesser`, which may be 0. */
bool pruning_pays(const struct pruning *pruning, unsigned depth, unsigned lesser);

static inline unsigned pruning_depth(const struct pruning *pruning, uint32_t entry)
{
    return entry == STATEMENTS_NO_ENTRY ? 0 : pruning->depths[entry];
}
