/* A script is carried out, whole or as a stream in two pieces, and written out for a solver. */
#include "fuzz.h"
#include "shipped.h"
#include "smt/feeder.h"
#include "smt/field.h"

#include <math.h>

static void write_out(const struct smt_state *state, struct smt_feeder *feeder)
{
    g_autofree float *features = smt_features(&state->script->walker.tally);
    for (size_t i = 0; i < smt_feature_count(); i++)
        g_assert(isfinite(features[i]) && features[i] >= 0);
    smt_field_unref(smt_field_for(state, features, &(struct roster){0}, NULL));

    struct smt_script *written = smt_script_new(UINT32_MAX);
    smt_feeder_begin(feeder, &(struct smt_step){.query = state->command}, "");
    smt_feeder_fill(feeder, written->text, SIZE_MAX / 2);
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
    struct smt_feeder feeder;
    smt_feeder_init(&feeder, state,
                    state->config->profiles->pdata[size % state->config->profiles->len]);

    g_autoptr(GString) replies = g_string_new(NULL);
    for (enum smt_need need;
         (need = smt_state_advance(state, &(size_t){50}, replies)) != SMT_FINISHED;) {
        if (need < SMT_REFUSED) {
            write_out(state, &feeder);
        } else if (need == SMT_NEEDS_INPUT) {
            g_string_append_len(script->text, (const char *)data + first, (gssize)(size - first));
            script->complete = true;
        }
    }
    smt_feeder_done(&feeder);
    smt_state_free(state);
    return 0;
}
