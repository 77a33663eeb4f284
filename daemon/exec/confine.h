/* Puts the calling process, and all that it starts, into the sandbox for good. Needs only the C
 * library. The rules use nothing newer than Landlock version 2, so they are the same on every
 * kernel that has Landlock and seccomp. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The kernel's version of Landlock, or 0. */
int confine_landlock_version(void);
bool confine_has_seccomp(void);

/* Lets the process read and run what is below `reads`, and change what is below `scratch`, which
 * may be NULL. This and confine_calls return false with errno set. */
bool confine_files(char *const *reads, size_t count, const char *scratch);

/* The caller must lead its process group. No process can leave that group afterwards. */
bool confine_calls(void);
