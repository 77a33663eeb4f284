/* Starts the user's own daemon. */
#pragma once

#include "base/error.h"

/* Takes a lock, so that only one client at a time starts the daemon of `socket`. Returns a
 * descriptor; closing it releases the lock. */
int launch_wait_turn(const char *socket, struct error *error);

/* Starts the daemon and waits until it listens. If it cannot start, the error holds its message.
 * The daemon is not the caller's child, and keeps none of the caller's descriptors. */
int launch_daemon(const char *socket, struct error *error);
