#include "ctl/results.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) text = fuzz_text(data, size);
    g_autoptr(GPtrArray) inputs = NULL;
    if (results_parse("f", text, &inputs, &(struct error){0}) == 0)
        g_assert(inputs->len > 0);
    return 0;
}
