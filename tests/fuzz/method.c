#include "train/method.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) text = fuzz_text(data, size);
    struct method method;
    if (method_parse(text->str, "", &method, &(struct error){""}) == 0)
        g_free(method_describe_point(&method, method_grid_size(&method) - 1));
    return 0;
}
