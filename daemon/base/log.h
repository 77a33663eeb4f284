/* One event per line on standard error, after the program's name. Any thread. */
#pragma once

void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For an event that can come in floods. `quiet_until_s` starts as 0. */
void log_now_and_then(double *quiet_until_s, const char *message);
