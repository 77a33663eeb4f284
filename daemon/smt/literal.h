/* Prints each literal value as a reply format asks, however its solver spelled it. */
#pragma once

#include "config/stand_in.h"
#include "smt/tokens.h"

/* Appends the term or sort at `at`. If it is known to be `real`, a numeral is spelled as one. */
void smt_literal_print(const struct smt_tokens *tokens, size_t at, bool real,
                       const struct reply_format *format, GString *out);

/* The name, such as Float32, for a sort that is spelled (_ FloatingPoint 8 24); or else `sort`. */
const char *smt_literal_short_sort(const char *sort);

/* Appends a template of a reply format, with the parts in place of {1} and so on. */
void smt_template_fill(const char *template, const char *const *parts, size_t count, GString *out);
