#include "client/lib/capture.h"

#include "base/file.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_SAID_BYTES = 64 * 1024 };

static int run(const struct capture *capture, int said_fd, GString *into, struct error *error)
{
    g_autoptr(GError) failure = NULL;
    GPid pid;
    int output_fd, status = 0;
    /* Given descriptor 0 itself, GLib would close it in the child. */
    bool inherits = capture->input_fd == STDIN_FILENO;
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                        (inherits ? G_SPAWN_CHILD_INHERITS_STDIN : 0);
    if (!g_spawn_async_with_pipes_and_fds(capture->folder, capture->command, NULL, flags, NULL,
                                          NULL, inherits ? -1 : capture->input_fd, -1, said_fd,
                                          NULL, NULL, 0, &pid, NULL, &output_fd, NULL, &failure))
        return error_set(error, -EIO, "%s", failure->message);
    int r = file_read_fd(output_fd, capture->max_bytes, into);
    close(output_fd);
    if (r < 0)
        kill(pid, SIGKILL);
    if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
        return error_from_errno(error, "cannot wait for %s", *capture->command);
    if (r == -EFBIG)
        return error_set(error, r, "the result is larger than %zu bytes", capture->max_bytes);
    if (r < 0)
        return error_set(error, r, "%s",
                         r == -ENOMEM ? "the result does not fit in memory" : g_strerror(-r));
    if (!g_spawn_check_wait_status(status, &failure))
        return error_set(error, -EINVAL, "%s: %s", *capture->command, failure->message);
    return 0;
}

int capture_output(const struct capture *capture, GString *into, GString *said, struct error *error)
{
    /* Standard error goes to a file, since a second pipe could fill up while the first is being
     * read. */
    int said_fd = memfd_create("said", MFD_CLOEXEC);
    if (said_fd < 0)
        return error_from_errno(error, "cannot start %s", *capture->command);
    signal(SIGCHLD, SIG_DFL); /* if our parent left it ignored, the exit status would be lost */
    int r = run(capture, said_fd, into, error);
    g_string_set_size(said, MAX_SAID_BYTES);
    ssize_t length = pread(said_fd, said->str, said->len, 0);
    g_string_truncate(said, (size_t)MAX(length, 0));
    close(said_fd);
    return r;
}
