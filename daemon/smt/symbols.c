#include "smt/symbols.h"

#include "smt/vocabulary.h"

#include <glib.h>

enum { FIRST_SLOT_COUNT = 4 * SMT_MAX_WORDS };

static void place(struct smt_symbols *symbols, struct smt_slot slot)
{
    uint32_t mask = symbols->slot_count - 1;
    uint32_t at = slot.hash & mask;
    while (symbols->slots[at].symbol)
        at = (at + 1) & mask;
    symbols->slots[at] = slot;
}

static void resize(struct smt_symbols *symbols, uint32_t slot_count)
{
    struct smt_slot *old = symbols->slots;
    uint32_t old_count = symbols->slot_count;
    symbols->items = g_renew(struct smt_symbol, symbols->items, slot_count / 2);
    symbols->slots = g_new0(struct smt_slot, slot_count);
    symbols->slot_count = slot_count;
    for (uint32_t i = 0; i < old_count; i++)
        if (old[i].symbol)
            place(symbols, old[i]);
    g_free(old);
}

static uint32_t add(struct smt_symbols *symbols, struct smt_symbol symbol, uint32_t hash)
{
    if (symbols->count == symbols->slot_count / 2)
        resize(symbols, 2 * symbols->slot_count);
    symbols->items[symbols->count] = symbol;
    place(symbols, (struct smt_slot){hash, symbols->count});
    return symbols->count++;
}

void smt_symbols_init(struct smt_symbols *symbols)
{
    *symbols = (struct smt_symbols){.count = 1};
    resize(symbols, FIRST_SLOT_COUNT);
    symbols->items[0] = (struct smt_symbol){0};
    for (size_t word = 1; word < smt_word_count; word++) {
        size_t length = strlen(smt_words[word].name);
        add(symbols, (struct smt_symbol){.length = (uint32_t)length, .word = (uint16_t)word},
            smt_hash(smt_words[word].name, length));
    }
}

void smt_symbols_done(struct smt_symbols *symbols)
{
    g_clear_pointer(&symbols->items, g_free);
    g_clear_pointer(&symbols->slots, g_free);
}

uint32_t smt_symbols_intern(struct smt_symbols *symbols, const char *text, struct smt_token token)
{
    uint32_t mask = symbols->slot_count - 1;
    for (uint32_t at = token.hash & mask; symbols->slots[at].symbol; at = (at + 1) & mask) {
        if (symbols->slots[at].hash != token.hash)
            continue;
        const struct smt_symbol *symbol = &symbols->items[symbols->slots[at].symbol];
        const char *name = symbol->word ? smt_words[symbol->word].name : text + symbol->start;
        if (symbol->length == token.length && memcmp(name, text + token.start, token.length) == 0)
            return symbols->slots[at].symbol;
    }
    return add(symbols, (struct smt_symbol){.start = token.start, .length = token.length},
               token.hash);
}
