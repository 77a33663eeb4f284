/* The sections that plot times. */
#include "selector/ranking.h"
#include "train/report/html.h"
#include "train/report/plot.h"
#include "train/report/sections.h"

#include <math.h>

enum { MAX_CURVES = 8, MAX_SCATTERS = 48 };

static const struct instance *instance_at(const struct showing *showing, size_t index)
{
    return showing->instances->pdata[index];
}

static double longest_s(const struct showing *showing)
{
    double most_s = 0.01;
    for (size_t i = 0; i < showing->instances->len; i++)
        most_s = fmax(most_s, showing->raced ? 1.5 * showing->ours[i].time_s
                                             : instance_at(showing, i)->limit_s);
    return most_s;
}

static GArray *times_of_results(const struct result *results, size_t count)
{
    GArray *times_s = g_array_new(FALSE, FALSE, sizeof(float));
    for (size_t i = 0; i < count; i++)
        if (results[i].solved > 0)
            g_array_append_val(times_s, results[i].time_s);
    return times_s;
}

static GArray *times_of_solver(const struct showing *showing, size_t solver)
{
    GArray *times_s = g_array_new(FALSE, FALSE, sizeof(float));
    for (size_t i = 0; i < showing->instances->len; i++) {
        const struct instance *instance = instance_at(showing, i);
        if (observation_solves(instance->observations[solver], instance->limit_s))
            g_array_append_val(times_s, instance->observations[solver].time_s);
    }
    return times_s;
}

/* Those that solve most come first. To be freed. */
static size_t *order_solvers(const struct showing *showing)
{
    size_t count = showing->labels->len;
    g_autofree double *costs = g_new0(double, count);
    for (size_t s = 0; s < count; s++) {
        g_autoptr(GArray) times_s = times_of_solver(showing, s);
        costs[s] = -(double)times_s->len;
    }
    size_t *order = g_new0(size_t, count);
    costs_order(costs, count, order);
    return order;
}

void section_cactus(const struct showing *showing, const struct comparison *comparison)
{
    size_t inputs = showing->instances->len, count = 0;
    struct curve curves[3 + MAX_CURVES] = {0};
    curves[count++] = (struct curve){"vsel", "ours", times_of_results(showing->ours, inputs)};
    if (comparison) {
        const struct trial *trials = comparison->trials;
        curves[count++] =
            (struct curve){"virtual best", "best",
                           times_of_results(trials[comparison->how.method_count].results, inputs)};
        curves[count++] =
            (struct curve){"single best", "single", times_of_results(trials->results, inputs)};
    }
    g_autofree size_t *order = order_solvers(showing);
    for (size_t i = 0; i < MIN(showing->labels->len, MAX_CURVES); i++)
        curves[count++] = (struct curve){showing->labels->pdata[order[i]], NULL,
                                         times_of_solver(showing, order[i])};

    html(showing->out,
         "<h3>Inputs solved in a given time</h3><p>Lower and further right is better. %s%s</p>",
         showing->raced ? "A solver has only the races that it won."
                        : "A solver has only the inputs that it ran on.",
         showing->labels->len > MAX_CURVES ? " Only those that solve most are drawn." : "");
    plot_cactus(showing->out, curves, count, longest_s(showing));
    for (size_t c = 0; c < count; c++)
        g_array_unref(curves[c].times_s);
}

void section_scatter(const struct showing *showing)
{
    html(showing->out,
         "<h3>vsel against each solver</h3><p>vsel is faster below the diagonal. An input without "
         "a verdict lies beyond the edge. %s%s</p><div class='plots'>",
         showing->raced ? "A grey input stopped the solver early, so it belongs further right."
                        : "",
         showing->labels->len > MAX_SCATTERS ? " Only those that solve most are drawn." : "");
    g_autofree size_t *order = order_solvers(showing);
    for (size_t k = 0; k < MIN(showing->labels->len, MAX_SCATTERS); k++) {
        g_autoptr(GArray) dots = g_array_new(FALSE, FALSE, sizeof(struct dot));
        for (size_t i = 0; i < showing->instances->len; i++) {
            const struct instance *instance = instance_at(showing, i);
            struct observation observation = instance->observations[order[k]];
            bool cut_short = !instance->complete && observation.state == OBSERVATION_CENSORED;
            struct dot dot = {
                cut_short || observation_solves(observation, instance->limit_s) ? observation.time_s
                                                                                : INFINITY,
                showing->ours[i].solved > 0 ? showing->ours[i].time_s : INFINITY, cut_short};
            if (observation.state != OBSERVATION_MISSING)
                g_array_append_val(dots, dot);
        }
        if (dots->len)
            plot_scatter(showing->out, "vsel", showing->labels->pdata[order[k]], dots,
                         longest_s(showing));
    }
    html(showing->out, "</div>");
}
