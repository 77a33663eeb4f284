#include "train/report/plot.h"

#include "base/compare.h"
#include "selector/vector.h"
#include "train/report/html.h"

#include <math.h>

enum { LEFT = 52, TOP = 10, BELOW = 40, RIGHT = 14, COLOURS = 8 };
enum { CACTUS_WIDTH = 640, CACTUS_HEIGHT = 340, SIDE = 190, GUTTER = 12, DOT_GRID = 2 };

#define SHORTEST_S 1e-3

/* A logarithmic axis of time. */
struct axis {
    double least_s, most_s, length;
};

static struct axis axis_for(double shortest_s, double limit_s, double length)
{
    double least_s = fmin(fmax(shortest_s, fmax(SHORTEST_S, limit_s * 1e-5)), limit_s / 10);
    return (struct axis){pow(10, floor(log10(least_s))), limit_s, length};
}

static double place_on(struct axis axis, double time_s)
{
    time_s = fmin(fmax(time_s, axis.least_s), axis.most_s);
    return axis.length * log(time_s / axis.least_s) / log(axis.most_s / axis.least_s);
}

/* The origin is the plot's lower left corner, so heights are negative. */
static void begin(GString *out, const char *title, double width, double height)
{
    html(out, "<svg role='img' aria-label='%s' viewBox='%d %.0f %.0f %.0f'>", title, -LEFT,
         -height - TOP, width + LEFT + RIGHT, height + TOP + BELOW);
}

static void label_axes(GString *out, const char *across, const char *up, double width,
                       double height)
{
    html(out,
         "<text x='%.0f' y='34' text-anchor='middle'>%s</text>"
         "<text transform='rotate(-90)' x='%.0f' y='-40' text-anchor='middle'>%s</text></svg>",
         width / 2, across, height / 2, up);
}

static void tick_across(GString *out, double x, double value, double height)
{
    html(
        out,
        "<path class='grid' d='M%.1f 0V%.0f'/><text x='%.1f' y='15' text-anchor='middle'>%g</text>",
        x, -height, x, value);
}

static void tick_times(GString *out, struct axis axis, bool across)
{
    for (int power = (int)lround(log10(axis.least_s)); pow(10, power) <= axis.most_s; power++) {
        double at = place_on(axis, pow(10, power));
        html(out,
             "<path class='grid' d='M0 %.1fH%d'/><text x='-5' y='%.1f' text-anchor='end'>%g</text>",
             -at, across ? SIDE : CACTUS_WIDTH, 4 - at, pow(10, power));
        if (across)
            tick_across(out, at, pow(10, power), SIDE);
    }
}

static void draw_curve(GString *out, const GArray *times_s, struct axis axis, size_t most)
{
    for (size_t i = 0, step = times_s->len / CACTUS_WIDTH + 1; i < times_s->len; i++)
        if (i % step == 0 || i + 1 == times_s->len)
            html(out, "%.1f,%.1f ", CACTUS_WIDTH * (double)(i + 1) / (double)most,
                 -place_on(axis, g_array_index(times_s, float, i)));
}

void plot_cactus(GString *out, const struct curve *curves, size_t count, double limit_s)
{
    size_t most = 1, step = 1;
    double shortest_s = limit_s;
    for (size_t c = 0; c < count; c++) {
        g_array_sort(curves[c].times_s, compare_floats);
        most = MAX(most, curves[c].times_s->len);
        if (curves[c].times_s->len)
            shortest_s = fmin(shortest_s, g_array_index(curves[c].times_s, float, 0));
    }
    struct axis axis = axis_for(shortest_s, limit_s, CACTUS_HEIGHT);
    html(out, "<figure class='cactus'>");
    begin(out, "Cactus plot", CACTUS_WIDTH, CACTUS_HEIGHT);
    tick_times(out, axis, false);
    for (size_t turn = 0; most / step > 10; turn++)
        step = turn % 3 == 1 ? step * 5 / 2 : step * 2;
    for (size_t at = 0; at <= most; at += step)
        tick_across(out, CACTUS_WIDTH * (double)at / (double)most, (double)at, CACTUS_HEIGHT);

    g_autoptr(GString) legend = g_string_new(NULL);
    for (size_t c = count; c-- > 0;) { /* the first is drawn on top */
        g_autofree char *style =
            curves[c].style ? g_strdup(curves[c].style) : g_strdup_printf("c%zu", c % COLOURS);
        html(out, "<polyline class='%s' points='", style);
        draw_curve(out, curves[c].times_s, axis, most);
        html(out, "'><title>%s</title></polyline>", curves[c].name);
        g_autoptr(GString) item = g_string_new(NULL);
        html(item, "<li><i class='%s'></i>%s <span>%u</span></li>", style, curves[c].name,
             curves[c].times_s->len);
        g_string_prepend(legend, item->str);
    }
    label_axes(out, "inputs solved", "seconds for each", CACTUS_WIDTH, CACTUS_HEIGHT);
    g_string_append_printf(out, "<ul class='legend'>%s</ul></figure>", legend->str);
}

/* No verdict lies in a gutter beyond the limit. */
static int dot_place(struct axis axis, float time_s)
{
    return (int)lround((isfinite(time_s) ? place_on(axis, time_s) : SIDE) / DOT_GRID) * DOT_GRID;
}

void plot_scatter(GString *out, const char *ours, const char *theirs, const GArray *dots,
                  double limit_s)
{
    const struct dot *all = (const struct dot *)(void *)dots->data;
    double shortest_s = limit_s;
    size_t gained = 0, sooner = 0, lost = 0;
    for (const struct dot *dot = all; dot < all + dots->len; dot++) {
        shortest_s = fmin(shortest_s, fminf(dot->ours_s, dot->theirs_s));
        gained += isfinite(dot->ours_s) && !isfinite(dot->theirs_s);
        sooner += isfinite(dot->ours_s) && dot->cut_short;
        lost += !isfinite(dot->ours_s) && isfinite(dot->theirs_s) && !dot->cut_short;
    }
    struct axis axis = axis_for(shortest_s, limit_s, SIDE - GUTTER);
    html(out,
         "<figure><figcaption><b>%s</b>%u input%s; %s solves %zu that it does not, and misses %zu",
         theirs, dots->len, dots->len == 1 ? "" : "s", ours, gained, lost);
    if (sooner)
        html(out, "; %zu more were solved before it had an answer", sooner);
    html(out, "</figcaption>");
    begin(out, theirs, SIDE, SIDE);
    tick_times(out, axis, true);
    html(out, "<path class='edge' d='M0 0L%d %dM0 %dH%dV0'/>", SIDE, -SIDE, GUTTER / 2 - SIDE,
         SIDE - GUTTER / 2);

    g_autoptr(GHashTable) drawn = g_hash_table_new(NULL, NULL);
    for (int cut_short = 1; cut_short >= 0; cut_short--) {
        html(out, "<path class='%s' d='", cut_short ? "dots bound" : "dots");
        for (const struct dot *dot = all; dot < all + dots->len; dot++) {
            int x = dot_place(axis, dot->theirs_s), y = dot_place(axis, dot->ours_s);
            if (dot->cut_short == cut_short &&
                g_hash_table_add(drawn, GINT_TO_POINTER((x * 2 * SIDE + y) * 2 + cut_short)))
                html(out, "M%d %dh0", x, -y);
        }
        html(out, "'/>");
    }
    g_autofree char *up = g_strconcat(ours, ", seconds", NULL);
    label_axes(out, "the solver alone, seconds", up, SIDE, SIDE);
    html(out, "</figure>");
}
