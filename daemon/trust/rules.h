/* How the rules of trust differ between the kinds of goal. */
#pragma once

#include "base/kind.h"

#include <stdbool.h>

static const struct trust_rules {
    /* A verdict that is distrusted counts if a second solver gives it too. Two SMT solvers are
     * unlikely to share a bug, but two C verifiers may well share a blind spot. */
    bool pairs_count;
    /* An input that every solver rejects is in error. A C program may be fine all the same. */
    bool rejection_is_error;
} trust_rules[KIND_COUNT] = {[KIND_SMT] = {.pairs_count = true, .rejection_is_error = true}};
