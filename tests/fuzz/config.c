/* The same YAML as settings and as a profile. */
#include "config/config.h"
#include "fuzz.h"
#include "solve/kinds.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) text = fuzz_text(data, size);
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    struct error error;
    schema_parse(&(struct schema){settings_fields, .memory = memory}, "f", text,
                 &(struct settings){0}, &error);

    struct solver solver = {.path = "f"};
    if (profile_parse(&solver, text, &(struct profile_context)KINDS_PROFILE_CONTEXT, memory,
                      &error) == 0)
        for (size_t i = 0; i < solver_configuration_count(&solver); i++)
            g_ptr_array_unref(configuration_command(solver_configuration(&solver, i)));
    solver_done(&solver);
    return 0;
}
