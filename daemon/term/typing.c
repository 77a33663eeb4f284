#include "term/typing.h"

#include "term/floats.h"
#include "term/sort.h"

static const term_t sorts_by_letter[128] = {
    ['b'] = SORT_BOOL,   ['i'] = SORT_INT,   ['r'] = SORT_REAL,
    ['s'] = SORT_STRING, ['g'] = SORT_REGEX, ['m'] = SORT_ROUNDING};

term_t term_coerce(struct term_store *store, term_t term, term_t sort)
{
    term_t own = term_sort(store, term);
    if (own == sort || !own || !sort)
        return term;
    if (own != SORT_INT || sort != SORT_REAL)
        return TERM_NONE;
    if (term_op(store, term) == OP_NUMBER)
        return term_make_ratio(store, term, term_make_small(store, SORT_INT, 1));
    return term_make(store, (struct term){.op = OP_TO_REAL, .sort = SORT_REAL, .count = 1}, &term);
}

static inline bool coerce_operand(struct term_store *store, term_t *operand, term_t sort)
{
    term_t coerced =
        term_sort(store, *operand) == sort ? *operand : term_coerce(store, *operand, sort);
    *operand = coerced ? coerced : *operand;
    return coerced;
}

static inline bool is_of_class(const struct term_store *store, term_t sort, char letter)
{
    return letter == 'a' || (letter == 'n' && (sort == SORT_INT || sort == SORT_REAL)) ||
           term_op(store, sort) == (letter == 'v'   ? OP_SORT_BITS
                                    : letter == 'f' ? OP_SORT_FLOAT
                                                    : OP_COUNT);
}

/* Sets `shared` to the sort of the operands that must have the same, if that is known. */
static inline bool fits(struct term_store *store, const char *letters, struct term_application a,
                        term_t *shared)
{
    bool mixed = false;
    const char *letter = letters;
    for (uint32_t i = 0; i < a.count; i++, letter += letter[1] != '*') {
        term_t sort = term_sort(store, a.operands[i]), wanted = sorts_by_letter[(int)*letter];
        if (!*letter || (wanted && !coerce_operand(store, &a.operands[i], wanted)))
            return false;
        if (wanted || !sort || sort == *shared)
            continue;
        if (!is_of_class(store, sort, *letter))
            return false;
        mixed |= *shared != TERM_NONE;
        *shared = *shared == SORT_REAL ? SORT_REAL : sort;
    }
    if (*letter && letter[1] != '*')
        return false;
    letter = letters;
    for (uint32_t i = 0; mixed && i < a.count; i++, letter += letter[1] != '*')
        if (!sorts_by_letter[(int)*letter] && !coerce_operand(store, &a.operands[i], *shared))
            return false;
    return true;
}

static term_t sort_of_array_operation(struct term_store *store, enum term_op op,
                                      struct term_application a)
{
    if (a.count != (op == OP_CONST_ARRAY ? 1U : op == OP_SELECT ? 2U : 3U))
        return TERM_NONE;
    term_t array = op == OP_CONST_ARRAY ? a.sort : term_sort(store, a.operands[0]);
    if (term_op(store, array) != OP_SORT_ARRAY)
        return TERM_NONE;
    term_t index = term_operand(store, array, 0), element = term_operand(store, array, 1);
    if ((op != OP_CONST_ARRAY && !coerce_operand(store, &a.operands[1], index)) ||
        (op != OP_SELECT && !coerce_operand(store, &a.operands[a.count - 1], element)))
        return TERM_NONE;
    return op == OP_SELECT ? element : array;
}

static uint32_t width_of(const struct term_store *store, term_t term)
{
    return sort_width(store, term_sort(store, term));
}

static term_t sort_of_concatenation(struct term_store *store, struct term_application a)
{
    uint64_t width = 0;
    for (uint32_t i = 0; i < a.count; i++) {
        if (!width_of(store, a.operands[i]))
            return TERM_NONE;
        width += width_of(store, a.operands[i]);
    }
    return sort_bits(store, width);
}

static bool converts_to_float(const struct term_store *store, struct term_application a)
{
    if (a.count == 1)
        return width_of(store, a.operands[0]) == (uint64_t)a.index[0] + a.index[1];
    if (a.count != 2 || term_sort(store, a.operands[0]) != SORT_ROUNDING)
        return false;
    term_t sort = term_sort(store, a.operands[1]);
    return is_of_class(store, sort, 'n') || is_of_class(store, sort, 'v') ||
           is_of_class(store, sort, 'f');
}

/* For a result of `?`. `width` is that of the operands, if they are bit-vectors. */
static term_t special_sort(struct term_store *store, enum term_op op, struct term_application a,
                           uint64_t width)
{
    switch (op) {
    case OP_SELECT:
    case OP_STORE:
    case OP_CONST_ARRAY:
        return sort_of_array_operation(store, op, a);
    case OP_CONCAT:
        return sort_of_concatenation(store, a);
    case OP_EXTRACT:
        return a.index[0] < width && a.index[1] <= a.index[0]
                   ? sort_bits(store, a.index[0] - a.index[1] + 1)
                   : TERM_NONE;
    case OP_REPEAT:
        return sort_bits(store, width * a.index[0]);
    case OP_ZERO_EXTEND:
    case OP_SIGN_EXTEND:
        return width ? sort_bits(store, width + a.index[0]) : TERM_NONE;
    case OP_BV_REDOR:
    case OP_BV_REDAND:
    case OP_BV_COMP:
        return sort_bits(store, 1);
    case OP_INT_TO_BV:
    case OP_FP_TO_UBV:
    case OP_FP_TO_SBV:
        return sort_bits(store, a.index[0]);
    case OP_FP:
        return a.count == 3 && width_of(store, a.operands[0]) == 1
                   ? sort_float(store, width_of(store, a.operands[1]),
                                width_of(store, a.operands[2]) + 1)
                   : TERM_NONE;
    default:
        return op != OP_TO_FP || converts_to_float(store, a)
                   ? sort_float(store, a.index[0], a.index[1])
                   : TERM_NONE;
    }
}

static term_t negated(struct term_store *store, term_t literal)
{
    bool is_ratio = term_op(store, literal) == OP_RATIO;
    mpz_t view, number;
    mpz_init(number);
    mpz_neg(number, term_number(store, is_ratio ? term_operand(store, literal, 0) : literal, view));
    term_t result = term_make_number(store, SORT_INT, number);
    mpz_clear(number);
    return is_ratio ? term_make_ratio(store, result, term_operand(store, literal, 1)) : result;
}

static term_t quotient(struct term_store *store, term_t above, term_t below)
{
    mpq_t one, other, number;
    if (!mpq_sgn(term_real(store, below, other)))
        return TERM_NONE;
    mpq_init(number);
    mpq_div(number, term_real(store, above, one), other);
    term_t result = term_make_real(store, number);
    mpq_clear(number);
    return result;
}

/* The literal that the application spells, or none. */
static term_t fold(struct term_store *store, struct term shape, const term_t *operands)
{
    for (uint32_t i = 0; i < shape.count; i++)
        if (!term_at(store, operands[i])->is_literal)
            return TERM_NONE;
    if (shape.op == OP_SUBTRACT)
        return shape.count == 1 ? negated(store, operands[0]) : TERM_NONE;
    if (shape.op == OP_DIVIDE)
        return shape.count == 2 ? quotient(store, operands[0], operands[1]) : TERM_NONE;
    return float_literal(store, (enum term_op)shape.op, shape.sort, operands);
}

term_t term_apply(struct term_store *store, enum term_op op, struct term_application a)
{
    const struct term_operator *signature = &term_operators[op];
    term_t shared = TERM_NONE;
    if (*signature->operands != '?' && !fits(store, signature->operands, a, &shared))
        return TERM_NONE;
    if (op == OP_TO_REAL && shared)
        return term_coerce(store, a.operands[0], SORT_REAL);

    struct term shape = {.op = (uint16_t)op, .index = {a.index[0], a.index[1]}, .count = a.count};
    shape.sort = signature->result == '='   ? shared
                 : signature->result == '?' ? special_sort(store, op, a, sort_width(store, shared))
                                            : sorts_by_letter[(int)signature->result];
    /* Beside an operand of unknown sort, an integer might have been converted. */
    for (uint32_t i = 0; signature->result == '=' && shared == SORT_INT && i < a.count; i++)
        shape.sort = term_sort(store, a.operands[i]) ? shape.sort : TERM_NONE;
    if (!shape.sort || (a.sort && a.sort != shape.sort))
        return TERM_NONE;
    bool may_fold = op == OP_SUBTRACT || op == OP_DIVIDE || (op >= OP_FP && op <= OP_FP_NAN);
    term_t literal = may_fold ? fold(store, shape, a.operands) : TERM_NONE;
    return literal ? literal : term_make(store, shape, a.operands);
}

term_t term_apply_symbol(struct term_store *store, uint32_t symbol, struct term_application a)
{
    struct term_symbol known = *term_symbol(store, symbol);
    if (a.count != known.arity)
        return TERM_NONE;
    struct term shape = {.op = known.kind == SYMBOL_CONSTRUCTOR ? OP_CONSTRUCT
                               : known.kind == SYMBOL_FIELD     ? OP_FIELD
                                                                : OP_APPLY,
                         .sort = known.sort,
                         .index[0] = symbol,
                         .count = a.count};
    term_t arguments[SORT_MAX_PARAMETERS];
    bool is_generic = shape.op != OP_APPLY;
    if (is_generic) {
        memset(arguments, 0, sizeof arguments);
        sort_infer(store, known.sort, a.sort, arguments);
        for (uint32_t i = 0; i < a.count; i++)
            sort_infer(store, term_operand(store, known.domain, i), term_sort(store, a.operands[i]),
                       arguments);
        shape.sort = sort_instantiate(store, known.sort, arguments);
    }
    for (uint32_t i = 0; i < a.count; i++) {
        term_t wanted = term_operand(store, known.domain, i);
        wanted = is_generic ? sort_instantiate(store, wanted, arguments) : wanted;
        if (!wanted || !coerce_operand(store, &a.operands[i], wanted))
            return TERM_NONE;
    }
    if (!shape.sort || (a.sort && a.sort != shape.sort))
        return TERM_NONE;
    return term_make(store, shape, a.operands);
}

term_t term_apply_tester(struct term_store *store, uint32_t constructor, term_t operand)
{
    const struct term_symbol *known = term_symbol(store, constructor);
    const struct term *sort = term_at(store, term_sort(store, operand));
    if (known->kind != SYMBOL_CONSTRUCTOR || sort->op != OP_SORT_DATATYPE ||
        sort->index[0] != term_at(store, known->sort)->index[0])
        return TERM_NONE;
    return term_make(
        store, (struct term){.op = OP_TEST, .sort = SORT_BOOL, .index[0] = constructor, .count = 1},
        &operand);
}
