/* Compares values. Literals are equal only if they are the same node, but an array or a regular
 * expression can be written in many ways. */
#include "term/regex.h"
#include "term/sort.h"
#include "term/theories.h"

enum { MAX_DEPTH = 200, MANY = 1 << 30 };

/* Fills `entries` with the array's latest stores, by index. Returns what they are stored over, or
 * none if an index is not a literal. */
static term_t collect(struct evaluator *e, term_t array, GHashTable *entries)
{
    enum { STEPS = 4 };
    for (; term_op(e->store, array) == OP_STORE; array = term_operand(e->store, array, 0)) {
        term_t index = term_operand(e->store, array, 1);
        if (!term_at(e->store, index)->is_literal || !evaluator_spend(e, STEPS))
            return TERM_NONE;
        if (!g_hash_table_contains(entries, GUINT_TO_POINTER(index)))
            g_hash_table_insert(entries, GUINT_TO_POINTER(index),
                                GUINT_TO_POINTER(term_operand(e->store, array, 2)));
    }
    return array;
}

static uint64_t count_elements(struct evaluator *e, term_t sort)
{
    uint64_t count = 0;
    evaluator_spend(e, e->model->elements.count);
    for (uint32_t i = 0; i < e->model->elements.count; i++)
        count += term_sort(e->store, e->model->elements.items[i]) == sort;
    return MAX(count, 1);
}

static uint64_t count_enumeration(const struct term_store *store, term_t sort)
{
    const struct term_symbol *datatype = term_symbol(store, term_at(store, sort)->index[0]);
    for (uint32_t i = 0; i < datatype->constructors; i++)
        if (term_symbol(store, datatype->constructor + i)->arity)
            return 0;
    return datatype->constructors;
}

/* How many values the sort has, up to MANY; 0 if that is not known. */
static uint64_t count_values(struct evaluator *e, term_t sort)
{
    const struct term *node = term_at(e->store, sort);
    uint32_t bits = node->index[0] + node->index[1];
    switch (node->op) {
    case OP_SORT_BOOL:
        return 2;
    case OP_SORT_ROUNDING:
        return OP_RTZ - OP_RNE + 1;
    case OP_SORT_INT:
    case OP_SORT_REAL:
    case OP_SORT_STRING:
        return MANY;
    case OP_SORT_BITS:
        return bits >= 30 ? MANY : 1U << bits;
    case OP_SORT_FLOAT: /* all patterns of NaN are one value */
        return bits >= 30 ? MANY : (1U << bits) - (1U << node->index[1]) + 3;
    case OP_SORT_DATATYPE:
        return count_enumeration(e->store, sort);
    case OP_SORT_DECLARED: /* a model need not mention all its elements */
        return evaluator_guess(e, TERM_TRUE) ? count_elements(e, sort) : 0;
    default:
        return 0;
    }
}

/* A conjunction in three values. */
static term_t both(term_t one, term_t other)
{
    return one == TERM_FALSE || other == TERM_FALSE ? TERM_FALSE
           : one && other                           ? TERM_TRUE
                                                    : TERM_NONE;
}

/* NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds these. */
static term_t equal(struct evaluator *e, term_t one, term_t other, unsigned depth);

/* Whether the other array agrees with these entries. Counts those that it has no store for. */
static term_t agrees(struct evaluator *e, GHashTable *entries, GHashTable *others,
                     term_t other_default, unsigned depth, uint64_t *unmatched)
{
    term_t result = TERM_TRUE;
    GHashTableIter each;
    void *index, *value;
    g_hash_table_iter_init(&each, entries);
    while (result != TERM_FALSE && g_hash_table_iter_next(&each, &index, &value)) {
        term_t stored = GPOINTER_TO_UINT(g_hash_table_lookup(others, index));
        *unmatched += !stored;
        result =
            both(result, equal(e, GPOINTER_TO_UINT(value), stored ? stored : other_default, depth));
    }
    return result;
}

static term_t arrays_equal(struct evaluator *e, term_t one, term_t other, unsigned depth)
{
    g_autoptr(GHashTable) first = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) second = g_hash_table_new(NULL, NULL);
    term_t bases[] = {collect(e, one, first), collect(e, other, second)}, defaults[2];
    for (size_t i = 0; i < 2; i++) {
        if (term_op(e->store, bases[i]) != OP_CONST_ARRAY)
            return TERM_NONE;
        defaults[i] = term_operand(e->store, bases[i], 0);
    }
    uint64_t indices = g_hash_table_size(second), ignored = 0;
    term_t result = agrees(e, first, second, defaults[1], depth, &indices);
    result = both(result, agrees(e, second, first, defaults[0], depth, &ignored));
    term_t elsewhere = equal(e, defaults[0], defaults[1], depth);
    if (result == TERM_FALSE || elsewhere == TERM_TRUE)
        return result;
    uint64_t all = count_values(e, term_operand(e->store, term_sort(e->store, one), 0));
    return !indices         ? elsewhere
           : !all           ? TERM_NONE
           : indices >= all ? result
                            : both(result, elsewhere);
}

static term_t equal(struct evaluator *e, term_t one, term_t other, unsigned depth)
{
    struct term a = *term_at(e->store, one), b = *term_at(e->store, other);
    if (one == other || a.is_literal || b.is_literal)
        return term_bool(one == other);
    if (depth == MAX_DEPTH || !evaluator_spend(e, 1 + a.count))
        return TERM_NONE;
    if (a.sort == SORT_REGEX)
        return regex_equal(e, one, other);
    if (a.op != OP_CONSTRUCT)
        return arrays_equal(e, one, other, depth + 1);
    term_t result = term_bool(a.index[0] == b.index[0]);
    for (uint32_t i = 0; result != TERM_FALSE && i < a.count; i++)
        result = both(result, equal(e, term_operand(e->store, one, i),
                                    term_operand(e->store, other, i), depth + 1));
    return result;
}
/* NOLINTEND(misc-no-recursion) */

term_t values_equal(struct evaluator *e, term_t one, term_t other)
{
    return equal(e, one, other, 0);
}

term_t values_distinct(struct evaluator *e, const term_t *values, uint32_t count)
{
    enum { FEW = 8 };
    g_autoptr(GHashTable) literals = count > FEW ? g_hash_table_new(NULL, NULL) : NULL;
    term_t result = TERM_TRUE;
    for (uint32_t i = 0; i < count; i++) {
        if (literals && term_at(e->store, values[i])->is_literal) {
            if (!g_hash_table_add(literals, GUINT_TO_POINTER(values[i])))
                return TERM_FALSE;
            continue;
        }
        if (!evaluator_spend(e, i))
            return TERM_NONE;
        for (uint32_t k = 0; k < i; k++) {
            term_t same = values_equal(e, values[k], values[i]);
            if (same == TERM_TRUE)
                return TERM_FALSE;
            result = same ? result : TERM_NONE;
        }
    }
    return result;
}

term_t array_tidied(struct evaluator *e, term_t array)
{
    g_autoptr(GHashTable) entries = g_hash_table_new(NULL, NULL);
    term_t result = collect(e, array, entries);
    if (term_op(e->store, result) != OP_CONST_ARRAY)
        return array;
    g_auto(term_stack_t) kept = {0};
    for (term_t at = array; at != result; at = term_operand(e->store, at, 0))
        if (g_hash_table_remove(entries, GUINT_TO_POINTER(term_operand(e->store, at, 1))) &&
            term_operand(e->store, at, 2) != term_operand(e->store, result, 0))
            term_push(&kept, at);
    while (kept.count) {
        term_t at = kept.items[--kept.count];
        result = term_make(
            e->store, (struct term){.op = OP_STORE, .sort = term_sort(e->store, at), .count = 3},
            (term_t[]){result, term_operand(e->store, at, 1), term_operand(e->store, at, 2)});
    }
    return result;
}
