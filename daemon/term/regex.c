/* A value uses few operators:
 *
 *     re.none
 *     str.to_re          over a string, from the position in its first index
 *     re.range           with its bounds as indices
 *     re.++              over two
 *     re.union, re.inter over two or more, sorted, and none of the same operator
 *     re.comp
 *     re.loop            whose upper bound may be UNBOUNDED */
#include "term/regex.h"

#define UNBOUNDED UINT32_MAX

static term_t make(struct evaluator *e, struct term shape, const term_t *operands, bool nullable)
{
    shape.sort = SORT_REGEX;
    evaluator_reserve(e, sizeof shape + shape.count * sizeof *operands);
    term_t regex = term_make(e->store, shape, operands);
    e->store->terms[regex].nullable = nullable;
    return regex;
}

static term_t nothing(struct evaluator *e)
{
    return make(e, (struct term){.op = OP_RE_NONE}, NULL, false);
}

static term_t suffix(struct evaluator *e, term_t string, uint32_t from)
{
    bool is_empty = !string || from == term_length(e->store, string);
    string = is_empty ? term_make_string(e->store, NULL, 0) : string;
    return make(e, (struct term){.op = OP_RE_STRING, .index[0] = is_empty ? 0 : from, .count = 1},
                &string, is_empty);
}

static term_t empty_string(struct evaluator *e)
{
    return suffix(e, TERM_NONE, 0);
}

static bool is_nothing(const struct evaluator *e, term_t regex)
{
    return term_op(e->store, regex) == OP_RE_NONE;
}

static bool is_everything(const struct evaluator *e, term_t regex)
{
    return term_op(e->store, regex) == OP_RE_COMP &&
           is_nothing(e, term_operand(e->store, regex, 0));
}

static bool is_empty_string(const struct evaluator *e, term_t regex)
{
    return term_op(e->store, regex) == OP_RE_STRING && regex_is_nullable(e, regex);
}

static term_t range(struct evaluator *e, uint32_t low, uint32_t high)
{
    return low > high
               ? nothing(e)
               : make(e, (struct term){.op = OP_RE_RANGE, .index = {low, high}}, NULL, false);
}

static term_t complement(struct evaluator *e, term_t regex)
{
    if (term_op(e->store, regex) == OP_RE_COMP)
        return term_operand(e->store, regex, 0);
    return make(e, (struct term){.op = OP_RE_COMP, .count = 1}, &regex,
                !regex_is_nullable(e, regex));
}

static term_t concatenation(struct evaluator *e, term_t first, term_t second)
{
    if (is_nothing(e, first) || is_empty_string(e, second))
        return first;
    if (is_nothing(e, second) || is_empty_string(e, first))
        return second;
    return make(e, (struct term){.op = OP_RE_CONCAT, .count = 2}, (term_t[]){first, second},
                regex_is_nullable(e, first) && regex_is_nullable(e, second));
}

static term_t loop(struct evaluator *e, term_t regex, uint32_t least, uint32_t most)
{
    if (least > most)
        return nothing(e);
    if (!most)
        return empty_string(e);
    least = regex_is_nullable(e, regex) ? 0 : least;
    return make(e, (struct term){.op = OP_RE_LOOP, .index = {least, most}, .count = 1}, &regex,
                !least);
}

static void sort_uniquely(struct term_stack *stack)
{
    uint32_t kept = 0;
    if (stack->count)
        qsort(stack->items, stack->count, sizeof *stack->items, term_stack_compare);
    for (uint32_t i = 0; i < stack->count; i++)
        if (!kept || stack->items[kept - 1] != stack->items[i])
            stack->items[kept++] = stack->items[i];
    stack->count = kept;
}

/* A union or an intersection. */
static term_t junction(struct evaluator *e, enum term_op op, const term_t *parts, uint32_t count)
{
    bool is_union = op == OP_RE_UNION, nullable = !is_union;
    g_auto(term_stack_t) flat = {0};
    for (uint32_t i = 0; i < count; i++) {
        if ((is_union ? is_everything : is_nothing)(e, parts[i]))
            return parts[i];
        if (regex_is_nullable(e, parts[i]) == is_union)
            nullable = is_union;
        bool nested = term_op(e->store, parts[i]) == op;
        if (nested && !evaluator_spend(e, term_at(e->store, parts[i])->count))
            return parts[i];
        for (uint32_t k = 0; nested && k < term_at(e->store, parts[i])->count; k++)
            term_push(&flat, term_operand(e->store, parts[i], k));
        if (!nested && !(is_union ? is_nothing : is_everything)(e, parts[i]))
            term_push(&flat, parts[i]);
    }
    sort_uniquely(&flat);
    if (flat.count <= 1)
        return flat.count ? flat.items[0] : is_union ? nothing(e) : complement(e, nothing(e));
    return make(e, (struct term){.op = (uint16_t)op, .count = flat.count}, flat.items, nullable);
}

static term_t difference(struct evaluator *e, term_t whole, term_t part)
{
    return junction(e, OP_RE_INTER, (term_t[]){whole, complement(e, part)}, 2);
}

static term_t normal_form(struct evaluator *e, struct operation o)
{
    const struct term_store *store = e->store;
    term_t result = o.count ? o.values[o.count - 1] : TERM_NONE;
    switch (o.op) {
    case OP_RE_STRING:
        return suffix(e, result, 0);
    case OP_RE_NONE:
        return nothing(e);
    case OP_RE_ALL:
        return complement(e, nothing(e));
    case OP_RE_ALLCHAR:
        return range(e, 0, STRING_MAX_CHARACTER);
    case OP_RE_RANGE:
        if (term_length(store, o.values[0]) != 1 || term_length(store, o.values[1]) != 1)
            return nothing(e);
        return range(e, *term_characters(store, o.values[0]), *term_characters(store, o.values[1]));
    case OP_RE_CONCAT:
        for (uint32_t i = o.count - 1; i-- > 0;)
            result = concatenation(e, o.values[i], result);
        return result;
    case OP_RE_UNION:
    case OP_RE_INTER:
        return junction(e, o.op, o.values, o.count);
    case OP_RE_DIFF:
        return difference(e, o.values[0], junction(e, OP_RE_UNION, o.values + 1, o.count - 1));
    case OP_RE_COMP:
        return complement(e, result);
    case OP_RE_STAR:
    case OP_RE_PLUS:
        return loop(e, result, o.op == OP_RE_PLUS, UNBOUNDED);
    case OP_RE_OPT:
        return loop(e, result, 0, 1);
    default:
        return loop(e, result, o.index[0], o.index[o.op == OP_RE_LOOP]);
    }
}

/* Once the work has run out, the functions above may give any expression. */
term_t evaluate_regex(struct evaluator *e, struct operation o)
{
    term_t regex = normal_form(e, o);
    return e->work < 0 ? TERM_NONE : regex;
}

static void *key_of(term_t regex, uint32_t character)
{
    enum { CHARACTER_BITS = 18 };
    return GSIZE_TO_POINTER((gsize)regex << CHARACTER_BITS | character);
}

static term_t known_derivative(const struct evaluator *e, term_t regex, uint32_t character)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(e->derivatives, key_of(regex, character)));
}

/* How many of its first operands the expression's derivative needs that of. */
static uint32_t needed_operands(const struct evaluator *e, term_t regex)
{
    const struct term *node = term_at(e->store, regex);
    if (node->op == OP_RE_CONCAT && !regex_is_nullable(e, term_operand(e->store, regex, 0)))
        return 1;
    return node->op == OP_RE_STRING ? 0 : node->count;
}

/* `parts` are the derivatives of those operands. */
static term_t derive_node(struct evaluator *e, term_t regex, uint32_t character,
                          struct term_stack *parts)
{
    struct term node = *term_at(e->store, regex);
    term_t first = node.count ? term_operand(e->store, regex, 0) : TERM_NONE;
    switch (node.op) {
    case OP_RE_STRING:
        return !node.nullable && term_characters(e->store, first)[node.index[0]] == character
                   ? suffix(e, first, node.index[0] + 1)
                   : nothing(e);
    case OP_RE_RANGE:
        return node.index[0] <= character && character <= node.index[1] ? empty_string(e)
                                                                        : nothing(e);
    case OP_RE_CONCAT:
        parts->items[0] = concatenation(e, parts->items[0], term_operand(e->store, regex, 1));
        return junction(e, OP_RE_UNION, parts->items, parts->count);
    case OP_RE_UNION:
    case OP_RE_INTER:
        return junction(e, (enum term_op)node.op, parts->items, parts->count);
    case OP_RE_COMP:
        return complement(e, parts->items[0]);
    case OP_RE_LOOP:
        return concatenation(e, parts->items[0],
                             loop(e, first, node.index[0] - (node.index[0] > 0),
                                  node.index[1] - (node.index[1] != UNBOUNDED)));
    default:
        return regex;
    }
}

term_t regex_derive(struct evaluator *e, term_t regex, uint32_t character)
{
    enum { STEPS = 40 }; /* that a new derivative is worth, also for its memory */
    term_t known = known_derivative(e, regex, character);
    if (known)
        return evaluator_spend(e, 1) ? known : TERM_NONE;
    g_auto(term_stack_t) waiting = {0};
    g_auto(term_stack_t) parts = {0};
    term_push(&parts, TERM_NONE);
    term_push(&waiting, regex);
    while (waiting.count) {
        uint32_t height = waiting.count;
        term_t top = waiting.items[height - 1];
        parts.count = 0;
        for (uint32_t i = 0; i < needed_operands(e, top); i++) {
            term_t operand = term_operand(e->store, top, i);
            term_push(&parts, known_derivative(e, operand, character));
            if (!parts.items[i])
                term_push(&waiting, operand);
        }
        if (waiting.count > height)
            continue;
        known = derive_node(e, top, character, &parts);
        if (!evaluator_spend(e, STEPS + parts.count))
            return TERM_NONE;
        g_hash_table_insert(e->derivatives, key_of(top, character), GUINT_TO_POINTER(known));
        waiting.count--;
    }
    return known;
}

/* One character from each stretch of the alphabet within which the expression tells none apart. */
static void find_stretches(struct evaluator *e, term_t regex, struct term_stack *starts)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_auto(term_stack_t) waiting = {0};
    term_push(starts, 0);
    for (term_push(&waiting, regex); waiting.count && evaluator_spend(e, 1);) {
        term_t top = waiting.items[--waiting.count];
        struct term node = *term_at(e->store, top);
        if (!g_hash_table_add(seen, GUINT_TO_POINTER(top)))
            continue;
        if (node.op == OP_RE_STRING && !node.nullable)
            node.index[0] = node.index[1] =
                term_characters(e->store, term_operand(e->store, top, 0))[node.index[0]];
        if (node.op == OP_RE_STRING || node.op == OP_RE_RANGE) {
            term_push(starts, node.index[0]);
            term_push(starts, MIN(node.index[1] + 1, STRING_MAX_CHARACTER));
        }
        for (uint32_t i = 0; i < needed_operands(e, top); i++)
            term_push(&waiting, term_operand(e->store, top, i));
    }
    sort_uniquely(starts);
}

/* Looks for a string that only one of them matches. That can take exponential time. */
term_t regex_equal(struct evaluator *e, term_t one, term_t other)
{
    enum { MAX_STATES = 5000 };
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_auto(term_stack_t) pairs = {0};
    g_auto(term_stack_t) starts = {0};
    term_push(&pairs, term_make_list(e->store, (term_t[]){one, other}, 2));
    for (uint32_t next = 0; next < pairs.count; next++) {
        one = term_operand(e->store, pairs.items[next], 0);
        other = term_operand(e->store, pairs.items[next], 1);
        if (regex_is_nullable(e, one) != regex_is_nullable(e, other))
            return TERM_FALSE;
        starts.count = 0;
        find_stretches(e, pairs.items[next], &starts);
        for (uint32_t i = 0; i < starts.count; i++) {
            term_t after[] = {regex_derive(e, one, starts.items[i]),
                              regex_derive(e, other, starts.items[i])};
            if (!after[0] || !after[1] || pairs.count > MAX_STATES)
                return TERM_NONE;
            term_t pair = term_make_list(e->store, after, 2);
            if (after[0] != after[1] && g_hash_table_add(seen, GUINT_TO_POINTER(pair)))
                term_push(&pairs, pair);
        }
    }
    return TERM_TRUE;
}
