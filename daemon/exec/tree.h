/* The descendants of the calling process, which must be a subreaper. Not every kernel lists a
 * process's children, so they are found among the processes made since the last look. Needs only
 * the C library. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct tree {
    pid_t *members;
    size_t count;
    size_t capacity;
    pid_t looked_at[2]; /* the newest process at the last two looks */
};

/* Call before making the first child. */
void tree_init(struct tree *tree);
void tree_done(struct tree *tree);

/* Drops the members that are gone and adds new ones. `thorough` looks at every process. */
void tree_update(struct tree *tree, bool thorough);

void tree_signal(const struct tree *tree, int signal);
