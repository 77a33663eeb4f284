/* One S-expression as an array of tokens, in which each list knows where it ends. */
#pragma once

#include "smt/lexer.h"

#include <glib.h>

struct smt_item {
    struct smt_token token;
    uint32_t after; /* the index just past this atom or list */
};

struct smt_tokens {
    char *text;
    struct smt_item *items;
    size_t count;
};

/* Prints the list or atom at `at` in its own way and returns true, or returns false. */
typedef bool (*smt_printer)(const struct smt_tokens *tokens, size_t at, const void *data,
                            GString *out);

/* False unless the text is exactly one list, of at most 16 MiB. Either way, call smt_tokens_done.
 */
bool smt_tokens_read(struct smt_tokens *tokens, const char *text);
void smt_tokens_done(struct smt_tokens *tokens);

/* The same for a text of any length that a script may have. */
bool smt_tokens_read_long(struct smt_tokens *tokens, const char *text, size_t length);

static inline size_t smt_tokens_after(const struct smt_tokens *tokens, size_t at)
{
    return tokens->items[at].after;
}

/* These two are false past the end. */
bool smt_tokens_is_list(const struct smt_tokens *tokens, size_t at);
bool smt_tokens_is(const struct smt_tokens *tokens, size_t at, const char *atom);

size_t smt_tokens_items(const struct smt_tokens *tokens, size_t list);

/* An atom, or one parenthesis. */
void smt_tokens_print_one(const struct smt_tokens *tokens, size_t at, GString *out);

/* Prints on one line with single spaces. `special` is offered every part, with `data`; it may be
 * NULL. */
void smt_tokens_print(const struct smt_tokens *tokens, size_t at, smt_printer special,
                      const void *data, GString *out);
