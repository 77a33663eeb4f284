/* Turns a request's input into a C task with its features, for whichever handler wants one. */
#pragma once

#include "server/request.h"

/* Sets request->task, with its goals and their eligible sets, and then goes on with `then`; or
 * fails the request. `limit_s` is the request's limit, or 0. */
void task_prepare(struct request *request, double limit_s, void (*then)(struct request *));
