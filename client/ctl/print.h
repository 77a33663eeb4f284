/* Prints the daemon's replies, as JSON lines or as text and tables for people. */
#pragma once

#include "frame.h"

#include <jansson.h>
#include <stdbool.h>

/* A JSON string. Bytes that are not UTF-8 become U+FFFD. */
json_t *json_of_text(const char *text);

/* An object with every field of the message, under its name in vsel.proto. */
json_t *json_of_message(const void *message);

/* Appends the value on a line of its own, and drops the reference to it. */
void print_json(GString *out, json_t *value);

/* The same on many lines, for a file. */
void print_json_indented(GString *out, json_t *value);

/* Appends text that is safe for a terminal: control characters become "?", except for newlines and
 * tabs. */
void print_plain(GString *out, const char *text, size_t length);

enum { PRINT_WIDTH = 80 };

/* Appends `text` as lines of at most PRINT_WIDTH bytes, broken at white space. The first line is
 * indented by `indent` spaces, and the others by `later_indent`. A longer word stays whole. */
void print_wrapped(GString *out, int indent, int later_indent, const char *text);

/* Appends a relative saving in words: "35% less" for 0.35, and "146% more" for -1.46. */
void print_saving(GString *out, double saving);

struct column {
    const char *heading;
    const char *field; /* NULL ends a list of columns */
    int decimals;      /* if the field is a number */
};

/* Appends a table with a heading. `rows` is a JSON array of objects, and each column shows one of
 * their fields. */
void print_table(GString *out, const json_t *rows, const struct column *columns);

/* Prints the bodies of the replies on standard output: as JSON lines, or as a table. */
void print_replies(const GPtrArray *replies, bool json, const struct column *columns);

/* Writes `out` to standard output, and empties it. */
void print_flush(GString *out);

/* As printf, but made safe by print_plain. */
void print_text(const char *format, ...) __attribute__((format(printf, 1, 2)));
