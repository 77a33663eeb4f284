#include "frame.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) stream = fuzz_text(data, size);
    Vsel__Request *request;
    for (size_t at = 0; frame_take(stream, &at, &vsel__request__descriptor, &request) > 0;) {
        g_assert(at <= size);
        frame_free(request);
    }
    return 0;
}
