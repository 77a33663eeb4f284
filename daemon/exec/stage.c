#include "exec/stage.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_DEPTH = 64, LEAST_FILE_BYTES = 4096 };

const char *stage_enter(void)
{
    static char folder[PATH_MAX];
    const char *parent = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/vsel-run-XXXXXX",
             parent && *parent == '/' ? parent : "/tmp");
    bool entered = mkdtemp(folder) && chdir(folder) == 0 && setenv("PWD", folder, 1) == 0 &&
                   setenv("TMPDIR", folder, 1) == 0;
    return entered ? folder : NULL;
}

static bool unpack_file(const char *name)
{
    FILE *file = strchr(name, '/') ? NULL : fopen(name, "wxe");
    if (!file)
        return false;
    int byte;
    while ((byte = getchar_unlocked()) > 0)
        putc_unlocked(byte, file);
    bool whole = byte == 0 && !ferror(file);
    return fclose(file) == 0 && whole;
}

bool stage_unpack(void)
{
    char *name = NULL;
    size_t room = 0;
    bool good;
    while ((good = getdelim(&name, &room, '\0', stdin) > 0) && *name && (good = unpack_file(name)))
        continue;
    free(name);
    char folder[PATH_MAX];
    return good && getcwd(folder, sizeof folder) && setenv("HOME", folder, 1) == 0 &&
           dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0 &&
           dup2(STDOUT_FILENO, STDERR_FILENO) >= 0;
}

uint64_t stage_collect(const char *name, int control_socket)
{
    /* The supervisor is outside the sandbox, so it must not be led along a link. */
    char real[PATH_MAX], expected[PATH_MAX];
    bool is_own = realpath(name, real) && getcwd(expected, sizeof expected) &&
                  strncmp(real, expected, strlen(expected)) == 0 && real[strlen(expected)] == '/';
    int fd = is_own ? open(real, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    if (fd < 0)
        return 0;
    uint64_t sent = 0;
    char bytes[PIPE_BUF]; /* what a pipe with any room takes without blocking */
    for (ssize_t got; (got = read(fd, bytes, sizeof bytes)) > 0; sent += (uint64_t)got) {
        struct pollfd events[] = {{.fd = control_socket, .events = POLLRDHUP},
                                  {.fd = STDOUT_FILENO, .events = POLLOUT}};
        if (poll(events, 2, -1) < 0 || events[0].revents ||
            write(STDOUT_FILENO, bytes, (size_t)got) != got)
            break;
    }
    close(fd);
    return sent;
}

/* These go by descriptors, since a run can make paths that are too long for nftw. */
static DIR *open_folder(int parent, const char *name)
{
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    return fd < 0 ? NULL : fdopendir(fd);
}

static const char *next_name(DIR *folder)
{
    const struct dirent *entry;
    while ((entry = readdir(folder)) &&
           (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..")))
        continue;
    return entry ? entry->d_name : NULL;
}

/* NOLINTBEGIN(misc-no-recursion): it ends at MAX_DEPTH */
static bool fits(int parent, const char *name, unsigned depth, uint64_t *room)
{
    struct stat file;
    if (fstatat(parent, name, &file, AT_SYMLINK_NOFOLLOW) < 0)
        return true;
    uint64_t bytes = MAX((uint64_t)file.st_blocks * S_BLKSIZE, LEAST_FILE_BYTES);
    if (bytes > *room || depth > MAX_DEPTH)
        return false;
    *room -= bytes;
    DIR *folder = S_ISDIR(file.st_mode) ? open_folder(parent, name) : NULL;
    if (!folder)
        return true;
    bool good = true;
    for (const char *inside; good && (inside = next_name(folder));)
        good = fits(dirfd(folder), inside, depth + 1, room);
    closedir(folder);
    return good;
}

/* What lies too deep is moved to the current folder instead, and counted in `moved`. */
static void remove_below(int parent, const char *name, unsigned depth, unsigned *moved)
{
    DIR *folder = open_folder(parent, name);
    for (const char *inside; folder && (inside = next_name(folder));) {
        if (unlinkat(dirfd(folder), inside, 0) == 0)
            continue;
        char fresh[] = "deep-XXXXXX";
        if (depth < MAX_DEPTH)
            remove_below(dirfd(folder), inside, depth + 1, moved);
        else
            *moved += mkdtemp(fresh) && renameat(dirfd(folder), inside, AT_FDCWD, fresh) == 0;
    }
    if (folder)
        closedir(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}
/* NOLINTEND(misc-no-recursion) */

bool stage_fits(const char *folder, uint64_t bytes)
{
    return fits(AT_FDCWD, folder, 0, &bytes);
}

void stage_remove(const char *folder)
{
    for (unsigned moved = 1; moved && rmdir(folder) < 0;) {
        moved = 0;
        remove_below(AT_FDCWD, folder, 0, &moved);
    }
}
