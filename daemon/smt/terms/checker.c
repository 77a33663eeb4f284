#include "smt/terms/checker.h"

#include "base/text.h"
#include "smt/terms/model_reader.h"

/* For values, beside twice what the terms take. */
enum { SPARE_BYTES = 64 << 20 };

/* A part of the text for the next run. */
struct piece {
    enum { PIECE_PUSH, PIECE_COMMAND, PIECE_CHECK, PIECE_MODEL } kind;
    uint32_t line; /* for a push, which scope it opens */
    size_t start, length;
    uint32_t entry; /* of a command */
};

struct model_checker *model_checker_new(void)
{
    struct model_checker *checker = g_new(struct model_checker, 1);
    *checker =
        (struct model_checker){.elements = g_hash_table_new(NULL, NULL),
                               .callers_elements = g_hash_table_new(NULL, NULL),
                               .shown = g_hash_table_new(NULL, NULL),
                               .marks = g_array_new(FALSE, FALSE, sizeof(struct statements_mark)),
                               .text = g_string_new(NULL),
                               .pieces = g_array_new(FALSE, FALSE, sizeof(struct piece))};
    statements_init(&checker->statements);
    smt_cursor_init(&checker->cursor, 0);
    model_init(&checker->model);
    evaluator_init(&checker->evaluator, &checker->statements.reader.store, &checker->model);
    checker->empty = checker->settled = statements_mark(&checker->statements);
    return checker;
}

void model_checker_free(struct model_checker *checker)
{
    if (!checker)
        return;
    evaluator_done(&checker->evaluator);
    model_done(&checker->model);
    statements_done(&checker->statements);
    g_hash_table_unref(checker->elements);
    g_hash_table_unref(checker->callers_elements);
    g_hash_table_unref(checker->shown);
    smt_cursor_done(&checker->cursor);
    g_array_unref(checker->marks);
    g_string_free(checker->text, TRUE);
    g_array_unref(checker->pieces);
    g_free(checker);
}

static void add_piece(struct model_checker *checker, struct piece piece, const char *text)
{
    piece.start = checker->text->len;
    g_string_append_c(g_string_append_len(checker->text, text, (gssize)piece.length), '\0');
    g_array_append_val(checker->pieces, piece);
}

static void drop_dead_scopes(struct model_checker *checker, const struct smt_stack *stack)
{
    if (smt_cursor_restart(&checker->cursor, stack))
        checker->settled = checker->empty;
    if (smt_cursor_leave_dead_scopes(&checker->cursor, stack))
        checker->settled =
            g_array_index(checker->marks, struct statements_mark, checker->cursor.scopes->len);
}

static void add_entry(struct model_checker *checker, const struct smt_stack *stack,
                      const struct smt_entry *entry)
{
    if (!entry->defines_negative)
        add_piece(
            checker,
            (struct piece){
                PIECE_COMMAND, entry->line, .length = entry->length,
                .entry = (uint32_t)(entry - (struct smt_entry *)(void *)stack->entries->data)},
            stack->text->str + entry->start);
}

size_t model_checker_take(struct model_checker *checker, const struct smt_state *state,
                          const struct smt_command *check, const struct solver *solver,
                          const char *model)
{
    const struct smt_stack *stack = &state->stack;
    drop_dead_scopes(checker, stack);
    statements_set_logic(&checker->statements, state->declared_logic);
    struct smt_cursor *cursor = &checker->cursor;
    for (const struct smt_entry *entry;;) {
        if (smt_cursor_next_scope(cursor, stack))
            add_piece(checker, (struct piece){PIECE_PUSH, .line = cursor->scopes->len - 1}, "");
        else if ((entry = smt_cursor_next_entry(cursor, stack)))
            add_entry(checker, stack, entry);
        else
            break;
    }
    g_array_set_size(checker->marks, cursor->scopes->len);
    checker->entries_seen = cursor->entries;
    add_piece(checker, (struct piece){PIECE_CHECK, check->line, .length = check->length},
              check->text);
    if (model)
        add_piece(checker, (struct piece){PIECE_MODEL, .length = strlen(model)}, model);
    checker->rounds = solver && solver_notes(solver, rounds_values);
    return checker->text->len + checker->settled.reader.store.terms;
}

static void read_pieces(struct model_checker *checker)
{
    struct statements *statements = &checker->statements;
    for (guint i = 0; i < checker->pieces->len && !checker->evaluator.cancelled; i++) {
        struct piece piece = g_array_index(checker->pieces, struct piece, i);
        char *text = checker->text->str + piece.start;
        if (piece.kind == PIECE_CHECK)
            checker->settled = statements_mark(statements);
        if (piece.kind == PIECE_PUSH) {
            g_array_index(checker->marks, struct statements_mark, piece.line) =
                statements_mark(statements);
        } else if (piece.kind == PIECE_MODEL) {
            checker->has_model = model_read(&statements->reader, text, (uint32_t)piece.length,
                                            checker->rounds, &checker->model, checker->elements);
        } else {
            statements->entry = piece.kind == PIECE_CHECK ? STATEMENTS_NO_ENTRY : piece.entry;
            statements_read(statements, text, (uint32_t)piece.length, piece.line);
        }
    }
    g_array_set_size(checker->pieces, 0);
    g_string_truncate(checker->text, 0);
    text_shrink(&checker->text);
}

void model_checker_load(struct model_checker *checker)
{
    statements_truncate(&checker->statements, checker->settled);
    model_clear(&checker->model);
    g_hash_table_remove_all(checker->elements);
    g_hash_table_remove_all(checker->callers_elements);
    g_hash_table_remove_all(checker->shown);
    checker->has_model = false;
    read_pieces(checker);
    if (!checker->has_model)
        model_forget(&checker->statements.reader, &checker->model);
}

void model_checker_read_model(struct model_checker *checker, char *model)
{
    model_clear(&checker->model);
    checker->has_model = model_read(&checker->statements.reader, model, (uint32_t)strlen(model),
                                    false, &checker->model, checker->elements);
    if (!checker->has_model)
        model_forget(&checker->statements.reader, &checker->model);
}

static enum model_finding evaluate_all(struct model_checker *checker, bool strict)
{
    const struct statements *statements = &checker->statements;
    enum model_finding finding = MODEL_HOLDS;
    evaluator_reset(&checker->evaluator, strict);
    /* The newest assertion is the likeliest to be broken. */
    for (size_t i = statements->all->len; i-- > 0;) {
        const struct statement *statement = statements_at(statements, i);
        term_t value = statement->kind == SMT_ASSERT
                           ? term_evaluate(&checker->evaluator, statement->term)
                           : TERM_TRUE;
        if (value == TERM_FALSE) {
            checker->line = statement->line;
            return MODEL_BROKEN;
        }
        finding = value ? finding : MODEL_UNDECIDED;
    }
    return finding;
}

/* If the assertions hold with the evaluator's guesses, then those complete the model. If they fail,
 * other guesses might have done, so only what fails without any is broken. */
void model_checker_run(struct model_checker *checker, int64_t work)
{
    struct evaluator *evaluator = &checker->evaluator;
    if (checker->pieces->len)
        model_checker_load(checker);
    evaluator_allow(evaluator, work, SPARE_BYTES + 2 * term_store_bytes(evaluator->store));
    checker->finding =
        checker->statements.not_understood ? MODEL_UNDECIDED : evaluate_all(checker, false);
    checker->failed_with_guesses = checker->finding == MODEL_BROKEN && evaluator->guessed;
    if (checker->failed_with_guesses)
        checker->finding =
            evaluate_all(checker, true) == MODEL_BROKEN ? MODEL_BROKEN : MODEL_UNDECIDED;
    checker->ran_out = checker->finding == MODEL_UNDECIDED && evaluator->work < 0;
    if (checker->finding == MODEL_UNDECIDED)
        evaluator_reset(evaluator, true);
}

void model_checker_cancel(struct model_checker *checker)
{
    checker->evaluator.cancelled = true;
}

void model_checker_catch_up(struct model_checker *checker, const struct smt_state *state)
{
    while (checker->entries_seen < state->stack.entries->len)
        add_entry(checker, &state->stack,
                  &g_array_index(state->stack.entries, struct smt_entry, checker->entries_seen++));
    read_pieces(checker);
}
