/* The builder, and the stored form. Whatever graph comes out must be safe to fold. */
#include "smt/graph.h"
#include "fuzz.h"
#include "model/folding.h"
#include "model/graph_bytes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) text = fuzz_text(data, size);
    g_autoptr(graph_t) built = graph_build(text);
    g_autoptr(GBytes) bytes = built ? graph_to_bytes(built) : g_bytes_new(data, size);
    g_autoptr(graph_t) stored = graph_from_bytes(bytes);
    g_assert(!built || stored);
    if (stored)
        folding_free(folding_new(stored, 2));
    return 0;
}
