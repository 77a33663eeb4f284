/* A private folder for a program that reads files. The supervisor makes it, fills it from its
 * standard input, and removes it, so nothing is left even if the daemon is killed. It needs only
 * the C library.
 *
 * On standard input, each file is its name, a zero byte, its text and a zero byte. An empty name
 * ends them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Makes the folder, enters it and points TMPDIR at it. Returns its path, or NULL with errno. */
const char *stage_enter(void);

/* Writes the files. Afterwards standard input is empty, and standard error is standard output. */
bool stage_unpack(void);

/* Copies a file, if it is there, to standard output, and returns the number of bytes. It stops when
 * `lifeline` closes. */
uint64_t stage_collect(const char *name, int lifeline);

void stage_remove(const char *folder);
