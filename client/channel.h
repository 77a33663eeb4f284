/* A blocking connection to the daemon, in the protocol's own messages. */
#pragma once

#include "base/error.h"
#include "frame.h"

#include <stdbool.h>

struct channel {
    int fd;
    GString *incoming, *outgoing;
    GString *transcript; /* of the check that was received last */
    Vsel__Reply *welcome;
};

/* With no `socket`: $VSEL_SOCKET, then the system's daemon, then the user's own, which is started
 * if `may_start`. Fails with -ESRCH if that last one is not running. Close it even after failure.
 */
int channel_open(struct channel *channel, const char *socket, bool may_start, struct error *error);
void channel_close(struct channel *channel);

int channel_send(struct channel *channel, uint32_t id, Vsel__Request *request, struct error *error);

/* Sends a request that takes an input, and the input. */
int channel_send_input(struct channel *channel, uint32_t id, Vsel__Request *request,
                       const char *input, size_t length, struct error *error);

/* The next reply, for frame_free. Output never comes out here: it is gathered in `transcript`. */
int channel_receive(struct channel *channel, Vsel__Reply **reply, struct error *error);
