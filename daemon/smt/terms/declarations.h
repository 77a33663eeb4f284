/* Reads the arguments of the commands that give a name a meaning. A name that has one already makes
 * the reader fail: some solvers allow overloading, and a model would not say which is meant. */
#pragma once

#include "smt/terms/reader.h"
#include "smt/vocabulary.h"

struct declaring {
    struct term_reader *reader;
    uint32_t replaceable; /* the symbols before this one may be declared again */
};

/* Returns how many functions it has added. */
uint32_t declarations_read_functions(struct declaring declaring, enum smt_command_kind kind);

void declarations_read_sorts(struct declaring declaring, enum smt_command_kind kind);

/* Adds a symbol, and makes the token its name. */
uint32_t declarations_add(struct declaring declaring, struct smt_token name,
                          struct term_symbol symbol);
