/* The symbol table of one script, including the built-in vocabulary. A name means what it was last
 * bound to, whatever the scope. That is precise enough for computing features. */
#pragma once

#include "smt/lexer.h"

#include <glib.h>

enum smt_binding {
    SMT_UNBOUND,
    SMT_DECLARED,  /* a constant, function, constructor, datatype or name for a sort */
    SMT_OPEN_SORT, /* by declare-sort: it has as many values as a model needs */
    SMT_DEFINED,   /* by let or define-fun: stands for a term */
    SMT_PARAMETER, /* of a quantifier or a definition */
};

/* A term with every definition unfolded. */
struct smt_extent {
    uint32_t depth;
    float size;
    float degree; /* as a polynomial: 0 for a constant */
};

struct smt_symbol {
    uint64_t key;   /* its first bytes, which settle most comparisons */
    uint32_t start; /* of its name in `names`, if the key does not hold all of it */
    uint32_t hash;
    uint32_t length;
    uint16_t word;
    uint8_t binding;
    bool renamed : 1;
    bool has_value : 1; /* by declare-fun or declare-const: a model gives it a value */
    uint32_t uses;
    struct smt_extent extent;
};

struct smt_slot {
    uint32_t hash;
    uint32_t symbol; /* 0 marks a free slot */
};

struct smt_symbols {
    uint64_t seed;            /* random, so that a script cannot choose names that collide */
    struct smt_symbol *items; /* item 0 is no symbol, and may be scribbled on */
    uint32_t count;
    GString *names;
    struct smt_slot *slots;
    uint32_t slot_count; /* a power of two */
};

void smt_symbols_init(struct smt_symbols *symbols);
void smt_symbols_done(struct smt_symbols *symbols);

/* The index of the token's symbol, which is added if it is new. */
uint32_t smt_symbols_intern(struct smt_symbols *symbols, const char *text, struct smt_token token);

/* The same without adding: 0 for a symbol that it lacks. */
uint32_t smt_symbols_find(const struct smt_symbols *symbols, const char *text,
                          struct smt_token token);

/* Forgets all but the first `count` symbols. */
void smt_symbols_truncate(struct smt_symbols *symbols, uint32_t count);
