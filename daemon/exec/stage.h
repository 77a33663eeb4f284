/* A run's private folder. The supervisor makes it, fills it from its standard input if the program
 * reads files, and removes it, so nothing is left even if the daemon is killed. It needs only the C
 * library.
 *
 * On standard input, each file is its name, a zero byte, its text and a zero byte. An empty name
 * ends them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Makes the folder, enters it and points TMPDIR at it. Returns its path, or NULL with errno. */
const char *stage_enter(void);

/* Writes the files. Afterwards the folder is also HOME, standard input is empty, and standard error
 * is standard output. */
bool stage_unpack(void);

/* Copies a file from inside the folder to standard output, and returns the number of bytes. Call
 * once nothing runs in the folder. Stops when the control socket closes. */
uint64_t stage_collect(const char *name, int control_socket);

/* Whether the folder is within the size limit, and is not nested too deeply. */
bool stage_fits(const char *folder, uint64_t bytes);

void stage_remove(const char *folder);
