#include "exec/confine.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAY(right) LANDLOCK_ACCESS_FS_##right
#define READING (MAY(EXECUTE) | MAY(READ_FILE) | MAY(READ_DIR))
#define OF_FILES (MAY(EXECUTE) | MAY(READ_FILE) | MAY(WRITE_FILE))
#define DEVICES (MAY(MAKE_CHAR) | MAY(MAKE_BLOCK) | MAY(MAKE_SOCK))
#define FIRST_VERSION_RIGHTS ((MAY(MAKE_SYM) << 1) - 1)

int confine_landlock_version(void)
{
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    return version > 0 ? (int)version : 0;
}

/* A path that has gone since the daemon saw it needs no rule. */
static bool allow(int rules, const char *path, uint64_t rights)
{
    int fd = open(path, O_PATH | O_CLOEXEC);
    struct stat file;
    if (fd < 0)
        return true;
    if (fstat(fd, &file) < 0 || !S_ISDIR(file.st_mode))
        rights &= OF_FILES;
    struct landlock_path_beneath_attr rule = {rights, fd};
    bool added = syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
    close(fd);
    return added;
}

bool confine_files(char *const *reads, size_t count, const char *scratch)
{
    uint64_t all = FIRST_VERSION_RIGHTS | (confine_landlock_version() >= 2 ? MAY(REFER) : 0);
    struct landlock_ruleset_attr handled = {.handled_access_fs = all};
    int rules = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    /* This stays open. The kernel would otherwise forget the folder, and with it the rule. */
    open("/proc/self", O_PATH);
    bool good = rules >= 0 && allow(rules, "/proc/self", READING) &&
                allow(rules, "/dev/null", MAY(READ_FILE) | MAY(WRITE_FILE)) &&
                (!scratch || allow(rules, scratch, all & ~DEVICES));
    for (size_t i = 0; good && i < count; i++)
        good = allow(rules, reads[i], READING);
    return good && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           syscall(SYS_landlock_restrict_self, rules, 0) == 0;
}
