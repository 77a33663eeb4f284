#include "smt/terms/roots.h"

static void add_root(struct roots *roots, term_t term, struct command_span span)
{
    term_push(&roots->terms, term);
    term_push(&roots->entries, span.entry);
    term_push(&roots->is_opaque, span.is_opaque);
}

void roots_init(struct roots *roots, struct statements *statements)
{
    struct term_store *store = &statements->reader.store;
    *roots = (struct roots){0};
    for (uint32_t command = 0; command < statements->commands->len; command++) {
        struct command_span span = statements_span(statements, command);
        bool asserts = false;
        for (uint32_t i = span.statement; i < span.statement_end; i++) {
            const struct statement *statement = statements_at(statements, i);
            asserts |= statement->kind == SMT_ASSERT;
            if (statement->kind == SMT_ASSERT && statement->term != TERM_TRUE)
                add_root(roots, statement->term, span);
        }
        /* No term that a script can write applies a symbol and has no sort. */
        for (uint32_t symbol = span.symbol; !asserts && symbol < span.symbol_end; symbol++)
            if (span.is_opaque || term_symbol(store, symbol)->kind == SYMBOL_RECURSIVE)
                add_root(roots,
                         term_make(store, (struct term){.op = OP_APPLY, .index[0] = symbol}, NULL),
                         span);
    }
}

void roots_done(struct roots *roots)
{
    term_stack_done(&roots->terms);
    term_stack_done(&roots->entries);
    term_stack_done(&roots->is_opaque);
}
