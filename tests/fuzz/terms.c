/* The term reader. Whatever it makes of a script must be safe to evaluate, to print, to prune and
 * to look up. */
#include "cache/canonical.h"
#include "cache/embedding.h"
#include "fuzz.h"
#include "smt/terms/pruning.h"
#include "smt/terms/roots.h"
#include "term/evaluate.h"

/* A query is within itself, if it is found at all. */
static void look_up(struct statements *statements)
{
    struct roots roots;
    struct shape_table shapes;
    struct outline outline;
    g_auto(term_stack_t) found = {0};
    pruning_free(pruning_new(statements, 1));
    roots_init(&roots, statements);
    shape_table_init(&shapes, &statements->reader.store, &roots.terms);
    canonical_key(&shapes, &roots.terms, (uint8_t[KEY_BYTES]){0}, &found);
    if (outline_init(&outline, &shapes, &roots.terms)) {
        struct indexed_outline whole;
        indexed_outline_init(&whole, &outline);
        g_assert(!embedding_find(&outline, &whole, &found) || found.count == roots.terms.count);
        indexed_outline_done(&whole);
    }
    outline_done(&outline);
    shape_table_done(&shapes);
    roots_done(&roots);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) text = fuzz_text(data, size), printed = g_string_new(NULL);
    struct statements statements;
    struct model model;
    struct evaluator evaluator;
    statements_init(&statements);
    struct statements_mark empty = statements_mark(&statements);
    statements.entry = 0;
    statements_read(&statements, text->str, (uint32_t)text->len, 1);
    statements_print(&statements, 1 << 20, printed);
    if (statements_are_exact(&statements))
        look_up(&statements);

    const struct term_store *store = &statements.reader.store;
    model_init(&model);
    model.is_complete = true;
    evaluator_init(&evaluator, &statements.reader.store, &model);
    evaluator_reset(&evaluator, false);
    evaluator_allow(&evaluator, 100000, 1 << 20);
    for (size_t i = 0; i < statements.all->len; i++) {
        const struct statement *statement = statements_at(&statements, i);
        term_t value =
            statement->kind == SMT_ASSERT ? term_evaluate(&evaluator, statement->term) : 0;
        g_assert(!value || term_sort(store, value) == SORT_BOOL);
    }
    evaluator_done(&evaluator);
    model_done(&model);
    statements_truncate(&statements, empty);
    statements_done(&statements);
    return 0;
}
