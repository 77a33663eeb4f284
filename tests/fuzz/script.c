/* A script is carried out, whole or as a stream in two pieces, and written out for a solver. */
#include "fuzz.h"
#include "shipped.h"
#include "smt/solver_writer.h"
#include "solve/smt_eligibility.h"

#include <math.h>

static void write_out(const struct smt_state *state, struct solver_writer *writer)
{
    g_autofree float *features = smt_features(&state->script->walker.counts);
    for (size_t i = 0; i < smt_feature_count(); i++)
        g_assert(isfinite(features[i]) && features[i] >= 0);
    smt_eligibility_unref(smt_eligibility_for(state, features, &(struct portfolio){0}, NULL));

    struct smt_script *written = smt_script_new(UINT32_MAX);
    solver_writer_begin(writer, &(struct smt_step){.query = state->command}, "");
    solver_writer_fill(writer, written->text, SIZE_MAX / 2);
    written->complete = true;
    for (struct smt_command command; smt_script_next(written, &(size_t){SIZE_MAX}, &command);)
        g_assert(command.kind != SMT_SET_INFO);
    g_assert(!written->fault);
    smt_script_free(written);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct smt_script *script = smt_script_new(100);
    size_t first = size % 2 ? size : size / 2;
    g_string_append_len(script->text, (const char *)data, (gssize)first);
    script->complete = first == size;
    struct smt_state *state = smt_state_new(script, shipped_config(), SMT_KEEP_TEXT);
    struct solver_writer writer;
    solver_writer_init(&writer, state,
                       state->config->solvers->pdata[size % state->config->solvers->len]);

    writer.rewrites = size % 3 ? NULL : (const char *[]){"(= (not ?1) (= false ?1))", NULL};

    g_autoptr(GString) replies = g_string_new(NULL);
    for (enum smt_need need;
         (need = smt_state_advance(state, &(size_t){50}, replies)) != SMT_FINISHED;) {
        if (need < SMT_REFUSED) {
            write_out(state, &writer);
        } else if (need == SMT_NEEDS_INPUT) {
            g_string_append_len(script->text, (const char *)data + first, (gssize)(size - first));
            script->complete = true;
        }
    }
    solver_writer_done(&writer);
    smt_state_free(state);
    return 0;
}
