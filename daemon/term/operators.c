#include "term/operators.h"

const struct term_operator term_operators[OP_COUNT] = {
#define X(op, name, indices, operands, result) [OP_##op] = {name, operands, indices, result},
    TERM_OPERATORS(X)
#undef X
};

const struct term_synonym term_synonyms[] = {
    {"implies", OP_IMPLIES},
    {"iff", OP_EQUAL},
    {"if", OP_ITE},
    {"bv2int", OP_UBV_TO_INT},
    {"ubv_to_int", OP_UBV_TO_INT},
    {"int_to_bv", OP_INT_TO_BV},
    {"nat2bv", OP_INT_TO_BV},
    {"str.to.int", OP_STR_TO_INT},
    {"int.to.str", OP_STR_FROM_INT},
    {"str.in.re", OP_STR_IN_RE},
    {"str.to.re", OP_RE_STRING},
    {"re.nostr", OP_RE_NONE},
    {"roundNearestTiesToEven", OP_RNE},
    {"roundNearestTiesToAway", OP_RNA},
    {"roundTowardPositive", OP_RTP},
    {"roundTowardNegative", OP_RTN},
    {"roundTowardZero", OP_RTZ},
    {NULL, OP_NONE},
};
