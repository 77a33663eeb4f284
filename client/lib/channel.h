/* A blocking connection to the daemon, in the protocol's own messages. */
#pragma once

#include "base/error.h"
#include "frame.h"

#include <stdbool.h>

struct channel {
    int fd;
    GString *incoming, *outgoing;
    GString *transcript, *reproducer, *witness; /* of the check that was received last */
    Vsel__Reply *welcome;
};

/* With no `socket`: $VSEL_SOCKET, then the system's daemon, then the user's own, which is started
 * if `may_start`. Fails with -ESRCH if that last one is not running. Close it even after failure.
 */
int channel_open(struct channel *channel, const char *socket, bool may_start, struct error *error);
void channel_close(struct channel *channel);

int channel_send(struct channel *channel, uint32_t id, Vsel__Request *request, struct error *error);

/* Holds a request back, to go out with the next that is sent. */
void channel_queue(struct channel *channel, uint32_t id, Vsel__Request *request);

/* Appends a file, or standard input for "-", unpacked, unless it is more than the daemon takes. */
int channel_read_input(const struct channel *channel, const char *path, GString *into,
                       struct error *error);

enum chunk_end { CHUNK_MORE, CHUNK_ACK, CHUNK_LAST };

/* Sends input for a request, in as many chunks as it takes. */
int channel_send_input(struct channel *channel, uint32_t id, const char *input, size_t length,
                       enum chunk_end end, struct error *error);

/* Whether channel_receive has a frame to start on without waiting. */
bool channel_has_reply(const struct channel *channel);

/* The next reply, for frame_free. The pieces that go with a check never come out here, but are
 * gathered. */
int channel_receive(struct channel *channel, Vsel__Reply **reply, struct error *error);
