#include "cache/proofs.h"

#include "cache/digest.h"

enum {
    SLOTS = 4,       /* for the proofs under one shape */
    ANCHORS = 8,     /* how many of a proof's shapes it may be filed under */
    MOST_TRIED = 32, /* of the proofs that a query's shapes lead to */
};

static void make_key(const uint8_t *context, uint32_t shape, uint32_t slot, uint8_t key[KEY_BYTES])
{
    const uint32_t place[] = {shape, slot};
    memcpy(key, context, KEY_BYTES);
    memcpy(key, place, sizeof place);
}

static void take_digest(const struct proof_search *query, const struct term_stack *indices,
                        uint8_t digest[KEY_BYTES])
{
    g_auto(term_stack_t) roots = {0};
    g_auto(term_stack_t) symbols = {0};
    for (uint32_t i = 0; i < indices->count; i++)
        term_push(&roots, query->roots->items[indices->items[i]]);
    memcpy(digest, query->context, KEY_BYTES);
    digest_terms(query->shapes->store, query->shapes->hashes, &roots, digest, &symbols);
}

struct proof *proof_new(const struct proof_search *query, const struct term_stack *indices)
{
    struct proof *proof = g_new(struct proof, 1);
    outline_select(&proof->outline, query->outline, indices);
    memcpy(proof->context, query->context, KEY_BYTES);
    take_digest(query, indices, proof->digest);
    return proof;
}

void proof_free(struct proof *proof)
{
    if (proof)
        outline_done(&proof->outline);
    g_free(proof);
}

static bool is_of(const Cached__Entry *entry, const uint8_t digest[KEY_BYTES])
{
    return entry->proof && entry->proof->digest.len == KEY_BYTES &&
           memcmp(entry->proof->digest.data, digest, KEY_BYTES) == 0;
}

/* The first slot that is free or has this proof; or else one of the goal's, at random. */
static void choose_key(struct user_cache cache, const struct proof *proof, uint8_t key[KEY_BYTES])
{
    const struct term_stack *shapes = &proof->outline.shapes;
    for (uint32_t i = 0; i < MIN(shapes->count, ANCHORS) * SLOTS; i++) {
        make_key(proof->context, shapes->items[i / SLOTS], i % SLOTS, key);
        g_autoptr(Cached__Entry) known = cache_peek(cache, key);
        if (!known || is_of(known, proof->digest))
            return;
    }
    make_key(proof->context, shapes->items[0], proof->digest[0] % SLOTS, key);
}

void proof_keep(struct user_cache cache, const struct proof *proof, Cached__Entry entry)
{
    Cached__Proof stored = CACHED__PROOF__INIT;
    outline_to_proof(&proof->outline, &stored);
    stored.digest = (ProtobufCBinaryData){KEY_BYTES, (uint8_t *)proof->digest};
    entry.proof = &stored;
    uint8_t key[KEY_BYTES];
    choose_key(cache, proof, key);
    cache_put(cache, key, &entry);
}

static bool is_within(const Cached__Entry *entry, const struct proof_search *query,
                      const struct indexed_outline *whole, struct term_stack *used)
{
    struct outline part;
    if (!entry->proof || !outline_of_proof(&part, entry->proof) ||
        !embedding_find(&part, whole, used))
        return false;
    uint8_t digest[KEY_BYTES];
    take_digest(query, used, digest);
    return is_of(entry, digest);
}

Cached__Entry *proof_find(struct user_cache cache, const struct proof_search *query,
                          uint8_t key[KEY_BYTES], struct term_stack *used)
{
    struct indexed_outline whole;
    indexed_outline_init(&whole, query->outline);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Cached__Entry *found = NULL;
    for (uint32_t i = query->roots->count, tried = 0; !found && tried < MOST_TRIED && i-- > 0;) {
        uint32_t shape = query->outline->shapes.items[i];
        bool is_new = g_hash_table_add(seen, GUINT_TO_POINTER(shape));
        for (uint32_t slot = 0; is_new && !found && slot < SLOTS; slot++, tried++) {
            make_key(query->context, shape, slot, key);
            g_autoptr(Cached__Entry) entry = cache_peek(cache, key);
            if (!entry)
                break;
            found = is_within(entry, query, &whole, used) ? cache_get(cache, key) : NULL;
            if (found && !is_of(found, entry->proof->digest.data)) /* it has just been replaced */
                g_clear_pointer(&found, cached_entry_free);
        }
    }
    indexed_outline_done(&whole);
    return found;
}
