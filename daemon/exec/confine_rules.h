/* The rules that the filter of system calls is made of. Private to exec/confine_calls*.c. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ALLOW SECCOMP_RET_ALLOW
#define FAIL(code) (SECCOMP_RET_ERRNO | (code))
#define WHOLE UINT32_MAX
#define NAMESPACES                                                                                 \
    (CLONE_NEWCGROUP | CLONE_NEWIPC | CLONE_NEWNET | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWUSER |  \
     CLONE_NEWUTS)

/* It applies where the low half of the argument, under the mask, has the value. With no mask, that
 * is always. The first that applies decides. */
struct rule {
    uint32_t call, action;
    uint32_t argument, mask, value;
};

/* These two ways of opening can truncate a file that Landlock would not let it write. */
#define OPENING(call, flags)                                                                       \
    {call, FAIL(EACCES), flags, O_ACCMODE, O_ACCMODE},                                             \
        {call, FAIL(EACCES), flags, O_ACCMODE | O_TRUNC, O_RDONLY | O_TRUNC},                      \
    {                                                                                              \
        call, .action = ALLOW                                                                      \
    }

enum { MAX_I386_RULES = 64 };

/* Fills in the rules for 32-bit programs on x86-64, whose calls have numbers of their own. Returns
 * how many there are. */
size_t confine_i386_rules(struct rule rules[MAX_I386_RULES]);
