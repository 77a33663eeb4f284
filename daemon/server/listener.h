/* The daemon's socket, and the locks that keep a second daemon from using it or the state folder.
 * The kernel frees the locks however a daemon ends. So a socket that is found while holding them is
 * stale. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <uv.h>

struct listener {
    const char *path;
    int activated; /* systemd's socket, which stays systemd's; or -1 */
    bool made_folder;
    int socket_lock, state_lock;
    uv_pipe_t pipe;
};

/* Makes the folders that are missing. Fails with -EADDRINUSE if another daemon has either lock. */
int listener_claim(struct listener *listener, const char *path, int activated,
                   const char *state_dir, struct error *error);

/* The callback finds `data` in its stream. */
int listener_start(struct listener *listener, uv_loop_t *loop, uv_connection_cb on_connection,
                   void *data, struct error *error);

/* If shared, all users can connect, and the daemon admits or refuses each. Otherwise only its own
 * user can. */
void listener_set_shared(const struct listener *listener, bool shared);

/* Stops listening, and removes a socket of its own. */
void listener_close(struct listener *listener);
void listener_release(struct listener *listener);
