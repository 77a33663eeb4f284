#include "exec/proc.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

void proc_read_text(int folder, const char *path, char text[PROC_TEXT_BYTES])
{
    ssize_t length = 0;
    int fd = openat(folder, path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        length = read(fd, text, PROC_TEXT_BYTES - 1);
        close(fd);
    }
    text[length > 0 ? length : 0] = '\0';
}

static void read_entry(pid_t pid, const char *name, char text[PROC_TEXT_BYTES])
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    proc_read_text(AT_FDCWD, path, text);
}

bool proc_read_stat(pid_t pid, struct proc_stat *stat)
{
    enum {
        STATE = 3,
        PARENT = 4,
        REAPED_USER = 16,
        REAPED_SYSTEM = 17,
        THREADS = 20,
        PAGES = 24
    }; /* proc(5) */
    char text[PROC_TEXT_BYTES];
    read_entry(pid, "stat", text);
    char *at = strrchr(text, ')');
    if (!at || strlen(at) < strlen(") S "))
        return false;

    long long fields[PAGES + 1];
    bool is_asleep = at[strlen(") ")] == 'S';
    at += strlen(") S");
    for (int i = STATE + 1; i <= PAGES; i++)
        fields[i] = strtoll(at, &at, 10);
    *stat = (struct proc_stat){
        .parent = (pid_t)fields[PARENT],
        .is_asleep = is_asleep,
        .threads = (uint64_t)fields[THREADS],
        .memory_bytes = (uint64_t)fields[PAGES] * (uint64_t)getpagesize(),
        .reaped_cpu_s =
            (double)(fields[REAPED_USER] + fields[REAPED_SYSTEM]) / (double)sysconf(_SC_CLK_TCK),
    };
    return true;
}

double proc_cpu_s(pid_t pid)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return 0;
    return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}

uint64_t proc_peak_bytes(pid_t pid)
{
    char text[PROC_TEXT_BYTES];
    read_entry(pid, "status", text);
    const char *at = strstr(text, "\nVmHWM:");
    return at ? strtoull(at + strlen("\nVmHWM:"), NULL, 10) * 1024 : 0;
}

uint64_t proc_unlinked_bytes(pid_t pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd", pid);
    DIR *descriptors = opendir(path);
    if (!descriptors)
        return 0;
    uint64_t bytes = 0;
    struct stat file;
    for (const struct dirent *entry; (entry = readdir(descriptors));)
        if (fstatat(dirfd(descriptors), entry->d_name, &file, 0) == 0 && !file.st_nlink)
            bytes += (uint64_t)file.st_blocks * S_BLKSIZE;
    closedir(descriptors);
    return bytes;
}

pid_t proc_last_pid(void)
{
    char text[PROC_TEXT_BYTES];
    proc_read_text(AT_FDCWD, "/proc/loadavg", text);
    const char *at = strrchr(text, ' ');
    return at ? (pid_t)strtol(at, NULL, 10) : 0;
}
