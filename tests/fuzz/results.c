#include "client/ctl/import/results_csv.h"
#include "client/ctl/import/results_machsmt.h"
#include "client/ctl/import/results_sibyl.h"
#include "client/ctl/import/results_xml.h"
#include "fuzz.h"

#include <errno.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) text = fuzz_text(data, size);
    struct results results;
    struct error error;
    results_init(&results);
    int r = results_are_xml(text)    ? results_parse_xml("f", text, &results, &error)
            : results_are_json(text) ? results_parse_sibyl("f", text, NULL, 0, &results, &error)
                                     : results_parse_csv("f", text, &results, &error);
    if (r == -ENOMSG)
        r = results_parse_machsmt("f", text, &(double){0}, &results, &error);
    g_assert(r < 0 || results.inputs->len > 0);
    results_done(&results);
    return 0;
}
