/* What the reader's parts share: reader.c has its names, sort_reader.c and literal_reader.c what
 * those say, and term_reader.c the nesting of terms. */
#pragma once

#include "smt/terms/reader.h"

enum reader_form {
    FORM_NONE,
    FORM_LET,
    FORM_BINDER,
    FORM_MATCH,
    FORM_ANNOTATION,
    FORM_INDEXED,
    FORM_QUALIFIED,
};

/* The text from `start` to `end`, for a node that is opaque. */
term_t reader_opaque_text(struct term_reader *reader, uint32_t start, uint32_t end);

/* A node for that text, over those operands. */
term_t reader_make_opaque(struct term_reader *reader, uint32_t start, uint32_t end,
                          const term_t *operands, uint32_t count);

/* Of a number, a bit-vector or a string; none if solvers would not agree on its value. */
term_t reader_literal(struct term_reader *reader, struct smt_token token);

/* Of (_ bv5 8), given its last two tokens; or none. */
term_t reader_decimal_bits(struct term_reader *reader, struct smt_token name, uint32_t width);

static inline bool reader_is_quoted(const struct term_reader *reader, struct smt_token token)
{
    const char *text = reader->lexer.text + token.start;
    return token.kind == SMT_SYMBOL && token.start && text[-1] == '|' && text[token.length] == '|';
}

/* Where a token starts in the text, with a symbol's bar. */
static inline uint32_t reader_start_of(const struct term_reader *reader, struct smt_token token)
{
    return token.start - reader_is_quoted(reader, token);
}
