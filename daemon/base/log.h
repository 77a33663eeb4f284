/* The debug and error log: one event per line on standard error, after the program's name. Any
 * thread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* From now on, log_debug prints too. Call before there are other threads. */
void log_enable_debug(void);
bool log_is_debugging(void);

/* `request` is the id that `vselctl status` shows, or 0 for the daemon's own work. */
void log_debug(uint64_t request, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Logs at a limited rate, for an event that can come in floods. `quiet_until_s` starts as 0. */
void log_now_and_then(double *quiet_until_s, const char *message);
