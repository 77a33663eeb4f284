/* A progress bar on standard error. It appears only on a terminal, and only once the work has taken
 * a while. */
#pragma once

#include <stdint.h>

void meter_show(const char *doing, uint64_t done, uint64_t total);

/* Clears the bar's line; call before writing anything else to the terminal. */
void meter_hide(void);
