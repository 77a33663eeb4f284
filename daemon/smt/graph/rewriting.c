#include "smt/graph/rewriting.h"

#include "smt/vocabulary.h"

enum form {
    AS_IS,
    JUNCTION, /* one operand is itself */
    FROM_LEFT,
    FROM_RIGHT,
    CHAIN,         /* (< a b c) is (and (< a b) (< b c)) */
    CHAIN_SWAPPED, /* and each pair is turned round */
    NEGATED,       /* from the left, each step negated */
    DISTINCT,
    MINUS,
    DIVIDE,
    TO_REAL,
    REPEAT,
    LITERAL, /* a constant, if its operands are */
};

enum { LIKE_FIRST = 250, LIKE_LAST, ELEMENT, ARRAY_OF_FIRST }; /* beside the sorts */

struct rule {
    const char *words;
    enum graph_token token;
    enum form form;
    uint8_t sort;
};

static const struct rule rules[] = {
    {"", TOKEN_other, AS_IS, SORT_OTHER},
    {"bvsmod", TOKEN_other, AS_IS, SORT_OTHER},
    {"str.< str.<= str.is_digit is_int divisible seq.contains seq.prefixof seq.suffixof",
     TOKEN_other, AS_IS, SORT_BOOL},
    {"to_int str.to_code seq.len seq.indexof", TOKEN_other, AS_IS, SORT_INT},
    {"true false", TOKEN_bool_constant, AS_IS, SORT_BOOL},
    {"not", TOKEN_not, AS_IS, SORT_BOOL},
    {"and", TOKEN_and, JUNCTION, SORT_BOOL},
    {"or", TOKEN_or, JUNCTION, SORT_BOOL},
    {"=> implies", TOKEN_implies, FROM_RIGHT, SORT_BOOL},
    {"xor", TOKEN_iff, NEGATED, SORT_BOOL},
    {"= iff", TOKEN_equals, CHAIN, SORT_BOOL},
    {"distinct", TOKEN_equals, DISTINCT, SORT_BOOL},
    {"ite", TOKEN_ite, AS_IS, LIKE_LAST},
    {"+", TOKEN_plus, JUNCTION, LIKE_FIRST},
    {"*", TOKEN_times, JUNCTION, LIKE_FIRST},
    {"-", TOKEN_minus, MINUS, LIKE_FIRST},
    {"/", TOKEN_div, DIVIDE, SORT_REAL},
    {"<=", TOKEN_le, CHAIN, SORT_BOOL},
    {"<", TOKEN_lt, CHAIN, SORT_BOOL},
    {">=", TOKEN_le, CHAIN_SWAPPED, SORT_BOOL},
    {">", TOKEN_lt, CHAIN_SWAPPED, SORT_BOOL},
    {"to_real", TOKEN_to_real, TO_REAL, SORT_REAL},
    {"^", TOKEN_pow, AS_IS, LIKE_FIRST},
    {"div mod rem", TOKEN_int_division, FROM_LEFT, SORT_INT},
    {"abs", TOKEN_abs, AS_IS, LIKE_FIRST},
    {"select", TOKEN_select, AS_IS, ELEMENT},
    {"store", TOKEN_store, AS_IS, LIKE_FIRST},
    {"const", TOKEN_array_value, AS_IS, ARRAY_OF_FIRST},
    {"bvnot", TOKEN_bv_not, AS_IS, SORT_OTHER},
    {"bvand", TOKEN_bv_and, FROM_LEFT, SORT_OTHER},
    {"bvor", TOKEN_bv_or, FROM_LEFT, SORT_OTHER},
    {"bvxor", TOKEN_bv_xor, FROM_LEFT, SORT_OTHER},
    {"bvnand", TOKEN_bv_and, NEGATED, SORT_OTHER},
    {"bvnor", TOKEN_bv_or, NEGATED, SORT_OTHER},
    {"bvxnor", TOKEN_bv_xor, NEGATED, SORT_OTHER},
    {"concat", TOKEN_bv_concat, FROM_LEFT, SORT_OTHER},
    {"repeat", TOKEN_bv_concat, REPEAT, SORT_OTHER},
    {"extract", TOKEN_bv_extract, AS_IS, SORT_OTHER},
    {"bvult", TOKEN_bv_ult, CHAIN, SORT_BOOL},
    {"bvule", TOKEN_bv_ule, CHAIN, SORT_BOOL},
    {"bvslt", TOKEN_bv_slt, CHAIN, SORT_BOOL},
    {"bvsle", TOKEN_bv_sle, CHAIN, SORT_BOOL},
    {"bvugt", TOKEN_bv_ult, CHAIN_SWAPPED, SORT_BOOL},
    {"bvuge", TOKEN_bv_ule, CHAIN_SWAPPED, SORT_BOOL},
    {"bvsgt", TOKEN_bv_slt, CHAIN_SWAPPED, SORT_BOOL},
    {"bvsge", TOKEN_bv_sle, CHAIN_SWAPPED, SORT_BOOL},
    {"bvneg", TOKEN_bv_neg, AS_IS, SORT_OTHER},
    {"bvadd", TOKEN_bv_add, FROM_LEFT, SORT_OTHER},
    {"bvsub", TOKEN_bv_sub, FROM_LEFT, SORT_OTHER},
    {"bvmul", TOKEN_bv_mul, FROM_LEFT, SORT_OTHER},
    {"bvudiv", TOKEN_bv_udiv, AS_IS, SORT_OTHER},
    {"bvurem", TOKEN_bv_urem, AS_IS, SORT_OTHER},
    {"bvsdiv", TOKEN_bv_sdiv, AS_IS, SORT_OTHER},
    {"bvsrem", TOKEN_bv_srem, AS_IS, SORT_OTHER},
    {"bvshl", TOKEN_bv_shl, AS_IS, SORT_OTHER},
    {"bvlshr", TOKEN_bv_lshr, AS_IS, SORT_OTHER},
    {"bvashr", TOKEN_bv_ashr, AS_IS, SORT_OTHER},
    {"rotate_left", TOKEN_bv_rol, AS_IS, SORT_OTHER},
    {"rotate_right", TOKEN_bv_ror, AS_IS, SORT_OTHER},
    {"zero_extend", TOKEN_bv_zext, AS_IS, SORT_OTHER},
    {"sign_extend", TOKEN_bv_sext, AS_IS, SORT_OTHER},
    {"bvcomp", TOKEN_bv_comp, AS_IS, SORT_OTHER},
    {"bv2nat bv2int", TOKEN_bv_to_nat, AS_IS, SORT_INT},
    {"char", TOKEN_str_constant, AS_IS, SORT_OTHER},
    {"str.len", TOKEN_str_length, AS_IS, SORT_INT},
    {"str.++", TOKEN_str_concat, AS_IS, SORT_OTHER},
    {"str.contains", TOKEN_str_contains, AS_IS, SORT_BOOL},
    {"str.indexof", TOKEN_str_indexof, AS_IS, SORT_INT},
    {"str.replace", TOKEN_str_replace, AS_IS, SORT_OTHER},
    {"str.substr", TOKEN_str_substr, AS_IS, SORT_OTHER},
    {"str.prefixof", TOKEN_str_prefixof, AS_IS, SORT_BOOL},
    {"str.suffixof", TOKEN_str_suffixof, AS_IS, SORT_BOOL},
    {"str.to_int str.to.int", TOKEN_str_to_int, AS_IS, SORT_INT},
    {"str.from_int int.to.str", TOKEN_str_from_int, AS_IS, SORT_OTHER},
    {"str.at", TOKEN_str_at, AS_IS, SORT_OTHER},
    {"str.in_re str.in.re", TOKEN_in_regex, AS_IS, SORT_BOOL},
    {"is", TOKEN_datatype, AS_IS, SORT_BOOL},
    {"fp", TOKEN_fp_conversion, LITERAL, SORT_OTHER},
    {"fp.add fp.sub", TOKEN_fp_sum, AS_IS, SORT_OTHER},
    {"fp.mul fp.fma", TOKEN_fp_product, AS_IS, SORT_OTHER},
    {"fp.div fp.sqrt fp.rem", TOKEN_fp_quotient, AS_IS, SORT_OTHER},
    {"fp.abs fp.neg fp.min fp.max", TOKEN_fp_sign, AS_IS, SORT_OTHER},
    {"fp.leq fp.lt fp.geq fp.gt fp.eq fp.isNormal fp.isSubnormal fp.isZero fp.isInfinite fp.isNaN "
     "fp.isNegative fp.isPositive",
     TOKEN_fp_test, AS_IS, SORT_BOOL},
    {"to_fp to_fp_unsigned fp.to_ubv fp.to_sbv fp.roundToIntegral", TOKEN_fp_conversion, AS_IS,
     SORT_OTHER},
    {"fp.to_real", TOKEN_fp_conversion, AS_IS, SORT_REAL},
};

/* For the words of those theories that the table leaves out. */
static const struct rule float_rule = {"", TOKEN_fp_constant, AS_IS, SORT_OTHER};
static const struct rule regex_rule = {"", TOKEN_regex, AS_IS, SORT_OTHER};

static const struct rule *find_rule(const struct smt_word *word)
{
    g_autofree char *wanted = g_strconcat(" ", word->name, " ", NULL);
    for (const struct rule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++) {
        g_autofree char *words = g_strconcat(" ", rule->words, " ", NULL);
        if (strstr(words, wanted))
            return rule;
    }
    return word->theory == SMT_FLOATS    ? &float_rule
           : word->theory == SMT_REGEXES ? &regex_rule
                                         : rules;
}

static const struct rule *rule_for(uint16_t word)
{
    static const struct rule *by_word[SMT_MAX_WORDS];
    static gsize ready;
    if (g_once_init_enter(&ready)) {
        for (size_t w = 0; w < smt_word_count; w++)
            by_word[w] = find_rule(&smt_words[w]);
        g_once_init_leave(&ready, 1);
    }
    return by_word[word];
}

static uint32_t make_pair(struct terms *terms, struct term shape, uint32_t one, uint32_t other)
{
    shape.count = 2;
    return terms_make(terms, shape, (uint32_t[]){one, other});
}

static uint32_t make_over(struct terms *terms, enum graph_token token, uint8_t sort,
                          uint32_t operand)
{
    return terms_make(terms, (struct term){.token = (uint8_t)token, .sort = sort, .count = 1},
                      &operand);
}

static bool is_number(const struct terms *terms, uint32_t term)
{
    uint8_t token = terms->items[term].token;
    return token == TOKEN_int_constant || token == TOKEN_real_constant;
}

/* A number is known by how it was made, not by its value. */
static uint32_t make_number(struct terms *terms, uint8_t sort, uint64_t detail)
{
    uint8_t token = sort == SORT_REAL ? TOKEN_real_constant : TOKEN_int_constant;
    return terms_make(terms, (struct term){detail, .token = token, .sort = sort}, NULL);
}

static uint32_t as_real(struct terms *terms, uint32_t term)
{
    if (terms->items[term].sort != SORT_INT)
        return term;
    return is_number(terms, term) ? make_number(terms, SORT_REAL, terms->items[term].detail)
                                  : make_over(terms, TOKEN_to_real, SORT_REAL, term);
}

static void promote_integers(struct terms *terms, struct application a, bool always)
{
    for (uint32_t i = 0; i < a.count; i++)
        always |= terms->items[a.operands[i]].sort == SORT_REAL;
    for (uint32_t i = 0; always && i < a.count; i++)
        a.operands[i] = as_real(terms, a.operands[i]);
}

uint32_t rewrite_conjunction(struct terms *terms, const uint32_t *operands, uint32_t count)
{
    struct term shape = {
        .token = count ? TOKEN_and : TOKEN_bool_constant, .sort = SORT_BOOL, .count = count};
    return count == 1 ? *operands : terms_make(terms, shape, operands);
}

static uint32_t chain(struct terms *terms, struct term shape, struct application a, bool swapped)
{
    for (uint32_t i = 0; i + 1 < a.count; i++)
        a.operands[i] = make_pair(terms, shape, a.operands[i + swapped], a.operands[i + !swapped]);
    return rewrite_conjunction(terms, a.operands, a.count - 1);
}

static uint32_t all_different(struct terms *terms, struct term shape, struct application a)
{
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < a.count && !terms->spent; i++) {
        for (uint32_t k = i + 1; k < a.count; k++) {
            uint32_t differ = make_over(terms, TOKEN_not, SORT_BOOL,
                                        make_pair(terms, shape, a.operands[i], a.operands[k]));
            g_array_append_val(pairs, differ);
        }
    }
    return rewrite_conjunction(terms, (uint32_t *)(void *)pairs->data, pairs->len);
}

static uint32_t negative(struct terms *terms, uint32_t operand)
{
    struct term term = terms->items[operand];
    if (is_number(terms, operand))
        return make_number(terms, term.sort, ~term.detail);
    return make_pair(terms, (struct term){.token = TOKEN_times, .sort = term.sort},
                     make_number(terms, term.sort, ~detail_with(0, '1')), operand);
}

static uint32_t quotient(struct terms *terms, struct term shape, uint32_t above, uint32_t below)
{
    if (!is_number(terms, below))
        return make_pair(terms, shape, above, below);
    uint64_t reciprocal = detail_with(terms->items[below].detail, '/');
    if (is_number(terms, above))
        return make_number(terms, SORT_REAL, detail_with(reciprocal, terms->items[above].detail));
    shape.token = TOKEN_times;
    return make_pair(terms, shape, above, make_number(terms, SORT_REAL, reciprocal));
}

static uint32_t fold(struct terms *terms, struct term shape, struct application a, enum form form)
{
    uint32_t result = a.operands[form == FROM_RIGHT ? a.count - 1 : 0];
    for (uint32_t i = 1; i < (form == REPEAT ? a.index : a.count) && !terms->spent; i++) {
        if (form == FROM_RIGHT)
            result = make_pair(terms, shape, a.operands[a.count - 1 - i], result);
        else if (form == DIVIDE)
            result = quotient(terms, shape, result, a.operands[i]);
        else
            result = make_pair(terms, shape, result, a.operands[form == REPEAT ? 0 : i]);
        if (form == NEGATED)
            result = make_over(terms, shape.sort == SORT_BOOL ? TOKEN_not : TOKEN_bv_not,
                               shape.sort, result);
    }
    return result;
}

static uint32_t float_literal(struct terms *terms, struct term shape, struct application a)
{
    struct term constant = {.token = TOKEN_fp_constant};
    for (uint32_t i = 0; i < a.count; i++) {
        if (terms->items[a.operands[i]].token != TOKEN_bv_constant)
            return terms_make(terms, shape, a.operands);
        constant.detail = detail_with(constant.detail, a.operands[i]);
    }
    return terms_make(terms, constant, NULL);
}

static uint8_t result_sort(const struct terms *terms, uint8_t rule, struct application a)
{
    if (rule < LIKE_FIRST || !a.count)
        return rule < LIKE_FIRST ? rule : SORT_OTHER;
    uint8_t sort = terms->items[a.operands[rule == LIKE_LAST ? a.count - 1 : 0]].sort;
    if (rule == ELEMENT)
        return sort >= SORT_ARRAY ? sort - SORT_ARRAY : SORT_OTHER;
    return rule == ARRAY_OF_FIRST ? (uint8_t)(sort + SORT_ARRAY) : sort;
}

uint32_t rewrite(struct terms *terms, struct application a)
{
    const struct rule *rule = rule_for(a.word);
    if ((rule->token >= TOKEN_plus && rule->token <= TOKEN_to_real) || rule->form == DIVIDE)
        promote_integers(terms, a, rule->form == DIVIDE || rule->form == TO_REAL);

    /* A token of Sibyl's stands for one operator, so its other spellings are the same term. */
    bool shared_token = rule->token > TOKEN_context || rule->token == TOKEN_bool_constant;
    struct term shape = {shared_token ? detail_with(a.detail, a.word) : a.detail, .count = a.count,
                         .token = (uint8_t)rule->token, .sort = result_sort(terms, rule->sort, a)};
    if (!a.count && rule->sort == SORT_BOOL)
        shape.token = TOKEN_bool_constant;
    for (uint32_t i = 0; rule->token == TOKEN_equals && i < a.count; i++)
        if (terms->items[a.operands[i]].sort == SORT_BOOL)
            shape.token = TOKEN_iff;

    switch (a.count ? rule->form : AS_IS) {
    case AS_IS:
        return terms_make(terms, shape, a.operands);
    case JUNCTION:
    case TO_REAL:
        return a.count == 1 ? *a.operands : terms_make(terms, shape, a.operands);
    case CHAIN:
    case CHAIN_SWAPPED:
        return chain(terms, shape, a, rule->form == CHAIN_SWAPPED);
    case DISTINCT:
        return all_different(terms, shape, a);
    case LITERAL:
        return float_literal(terms, shape, a);
    default:
        shape.detail = rule->form == REPEAT ? 0 : shape.detail;
        return rule->form == MINUS && a.count == 1 ? negative(terms, *a.operands)
                                                   : fold(terms, shape, a, rule->form);
    }
}
