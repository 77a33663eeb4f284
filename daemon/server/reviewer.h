/* Runs reviews of the selectors in vsel-train, for online/retrainer.h. Loop thread only. */
#pragma once

#include "server/server.h"

struct reviewer reviewer_of(struct server *server);
