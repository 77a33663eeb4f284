/* Bit-vectors. An operator works on integers, and its result is then cut to the width. */
#include "term/sort.h"
#include "term/theories.h"

static uint32_t width_of(const struct term_store *store, term_t value)
{
    return sort_width(store, term_sort(store, value));
}

void bits_signed(const struct term_store *store, term_t value, mpz_ptr number)
{
    mpz_t view;
    uint32_t width = width_of(store, value);
    term_number(store, value, view);
    (mpz_tstbit(view, width - 1) ? mpz_cdiv_r_2exp : mpz_fdiv_r_2exp)(number, view, width);
}

static bool fits_signed(mpz_ptr number, uint32_t width)
{
    if (mpz_sgn(number) < 0)
        mpz_com(number, number);
    return !mpz_sgn(number) || mpz_sizeinbase(number, 2) < width;
}

static void append(mpz_ptr result, mpz_srcptr low, uint32_t width)
{
    mpz_mul_2exp(result, result, width);
    mpz_ior(result, result, low);
}

/* The product with 0...010...01, which has a one for each copy. */
static void repeat(struct evaluator *e, mpz_ptr result, uint32_t width, uint32_t times)
{
    mpz_set_ui(e->z[1], 0);
    for (uint32_t i = times; i-- > 0;)
        mpz_setbit(e->z[1], (mp_bitcnt_t)i * width);
    mpz_mul(result, result, e->z[1]);
}

static void rotate_left(struct evaluator *e, mpz_ptr result, uint32_t width, uint32_t steps)
{
    mpz_fdiv_q_2exp(e->z[1], result, width - steps);
    append(result, e->z[1], steps);
}

static void apply_unary(struct evaluator *e, struct operation o, mpz_ptr x, uint32_t width)
{
    switch (o.op) {
    case OP_EXTRACT:
        mpz_fdiv_q_2exp(x, x, o.index[1]);
        break;
    case OP_REPEAT:
        repeat(e, x, width, o.index[0]);
        break;
    case OP_SIGN_EXTEND:
    case OP_SBV_TO_INT:
        bits_signed(e->store, o.values[0], x);
        break;
    case OP_ROTATE_LEFT:
        rotate_left(e, x, width, o.index[0] % width);
        break;
    case OP_ROTATE_RIGHT:
        rotate_left(e, x, width, width - o.index[0] % width);
        break;
    case OP_BV_NOT:
        mpz_com(x, x);
        break;
    case OP_BV_NEG:
        mpz_neg(x, x);
        break;
    case OP_BV_REDOR:
        mpz_set_ui(x, mpz_sgn(x) != 0);
        break;
    case OP_BV_REDAND:
        mpz_set_ui(x, mpz_popcount(x) == width);
        break;
    case OP_BV_NEGO:
        mpz_set_ui(x, mpz_scan1(x, 0) == width - 1);
        break;
    default: /* the number stays as it is */
        break;
    }
}

static mp_bitcnt_t shift_of(mpz_srcptr y, uint32_t width)
{
    return mpz_cmp_ui(y, width) < 0 && mpz_sgn(y) >= 0 ? mpz_get_ui(y) : width;
}

/* SMT-LIB defines these for a divisor of zero too. */
static void divide(enum term_op op, mpz_ptr x, mpz_srcptr y)
{
    bool is_quotient = op == OP_BV_UDIV || op == OP_BV_SDIV;
    if (mpz_sgn(y))
        (is_quotient ? mpz_tdiv_q : op == OP_BV_SMOD ? mpz_fdiv_r : mpz_tdiv_r)(x, x, y);
    else if (is_quotient)
        mpz_set_si(x, mpz_sgn(x) < 0 ? 1 : -1);
}

static void combine(enum term_op op, mpz_ptr x, mpz_srcptr y, uint32_t width)
{
    switch (op) {
    case OP_CONCAT:
        append(x, y, width);
        break;
    case OP_BV_AND:
    case OP_BV_NAND:
        mpz_and(x, x, y);
        break;
    case OP_BV_OR:
    case OP_BV_NOR:
        mpz_ior(x, x, y);
        break;
    case OP_BV_XOR:
    case OP_BV_XNOR:
        mpz_xor(x, x, y);
        break;
    case OP_BV_COMP:
        mpz_set_ui(x, mpz_cmp(x, y) == 0);
        break;
    case OP_BV_ADD:
    case OP_BV_UADDO:
    case OP_BV_SADDO:
        mpz_add(x, x, y);
        break;
    case OP_BV_SUB:
    case OP_BV_USUBO:
    case OP_BV_SSUBO:
        mpz_sub(x, x, y);
        break;
    case OP_BV_MUL:
    case OP_BV_UMULO:
    case OP_BV_SMULO:
        mpz_mul(x, x, y);
        break;
    case OP_BV_SHL:
        mpz_mul_2exp(x, x, shift_of(y, width));
        break;
    case OP_BV_LSHR:
    case OP_BV_ASHR:
        mpz_fdiv_q_2exp(x, x, shift_of(y, width));
        break;
    case OP_BV_SDIVO:
        mpz_mul_si(x, x, mpz_cmp_si(y, -1) == 0 ? -1 : 0);
        break;
    default:
        divide(op, x, y);
        break;
    }
    if (op >= OP_BV_NAND && op <= OP_BV_XNOR)
        mpz_com(x, x);
}

static term_t evaluate_predicate(enum term_op op, mpz_ptr x, mpz_srcptr y, uint32_t width)
{
    if (op >= OP_BV_ULT && op <= OP_BV_UGE)
        return term_bool(order_holds(op - OP_BV_ULT, mpz_cmp(x, y)));
    if (op >= OP_BV_SLT && op <= OP_BV_SGE)
        return term_bool(order_holds(op - OP_BV_SLT, mpz_cmp(x, y)));
    combine(op, x, y, width);
    return term_bool(op >= OP_BV_SADDO ? !fits_signed(x, width)
                                       : mpz_sgn(x) < 0 || mpz_sizeinbase(x, 2) > width);
}

/* The operators from bvashr on take their operands as signed. */
static mpz_srcptr operand(struct evaluator *e, struct operation o, uint32_t i, mpz_ptr view)
{
    if (o.op < OP_BV_ASHR)
        return term_number(e->store, o.values[i], view);
    bits_signed(e->store, o.values[i], e->z[1]);
    return e->z[1];
}

term_t evaluate_bits(struct evaluator *e, struct operation o)
{
    struct term_store *store = e->store;
    uint32_t width = width_of(store, o.values[0]), result_width = sort_width(store, o.sort);
    size_t bytes = MAX(width, result_width) / 8;
    if (!evaluator_reserve(e, bytes) ||
        !evaluator_spend(e, bytes / sizeof(mp_limb_t) * o.count * g_bit_storage(bytes)))
        return TERM_NONE;

    mpz_t view;
    mpz_ptr x = e->z[0];
    mpz_set(x, operand(e, o, 0, view));
    if (o.op > OP_CONCAT && o.op <= OP_INT_TO_BV)
        apply_unary(e, o, x, width);
    else if (o.sort == SORT_BOOL)
        return evaluate_predicate(o.op, x, operand(e, o, 1, view), width);
    for (uint32_t i = 1; i < o.count; i++) {
        combine(o.op, x, operand(e, o, i, view), width_of(store, o.values[i]));
        mpz_fdiv_r_2exp(x, x, result_width);
    }
    if (o.sort == SORT_BOOL)
        return term_bool(mpz_sgn(x));
    if (result_width)
        mpz_fdiv_r_2exp(x, x, result_width);
    return term_make_number(store, o.sort, x);
}
