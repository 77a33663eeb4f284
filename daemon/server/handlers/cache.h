/* What `cache` and `status` both say of the sender's cache. */
#pragma once

#include "server/request.h"

/* To be freed with frame_free. */
Vsel__CacheStats *describe_cache(const struct request *request);
