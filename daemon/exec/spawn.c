#include "exec/spawn.h"

#include "exec/control_socket.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <spawn.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHANNELS = CONTROL_FD + 1 };

/* theirs[n] becomes the supervisor's descriptor n. */
static int open_channels(int ours[CHANNELS], int theirs[CHANNELS])
{
    for (int n = 0; n < CHANNELS; n++) {
        int ends[2];
        if ((n == CONTROL_FD ? socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends)
                             : pipe2(ends, O_CLOEXEC)) < 0)
            return -errno;
        ours[n] = ends[n == STDIN_FILENO];
        theirs[n] = ends[n != STDIN_FILENO];
        fcntl(ours[n], F_SETFL, O_NONBLOCK);
    }
    return 0;
}

static void close_channels(const int fds[CHANNELS])
{
    for (int n = 0; n < CHANNELS; n++)
        if (fds[n] >= 0)
            close(fds[n]);
}

static int start(char *const *arguments, const int theirs[CHANNELS], struct spawned *out)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int n = 0; n < CHANNELS; n++)
        posix_spawn_file_actions_adddup2(&actions, theirs[n], n);
    posix_spawn_file_actions_addclosefrom_np(&actions, CHANNELS);

    /* In a session of its own, a signal to the daemon's group does not take the supervisor too. */
    posix_spawnattr_t attributes;
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);

    int r = -posix_spawn(&out->pid, arguments[0], &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return r;
}

int spawn_supervised(const char *supervisor, char *const *sandbox, char *const *command,
                     struct process_limits limits, struct spawned *out, struct error *error)
{
    g_autofree char *memory = g_strdup_printf("-m%" PRIu64, limits.memory_bytes);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    g_ptr_array_add(arguments, (char *)supervisor);
    g_ptr_array_add(arguments, memory);
    for (char *const *word = sandbox; !limits.is_own && *word; word++)
        g_ptr_array_add(arguments, *word);
    g_autofree char *any_folder = limits.is_own ? g_strdup_printf("-s%" PRIu64, UINT64_MAX) : NULL;
    if (any_folder)
        g_ptr_array_add(arguments, any_folder);
    if (limits.yields)
        g_ptr_array_add(arguments, (char *)"-y");
    if (limits.stage) {
        g_ptr_array_add(arguments, (char *)"-i");
        g_ptr_array_add(arguments, (char *)limits.stage);
    }
    g_ptr_array_add(arguments, (char *)"--");
    for (char *const *word = command; *word; word++)
        g_ptr_array_add(arguments, *word);
    g_ptr_array_add(arguments, NULL);

    int ours[CHANNELS] = {-1, -1, -1, -1};
    int theirs[CHANNELS] = {-1, -1, -1, -1};
    struct spawned spawned = {0};
    int r = open_channels(ours, theirs);
    if (r == 0)
        r = start((char *const *)arguments->pdata, theirs, &spawned);
    close_channels(theirs);
    if (r == 0 && (spawned.pidfd = pidfd_open(spawned.pid, 0)) < 0)
        r = -errno;
    if (r < 0) {
        close_channels(ours);
        if (spawned.pid > 0)
            waitpid(spawned.pid, NULL, 0);
        return error_set(error, r, "cannot start %s: %s", supervisor, g_strerror(-r));
    }

    spawned.input = ours[STDIN_FILENO];
    spawned.output = ours[STDOUT_FILENO];
    spawned.diagnostics = ours[STDERR_FILENO];
    spawned.control_socket = ours[CONTROL_FD];
    *out = spawned;
    return 0;
}
