#include "train/report/html.h"

#include <math.h>

void html(GString *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(out, markup);
}

void html_bar(GString *out, double part)
{
    html(out, "<td class='bar'><div style='width:%.1f%%'></div></td>",
         100 * fmin(fmax(part, 0), 1));
}

struct duration duration_of(double seconds)
{
    struct duration duration;
    double size = fabs(seconds);
    double value = seconds / (size >= 7200 ? 3600 : size >= 120 ? 60 : size >= 1 ? 1 : 1e-3);
    g_snprintf(duration.text, sizeof duration.text, "%.*f %s", fabs(value) < 10 && size > 0, value,
               size >= 7200  ? "h"
               : size >= 120 ? "min"
               : size >= 1   ? "s"
                             : "ms");
    return duration;
}
