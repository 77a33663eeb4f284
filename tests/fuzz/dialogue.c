/* A solver's output, in which @ stands for the marker. */
#include "smt/dialogue.h"
#include "fuzz.h"
#include "shipped.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct smt_task *task;
    if (!task) {
        struct smt_script *script = smt_script_new(100);
        g_string_append(script->text, "(set-option :odd 1)\n(assert p)\n(check-sat-assuming (p))"
                                      "(get-unsat-assumptions)(get-model)(pop 1)");
        task = smt_task_new(script, shipped_config(), NULL);
    }
    const struct smt_step *step = &g_array_index(task->steps, struct smt_step, 0);
    const GPtrArray *profiles = task->config->profiles;
    g_autoptr(GHashTable) dropped = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    struct smt_answer answer;
    smt_answer_init(&answer);
    struct smt_dialogue *dialogue = smt_dialogue_new(task, profiles->pdata[size % profiles->len],
                                                     (struct smt_concessions){false, dropped});
    smt_dialogue_begin(dialogue, step, &answer);
    smt_feeder_fill(&dialogue->feeder, text, SIZE_MAX / 2);

    const char *marker = dialogue->feeder.marker;
    for (const char *at = (const char *)data; at < (const char *)data + size; at++)
        smt_dialogue_hear(dialogue, *at == '@' ? marker : at, *at == '@' ? strlen(marker) : 1);
    g_autoptr(GString) diagnostics = fuzz_text(data, size);
    smt_dialogue_hang_up(dialogue, RUN_CRASH, "ended", diagnostics->str);
    g_assert(answer.status != RUN_CENSORED);
    smt_transcript(task, step, &answer, text);
    smt_dialogue_free(dialogue);
    smt_answer_done(&answer);
    return 0;
}
