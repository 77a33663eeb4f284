#include "cache/embedding.h"

/* Of comparisons of two assertions. */
enum { TRIES_PER_ASSERTION = 200, FREE_TRIES = 10000 };

/* When an assertion is matched with one of the candidates that fit the renaming so far. */
enum boldness {
    IF_ALONE,
    IF_ALONE_IN_ROLE, /* its symbols play the same roles, and no other's do */
    ANYWAY,           /* such ties are nearly always between interchangeable symbols */
};

struct search {
    struct indexed_outline part;
    const struct indexed_outline *whole;
    uint32_t *renaming;        /* by the part's symbol: the whole's, or 0 */
    bool *is_image, *is_taken; /* by the whole's symbol, and by its assertion */
    uint32_t *matches;         /* by the part's assertion: the whole's, from 1 */
    struct term_stack woken;   /* assertions of the part that have a newly renamed symbol */
    int64_t tries_left;        /* negative after a failure */
};

/* Item i is `assertions[i]`, or else i, and belongs to `groups[i]`. */
static void group(struct groups *result, const struct term_stack *groups, uint32_t group_count,
                  const uint32_t *assertions)
{
    result->starts = g_new0(uint32_t, group_count + 2);
    result->members = g_new(uint32_t, groups->count + 1);
    for (uint32_t i = 0; i < groups->count; i++)
        result->starts[groups->items[i] + 2]++;
    for (uint32_t g = 2; g < group_count + 2; g++)
        result->starts[g] += result->starts[g - 1];
    for (uint32_t i = 0; i < groups->count; i++)
        result->members[result->starts[groups->items[i] + 1]++] = assertions ? assertions[i] : i;
}

static uint32_t number_of_shape(const struct indexed_outline *indexed, uint32_t shape)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(indexed->by_shape, GUINT_TO_POINTER(shape)));
}

void indexed_outline_init(struct indexed_outline *indexed, const struct outline *outline)
{
    *indexed = (struct indexed_outline){outline, .by_shape = g_hash_table_new(NULL, NULL)};
    g_auto(term_stack_t) numbers = {0};
    g_auto(term_stack_t) owners = {0};
    for (uint32_t i = 0; i < outline->shapes.count; i++) {
        uint32_t number = number_of_shape(indexed, outline->shapes.items[i]);
        if (!number) {
            number = g_hash_table_size(indexed->by_shape) + 1;
            g_hash_table_insert(indexed->by_shape, GUINT_TO_POINTER(outline->shapes.items[i]),
                                GUINT_TO_POINTER(number));
        }
        term_push(&numbers, number);
        while (owners.count < outline->ends.items[i])
            term_push(&owners, i);
    }
    group(&indexed->of_shape, &numbers, g_hash_table_size(indexed->by_shape) + 1, NULL);
    group(&indexed->of_symbol, &outline->symbols, outline->roles.count, owners.items);
}

void indexed_outline_done(struct indexed_outline *indexed)
{
    g_hash_table_unref(indexed->by_shape);
    g_free(indexed->of_shape.starts);
    g_free(indexed->of_shape.members);
    g_free(indexed->of_symbol.starts);
    g_free(indexed->of_symbol.members);
}

static struct term_stack members_of(const struct groups *groups, uint32_t number)
{
    return (struct term_stack){groups->members + groups->starts[number],
                               .count = groups->starts[number + 1] - groups->starts[number]};
}

static struct term_stack symbols_of(const struct outline *outline, uint32_t assertion)
{
    uint32_t start = outline_start(outline, assertion), end = outline->ends.items[assertion];
    if (start == end)
        return (struct term_stack){0};
    return (struct term_stack){outline->symbols.items + start, .count = end - start};
}

/* The shortest list that has all that could match. */
static struct term_stack candidates_for(const struct search *s, uint32_t assertion)
{
    uint32_t shape = number_of_shape(s->whole, s->part.outline->shapes.items[assertion]);
    struct term_stack best = members_of(&s->whole->of_shape, shape);
    struct term_stack symbols = symbols_of(s->part.outline, assertion);
    for (uint32_t i = 0; i < symbols.count; i++) {
        uint32_t image = s->renaming[symbols.items[i]];
        if (image && members_of(&s->whole->of_symbol, image).count < best.count)
            best = members_of(&s->whole->of_symbol, image);
    }
    return best;
}

/* How many symbols would get a different role, or -1 if the candidate does not fit. */
static int64_t distance(const struct search *s, uint32_t assertion, uint32_t candidate)
{
    const struct outline *part = s->part.outline, *whole = s->whole->outline;
    struct term_stack own = symbols_of(part, assertion), other = symbols_of(whole, candidate);
    if (s->is_taken[candidate] || own.count != other.count ||
        part->shapes.items[assertion] != whole->shapes.items[candidate])
        return -1;
    int64_t changed = 0;
    for (uint32_t i = 0; i < own.count; i++) {
        uint32_t image = s->renaming[own.items[i]];
        if (image ? image != other.items[i] : s->is_image[other.items[i]])
            return -1;
        changed += !image && part->roles.items[own.items[i]] != whole->roles.items[other.items[i]];
    }
    return changed;
}

static void match(struct search *s, uint32_t assertion, uint32_t candidate)
{
    struct term_stack own = symbols_of(s->part.outline, assertion);
    struct term_stack other = symbols_of(s->whole->outline, candidate);
    s->matches[assertion] = candidate + 1;
    s->is_taken[candidate] = true;
    for (uint32_t i = 0; i < own.count && i < other.count; i++) {
        if (s->renaming[own.items[i]])
            continue;
        s->renaming[own.items[i]] = other.items[i];
        s->is_image[other.items[i]] = true;
        struct term_stack users = members_of(&s->part.of_symbol, own.items[i]);
        for (uint32_t u = 0; u < users.count; u++)
            term_push(&s->woken, users.items[u]);
    }
}

static void try_matching(struct search *s, uint32_t assertion, enum boldness boldness)
{
    if (s->matches[assertion] || s->tries_left < 0)
        return;
    struct term_stack candidates = candidates_for(s, assertion);
    uint32_t best = 0, fitting = 0, in_role = 0;
    int64_t least = INT64_MAX;
    for (uint32_t i = 0; i < candidates.count; i++, s->tries_left--) {
        int64_t changed = distance(s, assertion, candidates.items[i]);
        if (changed < 0)
            continue;
        best = changed < least ? candidates.items[i] : best;
        least = MIN(least, changed);
        fitting++;
        in_role += !changed;
        if (boldness == IF_ALONE ? fitting > 1 : in_role > (boldness == IF_ALONE_IN_ROLE))
            break;
    }
    if (!fitting)
        s->tries_left = -1;
    else if (boldness == ANYWAY || (boldness == IF_ALONE ? fitting : in_role) == 1)
        match(s, assertion, best);
}

/* Each match may leave others with only one candidate. */
static void sweep(struct search *s, enum boldness boldness)
{
    for (uint32_t assertion = 0; assertion < s->part.outline->shapes.count; assertion++) {
        try_matching(s, assertion, boldness);
        while (s->woken.count)
            try_matching(s, s->woken.items[--s->woken.count], IF_ALONE);
    }
}

bool embedding_find(const struct outline *part, const struct indexed_outline *whole,
                    struct term_stack *found)
{
    uint32_t count = part->shapes.count;
    for (uint32_t i = 0; i < count; i++)
        if (!number_of_shape(whole, part->shapes.items[i]))
            return false;
    g_autofree uint32_t *renaming = g_new0(uint32_t, part->roles.count);
    g_autofree bool *is_image = g_new0(bool, whole->outline->roles.count);
    g_autofree bool *is_taken = g_new0(bool, whole->outline->shapes.count);
    g_autofree uint32_t *matches = g_new0(uint32_t, count);
    struct search s = {.whole = whole,
                       renaming,
                       is_image,
                       is_taken,
                       matches,
                       .tries_left = FREE_TRIES +
                                     (int64_t)TRIES_PER_ASSERTION * whole->outline->shapes.count};
    indexed_outline_init(&s.part, part);
    for (enum boldness boldness = IF_ALONE; boldness <= ANYWAY; boldness++)
        sweep(&s, boldness);
    indexed_outline_done(&s.part);
    term_stack_done(&s.woken);
    found->count = 0;
    for (uint32_t i = 0; i < count && matches[i]; i++)
        term_push(found, matches[i] - 1);
    return found->count == count;
}
