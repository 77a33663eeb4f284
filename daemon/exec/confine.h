/* Shuts the calling process, and all that it starts, into the sandbox for good. It needs only the C
 * library. The rules are the same on every kernel that has Landlock and seccomp: they use nothing
 * that Landlock has gained since its second version. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The kernel's version of Landlock, or 0. */
int confine_landlock_version(void);
bool confine_has_seccomp(void);

/* It may read and run what is below `reads`, and change what is below `scratch`, which may be NULL.
 * These two return false with errno. */
bool confine_files(char *const *reads, size_t count, const char *scratch);

/* It must lead its process group, which nothing can leave afterwards. */
bool confine_calls(void);
