/* The term reader. Whatever it makes of a script must be safe to evaluate and to print. */
#include "fuzz.h"
#include "smt/terms/statements.h"
#include "term/evaluate.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) text = fuzz_text(data, size), printed = g_string_new(NULL);
    struct statements statements;
    struct model model;
    struct evaluator evaluator;
    statements_init(&statements);
    struct statements_mark empty = statements_mark(&statements);
    statements_read(&statements, text->str, (uint32_t)text->len, 1);
    statements_print(&statements, 1 << 20, printed);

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
