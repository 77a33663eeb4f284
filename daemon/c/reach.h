/* The part of a program that its entry function can reach, as a key for the cache. It leaves out
 * comments, line numbers, and the functions whose names no reachable code has.
 *
 * It works on tokens, so it errs towards keeping: every type and variable counts as reachable, and
 * so does any function that might be called without being named. Any thread. */
#pragma once

#include "base/key.h"
#include "c/source.h"

struct c_line {
    uint32_t file, number;
    uint32_t has_code; /* it is part of a function or of an initialised variable */
};

struct c_reach {
    uint8_t key[KEY_BYTES];
    uint8_t entry_key[KEY_BYTES]; /* of only the entry function */
    uint8_t layout[KEY_BYTES]; /* of how the reachable tokens are spread over lines and columns */
    GArray *lines;             /* of struct c_line: those that have such a token, in order */
    GArray *mentions;          /* of uint32_t: the indices of the reachable ones */
};

/* The source must have been scanned without an error. */
void c_reach_init(struct c_reach *reach, const struct c_source *source, const char *entry);
void c_reach_done(struct c_reach *reach);
