/* Strings. A new one is put together in the evaluator's `characters`. */
#include "term/regex.h"
#include "term/theories.h"

#define NOWHERE SIZE_MAX

struct match {
    size_t start, end;
};

static size_t length_of(const struct evaluator *e, term_t string)
{
    return term_length(e->store, string);
}

static void append(struct evaluator *e, term_t string, size_t start, size_t end)
{
    if (!evaluator_spend(e, end - start + 1) ||
        (e->characters.count + end - start) * sizeof(uint32_t) > e->max_bytes) {
        e->work = -1;
        return;
    }
    for (size_t i = start; i < end; i++)
        term_push(&e->characters, term_characters(e->store, string)[i]);
}

static void append_whole(struct evaluator *e, term_t string)
{
    append(e, string, 0, length_of(e, string));
}

static term_t finish(struct evaluator *e)
{
    return evaluator_reserve(e, e->characters.count * sizeof(uint32_t))
               ? term_make_string(e->store, e->characters.items, e->characters.count)
               : TERM_NONE;
}

/* An integer as a position or a length: -1 if it is negative, and never more than any string's. */
static long clamped(const struct evaluator *e, term_t integer)
{
    mpz_t view;
    term_number(e->store, integer, view);
    return mpz_sgn(view) < 0 ? -1 : mpz_cmp_ui(view, INT32_MAX) > 0 ? INT32_MAX : mpz_get_si(view);
}

static bool occurs_at(struct evaluator *e, term_t string, size_t at, term_t part)
{
    size_t length = length_of(e, part), same = 0;
    if (at > length_of(e, string) || length > length_of(e, string) - at)
        return false;
    const uint32_t *one = term_characters(e->store, string) + at;
    while (same < length && one[same] == term_characters(e->store, part)[same])
        same++;
    evaluator_spend(e, same / 8 + 1);
    return same == length;
}

static struct match find_string(struct evaluator *e, term_t string, size_t from, term_t part)
{
    for (size_t at = from; at <= length_of(e, string) && e->work >= 0; at++)
        if (occurs_at(e, string, at, part))
            return (struct match){at, at + length_of(e, part)};
    return (struct match){NOWHERE, NOWHERE};
}

/* The leftmost match, and of those the shortest. */
static struct match find_regex(struct evaluator *e, term_t string, size_t from, term_t regex,
                               bool may_be_empty)
{
    size_t length = length_of(e, string);
    for (size_t start = from; start <= length && e->work >= 0; start++) {
        term_t rest = regex;
        for (size_t end = start; rest && term_op(e->store, rest) != OP_RE_NONE; end++) {
            if (regex_is_nullable(e, rest) && (may_be_empty || end > start))
                return (struct match){start, end};
            if (end == length)
                break;
            rest = regex_derive(e, rest, term_characters(e->store, string)[end]);
        }
    }
    return (struct match){NOWHERE, NOWHERE};
}

static void replace(struct evaluator *e, struct operation o)
{
    bool all = o.op == OP_STR_REPLACE_ALL || o.op == OP_STR_REPLACE_RE_ALL;
    term_t string = o.values[0];
    size_t done = 0;
    do {
        struct match match = o.op >= OP_STR_REPLACE_RE
                                 ? find_regex(e, string, done, o.values[1], !all)
                                 : find_string(e, string, done, o.values[1]);
        if (match.start == NOWHERE || (all && match.start == match.end))
            break;
        append(e, string, done, match.start);
        append_whole(e, o.values[2]);
        done = match.end;
    } while (all);
    append(e, string, done, length_of(e, string));
}

static void append_substring(struct evaluator *e, term_t string, long start, long length)
{
    long whole = (long)length_of(e, string);
    if (start >= 0 && start < whole && length > 0)
        append(e, string, (size_t)start, (size_t)MIN(start + length, whole));
}

static void append_digits(struct evaluator *e, term_t integer)
{
    mpz_t view;
    term_number(e->store, integer, view);
    if (mpz_sgn(view) < 0 || !evaluator_spend(e, mpz_sizeinbase(view, 2)))
        return;
    g_autofree char *digits = mpz_get_str(g_malloc(mpz_sizeinbase(view, 10) + 2), 10, view);
    for (const char *digit = digits; *digit; digit++)
        term_push(&e->characters, (uint32_t)*digit);
}

static term_t build(struct evaluator *e, struct operation o)
{
    e->characters.count = 0;
    switch (o.op) {
    case OP_STR_CONCAT:
        for (uint32_t i = 0; i < o.count; i++)
            append_whole(e, o.values[i]);
        break;
    case OP_STR_AT:
    case OP_STR_SUBSTR:
        append_substring(e, o.values[0], clamped(e, o.values[1]),
                         o.op == OP_STR_AT ? 1 : clamped(e, o.values[2]));
        break;
    case OP_STR_FROM_CODE:
        if ((unsigned long)clamped(e, o.values[0]) <= STRING_MAX_CHARACTER)
            term_push(&e->characters, (uint32_t)clamped(e, o.values[0]));
        break;
    case OP_STR_FROM_INT:
        append_digits(e, o.values[0]);
        break;
    case OP_STR_POWER:
        for (long times = clamped(e, o.values[1]); times > 0 && e->work >= 0; times--)
            append_whole(e, o.values[0]);
        break;
    default:
        replace(e, o);
        break;
    }
    return finish(e);
}

static bool is_digit(uint32_t character)
{
    return character >= '0' && character <= '9';
}

static term_t number_of_digits(struct evaluator *e, term_t string)
{
    size_t length = length_of(e, string);
    g_autofree char *digits = g_malloc0(length + 1);
    for (size_t i = 0; i < length; i++) {
        uint32_t character = term_characters(e->store, string)[i];
        digits[i] = (char)(is_digit(character) ? character : '?');
    }
    if (!evaluator_spend(e, length * g_bit_storage(length)))
        return TERM_NONE;
    if (mpz_set_str(e->z[0], digits, 10) < 0)
        mpz_set_si(e->z[0], -1);
    return term_make_number(e->store, SORT_INT, e->z[0]);
}

static int order_of(struct evaluator *e, term_t one, term_t other)
{
    const uint32_t *a = term_characters(e->store, one), *b = term_characters(e->store, other);
    size_t shorter = MIN(length_of(e, one), length_of(e, other));
    evaluator_spend(e, shorter / 8);
    for (size_t i = 0; i < shorter; i++)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return (length_of(e, one) > shorter) - (length_of(e, other) > shorter);
}

static bool matches(struct evaluator *e, term_t string, term_t regex)
{
    for (size_t i = 0; regex && i < length_of(e, string); i++)
        regex = regex_derive(e, regex, term_characters(e->store, string)[i]);
    return regex_is_nullable(e, regex);
}

static term_t inspect(struct evaluator *e, struct operation o)
{
    term_t string = o.values[0];
    bool is_single = length_of(e, string) == 1;
    switch (o.op) {
    case OP_STR_LEN:
        return term_make_small(e->store, SORT_INT, (long)length_of(e, string));
    case OP_STR_LESS:
    case OP_STR_AT_MOST:
        return term_bool(order_holds(o.op - OP_STR_LESS, order_of(e, string, o.values[1])));
    case OP_STR_PREFIXOF:
        return term_bool(occurs_at(e, o.values[1], 0, string));
    case OP_STR_SUFFIXOF:
        return term_bool(
            occurs_at(e, o.values[1], length_of(e, o.values[1]) - length_of(e, string), string));
    case OP_STR_CONTAINS:
        return term_bool(find_string(e, string, 0, o.values[1]).start != NOWHERE);
    case OP_STR_INDEXOF: {
        size_t at = find_string(e, string, (size_t)clamped(e, o.values[2]), o.values[1]).start;
        return term_make_small(e->store, SORT_INT, at == NOWHERE ? -1 : (long)at);
    }
    case OP_STR_IS_DIGIT:
        return term_bool(is_single && is_digit(*term_characters(e->store, string)));
    case OP_STR_TO_CODE:
        return term_make_small(e->store, SORT_INT,
                               is_single ? (long)*term_characters(e->store, string) : -1);
    case OP_STR_TO_INT:
        return number_of_digits(e, string);
    default:
        return term_bool(matches(e, string, o.values[1]));
    }
}

/* A search that runs out of work finds nothing, and its result must not count. */
term_t evaluate_string(struct evaluator *e, struct operation o)
{
    term_t result = o.sort == SORT_STRING ? build(e, o) : inspect(e, o);
    return e->work < 0 ? TERM_NONE : result;
}
