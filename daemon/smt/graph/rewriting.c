#include "smt/graph/rewriting.h"

#include "term/typing.h"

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
    REPEAT,
};

struct rule {
    const char *words;
    enum graph_token token;
    enum form form;
};

struct application {
    uint32_t *operands;
    uint32_t count;
};

static const struct rule rules[] = {
    {"true false", TOKEN_bool_constant, AS_IS},
    {"not", TOKEN_not, AS_IS},
    {"and", TOKEN_and, JUNCTION},
    {"or", TOKEN_or, JUNCTION},
    {"=>", TOKEN_implies, FROM_RIGHT},
    {"xor", TOKEN_iff, NEGATED},
    {"=", TOKEN_equals, CHAIN},
    {"distinct", TOKEN_equals, DISTINCT},
    {"ite", TOKEN_ite, AS_IS},
    {"+", TOKEN_plus, JUNCTION},
    {"*", TOKEN_times, JUNCTION},
    {"-", TOKEN_minus, MINUS},
    {"/", TOKEN_div, DIVIDE},
    {"<=", TOKEN_le, CHAIN},
    {"<", TOKEN_lt, CHAIN},
    {">=", TOKEN_le, CHAIN_SWAPPED},
    {">", TOKEN_lt, CHAIN_SWAPPED},
    {"to_real", TOKEN_to_real, AS_IS},
    {"div mod rem", TOKEN_int_division, FROM_LEFT},
    {"abs", TOKEN_abs, AS_IS},
    {"select", TOKEN_select, AS_IS},
    {"store", TOKEN_store, AS_IS},
    {"const", TOKEN_array_value, AS_IS},
    {"bvnot", TOKEN_bv_not, AS_IS},
    {"bvand", TOKEN_bv_and, FROM_LEFT},
    {"bvor", TOKEN_bv_or, FROM_LEFT},
    {"bvxor", TOKEN_bv_xor, FROM_LEFT},
    {"bvnand", TOKEN_bv_and, NEGATED},
    {"bvnor", TOKEN_bv_or, NEGATED},
    {"bvxnor", TOKEN_bv_xor, NEGATED},
    {"concat", TOKEN_bv_concat, FROM_LEFT},
    {"repeat", TOKEN_bv_concat, REPEAT},
    {"extract", TOKEN_bv_extract, AS_IS},
    {"bvult", TOKEN_bv_ult, CHAIN},
    {"bvule", TOKEN_bv_ule, CHAIN},
    {"bvslt", TOKEN_bv_slt, CHAIN},
    {"bvsle", TOKEN_bv_sle, CHAIN},
    {"bvugt", TOKEN_bv_ult, CHAIN_SWAPPED},
    {"bvuge", TOKEN_bv_ule, CHAIN_SWAPPED},
    {"bvsgt", TOKEN_bv_slt, CHAIN_SWAPPED},
    {"bvsge", TOKEN_bv_sle, CHAIN_SWAPPED},
    {"bvneg", TOKEN_bv_neg, AS_IS},
    {"bvadd", TOKEN_bv_add, FROM_LEFT},
    {"bvsub", TOKEN_bv_sub, FROM_LEFT},
    {"bvmul", TOKEN_bv_mul, FROM_LEFT},
    {"bvudiv", TOKEN_bv_udiv, AS_IS},
    {"bvurem", TOKEN_bv_urem, AS_IS},
    {"bvsdiv", TOKEN_bv_sdiv, AS_IS},
    {"bvsrem", TOKEN_bv_srem, AS_IS},
    {"bvshl", TOKEN_bv_shl, AS_IS},
    {"bvlshr", TOKEN_bv_lshr, AS_IS},
    {"bvashr", TOKEN_bv_ashr, AS_IS},
    {"rotate_left", TOKEN_bv_rol, AS_IS},
    {"rotate_right", TOKEN_bv_ror, AS_IS},
    {"zero_extend", TOKEN_bv_zext, AS_IS},
    {"sign_extend", TOKEN_bv_sext, AS_IS},
    {"bvcomp", TOKEN_bv_comp, AS_IS},
    {"bv2nat", TOKEN_bv_to_nat, AS_IS},
    {"str.replace_re str.replace_re_all", TOKEN_regex, AS_IS},
    {"str.len", TOKEN_str_length, AS_IS},
    {"str.++", TOKEN_str_concat, AS_IS},
    {"str.contains", TOKEN_str_contains, AS_IS},
    {"str.indexof", TOKEN_str_indexof, AS_IS},
    {"str.replace", TOKEN_str_replace, AS_IS},
    {"str.substr", TOKEN_str_substr, AS_IS},
    {"str.prefixof", TOKEN_str_prefixof, AS_IS},
    {"str.suffixof", TOKEN_str_suffixof, AS_IS},
    {"str.to_int", TOKEN_str_to_int, AS_IS},
    {"str.from_int", TOKEN_str_from_int, AS_IS},
    {"str.at", TOKEN_str_at, AS_IS},
    {"str.in_re", TOKEN_in_regex, AS_IS},
    {"fp", TOKEN_fp_conversion, AS_IS},
    {"fp.add fp.sub", TOKEN_fp_sum, AS_IS},
    {"fp.mul fp.fma", TOKEN_fp_product, AS_IS},
    {"fp.div fp.sqrt fp.rem", TOKEN_fp_quotient, AS_IS},
    {"fp.abs fp.neg fp.min fp.max", TOKEN_fp_sign, AS_IS},
    {"fp.leq fp.lt fp.geq fp.gt fp.eq fp.isNormal fp.isSubnormal fp.isZero fp.isInfinite fp.isNaN "
     "fp.isNegative fp.isPositive",
     TOKEN_fp_test, AS_IS},
    {"to_fp to_fp_unsigned fp.to_real fp.to_ubv fp.to_sbv fp.roundToIntegral", TOKEN_fp_conversion,
     AS_IS},
};

static struct rule find_rule(enum term_op op)
{
    const char *name = term_operators[op].name;
    g_autofree char *wanted = g_strconcat(" ", name ? name : "?", " ", NULL);
    for (const struct rule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++) {
        g_autofree char *words = g_strconcat(" ", rule->words, " ", NULL);
        if (strstr(words, wanted))
            return *rule;
    }
    return (struct rule){.token = op >= OP_RNE                          ? TOKEN_fp_constant
                                  : op >= OP_RE_STRING                  ? TOKEN_regex
                                  : op >= OP_CONSTRUCT && op <= OP_TEST ? TOKEN_datatype
                                                                        : TOKEN_other};
}

static const struct rule *rule_for(enum term_op op)
{
    static struct rule by_op[OP_COUNT];
    static gsize ready;
    if (g_once_init_enter(&ready)) {
        for (enum term_op each = 0; each < OP_COUNT; each++)
            by_op[each] = find_rule(each);
        g_once_init_leave(&ready, 1);
    }
    return &by_op[op];
}

static uint32_t make_pair(struct shapes *shapes, struct shape shape, uint32_t one, uint32_t other)
{
    shape.count = 2;
    return shapes_make(shapes, shape, (uint32_t[]){one, other});
}

static uint32_t make_over(struct shapes *shapes, enum graph_token token, uint32_t operand)
{
    return shapes_make(shapes, (struct shape){.token = (uint8_t)token, .count = 1}, &operand);
}

/* A literal's detail is its node in the term store. */
static uint32_t make_literal(struct rewriter *r, term_t literal)
{
    static const uint8_t tokens[OP_COUNT] = {[OP_SORT_INT] = TOKEN_int_constant,
                                             [OP_SORT_REAL] = TOKEN_real_constant,
                                             [OP_SORT_STRING] = TOKEN_str_constant,
                                             [OP_SORT_BITS] = TOKEN_bv_constant,
                                             [OP_SORT_FLOAT] = TOKEN_fp_constant};
    uint8_t token = tokens[term_op(r->store, term_sort(r->store, literal))];
    return shapes_make(&r->shapes, (struct shape){literal, .token = token}, NULL);
}

uint32_t rewrite_conjunction(struct shapes *shapes, const uint32_t *operands, uint32_t count)
{
    struct shape shape = {.token = count ? TOKEN_and : TOKEN_bool_constant, .count = count};
    return count == 1 ? *operands : shapes_make(shapes, shape, operands);
}

static uint32_t chain(struct shapes *shapes, struct shape shape, struct application a, bool swapped)
{
    for (uint32_t i = 0; i + 1 < a.count; i++)
        a.operands[i] = make_pair(shapes, shape, a.operands[i + swapped], a.operands[i + !swapped]);
    return rewrite_conjunction(shapes, a.operands, a.count - 1);
}

static uint32_t all_different(struct shapes *shapes, struct shape shape, struct application a)
{
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < a.count && !shapes->spent; i++) {
        for (uint32_t k = i + 1; k < a.count; k++) {
            uint32_t differ = make_over(shapes, TOKEN_not,
                                        make_pair(shapes, shape, a.operands[i], a.operands[k]));
            g_array_append_val(pairs, differ);
        }
    }
    return rewrite_conjunction(shapes, (uint32_t *)(void *)pairs->data, pairs->len);
}

static uint32_t negative(struct rewriter *r, term_t sort, uint32_t operand)
{
    term_t minus_one = term_coerce(r->store, term_make_small(r->store, SORT_INT, -1), sort);
    return make_pair(&r->shapes, (struct shape){.token = TOKEN_times}, make_literal(r, minus_one),
                     operand);
}

/* Dividing by a number is multiplying by its reciprocal. */
static uint32_t quotient(struct rewriter *r, struct shape shape, uint32_t above, uint32_t below)
{
    struct shape divisor = r->shapes.items[below];
    if (divisor.token != TOKEN_real_constant)
        return make_pair(&r->shapes, shape, above, below);
    term_t operands[] = {term_make_small(r->store, SORT_INT, 1), (term_t)divisor.detail};
    term_t reciprocal = term_apply(r->store, OP_DIVIDE,
                                   (struct term_application){.operands = operands, .count = 2});
    if (term_op(r->store, reciprocal) != OP_RATIO)
        return make_pair(&r->shapes, shape, above, below);
    shape.token = TOKEN_times;
    return make_pair(&r->shapes, shape, above, make_literal(r, reciprocal));
}

static uint32_t fold(struct rewriter *r, struct shape shape, struct application a, enum form form)
{
    struct shapes *shapes = &r->shapes;
    uint32_t result = a.operands[form == FROM_RIGHT ? a.count - 1 : 0];
    for (uint32_t i = 1; i < a.count && !shapes->spent; i++) {
        if (form == FROM_RIGHT)
            result = make_pair(shapes, shape, a.operands[a.count - 1 - i], result);
        else if (form == DIVIDE)
            result = quotient(r, shape, result, a.operands[i]);
        else
            result = make_pair(shapes, shape, result, a.operands[form == REPEAT ? 0 : i]);
        if (form == NEGATED)
            result = make_over(shapes, shape.token == TOKEN_iff ? TOKEN_not : TOKEN_bv_not, result);
    }
    return result;
}

/* An operator that vsel does not know still has a token if it is a power. */
static uint8_t opaque_token(const struct term_store *store, const struct term *node)
{
    term_t name = node->index[0];
    if (!node->count)
        return *term_text(store, name) == '"' ? TOKEN_str_constant : TOKEN_symbol;
    return term_length(store, name) == 1 && *term_text(store, name) == '^' ? TOKEN_pow
                                                                           : TOKEN_other;
}

uint32_t rewrite(struct rewriter *r, term_t term, uint32_t *operands)
{
    struct term node = *term_at(r->store, term);
    if (node.op <= OP_STRING)
        return make_literal(r, term);
    const struct rule *rule = rule_for((enum term_op)node.op);
    struct application a = {operands, node.count};

    /* A token of Sibyl's stands for one operator, so its other spellings are the same shape. */
    uint64_t indices = rule->form == REPEAT ? 0 : (uint64_t)node.index[0] << 32 | node.index[1];
    bool shared_token = rule->token > TOKEN_context || rule->token == TOKEN_bool_constant;
    struct shape shape = {shared_token ? detail_with(indices, (uint64_t)node.op << 16) : indices,
                          .count = a.count, .token = (uint8_t)rule->token};
    if (node.op == OP_OPAQUE)
        shape.token = opaque_token(r->store, &node);
    else if (!a.count && rule->form == JUNCTION)
        shape.token = TOKEN_bool_constant;
    else if (rule->token == TOKEN_equals &&
             term_sort(r->store, term_operand(r->store, term, 0)) == SORT_BOOL)
        shape.token = TOKEN_iff;

    switch (a.count ? rule->form : AS_IS) {
    case AS_IS:
        return shapes_make(&r->shapes, shape, a.operands);
    case JUNCTION:
        return a.count == 1 ? *a.operands : shapes_make(&r->shapes, shape, a.operands);
    case CHAIN:
    case CHAIN_SWAPPED:
        return chain(&r->shapes, shape, a, rule->form == CHAIN_SWAPPED);
    case DISTINCT:
        return all_different(&r->shapes, shape, a);
    default:
        a.count = rule->form == REPEAT ? node.index[0] : a.count;
        return rule->form == MINUS && a.count == 1 ? negative(r, node.sort, *a.operands)
                                                   : fold(r, shape, a, rule->form);
    }
}
