/* Starts the user's own daemon. */
#pragma once

#include "base/error.h"

/* Waits until no other client is starting the daemon of `socket`. Returns a descriptor to close
 * when done. */
int launch_wait_turn(const char *socket, struct error *error);

/* Returns once the daemon listens, or with what it said if it could not start. It keeps none of the
 * caller's descriptors and is not the caller's child. */
int launch_daemon(const char *socket, struct error *error);
