/* A short busy wait. Waking a process on a sleeping core can take longer than an easy check. So the
 * processes that relay a session poll for a moment after each message, and yield to anything else
 * that can run. */
#pragma once

#include <poll.h>
#include <stdbool.h>

/* Initialise it to zeros. */
struct busy_poll {
    double not_before_s;
};

/* Returns whether a descriptor became ready during the wait. */
bool busy_poll_wait(struct busy_poll *busy_poll, struct pollfd *events, nfds_t count);
