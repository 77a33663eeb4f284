/* Reads SMT-LIB terms into a term store, resolving let and expanding definitions. It does not
 * recurse, so nesting cannot overflow the stack. */
#pragma once

#include "smt/graph/terms.h"
#include "smt/symbols.h"

struct meaning {
    enum { MEANS_NOTHING, MEANS_TERM, MEANS_FUNCTION, MEANS_DATATYPE, MEANS_DEFINITION } kind;
    uint32_t term;   /* or a definition's body */
    uint32_t arity;  /* of a definition */
    uint8_t sort;    /* of a function's result */
    uint8_t as_sort; /* what the name stands for as a sort */
};

/* A stack of numbers. */
struct pile {
    uint32_t *items;
    uint32_t count, room;
};

/* After a failure, every token is SMT_END. */
struct term_reader {
    struct smt_lexer lexer;
    struct smt_symbols symbols;
    struct terms terms;
    uint8_t numeral_sort;
    bool failed;

    GArray *meanings; /* of each symbol */
    GArray *shadowed; /* what inner scopes have replaced */
    GArray *frames;   /* the first `depth` are in use */
    uint32_t depth;
    struct pile values;
};

void term_reader_init(struct term_reader *reader, GString *text);
void term_reader_done(struct term_reader *reader);

struct smt_token reader_next(struct term_reader *reader);
void reader_expect(struct term_reader *reader, enum smt_token_kind kind);

/* Up to and with the close of the list that it is in. */
void reader_skip_rest(struct term_reader *reader);

/* The token's symbol. A pointer to its meaning is valid only until the next new symbol. */
uint32_t reader_name(struct term_reader *reader, struct smt_token token);
static inline struct meaning *reader_meaning(const struct term_reader *reader, uint32_t name)
{
    return &g_array_index(reader->meanings, struct meaning, name);
}

uint8_t reader_sort(struct term_reader *reader);
uint32_t reader_symbol_term(struct term_reader *reader, uint32_t name, uint8_t sort);

/* Binds a list of sorted names until reader_unbind: as a definition's parameters, or as symbols. */
uint64_t reader_bind_list(struct term_reader *reader, bool parameters);
void reader_unbind(struct term_reader *reader, uint32_t height);

/* The term that starts with that token. */
uint32_t reader_term(struct term_reader *reader, struct smt_token token);

static inline void pile_push(struct pile *pile, uint32_t value)
{
    if (G_UNLIKELY(pile->count == pile->room)) {
        pile->room = 2 * pile->room + 64;
        pile->items = g_renew(uint32_t, pile->items, pile->room);
    }
    pile->items[pile->count++] = value;
}
