/* The system calls that a 32-bit program may make. The only such programs are those that
 * vsel-execute builds, so this is little more than what the C library, the sanitizer and libFuzzer
 * need. */
#include "exec/confine_rules.h"

#include <string.h>

#ifdef __x86_64__
#include <asm/unistd_32.h>

#define ALWAYS(name)                                                                               \
    {                                                                                              \
        __NR_##name, .action = ALLOW                                                               \
    }

/* clang-format off */
static const struct rule i386_rules[] = {
    OPENING(__NR_open, 1), OPENING(__NR_openat, 2),
    ALWAYS(read), ALWAYS(write), ALWAYS(writev), ALWAYS(pread64), ALWAYS(_llseek), ALWAYS(close),
    ALWAYS(dup2), ALWAYS(pipe), ALWAYS(pipe2), ALWAYS(getdents64), ALWAYS(unlink),
    ALWAYS(stat64), ALWAYS(fstat64), ALWAYS(fstatat64), ALWAYS(statx), ALWAYS(access),
    ALWAYS(readlink), ALWAYS(getcwd),
    {__NR_fcntl64, ALLOW, 1, WHOLE, F_DUPFD_CLOEXEC},
    ALWAYS(brk), ALWAYS(mmap2), ALWAYS(munmap), ALWAYS(mprotect), ALWAYS(madvise),
    ALWAYS(set_thread_area), ALWAYS(set_tid_address), ALWAYS(futex), ALWAYS(sched_yield),
    {__NR_clone, ALLOW, 0, NAMESPACES, 0},
    ALWAYS(fork), ALWAYS(execve), ALWAYS(wait4), ALWAYS(exit), ALWAYS(exit_group),
    ALWAYS(rt_sigaction), ALWAYS(rt_sigprocmask), ALWAYS(rt_sigreturn), ALWAYS(sigreturn),
    ALWAYS(sigaltstack), ALWAYS(restart_syscall), ALWAYS(alarm), ALWAYS(clock_gettime),
    ALWAYS(clock_gettime64), ALWAYS(getpid), ALWAYS(gettid), ALWAYS(getrusage), ALWAYS(ugetrlimit),
    ALWAYS(setrlimit), ALWAYS(sched_getaffinity),
    {__NR_prlimit64, ALLOW, 0, WHOLE, 0},
};
/* clang-format on */
_Static_assert(COUNT(i386_rules) <= MAX_I386_RULES, "the filter has room");

size_t confine_i386_rules(struct rule rules[MAX_I386_RULES])
{
    memcpy(rules, i386_rules, sizeof i386_rules);
    return COUNT(i386_rules);
}
#else
size_t confine_i386_rules(struct rule rules[MAX_I386_RULES])
{
    (void)rules;
    return 0;
}
#endif
