/* What vsel needs to know of a program without parsing it: the words that it uses, the functions
 * that it defines, and where it mentions the names that vsel rewrites. Any thread. */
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
    C_MENTION_OTHER,
};

struct c_mention {
    enum c_mention_kind kind;
    uint32_t name;   /* its index among the watched names */
    uint32_t call;   /* for a closing parenthesis, the index of its call's mention */
    uint32_t offset; /* in the whole text */
};

struct c_source {
    GString *text;     /* the units, one after another */
    GArray *unit_ends; /* of uint32_t */
    GArray *mentions;  /* of struct c_mention, in the order of the text */
    GHashTable *used;  /* words, other than the names of functions that are only being declared */
    GHashTable *defined;
};

/* Takes over `text`, whose units end at `unit_ends`. `watched` ends with NULL. Either way, call
 * c_source_done. */
int c_source_scan(struct c_source *source, GString *text, GArray *unit_ends,
                  const char *const *watched, struct error *error);
void c_source_done(struct c_source *source);
