/* The section on what each solver adds. */
#include "selector/ranking.h"
#include "train/report/html.h"
#include "train/report/sections.h"

#include <math.h>

#define NEGLIGIBLE 0.01 /* of the virtual best's time */

struct worth {
    unsigned ran, solved, wrong, fastest, alone;
    double loss; /* what the virtual best's PAR-2 grows by without it */
    bool dropped;
};

/* Among the solvers that are not dropped. Returns the virtual best's time on what it solves. */
static double appraise(const struct showing *showing, struct worth *worths)
{
    size_t count = showing->labels->len;
    double total = 0;
    for (size_t s = 0; s < count; s++)
        worths[s] = (struct worth){.dropped = worths[s].dropped};
    for (size_t i = 0; i < showing->instances->len; i++) {
        const struct instance *instance = showing->instances->pdata[i];
        double unsolved = 2 * instance->limit_s, least = unsolved, next = unsolved;
        size_t best = 0;
        for (size_t s = 0; s < count; s++) {
            struct observation observation = instance->observations[s];
            double cost =
                worths[s].dropped ? unsolved : observation_par2(observation, instance->limit_s);
            worths[s].ran += observation.state != OBSERVATION_MISSING;
            worths[s].solved += cost < unsolved;
            worths[s].wrong += observation.state == OBSERVATION_WRONG;
            next = fmin(next, fmax(cost, least));
            best = cost < least ? s : best;
            least = fmin(least, cost);
        }
        worths[best].fastest += least < next;
        worths[best].alone += least < next && next == unsolved;
        worths[best].loss += next - least;
        total += least < unsolved ? least : 0;
    }
    return total;
}

/* One at a time, since two solvers may each stand in for the other. Returns what that costs. */
static double drop_needless(const struct showing *showing, struct worth *worths)
{
    size_t count = showing->labels->len;
    double total = appraise(showing, worths), lost = 0;
    for (size_t left = count; left > 1; left--) {
        const struct worth *least = NULL;
        for (const struct worth *worth = worths; worth < worths + count; worth++)
            if (!worth->dropped && !worth->alone &&
                (!least || worth->loss < least->loss ||
                 (worth->loss == least->loss && worth->solved < least->solved)))
                least = worth;
        if (!least || lost + least->loss > NEGLIGIBLE * total)
            break;
        worths[least - worths].dropped = true;
        lost = appraise(showing, worths) - total;
    }
    return total > 0 ? lost / total : 0;
}

void section_solvers(const struct showing *showing)
{
    size_t count = showing->labels->len;
    g_autofree struct worth *worths = g_new0(struct worth, count);
    g_autofree struct worth *after = g_new0(struct worth, count);
    g_autofree double *costs = g_new0(double, count);
    g_autofree size_t *order = g_new0(size_t, count);
    appraise(showing, worths);
    double lost = drop_needless(showing, after);
    size_t needless = 0;
    for (size_t s = 0; s < count; s++) {
        costs[s] = -worths[s].loss - 1e-9 * worths[s].solved;
        needless += after[s].dropped && worths[s].ran;
    }
    costs_order(costs, count, order);

    GString *out = showing->out;
    html(out, "<h3>What each solver adds</h3><p>The last column is how much the virtual best's "
              "PAR-2 grows without it. ");
    if (needless)
        html(out,
             "With all that are marked gone, the same inputs are solved in %.1f%% more time. "
             "A second solver can still be needed to confirm a verdict.",
             100 * lost);
    else
        html(out, "None could be removed without a loss.");
    html(out, "</p><div class='wide'><table><tr><th>Solver</th><td>Ran "
              "on</td><td>Solved</td><td>Wrong</td>"
              "<td>Fastest</td><td>Only one to solve</td><td>Adds</td><th></th><th></th></tr>");
    for (size_t i = 0; i < count; i++) {
        const struct worth *worth = &worths[order[i]];
        if (!worth->ran)
            continue;
        html(out,
             "<tr><th>%s</th><td>%u</td><td>%u</td><td>%u</td><td>%u</td><td>%u</td><td>%s</td>",
             (char *)showing->labels->pdata[order[i]], worth->ran, worth->solved, worth->wrong,
             worth->fastest, worth->alone, duration_of(worth->loss).text);
        html_bar(out, worth->loss / fmax(worths[*order].loss, 1e-9));
        html(out, "<td class='text dim'>%s</td></tr>", after[order[i]].dropped ? "could go" : "");
    }
    html(out, "</table></div>");
}
