/* The fleet's part of `status`. */
#pragma once

#include "server/server.h"

/* To be freed with frame_free. NULL unless the daemon is set to join a fleet. */
Vsel__Fleet *describe_fleet(const struct server *server);
