/* The model reader, and all that is done with a model. The input is a solver's reply. */
#include "base/text.h"
#include "fuzz.h"
#include "shipped.h"
#include "smt/terms/model_printer.h"

#define SCRIPT                                                                                     \
    "(declare-sort U 0)(declare-datatype L (par (T) ((nil) (cons (head T) (tail (L T))))))"        \
    "(declare-const p Bool)(declare-const x Int)(declare-const r Real)(declare-const u U)"         \
    "(declare-const v (_ BitVec 8))(declare-const s String)(declare-const z Float16)"              \
    "(declare-const l (L Int))(declare-const a (Array Int (Array U Int)))"                         \
    "(declare-fun f (Int U) Real)"                                                                 \
    "(assert (xor p (< (f (div x x) u) r) (= (select (select a (head l)) u) (bv2nat v))"           \
    " (str.in_re s (re.* (str.to_re s))) (fp.isNaN z) (= a (store a 1 (select a 2)))))"            \
    "(check-sat)(get-model)(get-value (a (tail l) (f x u) u))"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) model = fuzz_text(data, size), text = g_string_new(NULL);
    struct smt_script *script = smt_script_new(100);
    g_string_append(script->text, SCRIPT);
    script->complete = true;
    struct smt_state *state = smt_state_new(script, shipped_config(), SMT_KEEP_TEXT);
    smt_state_advance(state, &(size_t){SIZE_MAX}, text);

    struct model_checker *checker = model_checker_new();
    model_checker_take(checker, state, state->command, state->config->solvers->pdata[0],
                       model->str);
    model_checker_run(checker, 100000);
    text_free(model_print_script(checker, state, state->command, 1 << 20));
    while (smt_state_advance(state, &(size_t){SIZE_MAX}, text) == SMT_NEEDS_QUERY)
        model_print_reply(checker, state, size % 2,
                          &(struct model_reply){.text = g_string_truncate(text, 0)});
    model_checker_free(checker);
    smt_state_free(state);
    return 0;
}
