/* A blocking connection to the daemon, which sends and receives the messages of vsel.proto. */
#pragma once

#include "base/error.h"
#include "frame.h"

#include <stdbool.h>

struct channel {
    int fd;
    GString *incoming, *outgoing;
    GString *transcript, *reproducer, *witness; /* sent with the latest check */
    Vsel__Reply *welcome;                       /* the daemon's greeting; NULL unless connected */
};

/* Connects to `socket`. If that is NULL, it uses $VSEL_SOCKET, or else the system's daemon, or else
 * the user's own. If the user's daemon is not running, `may_start` decides between starting it and
 * failing with -ESRCH. Call channel_close even after a failure. */
int channel_open(struct channel *channel, const char *socket, bool may_start, struct error *error);
void channel_close(struct channel *channel);

int channel_send(struct channel *channel, uint32_t id, Vsel__Request *request, struct error *error);

/* Queues a request. It goes out with the next one that is sent. */
void channel_queue(struct channel *channel, uint32_t id, Vsel__Request *request);

/* Appends the contents of a file to `into`, unpacked if it is compressed. "-" is standard input.
 * Fails if the result is larger than the daemon accepts. */
int channel_read_input(const struct channel *channel, const char *path, GString *into,
                       struct error *error);

/* What follows some input: more of it, more after the daemon has acknowledged this, or nothing. */
enum chunk_end { CHUNK_MORE, CHUNK_ACK, CHUNK_LAST };

/* Sends input for the request `id`, in as many chunks as it takes. */
int channel_send_input(struct channel *channel, uint32_t id, const char *input, size_t length,
                       enum chunk_end end, struct error *error);

/* Whether part of a reply has been read from the socket already, so that polling would miss it. */
bool channel_has_reply(const struct channel *channel);

/* Waits for the next reply, which the caller frees with frame_free. The pieces of a check's
 * transcript, reproducer and witness are not returned: they are gathered in the channel, where they
 * stay until the next call. */
int channel_receive(struct channel *channel, Vsel__Reply **reply, struct error *error);
