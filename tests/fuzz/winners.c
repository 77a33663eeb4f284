#include "client/lib/winners.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) text = fuzz_text(data, size);
    g_autoptr(GHashTable) winners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    winners_parse("f", text, winners, &(struct error){0});
    return 0;
}
