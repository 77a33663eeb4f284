#include "round_trip.h"

#include "smt/terms/statements.h"

struct comparison {
    const struct term_store *one, *other;
    term_t *partners; /* of each node of the first */
    struct term_stack waiting;
};

static void expect(struct comparison *c, term_t one, term_t other)
{
    term_push(&c->waiting, one);
    term_push(&c->waiting, other);
}

static bool have_same_data(const struct comparison *c, term_t one, term_t other)
{
    const struct term *a = term_at(c->one, one), *b = term_at(c->other, other);
    size_t unit = a->op == OP_TEXT ? 1 : a->op == OP_STRING ? sizeof(uint32_t) : sizeof(mp_limb_t);
    return a->index[1] == b->index[1] && memcmp(term_text(c->one, one), term_text(c->other, other),
                                                unit * (size_t)abs((int32_t)a->index[1])) == 0;
}

/* A variable may have another name. */
static bool are_alike(struct comparison *c, term_t one, term_t other)
{
    const struct term *a = term_at(c->one, one), *b = term_at(c->other, other);
    if (a->op != b->op || a->count != b->count)
        return false;
    expect(c, a->sort, b->sort);
    for (uint32_t i = 0; i < a->count; i++)
        expect(c, term_operand(c->one, one, i), term_operand(c->other, other, i));
    if (a->op == OP_TEXT || a->op == OP_STRING || a->op == OP_NUMBER)
        return have_same_data(c, one, other);
    if (a->op == OP_OPAQUE || a->op == OP_SORT_OPAQUE)
        expect(c, a->index[0], b->index[0]);
    else if (a->op == OP_SORT_DECLARED || a->op == OP_SORT_DATATYPE ||
             (a->op >= OP_APPLY && a->op <= OP_AS_ARRAY))
        expect(c, term_symbol(c->one, a->index[0])->name, term_symbol(c->other, b->index[0])->name);
    else if (a->op != OP_VARIABLE)
        return a->index[0] == b->index[0] && a->index[1] == b->index[1];
    return true;
}

static void expect_statement(struct comparison *c, const struct statement *a,
                             const struct statement *b)
{
    expect(c, a->term, b->term);
    for (uint32_t i = 0; i < a->symbols; i++) {
        const struct term_symbol *x = term_symbol(c->one, a->symbol + i);
        const struct term_symbol *y = term_symbol(c->other, b->symbol + i);
        expect(c, x->name, y->name);
        expect(c, x->sort, y->sort);
        expect(c, x->body, y->body);
        if (x->arity || y->arity)
            expect(c, x->domain, y->domain);
    }
}

static bool are_same(const struct statements *one, const struct statements *other)
{
    g_autofree term_t *partners = g_new0(term_t, one->reader.store.count);
    struct comparison c = {&one->reader.store, &other->reader.store, .partners = partners};
    bool same = one->all->len == other->all->len;
    for (size_t i = 0; same && i < one->all->len; i++) {
        const struct statement *a = statements_at(one, i), *b = statements_at(other, i);
        same = a->kind == b->kind && a->symbols == b->symbols;
        if (same)
            expect_statement(&c, a, b);
    }
    while (same && c.waiting.count) {
        term_t b = c.waiting.items[--c.waiting.count], a = c.waiting.items[--c.waiting.count];
        if (!a || partners[a]) {
            same = partners[a] == b;
        } else {
            partners[a] = b;
            same = are_alike(&c, a, b);
        }
    }
    term_stack_done(&c.waiting);
    return same;
}

bool survives_round_trip(const char *text, size_t length)
{
    g_autoptr(GString) given = g_string_new_len(text, (gssize)length), printed = g_string_new(NULL);
    struct statements first, second;
    statements_init(&first);
    statements_init(&second);
    statements_read(&first, given->str, (uint32_t)given->len, 1);
    bool is_whole = statements_print(&first, 100 * length + 1000000, printed);
    statements_read(&second, printed->str, (uint32_t)printed->len, 1);
    bool survives = is_whole && are_same(&first, &second);
    statements_done(&first);
    statements_done(&second);
    return survives;
}
