/* Integers and reals. */
#include "term/theories.h"

static size_t limbs_of(mpq_srcptr number)
{
    return mpz_size(mpq_numref(number)) + mpz_size(mpq_denref(number));
}

/* A product's time grows faster than its size. */
static bool can_afford(struct evaluator *e, mpq_srcptr one, mpq_srcptr other)
{
    size_t limbs = limbs_of(one) + limbs_of(other);
    return evaluator_reserve(e, limbs * sizeof(mp_limb_t)) &&
           evaluator_spend(e, limbs * g_bit_storage(limbs));
}

static void combine_integers(enum term_op op, mpz_ptr result, mpz_srcptr next)
{
    if (op == OP_ADD) {
        mpz_add(result, result, next);
    } else if (op == OP_SUBTRACT) {
        mpz_sub(result, result, next);
    } else if (op == OP_MULTIPLY) {
        mpz_mul(result, result, next);
    } else if (op == OP_DIV) { /* so that the remainder is never negative */
        (mpz_sgn(next) > 0 ? mpz_fdiv_q : mpz_cdiv_q)(result, result, next);
    } else {
        mpz_mod(result, result, next);
        if (op == OP_REM && mpz_sgn(next) < 0)
            mpz_neg(result, result);
    }
}

static void combine_reals(enum term_op op, mpq_ptr result, mpq_srcptr next)
{
    if (op == OP_ADD)
        mpq_add(result, result, next);
    else if (op == OP_SUBTRACT)
        mpq_sub(result, result, next);
    else if (op == OP_MULTIPLY)
        mpq_mul(result, result, next);
    else
        mpq_div(result, result, next);
}

static term_t make(struct evaluator *e, term_t sort, mpq_srcptr number)
{
    return sort == SORT_INT ? term_make_number(e->store, SORT_INT, mpq_numref(number))
                            : term_make_real(e->store, number);
}

static term_t fold(struct evaluator *e, struct operation o)
{
    mpq_t view;
    mpq_ptr result = e->q[0];
    mpq_set(result, term_real(e->store, o.values[0], view));
    if (o.op == OP_ABS)
        mpq_abs(result, result);
    else if (o.op == OP_SUBTRACT && o.count == 1)
        mpq_neg(result, result);
    for (uint32_t i = 1; i < o.count; i++) {
        mpq_srcptr next = term_real(e->store, o.values[i], view);
        if (!can_afford(e, result, next))
            return TERM_NONE;
        if (o.op >= OP_DIVIDE && !mpq_sgn(next)) {
            /* In a longer chain, the model's own choice would have been passed over. */
            if (o.count > 2 || !evaluator_guess(e, TERM_TRUE))
                return TERM_NONE;
            if (o.op <= OP_DIV)
                mpq_set_ui(result, 0, 1);
        } else if (o.sort == SORT_INT) {
            combine_integers(o.op, mpq_numref(result), mpq_numref(next));
        } else {
            combine_reals(o.op, result, next);
        }
    }
    return make(e, o.sort, result);
}

static term_t compare(struct evaluator *e, struct operation o)
{
    mpq_t one, other;
    for (uint32_t i = 1; i < o.count; i++) {
        term_real(e->store, o.values[i - 1], one);
        term_real(e->store, o.values[i], other);
        if (!can_afford(e, one, other))
            return TERM_NONE;
        if (!order_holds(o.op - OP_LESS, mpq_cmp(one, other)))
            return TERM_FALSE;
    }
    return TERM_TRUE;
}

term_t evaluate_arithmetic(struct evaluator *e, struct operation o)
{
    if (o.op <= OP_ABS)
        return fold(e, o);
    if (o.op >= OP_LESS)
        return compare(e, o);
    mpq_t view;
    mpq_srcptr number = term_real(e->store, o.values[0], view);
    if (!can_afford(e, number, number))
        return TERM_NONE;
    switch (o.op) {
    case OP_DIVISIBLE:
        return o.index[0] ? term_bool(mpz_divisible_ui_p(mpq_numref(number), o.index[0]))
                          : TERM_NONE;
    case OP_IS_INT:
        return term_bool(mpz_cmp_ui(mpq_denref(number), 1) == 0);
    case OP_TO_INT:
        mpz_fdiv_q(e->z[0], mpq_numref(number), mpq_denref(number));
        return term_make_number(e->store, SORT_INT, e->z[0]);
    default:
        mpq_set(e->q[0], number);
        return term_make_real(e->store, e->q[0]);
    }
}
