/* Scans a C program without parsing it. The scan finds the words that the program uses, the
 * functions that it defines, and its mentions of the names that vsel rewrites. Any thread. */
#pragma once

#include "base/error.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum c_mention_kind {
    C_MENTION_DECLARATION,
    C_MENTION_CALL,
    C_MENTION_EMPTY, /* the closing parenthesis of a call without arguments */
    C_MENTION_CLOSE, /* that of any other */
    C_MENTION_COMMA, /* after the first argument of a call */
    C_MENTION_END,   /* a `return` in the entry function, or its closing brace; it has no name */
    C_MENTION_OTHER,
};

struct c_mention {
    enum c_mention_kind kind;
    uint32_t name;   /* its index among the watched names */
    uint32_t call;   /* for a comma or a closing parenthesis, the index of its call's mention */
    uint32_t offset; /* in the whole text */
};

#define C_NO_FILE UINT32_MAX /* before a unit's first line marker; its alias is "input" */

/* A file name in a line marker. Verifiers get an alias instead, so that neither odd characters in a
 * name nor the program's folder can affect them. */
struct c_marker {
    uint32_t offset, length;
    uint32_t file; /* its index among the files */
};

/* A pragma or a specification that vsel cannot model. */
struct c_obstacle {
    char *function; /* that it stands in, or NULL */
    char *why;
};

/* A clause of one of CBMC's contracts, or a quantified formula. Clang can read neither. */
struct c_specification {
    uint32_t begin, end;
    bool is_formula;
};

struct c_source {
    GString *text;     /* the units, one after another */
    GArray *unit_ends; /* of uint32_t */
    GArray *mentions;  /* of struct c_mention, in the order of the text */
    GHashTable *used;  /* words, other than the names of functions that are only being declared */
    GHashTable *defined;
    GArray *markers;          /* of struct c_marker, in the order of the text */
    GPtrArray *files;         /* of char *: their real names */
    GArray *obstacles;        /* of struct c_obstacle */
    bool entry_takes_nothing; /* it is defined without parameters */

    GArray *specifications;         /* of struct c_specification, in the order of the text */
    char *first_clause;             /* its place and its keyword, or NULL */
    GHashTable *contracted;         /* the functions that have a contract */
    GHashTable *with_loop_contract; /* those in which a loop has one */
    GHashTable *called_by_entry;    /* the words that the entry function calls */
    size_t plain_loops;             /* without a contract; each goto counts as one */
};

/* Takes over `text`, whose units end at `unit_ends`. `watched` ends with NULL. Either way, call
 * c_source_done. */
int c_source_scan(struct c_source *source, GString *text, GArray *unit_ends,
                  const char *const *watched, const char *entry, struct error *error);
void c_source_done(struct c_source *source);

void c_source_append_alias(GString *out, uint32_t file);
bool c_source_is_alias(const char *name);

/* Copies a verifier's text, with the real file names in place of the aliases. NULL gives an empty
 * text. */
char *c_source_restore_names(const struct c_source *source, const char *said, bool as_xml);
