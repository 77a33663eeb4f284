#include "server/listener.h"

#include "socket_address.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The last daemon may be on its way out. */
enum { PATIENCE_MS = 1000, RETRY_MS = 10 };

static int lock(const char *path, const char *what, int *fd, struct error *error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0700) < 0)
        return error_from_errno(error, "cannot make %s", folder);
    *fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (*fd < 0)
        return error_from_errno(error, "cannot open %s", path);
    for (int waited_ms = 0; flock(*fd, LOCK_EX | LOCK_NB) < 0; waited_ms += RETRY_MS) {
        if (errno != EWOULDBLOCK)
            return error_from_errno(error, "cannot lock %s", path);
        if (waited_ms >= PATIENCE_MS)
            return error_set(error, -EADDRINUSE, "another vseld is using %s", what);
        usleep(RETRY_MS * 1000);
    }
    return 0;
}

int listener_claim(struct listener *listener, const char *path, int activated,
                   const char *state_dir, struct error *error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    *listener = (struct listener){path, activated, access(folder, F_OK) < 0, .socket_lock = -1};
    g_autofree char *socket_lock = g_strconcat(path, ".lock", NULL);
    g_autofree char *state_lock = g_build_filename(state_dir, "lock", NULL);
    int r = socket_address(path, &(struct sockaddr_un){0}, error);
    if (r == 0 && activated < 0)
        r = lock(socket_lock, path, &listener->socket_lock, error);
    if (r == 0)
        r = lock(state_lock, state_dir, &listener->state_lock, error);
    return r;
}

int listener_start(struct listener *listener, uv_loop_t *loop, uv_connection_cb on_connection,
                   void *data, struct error *error)
{
    struct stat status;
    if (listener->activated < 0 && lstat(listener->path, &status) == 0) {
        if (!S_ISSOCK(status.st_mode))
            return error_set(error, -EEXIST, "%s exists and is not a socket", listener->path);
        unlink(listener->path);
    }
    uv_pipe_init(loop, &listener->pipe, 0);
    listener->pipe.data = data;
    int r = listener->activated < 0 ? uv_pipe_bind(&listener->pipe, listener->path)
                                    : uv_pipe_open(&listener->pipe, listener->activated);
    if (r == 0)
        r = uv_listen((uv_stream_t *)&listener->pipe, SOMAXCONN, on_connection);
    if (r < 0)
        return error_set(error, -EIO, "cannot listen on %s: %s", listener->path, uv_strerror(r));
    return 0;
}

void listener_set_shared(const struct listener *listener, bool shared)
{
    g_autofree char *folder = g_path_get_dirname(listener->path);
    if (listener->activated < 0)
        chmod(listener->path, shared ? 0666 : 0600);
    if (listener->made_folder)
        chmod(folder, shared ? 0711 : 0700);
}

void listener_close(struct listener *listener)
{
    uv_close((uv_handle_t *)&listener->pipe, NULL);
}

void listener_release(struct listener *listener)
{
    close(listener->state_lock);
    if (listener->socket_lock >= 0)
        close(listener->socket_lock);
}
