#include "base/log.h"

#include "base/clock.h"

#include <errno.h>
#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

static bool debugging;

void log_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, message);
}

void log_enable_debug(void)
{
    debugging = true;
}

bool log_is_debugging(void)
{
    return debugging;
}

void log_debug(uint64_t request, const char *format, ...)
{
    if (!debugging)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (request)
        log_line("request %" G_GUINT64_FORMAT ": %s", request, message);
    else
        log_line("%s", message);
}

void log_now_and_then(double *quiet_until_s, const char *message)
{
    const double pause_s = 10;
    if (clock_now_s() < *quiet_until_s)
        return;
    *quiet_until_s = clock_now_s() + pause_s;
    log_line("%s", message);
}
