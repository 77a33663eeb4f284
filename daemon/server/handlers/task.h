/* Turns a request's input into a C task with its features, for whichever handler wants one. */
#pragma once

#include "server/request.h"

/* Sets request->task, with its parts over the request's roster, and then goes on with `then`; or
 * fails the request. `limit_s` is the request's, or 0. */
void task_prepare(struct request *request, double limit_s, void (*then)(struct request *));
