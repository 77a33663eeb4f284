/* Waking a process on a sleeping core can take longer than an easy check. So the relays of a
 * session stay awake for a moment after each message, and give way to whatever else can run. */
#pragma once

#include <poll.h>
#include <stdbool.h>

/* It starts as zeros. */
struct busy_poll {
    double not_before_s;
};

/* Returns whether one of them has become ready in that moment. */
bool busy_poll_wait(struct busy_poll *busy_poll, struct pollfd *events, nfds_t count);
