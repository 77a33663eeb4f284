/* The same YAML as settings and as a profile. */
#include "config/config.h"
#include "fuzz.h"
#include "smt/features.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) text = fuzz_text(data, size);
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    struct error error;
    struct schema schema = {settings_fields, &(struct profile_context){smt_construct_exists},
                            memory};
    schema_parse(&schema, "f", text, &(struct settings){0}, &error);

    struct profile profile = {0};
    schema.fields = profile_fields;
    if (schema_parse(&schema, "f", text, &profile, &error) == 0) {
        profile_link(&profile);
        for (size_t i = 0; i < profile_solver_count(&profile); i++)
            g_ptr_array_unref(solver_command(profile_solver(&profile, i)));
        profile_done(&profile);
    }
    return 0;
}
