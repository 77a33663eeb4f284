#include "schedule/replay.h"

#include <math.h>

/* How long a solver runs before it ends by itself. */
static double lifetime_s(struct observation observation)
{
    return observation.state == OBSERVATION_CENSORED ? INFINITY : observation.time_s;
}

static struct observation follow(const struct plan *plan, size_t cores,
                                 const struct observation *observations, size_t solvers,
                                 double limit_s, struct replay_details *details)
{
    double *used_s = details->used_s;
    g_autofree bool *alive = g_new(bool, solvers);
    g_autofree struct assignment *running = g_new(struct assignment, solvers);
    for (size_t s = 0; s < solvers; s++)
        alive[s] = observations[s].state != OBSERVATION_MISSING;

    for (double now_s = 0;;) {
        size_t count = plan_assign(plan, cores, used_s, alive, solvers, running);
        double step_s = INFINITY;
        for (size_t i = 0; i < count; i++) {
            size_t s = running[i].solver;
            running[i].until_s = fmin(running[i].until_s, lifetime_s(observations[s]));
            step_s = fmin(step_s, running[i].until_s - used_s[s]);
        }
        bool timed_out = now_s + step_s > limit_s;
        step_s = timed_out ? limit_s - now_s : step_s;
        now_s += step_s;

        size_t winner = solvers;
        for (size_t i = count; i-- > 0;) {
            size_t s = running[i].solver;
            /* Assigned rather than added, so that rounding cannot leave a sliver of a slice. */
            bool reached = running[i].until_s - used_s[s] <= step_s;
            used_s[s] = reached ? running[i].until_s : used_s[s] + step_s;
            alive[s] = used_s[s] < lifetime_s(observations[s]);
            winner = !alive[s] && observations[s].state >= OBSERVATION_SOLVED ? s : winner;
        }
        if (timed_out)
            return (struct observation){OBSERVATION_CENSORED, (float)limit_s};
        if (winner < solvers) {
            details->winner = winner;
            return (struct observation){observations[winner].state, (float)now_s};
        }
    }
}

struct observation replay_plan(const struct plan *plan, size_t cores,
                               const struct observation *observations, size_t solvers,
                               double limit_s, struct replay_details *details)
{
    g_autofree double *used_s = g_new0(double, solvers);
    struct replay_details own = {.used_s = used_s};
    struct observation end = follow(plan, cores, observations, solvers, limit_s, &own);
    if (details)
        details->winner = own.winner;
    if (details && details->used_s)
        memcpy(details->used_s, used_s, solvers * sizeof *used_s);
    return end;
}
