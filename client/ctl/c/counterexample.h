/* Describes the result of a C task to people, with the help of the user's own source files. */
#pragma once

#include "proto/vsel.pb-c.h"

#include <glib.h>

/* The text on that line, continued until its parentheses match; empty if it cannot be read. */
char *counterexample_statement(const char *file, uint32_t line);

/* What a violation is, such as "an assertion is violated here". */
char *counterexample_headline(const Vsel__Check *check);

/* Appends the violation's place, its statement, its inputs and its path. */
void counterexample_print(const Vsel__Check *check, GString *out);

/* Appends what qualifies a verdict, in lines that start with `path`. */
void counterexample_print_remarks(const char *path, const Vsel__Check *check, GString *out);
