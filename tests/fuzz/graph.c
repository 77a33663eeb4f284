/* The builder, and the stored form. Whatever graph comes out must be safe to fold. */
#include "fuzz.h"
#include "selector/graph_bytes.h"
#include "selector/wl_partition.h"
#include "smt/graph/builder.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) text = fuzz_text(data, size);
    g_autoptr(graph_t) built = graph_build(text);
    g_autoptr(GBytes) bytes = built ? graph_to_bytes(built) : g_bytes_new(data, size);
    g_autoptr(graph_t) stored = graph_from_bytes(bytes);
    g_assert(!built || stored);
    if (stored)
        wl_partition_free(wl_partition_new(stored, 2));
    return 0;
}
