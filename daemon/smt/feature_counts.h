/* The counts that one pass over a script gathers, from which features are computed. They are a
 * plain value, so a scope can save and restore them. Nothing here depends on names, comments or
 * set-info. */
#pragma once

#include "smt/vocabulary.h"

struct smt_spread {
    double count, sum, max;
};

static inline void smt_spread_add(struct smt_spread *spread, double value)
{
    spread->count++;
    spread->sum += value;
    spread->max = value > spread->max ? value : spread->max;
}

struct smt_feature_counts {
    uint32_t words[SMT_MAX_WORDS];
    uint32_t commands[SMT_COMMAND_COUNT];
    unsigned traits;         /* of enum smt_trait */
    char first_range[2][16]; /* the bounds of the first re.range */
    /* A bit for the nesting of each one's sort: with a small index, and with a declared one. */
    uint64_t const_array_depths[2];

    uint32_t constants; /* declared without arguments */
    struct smt_spread function_arity;
    uint32_t let_bindings;
    uint32_t patterns;
    struct smt_spread quantified_variables; /* for each quantifier */
    uint32_t max_quantifier_nesting;

    uint32_t variable_uses, max_variable_uses;
    uint32_t shared_uses; /* of names that stand for terms */
    uint32_t parameter_uses;
    uint32_t calls; /* of declared functions */
    uint32_t undeclared;

    struct smt_spread arity, connective_arity, sum_arity;
    struct smt_spread product_degree; /* of nonlinear products */
    uint32_t nonlinear_quotients;

    struct smt_spread numeral_digits, decimal_digits, string_length;
    uint32_t zeros_and_ones;
    uint32_t bit_literals;
    struct smt_spread bit_width, float_width;

    uint32_t max_nesting;
    struct smt_spread assertion_depth, assertion_log_size; /* with definitions unfolded */
    uint32_t flat_assertions;
};
