/* The tokens of SMT-LIB 2.6, from text that may still be growing.
 *
 * Solvers must split a command exactly as vsel did, or a script could hide commands from the
 * checks. So the lexer blanks comments in place, turns odd white space into the usual kind, and
 * refuses the few spellings that solvers read in different ways. Lines keep their numbers. */
#pragma once

#include "smt/trait.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum smt_token_kind {
    SMT_OPEN,
    SMT_CLOSE,
    SMT_SYMBOL,
    SMT_KEYWORD,
    SMT_NUMBER, /* a numeral or a decimal */
    SMT_BITS,   /* #b or #x */
    SMT_STRING,
    SMT_END,   /* the text holds no further whole token */
    SMT_FAULT, /* see the lexer's `fault` */
};

struct smt_token {
    enum smt_token_kind kind;
    uint32_t start; /* a symbol's leaves out its bars; a string's keeps its quotes */
    uint32_t length;
};

struct smt_lexer {
    char *text; /* text[size] is 0. Both may be changed between calls, as the text grows. */
    uint32_t size;
    bool complete; /* nothing will be added */
    uint32_t at;
    uint32_t line;   /* of `at`, from 1 */
    unsigned traits; /* of the tokens read since the caller last cleared it */
    const char *fault;
};

/* A lexer at `at`, which is on line `line`. */
struct smt_lexer smt_lexer_at(char *text, uint32_t size, uint32_t at, uint32_t line);

struct smt_token smt_lexer_next(struct smt_lexer *lexer);
