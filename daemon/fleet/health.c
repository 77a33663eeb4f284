#include "fleet/health.h"

#include "base/clock.h"
#include "base/log.h"

#include <glib.h>

enum { MAX_MESSAGE_BYTES = 400 };

#define LASTS_S 60.0

void health_report(struct health *health, enum trouble trouble, const char *format, ...)
{
    char message[MAX_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (char *letter = message; *letter; letter++)
        if (!g_ascii_isprint(*letter))
            *letter = '?';
    if (g_strcmp0(message, health_trouble(health, trouble)) != 0)
        log_now_and_then(&health->quiet_until_s[trouble], message);
    g_free(health->troubles[trouble]);
    health->troubles[trouble] = g_strdup(message);
    health->since_s[trouble] = clock_now_s();
}

void health_clear(struct health *health, enum trouble trouble)
{
    g_clear_pointer(&health->troubles[trouble], g_free);
}

const char *health_trouble(const struct health *health, enum trouble trouble)
{
    bool has_passed =
        trouble != TROUBLE_BROKER && clock_now_s() > health->since_s[trouble] + LASTS_S;
    return has_passed ? NULL : health->troubles[trouble];
}
