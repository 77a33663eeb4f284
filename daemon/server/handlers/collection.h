/* The steps of `vselctl collect` that SMT scripts and C tasks have in common. */
#pragma once

#include "server/request.h"

static inline bool is_collection(const struct request *request)
{
    return request->message->body_case == VSEL__REQUEST__BODY_COLLECT;
}

/* Checks a collection's limit, solvers and data set, and sets its fingerprint. If the data set has
 * these runs already, replies with the stored checks. Otherwise goes on with `then`. */
void collection_start(struct request *request, void (*then)(struct request *));

struct race_setup collection_setup(struct request *request);
