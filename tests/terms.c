/* Exposes the term graph to the tests and the benchmarks:
 *
 *     terms build FILE...   reads each script into terms, and prints the seconds that took
 *     terms again FILE...   names the scripts whose live commands do not survive printing
 *     terms values FILE     prints the value of each term (assert (= TERM TERM)), or ? */
#include "base/clock.h"
#include "round_trip.h"
#include "shipped.h"
#include "smt/state.h"
#include "smt/terms/statements.h"
#include "term/evaluate.h"
#include "term/print.h"

#include <stdio.h>

static double build(char *text, size_t length)
{
    double started_s = clock_now_s();
    struct statements statements;
    statements_init(&statements);
    statements_read(&statements, text, (uint32_t)length, 1);
    statements_done(&statements);
    return clock_now_s() - started_s;
}

/* At its first few checks, and at its end. */
static bool survives(const char *text, size_t length)
{
    enum { CHECKS = 5 };
    struct smt_script *script = smt_script_new(UINT32_MAX);
    g_string_append_len(script->text, text, (gssize)length);
    script->complete = true;
    struct smt_state *state = smt_state_new(script, shipped_config(), SMT_KEEP_TEXT);
    g_autoptr(GString) live = g_string_new(NULL);
    bool good = true;
    size_t checks = 0;
    for (enum smt_need need = SMT_NEEDS_INPUT; need != SMT_FINISHED;) {
        need = smt_state_advance(state, &(size_t){SIZE_MAX}, g_string_truncate(live, 0));
        if (need == SMT_NEEDS_CHECK ? ++checks > CHECKS : need != SMT_FINISHED)
            continue;
        char nothing[] = "";
        smt_state_print(state,
                        need == SMT_NEEDS_CHECK ? state->command
                                                : &(struct smt_command){.text = nothing},
                        g_string_truncate(live, 0));
        good &= survives_round_trip(live->str, live->len);
    }
    smt_state_free(state);
    return good;
}

static void print_values(char *text, size_t length)
{
    struct statements statements;
    struct model model;
    struct evaluator evaluator;
    statements_init(&statements);
    statements_read(&statements, text, (uint32_t)length, 1);
    struct term_store *store = &statements.reader.store;
    model_init(&model);
    evaluator_init(&evaluator, store, &model);
    evaluator_reset(&evaluator, true);
    g_autoptr(GString) out = g_string_new(NULL);
    for (size_t i = 0; i < statements.all->len; i++) {
        const struct statement *statement = statements_at(&statements, i);
        if (statement->kind != SMT_ASSERT)
            continue;
        evaluator_allow(&evaluator, 10000000, 1 << 28);
        term_t value = term_op(store, statement->term) == OP_EQUAL
                           ? term_evaluate(&evaluator, term_operand(store, statement->term, 0))
                           : TERM_NONE;
        if (value)
            term_print(&(struct term_printer){store, out, .max_bytes = SIZE_MAX}, value);
        g_string_append(out, value ? "\n" : "?\n");
    }
    fputs(out->str, stdout);
    evaluator_done(&evaluator);
    model_done(&model);
    statements_done(&statements);
}

int main(int argc, char **argv)
{
    double seconds = 0;
    for (int i = 2; i < argc; i++) {
        g_autofree char *text = NULL;
        gsize length;
        if (!g_file_get_contents(argv[i], &text, &length, NULL))
            return EXIT_FAILURE;
        if (g_str_equal(argv[1], "build"))
            seconds += build(text, length);
        else if (g_str_equal(argv[1], "values"))
            print_values(text, length);
        else if (!survives(text, length))
            puts(argv[i]);
    }
    if (seconds > 0)
        printf("%f\n", seconds);
    return EXIT_SUCCESS;
}
