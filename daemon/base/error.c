#include "base/error.h"

#include <errno.h>
#include <glib.h>

void error_describe(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_strlcpy(error->message, message, sizeof error->message);
}

int error_from_errno(struct error *error, const char *format, ...)
{
    int code = errno ? errno : EIO;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return error_set(error, -code, "%s: %s", what, g_strerror(code));
}
