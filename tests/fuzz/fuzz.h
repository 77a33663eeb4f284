/* Each target feeds libFuzzer's bytes to one reader of outside input. */
#pragma once

#include <glib.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline GString *fuzz_text(const uint8_t *data, size_t size)
{
    return g_string_new_len((const char *)data, (gssize)size);
}
