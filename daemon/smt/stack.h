/* The assertion stack: a script's live declarations and assertions, in their scopes. Popping a
 * scope removes its text and its symbols, and its contribution to the feature counts and the
 * hash. */
#pragma once

#include "smt/script.h"

#include <sodium.h>

struct smt_entry {
    uint32_t start, length; /* in the stack's text */
    uint32_t line, last_line;
    enum smt_command_kind kind;
    bool defines_negative; /* made up by vsel, for solvers that do not read -3 as a number */
};

struct smt_scope {
    uint64_t serial; /* no other scope ever has it */
    uint32_t levels; /* of the push */
    uint32_t first_entry;

    /* As things were before it: */
    uint32_t text_length, symbols;
    struct smt_feature_counts counts;
    uint8_t hash[sizeof(crypto_generichash_state)];
};

/* What the stack keeps. Each level costs more time. */
enum smt_keeping { SMT_KEEP_COUNTS, SMT_KEEP_HASH, SMT_KEEP_TEXT };

struct smt_stack {
    struct smt_walker *walker; /* borrowed */
    enum smt_keeping keeping;
    GString *text;
    GArray *entries; /* of struct smt_entry */
    GArray *scopes;  /* of struct smt_scope */
    uint64_t levels;
    uint64_t serial;
    uint64_t generation; /* changes when solvers must start over */
    uint8_t hash[sizeof(crypto_generichash_state)];

    /* Why no check can be answered: a command of this scope, or one around it, was refused. */
    char *scope_error;
    size_t scopes_at_error;
};

/* How far a follower of the stack, such as a solver, has got. */
struct smt_cursor {
    uint64_t generation;
    size_t entries;
    GArray *scopes; /* that it has opened */
};

void smt_stack_init(struct smt_stack *stack, struct smt_walker *walker, enum smt_keeping keeping);
void smt_stack_done(struct smt_stack *stack);
void smt_stack_clear(struct smt_stack *stack);

void smt_stack_add(struct smt_stack *stack, const struct smt_command *command,
                   bool defines_negative);
void smt_stack_push(struct smt_stack *stack, uint32_t levels);

/* There must be that many levels. `global` declarations move to the enclosing scope, and then the
 * feature counts and the symbols stay as they are. */
void smt_stack_pop(struct smt_stack *stack, uint64_t levels, bool global);

/* Drops the assertions, with no scope open. Solvers must start over. */
void smt_stack_drop_assertions(struct smt_stack *stack);

/* Removes the last entry. No running solver may have been sent it. */
void smt_stack_retract(struct smt_stack *stack);

/* A scope keeps its first error. */
void smt_stack_set_scope_error(struct smt_stack *stack, const char *why);

/* A hash of the live entries. It does not depend on scopes that have been popped. */
void smt_stack_hash(const struct smt_stack *stack, crypto_generichash_state *hash);

static inline const struct smt_scope *smt_stack_scope(const struct smt_stack *stack, size_t index)
{
    return &g_array_index(stack->scopes, struct smt_scope, index);
}

void smt_cursor_init(struct smt_cursor *cursor, uint64_t generation);
void smt_cursor_done(struct smt_cursor *cursor);

/* Goes back to the start if the stack is of a new generation, and returns whether it was. */
bool smt_cursor_restart(struct smt_cursor *cursor, const struct smt_stack *stack);

/* Leaves the scopes that have been popped, and returns how many levels those had. */
uint64_t smt_cursor_leave_dead_scopes(struct smt_cursor *cursor, const struct smt_stack *stack);

/* Each of these steps over what comes next if it is of that kind, and returns it; or else NULL.
 * Try a scope first. */
const struct smt_scope *smt_cursor_next_scope(struct smt_cursor *cursor,
                                              const struct smt_stack *stack);
const struct smt_entry *smt_cursor_next_entry(struct smt_cursor *cursor,
                                              const struct smt_stack *stack);
