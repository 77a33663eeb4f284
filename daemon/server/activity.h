/* The requests that are running and queued, as a user may see them. */
#pragma once

#include "server/request.h"

/* Of Vsel__Activity: the first `most` that the request's sender may see, those with cores first. */
GPtrArray *activity_list(const struct request *asking, size_t most);

struct load {
    unsigned busy_cores, background_cores;
    unsigned running, waiting;
};

struct load activity_load(const struct server *server);

/* Whether no request would be cut short by a stop, other than sessions between two commands. */
bool activity_is_quiet(const struct server *server);
