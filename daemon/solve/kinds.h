/* What differs between SMT and C inputs, for the code that handles both. */
#pragma once

#include "base/kind.h"
#include "c/features.h"
#include "smt/features.h"
#include "smt/rewrite.h"

#define KINDS_PROFILE_CONTEXT                                                                      \
    {                                                                                              \
        {[KIND_SMT] = smt_construct_exists, [KIND_C] = c_construct_exists}, smt_rewrite_check      \
    }

/* Ended by NULL. Each table has its own. */
static inline const char *const *kind_feature_names(enum kind kind)
{
    static const char *const none[] = {NULL};
    return kind == KIND_TABLE ? none : kind == KIND_C ? c_feature_names() : smt_feature_names();
}
