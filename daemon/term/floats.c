#include "term/floats.h"

#include "term/sort.h"
#include "term/theories.h"

struct format {
    term_t sort;
    uint32_t exponent, fraction; /* the widths of those fields */
};

/* A float taken apart. */
struct real {
    enum { REAL_ZERO, REAL_SUBNORMAL, REAL_NORMAL, REAL_INFINITE, REAL_NAN } kind;
    bool negative;
    mpq_ptr value; /* with its sign; 0 unless it is finite */
};

static struct format format_of(const struct term_store *store, term_t sort)
{
    return (struct format){sort, term_at(store, sort)->index[0],
                           term_at(store, sort)->index[1] - 1};
}

static unsigned long top_exponent(struct format format)
{
    return (1UL << format.exponent) - 1;
}

/* The exponent of the smallest normal number. */
static long least_exponent(struct format format)
{
    return 2 - (1L << (format.exponent - 1));
}

static void set_infinite(mpz_ptr bits, struct format format)
{
    mpz_set_ui(bits, top_exponent(format));
    mpz_mul_2exp(bits, bits, format.fraction);
}

/* `bits` has no sign yet, and is changed. */
static term_t make(struct term_store *store, struct format format, mpz_ptr bits, bool negative)
{
    mpz_t infinite;
    mpz_init(infinite);
    set_infinite(infinite, format);
    if (mpz_cmp(bits, infinite) > 0) {
        mpz_set(bits, infinite);
        mpz_setbit(bits, format.fraction - 1);
    } else if (negative) {
        mpz_setbit(bits, format.exponent + format.fraction);
    }
    mpz_clear(infinite);
    return term_make_number(store, format.sort, bits);
}

term_t float_literal(struct term_store *store, enum term_op op, term_t sort, const term_t *fields)
{
    struct format format = format_of(store, sort);
    bool negative = op == OP_FP_MINUS_ZERO || op == OP_FP_MINUS_INFINITY;
    mpz_t bits, view;
    mpz_init(bits);
    if (op == OP_FP) {
        negative = mpz_sgn(term_number(store, fields[0], view));
        mpz_mul_2exp(bits, term_number(store, fields[1], view), format.fraction);
        mpz_ior(bits, bits, term_number(store, fields[2], view));
    } else if (op >= OP_FP_PLUS_INFINITY) {
        set_infinite(bits, format);
        mpz_add_ui(bits, bits, op == OP_FP_NAN);
    }
    term_t result = make(store, format, bits, negative);
    mpz_clear(bits);
    return result;
}

static term_t not_a_number(struct evaluator *e, term_t sort)
{
    return float_literal(e->store, OP_FP_NAN, sort, NULL);
}

static term_t infinity(struct evaluator *e, term_t sort, bool negative)
{
    return float_literal(e->store, negative ? OP_FP_MINUS_INFINITY : OP_FP_PLUS_INFINITY, sort,
                         NULL);
}

static void scale(mpq_ptr number, long power_of_two)
{
    if (power_of_two >= 0)
        mpq_mul_2exp(number, number, (mp_bitcnt_t)power_of_two);
    else
        mpq_div_2exp(number, number, (mp_bitcnt_t)-power_of_two);
}

static struct real take_apart(struct evaluator *e, term_t term, mpq_ptr value)
{
    struct format format = format_of(e->store, term_sort(e->store, term));
    mpz_t view;
    mpz_srcptr bits = term_number(e->store, term, view);
    mpz_fdiv_q_2exp(e->z[0], bits, format.fraction);
    unsigned long exponent = mpz_get_ui(e->z[0]) & top_exponent(format);
    struct real real = {REAL_NORMAL, mpz_tstbit(e->z[0], format.exponent), value};

    mpq_set_ui(value, 0, 1);
    mpz_fdiv_r_2exp(e->z[0], bits, format.fraction);
    if (exponent == top_exponent(format)) {
        real.kind = mpz_sgn(e->z[0]) ? REAL_NAN : REAL_INFINITE;
        return real;
    }
    if (exponent)
        mpz_setbit(e->z[0], format.fraction);
    else
        real.kind = mpz_sgn(e->z[0]) ? REAL_SUBNORMAL : REAL_ZERO;
    mpq_set_z(value, e->z[0]);
    scale(value, least_exponent(format) + (long)MAX(exponent, 1) - 1 - format.fraction);
    if (real.negative)
        mpq_neg(value, value);
    evaluator_spend(e, mpz_size(mpq_numref(value)) + mpz_size(mpq_denref(value)));
    return real;
}

static bool rounds_away(enum term_op mode, bool negative)
{
    return mode == (negative ? OP_RTN : OP_RTP);
}

/* Uses the scratch integer 1. */
static void round_to_integer(struct evaluator *e, enum term_op mode, mpq_srcptr number,
                             mpz_ptr result)
{
    mpz_ptr rest = e->z[1];
    bool negative = mpq_sgn(number) < 0;
    mpz_tdiv_qr(result, rest, mpq_numref(number), mpq_denref(number));
    if (!mpz_sgn(rest))
        return;
    mpz_mul_2exp(rest, rest, 1);
    int to_half = mpz_cmpabs(rest, mpq_denref(number));
    bool away = mode == OP_RNE   ? to_half > 0 || (to_half == 0 && mpz_odd_p(result))
                : mode == OP_RNA ? to_half >= 0
                                 : rounds_away(mode, negative);
    if (away)
        (negative ? mpz_sub_ui : mpz_add_ui)(result, result, 1);
}

/* Of its magnitude, rounded down. */
static long logarithm(struct evaluator *e, mpq_srcptr number)
{
    long estimate =
        (long)mpz_sizeinbase(mpq_numref(number), 2) - (long)mpz_sizeinbase(mpq_denref(number), 2);
    mpz_mul_2exp(e->z[0], mpq_numref(number), (mp_bitcnt_t)MAX(-estimate, 0));
    mpz_mul_2exp(e->z[1], mpq_denref(number), (mp_bitcnt_t)MAX(estimate, 0));
    return estimate - (mpz_cmpabs(e->z[0], e->z[1]) < 0);
}

/* `number` is changed. If it is exactly zero, `negative` is its sign. */
static term_t rounded(struct evaluator *e, term_t sort, enum term_op mode, mpq_ptr number,
                      bool negative)
{
    struct format format = format_of(e->store, sort);
    mpz_ptr bits = e->z[2], significand = e->z[3];
    mpz_set_ui(bits, 0);
    if (!mpq_sgn(number))
        return make(e->store, format, bits, negative);
    negative = mpq_sgn(number) < 0;
    long exponent = logarithm(e, number);
    exponent = MAX(exponent, least_exponent(format));
    scale(number, format.fraction - exponent);
    round_to_integer(e, mode, number, significand);
    mpz_abs(significand, significand);

    /* The significand's leading one, and any carry out of it, add to the exponent's field. */
    mpz_set_si(bits, exponent - least_exponent(format));
    mpz_mul_2exp(bits, bits, format.fraction);
    mpz_add(bits, bits, significand);
    set_infinite(e->z[0], format);
    if (mpz_cmp(bits, e->z[0]) >= 0)
        mpz_sub_ui(bits, e->z[0], mode != OP_RNE && mode != OP_RNA && !rounds_away(mode, negative));
    return make(e->store, format, bits, negative);
}

static struct real negated(struct real x)
{
    mpq_neg(x.value, x.value);
    x.negative = !x.negative;
    return x;
}

/* Exact, and in the place of `x`. */
static struct real product(struct real x, struct real y)
{
    bool has_zero = x.kind == REAL_ZERO || y.kind == REAL_ZERO;
    x.kind = MAX(x.kind, y.kind);
    if (has_zero)
        x.kind = x.kind >= REAL_INFINITE ? REAL_NAN : REAL_ZERO;
    x.negative ^= y.negative;
    mpq_mul(x.value, x.value, y.value);
    return x;
}

static term_t finish(struct evaluator *e, term_t sort, enum term_op mode, struct real x)
{
    return x.kind == REAL_NAN        ? not_a_number(e, sort)
           : x.kind == REAL_INFINITE ? infinity(e, sort, x.negative)
                                     : rounded(e, sort, mode, x.value, x.negative);
}

static term_t sum(struct evaluator *e, term_t sort, enum term_op mode, struct real x, struct real y)
{
    if (x.kind == REAL_INFINITE && y.kind == REAL_INFINITE && x.negative != y.negative)
        return not_a_number(e, sort);
    if (MAX(x.kind, y.kind) >= REAL_INFINITE)
        return finish(e, sort, mode, x.kind > y.kind ? x : y);
    mpq_add(x.value, x.value, y.value);
    return rounded(e, sort, mode, x.value, x.negative == y.negative ? x.negative : mode == OP_RTN);
}

static struct real reciprocal(struct real x)
{
    if (x.kind == REAL_ZERO || x.kind == REAL_INFINITE)
        x.kind = x.kind == REAL_ZERO ? REAL_INFINITE : REAL_ZERO;
    else if (x.kind != REAL_NAN)
        mpq_inv(x.value, x.value);
    return x;
}

/* With more digits than the format has, and a last one that says whether any others follow. */
static term_t root(struct evaluator *e, term_t sort, enum term_op mode, struct real x)
{
    if (x.negative && x.kind != REAL_ZERO)
        return not_a_number(e, sort);
    if (x.kind == REAL_SUBNORMAL || x.kind == REAL_NORMAL) {
        long digits =
            (long)mpz_sizeinbase(mpq_denref(x.value), 2) + format_of(e->store, sort).fraction + 4;
        scale(x.value, 2 * digits);
        mpz_sqrtrem(e->z[0], e->z[1], mpq_numref(x.value));
        mpz_mul_2exp(e->z[0], e->z[0], 1);
        mpz_add_ui(e->z[0], e->z[0], mpz_sgn(e->z[1]) != 0);
        mpq_set_z(x.value, e->z[0]);
        scale(x.value, -digits - 1);
    }
    return finish(e, sort, mode, x);
}

static term_t remainder_of(struct evaluator *e, term_t sort, struct real x, struct real y)
{
    if (x.kind >= REAL_INFINITE || y.kind == REAL_NAN || y.kind == REAL_ZERO)
        return not_a_number(e, sort);
    if (y.kind != REAL_INFINITE) {
        mpq_div(e->q[3], x.value, y.value);
        round_to_integer(e, OP_RNE, e->q[3], e->z[0]);
        mpq_set_z(e->q[3], e->z[0]);
        mpq_mul(y.value, y.value, e->q[3]);
        mpq_sub(x.value, x.value, y.value);
    }
    return rounded(e, sort, OP_RNE, x.value, x.negative);
}

/* Neither is NaN. */
static int order_of(struct real x, struct real y)
{
    int x_side = x.kind != REAL_INFINITE ? 0 : x.negative ? -1 : 1;
    int y_side = y.kind != REAL_INFINITE ? 0 : y.negative ? -1 : 1;
    return x_side || y_side ? x_side - y_side : mpq_cmp(x.value, y.value);
}

static term_t extreme(struct evaluator *e, struct operation o, struct real x, struct real y)
{
    if (x.kind == REAL_NAN || y.kind == REAL_NAN)
        return o.values[x.kind == REAL_NAN];
    if (x.kind == REAL_ZERO && y.kind == REAL_ZERO && x.negative != y.negative)
        return evaluator_guess(e, o.values[0]);
    return o.values[(order_of(x, y) > 0) == (o.op == OP_FP_MIN)];
}

static term_t compare(struct evaluator *e, struct operation o)
{
    for (uint32_t i = 1; i < o.count; i++) {
        struct real x = take_apart(e, o.values[i - 1], e->q[0]);
        struct real y = take_apart(e, o.values[i], e->q[1]);
        if (x.kind == REAL_NAN || y.kind == REAL_NAN)
            return TERM_FALSE;
        int order = order_of(x, y);
        if (o.op == OP_FP_EQUAL ? order != 0 : !order_holds(o.op - OP_FP_LESS, order))
            return TERM_FALSE;
    }
    return TERM_TRUE;
}

static bool classify(enum term_op op, struct real x)
{
    static const unsigned kinds[] = {REAL_NORMAL, REAL_SUBNORMAL, REAL_ZERO, REAL_INFINITE,
                                     REAL_NAN};
    if (op >= OP_FP_IS_NEGATIVE)
        return x.kind != REAL_NAN && x.negative == (op == OP_FP_IS_NEGATIVE);
    return x.kind == kinds[op - OP_FP_IS_NORMAL];
}

static term_t to_bits(struct evaluator *e, struct operation o, enum term_op mode, struct real x)
{
    mpz_ptr number = e->z[2], high = e->z[3];
    bool is_signed = o.op == OP_FP_TO_SBV;
    round_to_integer(e, mode, x.value, number);
    mpz_fdiv_q_2exp(high, number, o.index[0] - is_signed);
    if (x.kind >= REAL_INFINITE || (mpz_sgn(high) && !(is_signed && mpz_cmp_si(high, -1) == 0)))
        return evaluator_guess(e, term_make_small(e->store, o.sort, 0));
    mpz_fdiv_r_2exp(number, number, o.index[0]);
    return evaluator_reserve(e, o.index[0] / 8) ? term_make_number(e->store, o.sort, number)
                                                : TERM_NONE;
}

/* From anything but a float. */
static term_t convert(struct evaluator *e, struct operation o, enum term_op mode, term_t source)
{
    mpq_t view;
    mpq_set(e->q[0], term_real(e->store, source, view));
    mpz_ptr number = mpq_numref(e->q[0]);
    if (!evaluator_spend(e, mpz_size(number) + mpz_size(mpq_denref(e->q[0]))))
        return TERM_NONE;
    if (o.count == 1) {
        mp_bitcnt_t sign = o.index[0] + o.index[1] - 1;
        bool negative = mpz_tstbit(number, sign);
        mpz_clrbit(number, sign);
        return make(e->store, format_of(e->store, o.sort), number, negative);
    }
    if (o.op == OP_TO_FP && sort_width(e->store, term_sort(e->store, source)))
        bits_signed(e->store, source, number);
    return rounded(e, o.sort, mode, e->q[0], false);
}

static term_t calculate(struct evaluator *e, struct operation o, enum term_op mode,
                        const struct real *x)
{
    switch (o.op) {
    case OP_FP_ABS:
        return finish(e, o.sort, mode, x->negative ? negated(*x) : *x);
    case OP_FP_NEG:
        return finish(e, o.sort, mode, negated(*x));
    case OP_FP_ADD:
        return sum(e, o.sort, mode, x[0], x[1]);
    case OP_FP_SUB:
        return sum(e, o.sort, mode, x[0], negated(x[1]));
    case OP_FP_MUL:
        return finish(e, o.sort, mode, product(x[0], x[1]));
    case OP_FP_DIV:
        return finish(e, o.sort, mode, product(x[0], reciprocal(x[1])));
    case OP_FP_FMA:
        return sum(e, o.sort, mode, product(x[0], x[1]), x[2]);
    case OP_FP_SQRT:
        return root(e, o.sort, mode, *x);
    case OP_FP_REM:
        return remainder_of(e, o.sort, x[0], x[1]);
    case OP_FP_ROUND:
        round_to_integer(e, mode, x->value, e->z[0]);
        mpq_set_z(x->value, e->z[0]);
        return finish(e, o.sort, mode, *x);
    case OP_FP_MIN:
    case OP_FP_MAX:
        return extreme(e, o, x[0], x[1]);
    case OP_TO_FP:
        return finish(e, o.sort, mode, *x);
    case OP_FP_TO_UBV:
    case OP_FP_TO_SBV:
        return to_bits(e, o, mode, *x);
    case OP_FP_TO_REAL: {
        term_t real = term_make_real(e->store, x->value);
        return x->kind >= REAL_INFINITE ? evaluator_guess(e, real) : real;
    }
    default:
        return term_bool(classify(o.op, *x));
    }
}

term_t evaluate_float(struct evaluator *e, struct operation o)
{
    enum { STEPS = 20 }; /* that an operation is worth */
    if (!evaluator_spend(e, STEPS))
        return TERM_NONE;
    if (o.op <= OP_FP_NAN)
        return float_literal(e->store, o.op, o.sort, o.values);
    if (o.op >= OP_FP_LESS && o.op <= OP_FP_EQUAL)
        return compare(e, o);
    bool has_mode = term_sort(e->store, o.values[0]) == SORT_ROUNDING;
    enum term_op mode = has_mode ? term_op(e->store, o.values[0]) : OP_RNE;
    if (term_op(e->store, term_sort(e->store, o.values[has_mode])) != OP_SORT_FLOAT)
        return convert(e, o, mode, o.values[has_mode]);
    struct real operands[3] = {{.value = e->q[0]}, {.value = e->q[1]}, {.value = e->q[2]}};
    for (uint32_t i = has_mode; i < o.count; i++)
        operands[i - has_mode] = take_apart(e, o.values[i], e->q[i - has_mode]);
    return calculate(e, o, mode, operands);
}
