#include "model/auditing.h"

#include "model/replay.h"

#include <math.h>

enum { NEW_SITE_AUDITS = 5000, MEAN_OF_REQUESTS = 200 };

/* Parts of audit_cpu. The first is below 1 because one audit may overdraw the purse. */
#define NEW_SITE_INCOME 0.9
#define LATER_INCOME 0.4
#define NEW_SITE_GRANT_S 60.0
#define MOST_CREDIT_HORIZONS 500

/* The parts of the credit that one request may be expected to spend on each aim. So dear audits
 * are rare and cheap ones certain, and the spending follows the income by itself. */
#define TRIAL_PART 0.04
#define AIMED_PART 0.01
#define UNIFORM_PART 0.01

#define UNIFORM_INCOME 0.15 /* of all */

#define NEW_SITE_UNIFORM_SHARE 0.2
#define LATER_UNIFORM_SHARE 0.03

#define GROWTH 3.0 /* an aimed limit grows by this, again and again, with a chance of 1 in this */
#define SHORTEST_RUN_S 0.1
#define NEAR_ENOUGH 0.9 /* of a limit, for a stopped run not to be repeated */

const char *audit_aim_name(enum audit_aim aim)
{
    static const char *const names[] = {"none", "trial", "aimed", "uniform"};
    return names[aim];
}

static bool is_new_site(const struct purse *purse)
{
    return purse->audits < NEW_SITE_AUDITS;
}

void purse_open(struct purse *purse, double share, uint64_t audits)
{
    purse->audits = audits;
    double grant_s = NEW_SITE_GRANT_S * fmax(1 - (double)audits / NEW_SITE_AUDITS, 0);
    purse->credit_s = fmax(purse->credit_s, (1 - UNIFORM_INCOME) * share * grant_s);
    purse->uniform_credit_s = fmax(purse->uniform_credit_s, UNIFORM_INCOME * share * grant_s);
}

void purse_earn(struct purse *purse, double share, double cpu_s, double horizon_s)
{
    purse->requests++;
    purse->mean_served_s +=
        (cpu_s - purse->mean_served_s) / (double)MIN(purse->requests, MEAN_OF_REQUESTS);
    double income_s = share * (is_new_site(purse) ? NEW_SITE_INCOME : LATER_INCOME) * cpu_s;
    if (purse->credit_s < MOST_CREDIT_HORIZONS * horizon_s)
        purse->credit_s += (1 - UNIFORM_INCOME) * income_s;
    if (purse->uniform_credit_s < MOST_CREDIT_HORIZONS * horizon_s)
        purse->uniform_credit_s += UNIFORM_INCOME * income_s;
}

struct served served_from(const struct check *check, size_t solvers, size_t cores, double limit_s)
{
    /* A short race tells nothing of how many cores were free. */
    size_t lanes =
        check->wall_s < SHORTEST_RUN_S ? cores : (size_t)lround(check->core_s / check->wall_s);
    return (struct served){verdict_is_decided(check->verdict) && check->wall_s <= limit_s,
                           check->wall_s, limit_s, solvers, CLAMP(lanes, 1, MIN(cores, solvers))};
}

static double *account_for(struct purse *purse, const struct audit_order *order)
{
    return order->aim == AUDIT_UNIFORM ? &purse->uniform_credit_s : &purse->credit_s;
}

struct audit_order audit_draw(struct purse *purse, const struct served *served, GRand *random)
{
    double credit_s = fmax(purse->credit_s, 0), solvers = (double)served->solvers;
    double reach_s = served->solved ? GROWTH * served->wall_s : served->limit_s / GROWTH;
    reach_s = fmin(fmax(reach_s, SHORTEST_RUN_S), served->limit_s);
    double costs_s[] = {
        [AUDIT_TRIAL] = (double)served->lanes * (served->solved ? reach_s : served->limit_s),
        [AUDIT_AIMED] = solvers * fmin(2 * reach_s, served->limit_s),
        /* This must not depend on how the request went. */
        [AUDIT_UNIFORM] = solvers * (fmax(2 * purse->mean_served_s, SHORTEST_RUN_S) +
                                     served->limit_s / (double)(purse->requests + 1)),
    };
    double chances[AUDIT_UNIFORM + 1] = {1};
    chances[AUDIT_UNIFORM] =
        fmin(UNIFORM_PART * fmax(purse->uniform_credit_s, 0) / costs_s[AUDIT_UNIFORM],
             is_new_site(purse) ? NEW_SITE_UNIFORM_SHARE : LATER_UNIFORM_SHARE);
    chances[AUDIT_AIMED] =
        CLAMP(AIMED_PART * credit_s / costs_s[AUDIT_AIMED], chances[AUDIT_UNIFORM], 1);
    chances[AUDIT_TRIAL] =
        CLAMP(TRIAL_PART * credit_s / costs_s[AUDIT_TRIAL], chances[AUDIT_AIMED], 1);

    struct audit_order order = {AUDIT_UNIFORM, chances[AUDIT_TRIAL],
                                .uniform_probability = chances[AUDIT_UNIFORM]};
    for (double drawn = g_rand_double(random); drawn >= chances[order.aim];)
        order.aim--;
    while (order.aim == AUDIT_AIMED && g_rand_double(random) * GROWTH < 1)
        reach_s = fmin(reach_s * GROWTH, served->limit_s);
    order.launch_probability = chances[order.aim];
    order.least_s = order.aim == AUDIT_UNIFORM ? served->limit_s
                    : order.aim == AUDIT_AIMED ? reach_s
                                               : 0;
    order.reserved_s = order.aim == AUDIT_UNIFORM ? solvers * served->limit_s : costs_s[order.aim];
    *account_for(purse, &order) -= order.reserved_s;
    purse->audits += order.aim != AUDIT_NONE;
    return order;
}

void purse_settle(struct purse *purse, const struct audit_order *order, double cpu_s)
{
    *account_for(purse, order) += order->reserved_s - cpu_s;
}

static struct cell *known_cells(const struct occasion *occasion, const GArray *runs)
{
    struct cell *cells = g_new(struct cell, occasion->count);
    for (size_t s = 0; s < occasion->count; s++) {
        cells[s] = (struct cell){occasion->entries[s].futile ? CELL_MISSING : CELL_CENSORED, 0};
        for (size_t i = 0; i < runs->len; i++) {
            struct run run = run_unhindered(g_array_index(runs, struct run, i));
            if (run.solver == occasion->entries[s].name)
                cell_merge(&cells[s], cell_of_run(&run, VERDICT_UNKNOWN));
        }
    }
    return cells;
}

double *audit_limits(const struct audit_order *order, const struct served *served,
                     const struct occasion *occasion, const GArray *runs,
                     struct model *const *models, size_t model_count)
{
    g_autofree struct cell *cells = known_cells(occasion, runs);
    g_autofree double *used_s = g_new(double, occasion->count);
    double *limits_s = g_new0(double, occasion->count);
    for (size_t m = 0; m < model_count; m++) {
        g_autoptr(plan_t) plan = policy_plan(models[m], occasion, served->lanes, served->limit_s);
        replay_plan(plan, served->lanes, cells, occasion->count, served->limit_s,
                    &(struct replay_details){.used_s = used_s});
        for (size_t s = 0; s < occasion->count; s++)
            limits_s[s] = fmax(limits_s[s], used_s[s]);
    }
    for (size_t s = 0; s < occasion->count; s++) {
        limits_s[s] = fmax(limits_s[s], order->least_s);
        if (cells[s].state != CELL_CENSORED || cells[s].time_s >= NEAR_ENOUGH * limits_s[s])
            limits_s[s] = 0;
    }
    return limits_s;
}
