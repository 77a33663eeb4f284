#include "smt/features.h"

#include "smt/trait.h"

#include <glib.h>

/* Sums over the feature counts. */
struct totals {
    double operators[SMT_THEORY_COUNT];
    double sorts[SMT_THEORY_COUNT];
    double all_sorts, literals, terms;
};

static struct totals add_up(const struct smt_feature_counts *counts)
{
    struct totals totals = {0};
    for (size_t i = 1; i < smt_word_count; i++) {
        const struct smt_word *word = &smt_words[i];
        if (word->form == SMT_FORM_SORT) {
            totals.sorts[word->theory] += counts->words[i];
            totals.all_sorts += counts->words[i];
        } else if (word->theory != SMT_CORE || word->form < SMT_FORM_LET) {
            totals.operators[word->theory] += counts->words[i];
        }
    }
    totals.literals = counts->numeral_digits.count + counts->decimal_digits.count +
                      counts->string_length.count + counts->bit_literals;
    totals.terms = counts->arity.count + totals.literals + counts->variable_uses +
                   counts->shared_uses + counts->parameter_uses;
    return totals;
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static double mean(struct smt_spread spread)
{
    return ratio(spread.sum, spread.count);
}

/* The features beside the count of each word. They are made from `counts`, and from their totals
 * `s`. */
#define SHAPES(X)                                                                                  \
    X("terms", s.terms)                                                                            \
    X("applications", counts->arity.count)                                                         \
    X("assertions", counts->commands[SMT_ASSERT])                                                  \
    X("scopes", counts->commands[SMT_PUSH])                                                        \
    X("constants", counts->constants)                                                              \
    X("functions", counts->function_arity.count)                                                   \
    X("max_function_arity", counts->function_arity.max)                                            \
    X("function_calls", counts->calls)                                                             \
    X("declared_sorts", counts->commands[SMT_DECLARE_SORT])                                        \
    X("datatypes",                                                                                 \
      counts->commands[SMT_DECLARE_DATATYPE] + counts->commands[SMT_DECLARE_DATATYPES])            \
    X("definitions", counts->commands[SMT_DEFINE_FUN] + counts->commands[SMT_DEFINE_CONST])        \
    X("recursive_definitions",                                                                     \
      counts->commands[SMT_DEFINE_FUN_REC] + counts->commands[SMT_DEFINE_FUNS_REC])                \
    X("let_bindings", counts->let_bindings)                                                        \
    X("shared_uses", counts->shared_uses)                                                          \
    X("shared_share", ratio(counts->shared_uses, s.terms))                                         \
    X("uses_per_binding",                                                                          \
      ratio(counts->shared_uses, counts->let_bindings + counts->commands[SMT_DEFINE_FUN]))         \
    X("max_nesting", counts->max_nesting)                                                          \
    X("max_depth", counts->assertion_depth.max)                                                    \
    X("mean_depth", mean(counts->assertion_depth))                                                 \
    X("max_log_unfolded_size", counts->assertion_log_size.max)                                     \
    X("mean_log_unfolded_size", mean(counts->assertion_log_size))                                  \
    X("flat_assertion_share", ratio(counts->flat_assertions, counts->commands[SMT_ASSERT]))        \
    X("terms_per_assertion", ratio(s.terms, counts->commands[SMT_ASSERT]))                         \
    X("assertions_per_constant", ratio(counts->commands[SMT_ASSERT], counts->constants))           \
    X("variable_uses", counts->variable_uses)                                                      \
    X("max_uses_per_constant", counts->max_variable_uses)                                          \
    X("mean_uses_per_constant", ratio(counts->variable_uses, counts->constants))                   \
    X("max_arity", counts->arity.max)                                                              \
    X("mean_arity", mean(counts->arity))                                                           \
    X("max_connective_arity", counts->connective_arity.max)                                        \
    X("mean_connective_arity", mean(counts->connective_arity))                                     \
    X("max_sum_arity", counts->sum_arity.max)                                                      \
    X("mean_sum_arity", mean(counts->sum_arity))                                                   \
    X("nonlinear_products", counts->product_degree.count)                                          \
    X("nonlinear_quotients", counts->nonlinear_quotients)                                          \
    X("nonlinear_share", ratio(counts->product_degree.count, counts->arity.count))                 \
    X("max_degree", counts->product_degree.max)                                                    \
    X("mean_degree", mean(counts->product_degree))                                                 \
    X("quantified_variables", counts->quantified_variables.sum)                                    \
    X("max_quantified_variables", counts->quantified_variables.max)                                \
    X("max_quantifier_nesting", counts->max_quantifier_nesting)                                    \
    X("parameter_uses", counts->parameter_uses)                                                    \
    X("patterns", counts->patterns)                                                                \
    X("literal_share", ratio(s.literals, s.terms))                                                 \
    X("numerals", counts->numeral_digits.count)                                                    \
    X("max_numeral_digits", counts->numeral_digits.max)                                            \
    X("mean_numeral_digits", mean(counts->numeral_digits))                                         \
    X("zero_or_one_share", ratio(counts->zeros_and_ones, counts->numeral_digits.count))            \
    X("decimals", counts->decimal_digits.count)                                                    \
    X("max_decimal_digits", counts->decimal_digits.max)                                            \
    X("strings", counts->string_length.count)                                                      \
    X("max_string_length", counts->string_length.max)                                              \
    X("mean_string_length", mean(counts->string_length))                                           \
    X("bit_literals", counts->bit_literals)                                                        \
    X("max_bit_width", counts->bit_width.max)                                                      \
    X("mean_bit_width", mean(counts->bit_width))                                                   \
    X("declared_bits", counts->bit_width.sum)                                                      \
    X("max_float_width", counts->float_width.max)                                                  \
    X("boolean_sort_share", ratio(s.sorts[SMT_CORE], s.all_sorts))                                 \
    X("core_share", ratio(s.operators[SMT_CORE], counts->arity.count))                             \
    X("connective_share", ratio(counts->connective_arity.count, counts->arity.count))              \
    X("arithmetic_share", ratio(s.operators[SMT_ARITHMETIC], counts->arity.count))                 \
    X("array_share", ratio(s.operators[SMT_ARRAYS], counts->arity.count))                          \
    X("bitvector_share", ratio(s.operators[SMT_BITVECTORS], counts->arity.count))                  \
    X("float_share", ratio(s.operators[SMT_FLOATS], counts->arity.count))                          \
    X("string_share", ratio(s.operators[SMT_STRINGS], counts->arity.count))                        \
    X("string_number_share", ratio(s.operators[SMT_STRING_NUMBERS], counts->arity.count))          \
    X("regex_share", ratio(s.operators[SMT_REGEXES], counts->arity.count))                         \
    X("quantifier_share", ratio(s.operators[SMT_QUANTIFIERS], counts->arity.count))                \
    X("call_share", ratio(counts->calls, counts->arity.count))

#define NAME_OF(name, value) name,
#define VALUE_OF(name, value) (float)(value),

static const char *const shape_names[] = {SHAPES(NAME_OF)};

enum { SHAPE_COUNT = G_N_ELEMENTS(shape_names) };

static const struct {
    const char *name;
    enum smt_trait trait;
} traits[] = {
    {"incremental", SMT_TRAIT_INCREMENTAL},
    {"open-logic", SMT_TRAIT_OPEN_LOGIC},
    {"multiline-token", SMT_TRAIT_MULTILINE},
    {"high-escape", SMT_TRAIT_HIGH_ESCAPE},
    {"several-ranges", SMT_TRAIT_SEVERAL_RANGES},
    {"zero-repetition", SMT_TRAIT_ZERO_REPETITION},
    {"mutual-datatypes", SMT_TRAIT_MUTUAL_DATATYPES},
    {"odd-float-format", SMT_TRAIT_ODD_FLOAT},
    {"small-const-arrays", SMT_TRAIT_SMALL_CONST_ARRAYS},
    {"open-const-arrays", SMT_TRAIT_OPEN_CONST_ARRAYS},
};

size_t smt_feature_count(void)
{
    return SHAPE_COUNT + smt_word_count - 1;
}

const char *const *smt_feature_names(void)
{
    static const char *names[SHAPE_COUNT + SMT_MAX_WORDS];
    static gsize filled;
    if (g_once_init_enter(&filled)) {
        memcpy(names, shape_names, sizeof shape_names);
        for (size_t i = 1; i < smt_word_count; i++)
            names[SHAPE_COUNT + i - 1] = smt_words[i].name;
        g_once_init_leave(&filled, 1);
    }
    return names;
}

float *smt_features(const struct smt_feature_counts *counts)
{
    struct totals s = add_up(counts);
    const float shapes[] = {SHAPES(VALUE_OF)};
    float *values = g_new(float, smt_feature_count());
    memcpy(values, shapes, sizeof shapes);
    for (size_t i = 1; i < smt_word_count; i++)
        values[SHAPE_COUNT + i - 1] = (float)counts->words[i];
    return values;
}

static bool has_theory(const struct totals *totals, enum smt_theory theory)
{
    return totals->operators[theory] + totals->sorts[theory] > 0;
}

static const char *arithmetic_name(const struct smt_feature_counts *counts, const struct totals *s)
{
    bool arithmetic = has_theory(s, SMT_ARITHMETIC);
    /* Floats are written with decimals, and a numeral among reals is a real. */
    bool reals = has_theory(s, SMT_REALS) || has_theory(s, SMT_MIXED) ||
                 (counts->decimal_digits.count > 0 && (arithmetic || !has_theory(s, SMT_FLOATS)));
    bool integers = has_theory(s, SMT_INTEGERS) || has_theory(s, SMT_MIXED) ||
                    has_theory(s, SMT_STRING_NUMBERS) ||
                    (!reals && (arithmetic ||
                                (counts->numeral_digits.count > 0 && !has_theory(s, SMT_FLOATS))));
    static const char *const names[2][4] = {{"", "LIA", "LRA", "LIRA"}, {"", "NIA", "NRA", "NIRA"}};
    return names[counts->product_degree.count + counts->nonlinear_quotients > 0]
                [integers + 2 * reals];
}

void smt_infer_logic(const struct smt_feature_counts *counts, char logic[SMT_MAX_LOGIC])
{
    struct totals s = add_up(counts);
    if (counts->undeclared || has_theory(&s, SMT_EXTENSION)) {
        g_strlcpy(logic, "ALL", SMT_MAX_LOGIC);
        return;
    }
    bool recursive = counts->commands[SMT_DEFINE_FUN_REC] || counts->commands[SMT_DEFINE_FUNS_REC];
    bool quantifiers = has_theory(&s, SMT_QUANTIFIERS) || recursive;
    bool functions =
        counts->function_arity.count > 0 || counts->commands[SMT_DECLARE_SORT] || recursive;
    bool arrays = has_theory(&s, SMT_ARRAYS);
    bool floats = has_theory(&s, SMT_FLOATS);
    bool bits = has_theory(&s, SMT_BITVECTORS) || (counts->bit_literals && !floats);
    bool datatypes =
        counts->commands[SMT_DECLARE_DATATYPE] || counts->commands[SMT_DECLARE_DATATYPES];
    bool strings = has_theory(&s, SMT_STRINGS) || has_theory(&s, SMT_STRING_NUMBERS) ||
                   has_theory(&s, SMT_REGEXES) || counts->string_length.count > 0;

    char rest[SMT_MAX_LOGIC / 2];
    g_snprintf(rest, sizeof rest, "%s%s%s%s%s", bits ? "BV" : "", floats ? "FP" : "",
               datatypes ? "DT" : "", strings ? "S" : "", arithmetic_name(counts, &s));
    const char *prefix = quantifiers ? "" : "QF_";
    if (arrays && !*rest && !quantifiers && counts->function_arity.count == 0)
        g_strlcpy(logic, "QF_AX", SMT_MAX_LOGIC);
    else
        g_snprintf(logic, SMT_MAX_LOGIC, "%s%s%s%s", prefix, arrays ? "A" : "",
                   functions || !*rest ? "UF" : "", rest);
}

static int feature_index(const char *name)
{
    static GHashTable *indices;
    if (g_once_init_enter(&indices)) {
        GHashTable *table = g_hash_table_new(g_str_hash, g_str_equal);
        for (const char *const *at = smt_feature_names(); *at; at++)
            g_hash_table_insert(table, (char *)*at, (void *)at);
        g_once_init_leave(&indices, table);
    }
    const char *const *at = g_hash_table_lookup(indices, name);
    return at ? (int)(at - smt_feature_names()) : -1;
}

static unsigned trait_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(traits); i++)
        if (g_str_equal(traits[i].name, name))
            return traits[i].trait;
    return 0;
}

bool smt_construct_exists(const char *name)
{
    return feature_index(name) >= 0 || trait_named(name) ||
           smt_command_find(name, strlen(name)) != SMT_OWN_COMMAND;
}

bool smt_has(const struct smt_feature_counts *counts, const float *features, const char *name)
{
    int feature = feature_index(name);
    if (feature >= 0)
        return features[feature] > 0;
    enum smt_command_kind command = smt_command_find(name, strlen(name));
    if (command != SMT_OWN_COMMAND)
        return counts->commands[command] > 0;
    return counts->traits & trait_named(name);
}
