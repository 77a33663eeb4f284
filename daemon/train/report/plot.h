/* Plots as inline SVG. Their size does not grow with the number of inputs. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct curve {
    const char *name;
    const char *style; /* a class of the page's style sheet, or NULL for the next colour */
    GArray *times_s;   /* of float: one for each input that it solves; it gets sorted */
};

/* For each curve, how many inputs take at most each time. */
void plot_cactus(GString *out, const struct curve *curves, size_t count, double limit_s);

struct dot {
    float theirs_s, ours_s; /* infinite for no verdict */
    bool cut_short;         /* theirs would have taken longer */
};

/* `dots` is of struct dot. */
void plot_scatter(GString *out, const char *ours, const char *theirs, const GArray *dots,
                  double limit_s);
