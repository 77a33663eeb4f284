/* The address of the daemon's socket, for both sides. */
#pragma once

#include "base/error.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

static inline int socket_address(const char *path, struct sockaddr_un *address, struct error *error)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address->sun_path)
        return error_set(error, -ENAMETOOLONG, "a socket's path can have at most %zu bytes: %s",
                         sizeof address->sun_path - 1, path);
    memcpy(address->sun_path, path, strlen(path));
    return 0;
}
