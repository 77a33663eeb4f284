/* The requests that are running and queued, as a user may see them. */
#pragma once

#include "server/request.h"

/* Of Vsel__Activity: the first `most` that the request's sender may see, those with cores first. */
GPtrArray *activity_list(const struct request *asking, size_t most);
