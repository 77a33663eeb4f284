/* One event per line on standard error, after the program's name. Any thread. */
#pragma once

void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));
