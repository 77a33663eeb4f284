/* Preprocessed C, as far as what each verifier is given. */
#include "fuzz.h"
#include "shipped.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct c_question question = {1U << size % PROPERTY_COUNT, .harmless = (char *[]){(char *)"g"},
                                  .harmless_count = 1, .most_goals = 2};
    struct c_task *task = shipped_task((const char *)data, size, question, "", &(struct error){0});
    for (size_t i = 0; task && i < task->goal_count; i++)
        g_string_free(shipped_files(&task->goals[i], "eva", 1 + size % 50), TRUE);
    c_task_unref(task);
    return 0;
}
