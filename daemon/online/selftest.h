/* Tries each installed solver that the log has not seen in its version on inputs with known
 * answers. A wrong answer is a conflict. Loop thread only.
 *
 * If other solvers have been tried before, requests wait for this; on a new site it yields. */
#pragma once

#include "server/server.h"

/* Sets server->vetting while there is something to try, in place of one under way. */
void selftest_start(struct server *server);

/* What has not been tried to the end will be tried the next time. */
void selftest_abandon(struct server *server);
