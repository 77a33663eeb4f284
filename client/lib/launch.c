#include "client/lib/launch.h"

#include "base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/file.h>
#include <unistd.h>

int launch_wait_turn(const char *socket, struct error *error)
{
    g_autofree char *folder = g_path_get_dirname(socket);
    if (g_mkdir_with_parents(folder, 0700) < 0)
        return error_from_errno(error, "cannot make %s", folder);
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return error_from_errno(error, "cannot open %s", folder);
    TEMP_FAILURE_RETRY(flock(fd, LOCK_EX));
    return fd;
}

int launch_daemon(const char *socket, struct error *error)
{
    g_autofree char *program = path_daemon();
    char *command[] = {program, (char *)"--on-demand", (char *)"--socket", (char *)socket, NULL};
    g_autofree char *said = NULL;
    g_autoptr(GError) failure = NULL;
    /* The daemon closes its standard error when it is ready, and says nothing unless it fails. */
    if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, &said,
                      NULL, &failure))
        return error_set(error, -EIO, "cannot start the daemon: %s", failure->message);
    if (*said && access(socket, F_OK) < 0)
        return error_set(error, -EIO, "cannot start the daemon: %s", g_strstrip(said));
    return 0;
}
