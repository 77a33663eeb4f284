/* Splits preprocessed C into tokens. Verifiers preprocess their input again. So the lexer refuses
 * or blanks anything that could make a verifier read a file, or see other tokens than vsel does.
 * Any thread. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

enum c_token_kind { C_END, C_WORD, C_LITERAL, C_MARK };

/* As a token's mark: */
enum { C_ARROW = '.' };

struct c_token {
    enum c_token_kind kind;
    char mark; /* of punctuation, its character; digraphs of braces count as braces */
    const char *text;
    size_t length;
};

struct c_lexer {
    char *at, *end;
    bool line_start;
    const char *file; /* from the last line marker, and not ended by a zero */
    int file_length;
    unsigned long line;

    /* Optional. A line marker has named `file`; a pragma that may change the meaning is dropped. */
    void (*on_file)(void *owner, const struct c_lexer *lexer);
    void (*on_pragma)(void *owner, const struct c_lexer *lexer, const char *pragma);
    void *owner;
};

/* The text is changed as it is read: comments, and pragmas other than `pack`, become spaces. */
void c_lexer_init(struct c_lexer *lexer, char *text, size_t length);

/* A failure names the place, as the line markers give it. */
int c_lexer_next(struct c_lexer *lexer, struct c_token *token, struct error *error);

bool c_token_is(const struct c_token *token, const char *word);
