/* The system calls that a run may make. Any other fails as if the kernel lacked it, so there is no
 * socket, no truncate by name, no ptrace, and nothing that a later kernel adds. */
#include "exec/confine.h"
#include "exec/confine_rules.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__)
#define ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#error "the sandbox knows the system calls of x86-64 and AArch64 only"
#endif

/* clang-format off */
static const uint16_t harmless[] = {
    /* Descriptors. A pair of sockets is only a pipe, as nothing can connect or name an address. */
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_lseek, SYS_close,
    SYS_close_range, SYS_dup, SYS_dup3, SYS_pipe2, SYS_socketpair, SYS_eventfd2, SYS_ppoll,
    SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_sendfile, SYS_fstat,
    SYS_fstatfs, SYS_fsync, SYS_fdatasync, SYS_ftruncate, SYS_fadvise64, SYS_flock, SYS_getdents64,
    /* Paths. Landlock has the last word on those that change something. */
    SYS_newfstatat, SYS_statx, SYS_statfs, SYS_faccessat, SYS_faccessat2, SYS_readlinkat,
    SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_unlinkat, SYS_renameat,
    SYS_renameat2, SYS_linkat, SYS_symlinkat,
    /* Memory, threads and children. */
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mincore,
    SYS_membarrier, SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_sched_yield,
    SYS_execve, SYS_wait4, SYS_waitid, SYS_exit, SYS_exit_group,
    /* Its own signals and clocks. With timer_create, it could wake itself when suspended. */
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigpending,
    SYS_rt_sigtimedwait, SYS_sigaltstack, SYS_restart_syscall, SYS_nanosleep, SYS_clock_nanosleep,
    SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_getitimer, SYS_setitimer,
    /* Questions. */
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getpgid, SYS_getsid, SYS_getuid, SYS_geteuid,
    SYS_getgid, SYS_getegid, SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_getrandom,
    SYS_getrusage, SYS_getrlimit, SYS_getpriority, SYS_getcpu, SYS_times, SYS_uname, SYS_sysinfo,
    SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler, SYS_sched_get_priority_max,
    SYS_sched_get_priority_min,
#ifdef __x86_64__
    SYS_arch_prctl, SYS_dup2, SYS_pipe, SYS_poll, SYS_select, SYS_epoll_create, SYS_epoll_wait,
    SYS_getdents, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_creat, SYS_rmdir,
    SYS_unlink, SYS_rename, SYS_link, SYS_symlink, SYS_fork, SYS_vfork, SYS_alarm, SYS_pause,
    SYS_time, SYS_getpgrp,
#endif
};

/* Scripts rely on these, but Landlock cannot keep them to the run's own. They succeed, and do nothing. */
static const uint16_t pretended[] = {
    SYS_setsid, SYS_setpgid, SYS_setpriority, SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat,
#ifdef __x86_64__
    SYS_chmod,
#endif
};
/* clang-format on */

enum { MAX_RULES = 40, STEPS_PER_RULE = 6, OTHER_STEPS = 9 };

struct filter {
    struct sock_filter steps[2 * (COUNT(harmless) + COUNT(pretended)) +
                             (size_t)(MAX_RULES + MAX_I386_RULES) * STEPS_PER_RULE + OTHER_STEPS];
    uint16_t count;
};

static void emit(struct filter *filter, uint16_t code, size_t operand)
{
    filter->steps[filter->count++] = (struct sock_filter){code, .k = (uint32_t)operand};
}

static void skip_unless(struct filter *filter, uint32_t value, uint8_t steps)
{
    filter->steps[filter->count++] = (struct sock_filter){BPF_JMP | BPF_JEQ, 0, steps, value};
}

static void add_rule(struct filter *filter, struct rule rule)
{
    skip_unless(filter, rule.call, rule.mask ? STEPS_PER_RULE - 1 : 1);
    if (rule.mask) {
        emit(filter, BPF_LD | BPF_ABS,
             offsetof(struct seccomp_data, args) + rule.argument * sizeof(uint64_t));
        emit(filter, BPF_ALU | BPF_AND, rule.mask);
        skip_unless(filter, rule.value, 1);
    }
    emit(filter, BPF_RET, rule.action);
    if (rule.mask)
        emit(filter, BPF_LD | BPF_ABS, offsetof(struct seccomp_data, nr));
}

/* Other programs jump over these, with their architecture still loaded. */
static void add_i386_rules(struct filter *filter)
{
    struct rule rules[MAX_I386_RULES];
    size_t count = confine_i386_rules(rules);
    filter->steps[filter->count++] = (struct sock_filter){BPF_JMP | BPF_JEQ, 1, 0, AUDIT_ARCH_I386};
    size_t jump = filter->count;
    emit(filter, BPF_JMP | BPF_JA, 0);
    emit(filter, BPF_LD | BPF_ABS, offsetof(struct seccomp_data, nr));
    for (size_t i = 0; i < count; i++)
        add_rule(filter, rules[i]);
    emit(filter, BPF_RET, FAIL(ENOSYS));
    filter->steps[jump].k = (uint32_t)(filter->count - jump - 1);
}

bool confine_has_seccomp(void)
{
    return syscall(SYS_seccomp, SECCOMP_GET_ACTION_AVAIL, 0, &(uint32_t){SECCOMP_RET_ERRNO}) == 0;
}

bool confine_calls(void)
{
    uint32_t self = (uint32_t)getpid();
    const struct rule rules[] = {
        OPENING(SYS_openat, 2),
#ifdef __x86_64__
        OPENING(SYS_open, 1),
        {SYS_mkdir, ALLOW, 1, S_IRWXU, S_IRWXU},
#endif
        {SYS_mkdirat, ALLOW, 2, S_IRWXU, S_IRWXU}, /* or the supervisor could not look inside */
        {SYS_umask, ALLOW, 0, S_IRWXU, 0},
        {SYS_clone, ALLOW, 0, NAMESPACES, 0},
        {SYS_utimensat, FAIL(0), 1, WHOLE, 0}, /* by name, success would say that the file exists */
        {SYS_kill, ALLOW, 0, WHOLE, 0},
        {SYS_kill, ALLOW, 0, WHOLE, self},
        {SYS_kill, ALLOW, 0, WHOLE, -self},
        {SYS_kill, .action = FAIL(EPERM)},
        {SYS_tgkill, ALLOW, 0, WHOLE, self},
        {SYS_fcntl, FAIL(EPERM), 1, WHOLE, F_SETOWN}, /* its owner gets signals */
        {SYS_fcntl, FAIL(EPERM), 1, WHOLE, F_SETOWN_EX},
        {SYS_fcntl, FAIL(EPERM), 1, WHOLE, F_SETLEASE}, /* others would wait to open the file */
        {SYS_fcntl, .action = ALLOW},
        {SYS_prlimit64, ALLOW, 0, WHOLE, 0},
        {SYS_prctl, ALLOW, 0, WHOLE, PR_SET_NAME},
        {SYS_prctl, ALLOW, 0, WHOLE, PR_GET_NAME},
        {SYS_ioctl, ALLOW, 1, WHOLE, FIONREAD},
        {SYS_ioctl, ALLOW, 1, WHOLE, FIONBIO},
        {SYS_ioctl, ALLOW, 1, WHOLE, FIOCLEX},
        {SYS_ioctl, ALLOW, 1, WHOLE, FIONCLEX},
        {SYS_ioctl, .action = FAIL(ENOTTY)},
    };
    _Static_assert(COUNT(rules) <= MAX_RULES, "the filter has room");

    struct filter filter = {0};
    emit(&filter, BPF_LD | BPF_ABS, offsetof(struct seccomp_data, arch));
    add_i386_rules(&filter);
    filter.steps[filter.count++] = (struct sock_filter){BPF_JMP | BPF_JEQ, 1, 0, ARCHITECTURE};
    emit(&filter, BPF_RET, SECCOMP_RET_KILL_PROCESS);
    emit(&filter, BPF_LD | BPF_ABS, offsetof(struct seccomp_data, nr));
    for (size_t i = 0; i < COUNT(harmless); i++)
        add_rule(&filter, (struct rule){harmless[i], .action = ALLOW});
    for (size_t i = 0; i < COUNT(pretended); i++)
        add_rule(&filter, (struct rule){pretended[i], .action = FAIL(0)});
    for (size_t i = 0; i < COUNT(rules); i++)
        add_rule(&filter, rules[i]);
    emit(&filter, BPF_RET, FAIL(ENOSYS));
    /* Without the flag, some kernels also turn off speculation, which slows a solver down. */
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                   &(struct sock_fprog){filter.count, filter.steps}) == 0;
}
