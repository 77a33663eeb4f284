#include "term/store.h"

enum { FIRST_SLOTS = 256, SLOTS_PER_TERM = 2, FIRST_DATA = 64 };

static inline uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/* The slot that holds `term`; for none, the one that a new term would get. */
static uint64_t *find_slot(const struct term_store *store, uint32_t hash, term_t term)
{
    uint32_t mask = store->slot_count - 1, at = hash & mask;
    while ((term_t)store->slots[at] != term)
        at = (at + 1) & mask;
    return &store->slots[at];
}

/* Terms are placed in order, so that the last can be taken out by just freeing its slot. */
static void resize(struct term_store *store, uint32_t slot_count)
{
    g_free(store->slots);
    store->slots = g_new0(uint64_t, slot_count);
    store->slot_count = slot_count;
    store->terms = g_renew(struct term, store->terms, slot_count / SLOTS_PER_TERM);
    for (term_t term = 1; term < store->count; term++) {
        uint32_t hash = store->terms[term].hash;
        *find_slot(store, hash, TERM_NONE) = (uint64_t)hash << 32 | term;
    }
}

static inline term_t add(struct term_store *store, struct term node, uint64_t *slot)
{
    enum { SMALL_TABLE = 1 << 20 };
    term_t term = store->count++;
    store->terms[term] = node;
    *slot = (uint64_t)node.hash << 32 | term;
    if (G_UNLIKELY(store->count == store->slot_count / SLOTS_PER_TERM))
        resize(store, store->slot_count * (store->slot_count < SMALL_TABLE ? 4 : 2));
    return term;
}

void term_store_init(struct term_store *store)
{
    *store = (struct term_store){.count = 1,
                                 .data = g_new(mp_limb_t, FIRST_DATA),
                                 .data_room = FIRST_DATA,
                                 .seed = (uint64_t)g_random_int() << 32 | g_random_int(),
                                 .symbols = g_array_new(FALSE, TRUE, sizeof(struct term_symbol))};
    resize(store, FIRST_SLOTS);
    store->terms[TERM_NONE] = (struct term){0};
    term_push(&store->operands, TERM_NONE);
    g_array_set_size(store->symbols, 1);
    for (unsigned op = OP_SORT_BOOL; op <= OP_SORT_ROUNDING; op++)
        term_make(store, (struct term){.op = (uint16_t)op}, NULL);
    term_make(store, (struct term){.op = OP_TRUE, .sort = SORT_BOOL}, NULL);
    term_make(store, (struct term){.op = OP_FALSE, .sort = SORT_BOOL}, NULL);
}

void term_store_done(struct term_store *store)
{
    g_free(store->terms);
    term_stack_done(&store->operands);
    g_free(store->data);
    g_free(store->slots);
    g_array_unref(store->symbols);
}

size_t term_store_bytes(const struct term_store *store)
{
    return store->count * (sizeof(struct term) + SLOTS_PER_TERM * sizeof *store->slots) +
           store->operands.count * sizeof(term_t) + store->data_count * sizeof(mp_limb_t);
}

struct term_mark term_store_mark(const struct term_store *store)
{
    return (struct term_mark){store->count, store->operands.count, store->symbols->len,
                              store->data_count};
}

void term_store_truncate(struct term_store *store, struct term_mark mark)
{
    while (store->count > mark.terms) {
        store->count--;
        *find_slot(store, store->terms[store->count].hash, store->count) = 0;
    }
    store->operands.count = mark.operands;
    store->data_count = mark.data;
    g_array_set_size(store->symbols, mark.symbols);
}

static inline bool is_same(const struct term_store *store, const struct term *one,
                           const struct term *other, const term_t *operands)
{
    bool same = one->op == other->op && one->sort == other->sort && one->count == other->count &&
                one->index[0] == other->index[0] && one->index[1] == other->index[1];
    for (uint32_t i = 0; same && i < one->count; i++)
        same = store->operands.items[one->first + i] == operands[i];
    return same;
}

static inline bool can_be_literal(enum term_op op)
{
    return op == OP_RATIO || op == OP_ELEMENT || op == OP_CONSTRUCT || op == OP_TRUE ||
           op == OP_FALSE || (op >= OP_RNE && op <= OP_RTZ);
}

term_t term_make(struct term_store *store, struct term shape, const term_t *operands)
{
    uint64_t hash = mix(store->seed, (uint64_t)shape.sort << 16 | shape.op);
    hash = mix(hash, (uint64_t)shape.index[0] << 32 | shape.index[1]);
    for (uint32_t i = 0; i < shape.count; i++)
        hash = mix(hash, operands[i]);
    shape.hash = (uint32_t)hash;

    uint32_t mask = store->slot_count - 1, at = shape.hash & mask;
    for (; store->slots[at]; at = (at + 1) & mask) {
        term_t known = (term_t)store->slots[at];
        if (store->slots[at] >> 32 == shape.hash &&
            is_same(store, &store->terms[known], &shape, operands))
            return known;
    }

    /* A binder closes its variables, and keeps the scope that its maker has given it. */
    bool binds = shape.op >= OP_FORALL && shape.op <= OP_LAMBDA;
    shape.first = store->operands.count;
    shape.is_literal = can_be_literal((enum term_op)shape.op);
    for (uint32_t i = 0; i < shape.count; i++) {
        const struct term *operand = &store->terms[operands[i]];
        shape.is_literal &= operand->is_literal;
        shape.scope = binds ? shape.scope : MAX(shape.scope, operand->scope);
        term_push(&store->operands, operands[i]);
    }
    return add(store, shape, &store->slots[at]);
}

/* The node whose content is `bytes` long. Its second index already says how long that is. */
static term_t make_with_data(struct term_store *store, struct term shape, const void *content,
                             size_t bytes)
{
    size_t limbs = (bytes + sizeof(mp_limb_t) - 1) / sizeof(mp_limb_t);
    if (G_UNLIKELY(store->data_count + limbs > store->data_room)) {
        store->data_room += store->data_room / 2 + limbs;
        store->data = g_renew(mp_limb_t, store->data, store->data_room);
    }
    mp_limb_t *copy = store->data + store->data_count;
    if (limbs) {
        copy[limbs - 1] = 0;
        memcpy(copy, content, bytes);
    }
    uint64_t hash = mix(mix(store->seed, (uint64_t)shape.sort << 16 | shape.op), shape.index[1]);
    for (size_t i = 0; i < limbs; i++)
        hash = mix(hash, copy[i]);
    shape.hash = (uint32_t)mix(hash, 0);

    uint32_t mask = store->slot_count - 1, at = shape.hash & mask;
    for (; store->slots[at]; at = (at + 1) & mask) {
        const struct term *known = &store->terms[(term_t)store->slots[at]];
        if (store->slots[at] >> 32 == shape.hash && known->op == shape.op &&
            known->sort == shape.sort && known->index[1] == shape.index[1] &&
            memcmp(store->data + known->index[0], copy, bytes) == 0)
            return (term_t)store->slots[at];
    }
    shape.index[0] = (uint32_t)store->data_count;
    shape.is_literal = true;
    store->data_count += limbs;
    return add(store, shape, &store->slots[at]);
}

term_t term_make_list(struct term_store *store, const term_t *items, uint32_t count)
{
    return term_make(store, (struct term){.op = OP_LIST, .count = count}, items);
}

term_t term_make_text(struct term_store *store, const char *text, size_t length)
{
    return make_with_data(store, (struct term){.op = OP_TEXT, .index[1] = (uint32_t)length}, text,
                          length);
}

term_t term_make_string(struct term_store *store, const uint32_t *characters, size_t length)
{
    struct term shape = {.op = OP_STRING, .sort = SORT_STRING, .index[1] = (uint32_t)length};
    return make_with_data(store, shape, characters, length * sizeof *characters);
}

/* A number's second index is how many limbs it has, with its sign. */
term_t term_make_number(struct term_store *store, term_t sort, mpz_srcptr number)
{
    size_t limbs = mpz_size(number);
    struct term shape = {
        .op = OP_NUMBER, .sort = sort, .index[1] = (uint32_t)((int)limbs * mpz_sgn(number))};
    return make_with_data(store, shape, mpz_limbs_read(number), limbs * sizeof(mp_limb_t));
}

term_t term_make_small(struct term_store *store, term_t sort, long number)
{
    mp_limb_t limb = number < 0 ? -(mp_limb_t)number : (mp_limb_t)number;
    struct term shape = {
        .op = OP_NUMBER, .sort = sort, .index[1] = (uint32_t)((number > 0) - (number < 0))};
    return make_with_data(store, shape, &limb, number ? sizeof limb : 0);
}

term_t term_make_real(struct term_store *store, mpq_srcptr number)
{
    term_t above = term_make_number(store, SORT_INT, mpq_numref(number));
    term_t below = term_make_number(store, SORT_INT, mpq_denref(number));
    return term_make_ratio(store, above, below);
}

term_t term_make_ratio(struct term_store *store, term_t above, term_t below)
{
    return term_make(store, (struct term){.op = OP_RATIO, .sort = SORT_REAL, .count = 2},
                     (term_t[]){above, below});
}

term_t term_make_opaque(struct term_store *store, term_t text, const term_t *operands,
                        uint32_t count)
{
    return term_make(store, (struct term){.op = OP_OPAQUE, .index[0] = text, .count = count},
                     operands);
}

term_t term_make_variable(struct term_store *store, term_t name, term_t sort, term_t scope)
{
    term_t own = store->count;
    struct term shape = {
        .op = OP_VARIABLE, .sort = sort, .index = {own, name}, .scope = scope ? scope : own};
    return term_make(store, shape, NULL);
}

uint32_t term_add_symbol(struct term_store *store, struct term_symbol symbol)
{
    g_array_append_val(store->symbols, symbol);
    return store->symbols->len - 1;
}

mpz_srcptr term_number(const struct term_store *store, term_t term, mpz_ptr view)
{
    const struct term *node = &store->terms[term];
    return mpz_roinit_n(view, store->data + node->index[0], (int32_t)node->index[1]);
}

mpq_srcptr term_real(const struct term_store *store, term_t term, mpq_ptr view)
{
    static const mp_limb_t one = 1;
    if (term_op(store, term) == OP_RATIO) {
        term_number(store, term_operand(store, term, 0), mpq_numref(view));
        term_number(store, term_operand(store, term, 1), mpq_denref(view));
    } else {
        term_number(store, term, mpq_numref(view));
        mpz_roinit_n(mpq_denref(view), &one, 1);
    }
    return view;
}
