/* A script is read in two pieces, and then written out for each solver that takes it. */
#include "fuzz.h"
#include "shipped.h"
#include "smt/answer.h"
#include "smt/feeder.h"

#include <math.h>

static void write_out(const struct smt_task *task, const struct profile *profile)
{
    g_autoptr(GHashTable) dropped = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) transcript = g_string_new(NULL);
    struct smt_script *written = smt_script_new(UINT32_MAX);
    struct smt_feeder feeder;
    smt_feeder_init(&feeder, task, profile, (struct smt_concessions){false, dropped});
    for (size_t i = 0; i < task->steps->len; i++) {
        const struct smt_step *step = &g_array_index(task->steps, struct smt_step, i);
        smt_feeder_begin(&feeder, step);
        smt_feeder_fill(&feeder, written->text, SIZE_MAX / 2);
        smt_transcript(task, step, NULL, transcript);
    }
    smt_script_read(written, true);
    g_assert(!written->fault && !written->walker.tally.commands[SMT_SET_INFO]);
    smt_feeder_done(&feeder);
    smt_script_free(written);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct smt_script *script = smt_script_new(100);
    g_string_append_len(script->text, (const char *)data, (gssize)(size / 2));
    smt_script_read(script, false);
    g_string_append_len(script->text, (const char *)data + size / 2, (gssize)(size - size / 2));
    struct smt_task *task = smt_task_new(script, shipped_config(), NULL);
    for (size_t i = 0; i < smt_feature_count(); i++)
        g_assert(isfinite(task->features[i]) && task->features[i] >= 0);
    for (size_t i = 0; i < task->candidates->len; i++)
        write_out(task, g_array_index(task->candidates, struct smt_candidate, i).solver->profile);
    smt_task_free(task);
    return 0;
}
