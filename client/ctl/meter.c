#include "client/ctl/meter.h"

#include "base/clock.h"

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum { WIDTH = 30 };

#define QUIET_S 0.3
#define REDRAW_S 0.1

static bool visible;

void meter_show(const char *doing, uint64_t done, uint64_t total)
{
    static double started_s, drawn_s;
    double now_s = clock_now_s();
    if (started_s == 0)
        started_s = now_s;
    if (done == 0 || done >= total || now_s - started_s < QUIET_S ||
        (visible && now_s - drawn_s < REDRAW_S) || !isatty(STDERR_FILENO))
        return;

    double part = (double)done / (double)total;
    char bar[WIDTH + 1] = "";
    for (int i = 0; i < WIDTH; i++)
        bar[i] = i < (int)(part * WIDTH) ? '#' : '.';
    long left_s = (long)((now_s - started_s) * (1 - part) / part);
    fprintf(stderr, "\r%s [%s] %3d%%, %ld:%02ld left\033[K", doing, bar, (int)(100 * part),
            left_s / 60, left_s % 60);
    drawn_s = now_s;
    visible = true;
}

void meter_hide(void)
{
    if (visible)
        fputs("\r\033[K", stderr);
    visible = false;
}
