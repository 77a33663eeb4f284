/* Writes HTML, and escapes all text that comes from users. */
#pragma once

#include <glib.h>

/* The format is markup, and every argument is escaped. It cannot have a * in a conversion. */
void html(GString *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A table cell with a bar that fills `part` of it, from 0 to 1. */
void html_bar(GString *out, double part);

/* Such as "3.2 s", "14 min" or "2.5 h". */
struct duration {
    char text[24];
};
struct duration duration_of(double seconds);
