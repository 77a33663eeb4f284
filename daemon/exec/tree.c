#include "exec/tree.h"

#include "exec/proc.h"

#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

void tree_init(struct tree *tree)
{
    pid_t last = proc_last_pid();
    *tree = (struct tree){.looked_at = {last, last}};
}

void tree_done(struct tree *tree)
{
    free(tree->members);
}

static bool has(const struct tree *tree, pid_t pid)
{
    for (size_t i = 0; i < tree->count; i++)
        if (tree->members[i] == pid)
            return true;
    return false;
}

static bool descends(const struct tree *tree, pid_t pid)
{
    struct proc_stat stat;
    return proc_read_stat(pid, &stat) && (stat.parent == getpid() || has(tree, stat.parent));
}

static void add(struct tree *tree, pid_t pid)
{
    if (tree->count == tree->capacity) {
        tree->capacity = 2 * tree->capacity + 16;
        tree->members = reallocarray(tree->members, tree->capacity, sizeof *tree->members);
        if (!tree->members)
            abort();
    }
    tree->members[tree->count++] = pid;
}

/* Process ids wrap around. */
static bool is_between(pid_t pid, pid_t after, pid_t last)
{
    return after <= last ? pid > after && pid <= last : pid > after || pid <= last;
}

static void add_new(struct tree *tree, pid_t after, pid_t last, bool thorough)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && (thorough || is_between(pid, after, last)) && !has(tree, pid) &&
            descends(tree, pid))
            add(tree, pid);
    }
    closedir(processes);
}

void tree_update(struct tree *tree, bool thorough)
{
    for (size_t i = tree->count; i-- > 0;)
        if (!descends(tree, tree->members[i]))
            tree->members[i] = tree->members[--tree->count];

    /* Each id is looked at twice: a process has its id a moment before /proc shows it. */
    pid_t last = proc_last_pid();
    if (thorough || last != tree->looked_at[0])
        add_new(tree, tree->looked_at[0], last, thorough);
    tree->looked_at[0] = tree->looked_at[1];
    tree->looked_at[1] = last;
}

void tree_signal(const struct tree *tree, int signal)
{
    for (size_t i = 0; i < tree->count; i++)
        kill(tree->members[i], signal);
}
