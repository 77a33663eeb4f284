/* A solver's output, in which @ stands for the marker. Its reply is formatted as each kind of
 * query. */
#include "smt/solver_reader.h"
#include "fuzz.h"
#include "shipped.h"
#include "smt/format.h"
#include "smt/values.h"

#define COMMAND(kind, text)                                                                        \
    {                                                                                              \
        (char[]){text}, sizeof(text) - 1, 1, 1, (kind)                                             \
    }

static const struct smt_command queries[] = {
    COMMAND(SMT_GET_VALUE, "(get-value (x (f y)))"), COMMAND(SMT_GET_MODEL, "(get-model)"),
    COMMAND(SMT_GET_UNSAT_ASSUMPTIONS, "(get-unsat-assumptions)")};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct smt_script *script = smt_script_new(100);
    g_string_append(script->text, "(set-option :odd 1)\n(assert p)\n(check-sat-assuming (p))");
    script->complete = true;
    struct smt_state *state = smt_state_new(script, shipped_config(), SMT_KEEP_TEXT);
    g_autoptr(GString) text = g_string_new(NULL);
    smt_state_advance(state, &(size_t){SIZE_MAX}, text);

    const GPtrArray *profiles = state->config->solvers;
    struct solver_reader *reader = solver_reader_new(state, profiles->pdata[size % profiles->len]);
    struct answer answer = {.status = RUN_CENSORED};
    solver_reader_begin(reader, &(struct smt_step){state->command, 1, .query = queries}, "",
                        &answer);
    solver_writer_fill(&reader->writer, text, SIZE_MAX / 2);

    const char *marker = reader->writer.marker;
    for (const char *at = (const char *)data; at < (const char *)data + size; at++)
        solver_reader_hear(reader, *at == '@' ? marker : at, *at == '@' ? strlen(marker) : 1);
    g_autoptr(GString) whole = fuzz_text(data, size);
    solver_reader_hang_up(reader, RUN_CRASH, "ended", whole->str);
    g_assert(answer.status != RUN_CENSORED);

    g_autoptr(GString) model_constraints = g_string_new(NULL);
    g_autofree struct smt_command *check = g_steal_pointer(&state->command);
    smt_state_impersonate(state, profiles->pdata[size / profiles->len % profiles->len]);
    for (size_t i = 0; i < G_N_ELEMENTS(queries); i++) {
        const char *reply = answer.reply ? answer.reply : whole->str;
        state->command = smt_command_copy(&queries[i]);
        smt_values_fitness(state, reader->writer.solver, reply);
        smt_format_reply(state, check, reader->writer.solver, reply, text, model_constraints);
        g_clear_pointer(&state->command, g_free);
    }
    solver_reader_free(reader);
    answer_clear(&answer);
    smt_state_free(state);
    return 0;
}
