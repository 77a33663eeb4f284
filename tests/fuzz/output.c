/* What a verifier, a run of the program or the feature extractor prints. */
#include "c/execution_output.h"
#include "c/verifier_output.h"
#include "fuzz.h"
#include "shipped.h"

/* `sites` is what the extractor prints after the features. */
static struct c_task *task_with_sites(const char *sites)
{
    static const char program[] = "main(){\n# 3 \"a.c\"\nassert(nondet_int());}";
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_vals(ends, &(uint32_t){sizeof program - 1}, 1);
    struct c_task *task;
    struct c_question question = {1U << PROPERTY_ASSERTIONS, .entry = "main"};
    c_task_new(g_string_new(program), ends, &question, &task, NULL);
    g_autoptr(GString) printed = g_string_new(NULL);
    for (size_t i = 0; i < C_PROGRAM_FEATURE_COUNT; i++)
        g_string_append(printed, "0\n");
    g_string_append_printf(printed, C_EXTRACT_USES "\n%s", sites);
    c_task_take_features(task, printed->str, NULL);
    c_task_split(task);
    return task;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const solvers[] = {"esbmc-kind", "cbmc", "eva"};
    static const int exits[] = {0, 1, 10};
    static struct c_task *task;
    if (!task)
        task = task_with_sites(C_EXTRACT_SITE "0\t0\t21\t26\t1\t0\ti\t4\t0\tint\tnondet_int");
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
    struct c_execution execution;
    c_execution_read(&execution, task, text->str);
    c_execution_done(&execution);
    struct c_task *instrumented = task_with_sites(text->str);
    g_string_free(shipped_files(instrumented->goals, size % 2 ? "fuzzer" : "cbmc", 1 + size % 50),
                  TRUE);
    c_task_unref(instrumented);
    c_features_parse(text->str, (float[C_FEATURE_COUNT]){0});
    return 0;
}
