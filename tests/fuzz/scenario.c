/* The two kinds of file in an ASlib scenario. */
#include "client/ctl/import/scenario.h"
#include "client/ctl/import/arff.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) text = fuzz_text(data, size);
    struct error error;
    struct scenario scenario;
    if (scenario_parse("f", text, &scenario, &error) == 0)
        g_assert(scenario.name && scenario.measure && scenario.limit_s > 0);
    scenario_done(&scenario);

    struct arff table;
    if (arff_parse("f", text, &table, &error) == 0)
        g_assert(table.cells->len == table.lines->len * table.names->len);
    arff_done(&table);
    return 0;
}
