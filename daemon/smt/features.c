#include "smt/features.h"

#include "smt/trait.h"

#include <glib.h>

/* Sums over the feature counts. */
struct totals {
    double operators[SMT_THEORY_COUNT];
    double sorts[SMT_THEORY_COUNT];
    double all_sorts, literals, terms;
};

static struct totals add_up(const struct smt_feature_counts *t)
{
    struct totals totals = {0};
    for (size_t i = 1; i < smt_word_count; i++) {
        const struct smt_word *word = &smt_words[i];
        if (word->form == SMT_FORM_SORT) {
            totals.sorts[word->theory] += t->words[i];
            totals.all_sorts += t->words[i];
        } else if (word->theory != SMT_CORE || word->form < SMT_FORM_LET) {
            totals.operators[word->theory] += t->words[i];
        }
    }
    totals.literals = t->numeral_digits.count + t->decimal_digits.count + t->string_length.count +
                      t->bit_literals;
    totals.terms =
        t->arity.count + totals.literals + t->variable_uses + t->shared_uses + t->parameter_uses;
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

/* The features beside the count of each word: t is the feature counts, and s its totals. */
#define SHAPES(X)                                                                                  \
    X("terms", s.terms)                                                                            \
    X("applications", t->arity.count)                                                              \
    X("assertions", t->commands[SMT_ASSERT])                                                       \
    X("scopes", t->commands[SMT_PUSH])                                                             \
    X("constants", t->constants)                                                                   \
    X("functions", t->function_arity.count)                                                        \
    X("max_function_arity", t->function_arity.max)                                                 \
    X("function_calls", t->calls)                                                                  \
    X("declared_sorts", t->commands[SMT_DECLARE_SORT])                                             \
    X("datatypes", t->commands[SMT_DECLARE_DATATYPE] + t->commands[SMT_DECLARE_DATATYPES])         \
    X("definitions", t->commands[SMT_DEFINE_FUN] + t->commands[SMT_DEFINE_CONST])                  \
    X("recursive_definitions", t->commands[SMT_DEFINE_FUN_REC] + t->commands[SMT_DEFINE_FUNS_REC]) \
    X("let_bindings", t->let_bindings)                                                             \
    X("shared_uses", t->shared_uses)                                                               \
    X("shared_share", ratio(t->shared_uses, s.terms))                                              \
    X("uses_per_binding", ratio(t->shared_uses, t->let_bindings + t->commands[SMT_DEFINE_FUN]))    \
    X("max_nesting", t->max_nesting)                                                               \
    X("max_depth", t->assertion_depth.max)                                                         \
    X("mean_depth", mean(t->assertion_depth))                                                      \
    X("max_log_unfolded_size", t->assertion_log_size.max)                                          \
    X("mean_log_unfolded_size", mean(t->assertion_log_size))                                       \
    X("flat_assertion_share", ratio(t->flat_assertions, t->commands[SMT_ASSERT]))                  \
    X("terms_per_assertion", ratio(s.terms, t->commands[SMT_ASSERT]))                              \
    X("assertions_per_constant", ratio(t->commands[SMT_ASSERT], t->constants))                     \
    X("variable_uses", t->variable_uses)                                                           \
    X("max_uses_per_constant", t->max_variable_uses)                                               \
    X("mean_uses_per_constant", ratio(t->variable_uses, t->constants))                             \
    X("max_arity", t->arity.max)                                                                   \
    X("mean_arity", mean(t->arity))                                                                \
    X("max_connective_arity", t->connective_arity.max)                                             \
    X("mean_connective_arity", mean(t->connective_arity))                                          \
    X("max_sum_arity", t->sum_arity.max)                                                           \
    X("mean_sum_arity", mean(t->sum_arity))                                                        \
    X("nonlinear_products", t->product_degree.count)                                               \
    X("nonlinear_quotients", t->nonlinear_quotients)                                               \
    X("nonlinear_share", ratio(t->product_degree.count, t->arity.count))                           \
    X("max_degree", t->product_degree.max)                                                         \
    X("mean_degree", mean(t->product_degree))                                                      \
    X("quantified_variables", t->quantified_variables.sum)                                         \
    X("max_quantified_variables", t->quantified_variables.max)                                     \
    X("max_quantifier_nesting", t->max_quantifier_nesting)                                         \
    X("parameter_uses", t->parameter_uses)                                                         \
    X("patterns", t->patterns)                                                                     \
    X("literal_share", ratio(s.literals, s.terms))                                                 \
    X("numerals", t->numeral_digits.count)                                                         \
    X("max_numeral_digits", t->numeral_digits.max)                                                 \
    X("mean_numeral_digits", mean(t->numeral_digits))                                              \
    X("zero_or_one_share", ratio(t->zeros_and_ones, t->numeral_digits.count))                      \
    X("decimals", t->decimal_digits.count)                                                         \
    X("max_decimal_digits", t->decimal_digits.max)                                                 \
    X("strings", t->string_length.count)                                                           \
    X("max_string_length", t->string_length.max)                                                   \
    X("mean_string_length", mean(t->string_length))                                                \
    X("bit_literals", t->bit_literals)                                                             \
    X("max_bit_width", t->bit_width.max)                                                           \
    X("mean_bit_width", mean(t->bit_width))                                                        \
    X("declared_bits", t->bit_width.sum)                                                           \
    X("max_float_width", t->float_width.max)                                                       \
    X("boolean_sort_share", ratio(s.sorts[SMT_CORE], s.all_sorts))                                 \
    X("core_share", ratio(s.operators[SMT_CORE], t->arity.count))                                  \
    X("connective_share", ratio(t->connective_arity.count, t->arity.count))                        \
    X("arithmetic_share", ratio(s.operators[SMT_ARITHMETIC], t->arity.count))                      \
    X("array_share", ratio(s.operators[SMT_ARRAYS], t->arity.count))                               \
    X("bitvector_share", ratio(s.operators[SMT_BITVECTORS], t->arity.count))                       \
    X("float_share", ratio(s.operators[SMT_FLOATS], t->arity.count))                               \
    X("string_share", ratio(s.operators[SMT_STRINGS], t->arity.count))                             \
    X("string_number_share", ratio(s.operators[SMT_STRING_NUMBERS], t->arity.count))               \
    X("regex_share", ratio(s.operators[SMT_REGEXES], t->arity.count))                              \
    X("quantifier_share", ratio(s.operators[SMT_QUANTIFIERS], t->arity.count))                     \
    X("call_share", ratio(t->calls, t->arity.count))

#define NAME_OF(name, value) name,
#define VALUE_OF(name, value) (float)(value),

static const char *const shape_names[] = {SHAPES(NAME_OF)};

enum { SHAPE_COUNT = G_N_ELEMENTS(shape_names) };

static const struct {
    const char *name;
    enum smt_trait trait;
} traits[] = {
    {"incremental", SMT_TRAIT_INCREMENTAL},
    {"after-unsat", SMT_TRAIT_AFTER_UNSAT},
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

float *smt_features(const struct smt_feature_counts *t)
{
    struct totals s = add_up(t);
    const float shapes[] = {SHAPES(VALUE_OF)};
    float *values = g_new(float, smt_feature_count());
    memcpy(values, shapes, sizeof shapes);
    for (size_t i = 1; i < smt_word_count; i++)
        values[SHAPE_COUNT + i - 1] = (float)t->words[i];
    return values;
}

static bool has_theory(const struct totals *totals, enum smt_theory theory)
{
    return totals->operators[theory] + totals->sorts[theory] > 0;
}

static const char *arithmetic_name(const struct smt_feature_counts *t, const struct totals *s)
{
    bool counts = has_theory(s, SMT_ARITHMETIC);
    /* Floats are written with decimals, and a numeral among reals is a real. */
    bool reals = has_theory(s, SMT_REALS) || has_theory(s, SMT_MIXED) ||
                 (t->decimal_digits.count > 0 && (counts || !has_theory(s, SMT_FLOATS)));
    bool integers =
        has_theory(s, SMT_INTEGERS) || has_theory(s, SMT_MIXED) ||
        has_theory(s, SMT_STRING_NUMBERS) ||
        (!reals && (counts || (t->numeral_digits.count > 0 && !has_theory(s, SMT_FLOATS))));
    static const char *const names[2][4] = {{"", "LIA", "LRA", "LIRA"}, {"", "NIA", "NRA", "NIRA"}};
    return names[t->product_degree.count + t->nonlinear_quotients > 0][integers + 2 * reals];
}

void smt_infer_logic(const struct smt_feature_counts *t, char logic[SMT_MAX_LOGIC])
{
    struct totals s = add_up(t);
    if (t->undeclared || has_theory(&s, SMT_EXTENSION)) {
        g_strlcpy(logic, "ALL", SMT_MAX_LOGIC);
        return;
    }
    bool recursive = t->commands[SMT_DEFINE_FUN_REC] || t->commands[SMT_DEFINE_FUNS_REC];
    bool quantifiers = has_theory(&s, SMT_QUANTIFIERS) || recursive;
    bool functions = t->function_arity.count > 0 || t->commands[SMT_DECLARE_SORT] || recursive;
    bool arrays = has_theory(&s, SMT_ARRAYS);
    bool floats = has_theory(&s, SMT_FLOATS);
    bool bits = has_theory(&s, SMT_BITVECTORS) || (t->bit_literals && !floats);
    bool datatypes = t->commands[SMT_DECLARE_DATATYPE] || t->commands[SMT_DECLARE_DATATYPES];
    bool strings = has_theory(&s, SMT_STRINGS) || has_theory(&s, SMT_STRING_NUMBERS) ||
                   has_theory(&s, SMT_REGEXES) || t->string_length.count > 0;

    char rest[SMT_MAX_LOGIC / 2];
    g_snprintf(rest, sizeof rest, "%s%s%s%s%s", bits ? "BV" : "", floats ? "FP" : "",
               datatypes ? "DT" : "", strings ? "S" : "", arithmetic_name(t, &s));
    const char *prefix = quantifiers ? "" : "QF_";
    if (arrays && !*rest && !quantifiers && t->function_arity.count == 0)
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
