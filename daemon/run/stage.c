#include "run/stage.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 16, LEAST_FILE_BYTES = 4096 };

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
    return good && setenv("HOME", getenv("PWD"), 1) == 0 &&
           dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0 &&
           dup2(STDOUT_FILENO, STDERR_FILENO) >= 0;
}

uint64_t stage_collect(const char *name, int lifeline)
{
    int fd = open(name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return 0;
    uint64_t sent = 0;
    char bytes[PIPE_BUF]; /* what a pipe with any room takes without blocking */
    for (ssize_t got; (got = read(fd, bytes, sizeof bytes)) > 0; sent += (uint64_t)got) {
        struct pollfd events[] = {{.fd = lifeline, .events = POLLRDHUP},
                                  {.fd = STDOUT_FILENO, .events = POLLOUT}};
        if (poll(events, 2, -1) < 0 || events[0].revents ||
            write(STDOUT_FILENO, bytes, (size_t)got) != got)
            break;
    }
    close(fd);
    return sent;
}

static uint64_t walked_bytes; /* nftw passes nothing of its caller's along */

static int measure_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)path, (void)walk;
    if (type != FTW_NS)
        walked_bytes += MAX((uint64_t)status->st_blocks * S_BLKSIZE, LEAST_FILE_BYTES);
    return 0;
}

uint64_t stage_bytes(const char *folder)
{
    walked_bytes = 0;
    nftw(folder, measure_entry, OPEN_FOLDERS, FTW_PHYS | FTW_MOUNT);
    return walked_bytes;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type;
    remove(path + walk->base); /* the whole path may be too long */
    return 0;
}

void stage_remove(const char *folder)
{
    if (rmdir(folder) < 0)
        nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT | FTW_CHDIR);
}
