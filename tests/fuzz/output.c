/* What a verifier or the feature extractor prints. */
#include "c/verifier_output.h"
#include "fuzz.h"
#include "shipped.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const solvers[] = {"esbmc-kind", "cbmc", "eva"};
    static const int exits[] = {0, 1, 10};
    static struct c_task *task;
    if (!task)
        task = shipped_task("", 0, (struct c_question){.properties = 1U << PROPERTY_ASSERTIONS},
                            "gotos", NULL);
    g_autoptr(GString) text = fuzz_text(data, size);
    for (size_t i = 0; i < G_N_ELEMENTS(solvers) * G_N_ELEMENTS(exits); i++) {
        struct answer answer = {0};
        c_read_output(task->goals,
                      &configuration_find(shipped_config(), solvers[i % G_N_ELEMENTS(solvers)])
                           ->solver->verifier,
                      &(struct c_output){text->str, exits[i / G_N_ELEMENTS(solvers)], SHIPPED_MARK},
                      &answer);
        g_assert(answer.status != RUN_FALSE || strstr(text->str, SHIPPED_MARK));
        answer_clear(&answer);
    }
    c_features_parse(text->str, (float[C_FEATURE_COUNT]){0});
    return 0;
}
