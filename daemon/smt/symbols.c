#include "smt/symbols.h"

#include "smt/vocabulary.h"

#include <glib.h>

/* A sparse table: the first probe nearly always hits, and so is predicted. */
enum { SLOTS_PER_SYMBOL = 4, FIRST_SLOT_COUNT = 16 * SMT_MAX_WORDS };

static inline uint64_t load(const char *bytes, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return value;
}

/* Together with the length, this tells apart all names of up to eight bytes. */
static inline uint64_t key_of(const char *name, uint32_t length)
{
    if (length >= 8)
        return load(name, 8);
    if (length >= 4)
        return load(name, 4) << 32 | load(name + length - 4, 4);
    return length
               ? load(name, 1) << 16 | load(name + length / 2, 1) << 8 | load(name + length - 1, 1)
               : 0;
}

static inline uint64_t mix(uint64_t hash, uint64_t value)
{
    __uint128_t product = (__uint128_t)(hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint32_t hash_of(const struct smt_symbols *symbols, const char *name, uint32_t length)
{
    uint64_t hash = mix(symbols->seed, key_of(name, length)) + length;
    for (uint32_t at = 8; at < length; at += 8)
        hash = mix(hash, load(name + MIN(at, length - 8), 8));
    return (uint32_t)mix(hash, 0);
}

/* The slot that holds `symbol`; for 0, the one that a new symbol would get. */
static struct smt_slot *find_slot(struct smt_symbols *symbols, uint32_t hash, uint32_t symbol)
{
    uint32_t mask = symbols->slot_count - 1;
    uint32_t at = hash & mask;
    while (symbols->slots[at].symbol != symbol)
        at = (at + 1) & mask;
    return &symbols->slots[at];
}

/* Symbols are placed in order, so that the last can be taken out by just freeing its slot. */
static void resize(struct smt_symbols *symbols, uint32_t slot_count)
{
    g_free(symbols->slots);
    symbols->items = g_renew(struct smt_symbol, symbols->items, slot_count / SLOTS_PER_SYMBOL);
    symbols->slots = g_new0(struct smt_slot, slot_count);
    symbols->slot_count = slot_count;
    for (uint32_t i = 1; i < symbols->count; i++)
        *find_slot(symbols, symbols->items[i].hash, 0) =
            (struct smt_slot){symbols->items[i].hash, i};
}

static uint32_t add(struct smt_symbols *symbols, const char *name, uint32_t length, uint32_t hash)
{
    if (symbols->count == symbols->slot_count / SLOTS_PER_SYMBOL)
        resize(symbols, 2 * symbols->slot_count);
    symbols->items[symbols->count] = (struct smt_symbol){
        key_of(name, length), (uint32_t)symbols->names->len, hash, .length = length};
    if (length > sizeof(uint64_t))
        g_string_append_len(symbols->names, name, length);
    *find_slot(symbols, hash, 0) = (struct smt_slot){hash, symbols->count};
    return symbols->count++;
}

void smt_symbols_init(struct smt_symbols *symbols)
{
    *symbols = (struct smt_symbols){.seed = (uint64_t)g_random_int() << 32 | g_random_int(),
                                    .count = 1,
                                    .names = g_string_new(NULL)};
    resize(symbols, FIRST_SLOT_COUNT);
    symbols->items[0] = (struct smt_symbol){0};
    for (size_t word = 1; word < smt_word_count; word++) {
        const char *name = smt_words[word].name;
        uint32_t length = (uint32_t)strlen(name);
        add(symbols, name, length, hash_of(symbols, name, length));
        symbols->items[word].word = (uint16_t)word;
    }
}

void smt_symbols_done(struct smt_symbols *symbols)
{
    g_free(symbols->items);
    g_free(symbols->slots);
    g_string_free(symbols->names, TRUE);
}

uint32_t smt_symbols_find(const struct smt_symbols *symbols, const char *text,
                          struct smt_token token)
{
    const char *name = text + token.start;
    uint64_t key = key_of(name, token.length);
    uint32_t hash = hash_of(symbols, name, token.length);
    uint32_t mask = symbols->slot_count - 1;
    for (uint32_t at = hash & mask; symbols->slots[at].symbol; at = (at + 1) & mask) {
        const struct smt_symbol *symbol = &symbols->items[symbols->slots[at].symbol];
        if (symbols->slots[at].hash == hash && symbol->key == key &&
            symbol->length == token.length &&
            (token.length <= sizeof key ||
             memcmp(symbols->names->str + symbol->start, name, token.length) == 0))
            return symbols->slots[at].symbol;
    }
    return 0;
}

uint32_t smt_symbols_intern(struct smt_symbols *symbols, const char *text, struct smt_token token)
{
    const char *name = text + token.start;
    uint32_t found = smt_symbols_find(symbols, text, token);
    return found ? found : add(symbols, name, token.length, hash_of(symbols, name, token.length));
}

void smt_symbols_truncate(struct smt_symbols *symbols, uint32_t count)
{
    while (symbols->count > count) {
        const struct smt_symbol *last = &symbols->items[--symbols->count];
        find_slot(symbols, last->hash, symbols->count)->symbol = 0;
        g_string_truncate(symbols->names, last->start);
    }
}
