#include "exec/cgroup.h"

#include "exec/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#define MOUNT_POINT "/sys/fs/cgroup"

static bool put(int folder, const char *name, const char *text)
{
    int fd = openat(folder, name, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool written = write(fd, text, strlen(text)) > 0;
    close(fd);
    return written;
}

static void put_number(int folder, const char *name, uint64_t number)
{
    char text[32];
    snprintf(text, sizeof text, "%" PRIu64, number);
    put(folder, name, text);
}

const char *cgroup_claim(void)
{
    static char path[sizeof MOUNT_POINT + PROC_TEXT_BYTES];
    char own[PROC_TEXT_BYTES], mark = 0;
    proc_read_text(AT_FDCWD, "/proc/self/cgroup", own);
    if (strncmp(own, "0::", 3) != 0)
        return NULL;
    snprintf(path, sizeof path, MOUNT_POINT "%.*s", (int)strcspn(own + 3, "\n"), own + 3);
    /* The group of a terminal may be writable too, but it is not the daemon's to arrange. */
    if (getxattr(path, "user.delegate", &mark, 1) != 1 || mark != '1')
        return NULL;
    int folder = open(path, O_PATH | O_CLOEXEC);
    if (folder < 0)
        return NULL;
    bool claimed = (mkdirat(folder, "daemon", 0755) == 0 || errno == EEXIST) &&
                   put(folder, "daemon/cgroup.procs", "0") &&
                   put(folder, "cgroup.subtree_control", "+memory +pids");
    close(folder);
    return claimed ? path : NULL;
}

struct cgroup cgroup_make(const char *parent, uint64_t memory_bytes, uint64_t tasks)
{
    struct cgroup group = {parent ? open(parent, O_PATH | O_CLOEXEC) : -1, .own = -1};
    if (group.parent < 0)
        return group;
    snprintf(group.name, sizeof group.name, "run-%d", getpid());
    mkdirat(group.parent, group.name, 0755);
    group.own = openat(group.parent, group.name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    put_number(group.own, "memory.max", memory_bytes);
    put_number(group.own, "memory.swap.max", 0);
    put_number(group.own, "memory.oom.group", 1);
    put_number(group.own, "pids.max", tasks + 1); /* so that the supervisor sees it go past */
    return group;
}

pid_t cgroup_fork(const struct cgroup *group)
{
    struct clone_args how = {
        .flags = CLONE_INTO_CGROUP, .exit_signal = SIGCHLD, .cgroup = (unsigned)group->own};
    pid_t pid = group->own < 0 ? -1 : (pid_t)syscall(SYS_clone3, &how, sizeof how);
    if (pid < 0 && (pid = fork()) == 0 && group->own >= 0) /* a unit may forbid that call */
        put(group->own, "cgroup.procs", "0");
    return pid;
}

bool cgroup_ran_out_of_memory(const struct cgroup *group)
{
    char events[PROC_TEXT_BYTES] = "";
    if (group->own >= 0)
        proc_read_text(group->own, "memory.events", events);
    return strstr(events, "\noom_kill ") && !strstr(events, "\noom_kill 0\n");
}

void cgroup_remove(const struct cgroup *group)
{
    if (group->own >= 0)
        unlinkat(group->parent, group->name, AT_REMOVEDIR);
}
