/* Stored conflicts, as the sender of a request may see them. */
#pragma once

#include "server/request.h"

/* On the store's thread: an array of Vsel__Conflict, for those that still have a suspect. */
GPtrArray *list_open_conflicts(const struct request *request, struct database *db);
