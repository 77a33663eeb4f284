#include "online/audit_budget.h"

#include "schedule/replay.h"

#include <math.h>

enum { NEW_SITE_AUDITS = 5000, MEAN_OF_REQUESTS = 200 };

/* Fractions of audit_cpu. The first is below 1 because one audit may overdraw the budget. */
#define NEW_SITE_INCOME 0.9
#define LATER_INCOME 0.4
#define NEW_SITE_GRANT_S 60.0
#define MAX_CREDIT_HORIZONS 500

/* The fractions of the credit that one request may be expected to spend on each aim. So costly
 * audits are rare, cheap ones are certain, and spending follows income. */
#define TRIAL_PART 0.04
#define AIMED_PART 0.01
#define UNIFORM_PART 0.01

/* Of all income: */
#define UNIFORM_INCOME 0.15
#define DIVERTED_INCOME 0.55

#define NEW_SITE_UNIFORM_SHARE 0.2
#define LATER_UNIFORM_SHARE 0.03

#define GROWTH 3.0 /* an aimed limit grows by this, again and again, with a chance of 1 in this */
#define SHORTEST_RUN_S 0.1
#define NEAR_ENOUGH 0.9 /* of a limit, for a stopped run not to be repeated */

struct audit audit_describe(const struct audit_order *order, const struct race_summary *race,
                            const struct selector_input *input)
{
    static const char *const aims[] = {"none", "trial", "aimed", "uniform"};
    GArray *eligible = g_array_new(FALSE, FALSE, sizeof(struct configuration_id));
    for (size_t i = 0; i < input->count; i++)
        if (!input->entries[i].futile)
            g_array_append_val(eligible, input->entries[i].id);
    return (struct audit){.aim = aims[order->aim],
                          .probability = order->probability,
                          .uniform_probability = order->uniform_probability,
                          .launch_probability = order->launch_probability,
                          .lanes = race->lanes,
                          .eligible = eligible};
}

static bool is_new_site(const struct audit_budget *budget)
{
    return budget->audits < NEW_SITE_AUDITS;
}

void audit_budget_open(struct audit_budget *budget, double cpu_fraction, uint64_t audits)
{
    budget->audits = audits;
    double grant_s = NEW_SITE_GRANT_S * fmax(1 - (double)audits / NEW_SITE_AUDITS, 0);
    budget->credit_s = fmax(budget->credit_s, (1 - UNIFORM_INCOME) * cpu_fraction * grant_s);
    budget->uniform_credit_s =
        fmax(budget->uniform_credit_s, UNIFORM_INCOME * cpu_fraction * grant_s);
}

static double income_for(const struct audit_budget *budget, double cpu_fraction, double cpu_s)
{
    return cpu_fraction * (is_new_site(budget) ? NEW_SITE_INCOME : LATER_INCOME) * cpu_s;
}

double audit_budget_divert(struct audit_budget *budget, double cpu_fraction, double cpu_s)
{
    double diverted_s = DIVERTED_INCOME * income_for(budget, cpu_fraction, cpu_s);
    budget->credit_s -= diverted_s;
    return diverted_s;
}

void audit_budget_earn(struct audit_budget *budget, double cpu_fraction, double cpu_s,
                       double horizon_s)
{
    budget->requests++;
    budget->mean_served_s +=
        (cpu_s - budget->mean_served_s) / (double)MIN(budget->requests, MEAN_OF_REQUESTS);
    double income_s = income_for(budget, cpu_fraction, cpu_s);
    if (budget->credit_s < MAX_CREDIT_HORIZONS * horizon_s)
        budget->credit_s += (1 - UNIFORM_INCOME) * income_s;
    if (budget->uniform_credit_s < MAX_CREDIT_HORIZONS * horizon_s)
        budget->uniform_credit_s += UNIFORM_INCOME * income_s;
}

struct race_summary race_summarise(const struct check_result *check, size_t solvers, size_t cores,
                                   double limit_s)
{
    /* A short race tells nothing of how many cores were free. */
    size_t lanes =
        check->wall_s < SHORTEST_RUN_S ? cores : (size_t)lround(check->core_s / check->wall_s);
    return (struct race_summary){verdict_is_decided(check->verdict) && check->wall_s <= limit_s,
                                 check->wall_s, limit_s, solvers,
                                 CLAMP(lanes, 1, MIN(cores, solvers))};
}

static double *account_for(struct audit_budget *budget, const struct audit_order *order)
{
    return order->aim == AUDIT_UNIFORM ? &budget->uniform_credit_s : &budget->credit_s;
}

struct audit_order audit_draw(struct audit_budget *budget, const struct race_summary *race,
                              GRand *random)
{
    double credit_s = fmax(budget->credit_s, 0), solvers = (double)race->solvers;
    double reach_s = race->solved ? GROWTH * race->wall_s : race->limit_s / GROWTH;
    reach_s = fmin(fmax(reach_s, SHORTEST_RUN_S), race->limit_s);
    double costs_s[] = {
        [AUDIT_TRIAL] = (double)race->lanes * (race->solved ? reach_s : race->limit_s),
        [AUDIT_AIMED] = solvers * fmin(2 * reach_s, race->limit_s),
        /* This must not depend on how the request went. */
        [AUDIT_UNIFORM] = solvers * (fmax(2 * budget->mean_served_s, SHORTEST_RUN_S) +
                                     race->limit_s / (double)(budget->requests + 1)),
    };
    double chances[AUDIT_UNIFORM + 1] = {1};
    chances[AUDIT_UNIFORM] =
        fmin(UNIFORM_PART * fmax(budget->uniform_credit_s, 0) / costs_s[AUDIT_UNIFORM],
             is_new_site(budget) ? NEW_SITE_UNIFORM_SHARE : LATER_UNIFORM_SHARE);
    chances[AUDIT_AIMED] =
        CLAMP(AIMED_PART * credit_s / costs_s[AUDIT_AIMED], chances[AUDIT_UNIFORM], 1);
    chances[AUDIT_TRIAL] =
        CLAMP(TRIAL_PART * credit_s / costs_s[AUDIT_TRIAL], chances[AUDIT_AIMED], 1);

    struct audit_order order = {AUDIT_UNIFORM, chances[AUDIT_TRIAL],
                                .uniform_probability = chances[AUDIT_UNIFORM]};
    for (double drawn = g_rand_double(random); drawn >= chances[order.aim];)
        order.aim--;
    while (order.aim == AUDIT_AIMED && g_rand_double(random) * GROWTH < 1)
        reach_s = fmin(reach_s * GROWTH, race->limit_s);
    order.launch_probability = chances[order.aim];
    order.least_s = order.aim == AUDIT_UNIFORM ? race->limit_s
                    : order.aim == AUDIT_AIMED ? reach_s
                                               : 0;
    order.reserved_s = order.aim == AUDIT_UNIFORM ? solvers * race->limit_s : costs_s[order.aim];
    *account_for(budget, &order) -= order.reserved_s;
    budget->audits += order.aim != AUDIT_NONE;
    return order;
}

void audit_budget_settle(struct audit_budget *budget, const struct audit_order *order, double cpu_s)
{
    *account_for(budget, order) += order->reserved_s - cpu_s;
}

static struct observation *known_observations(const struct selector_input *input,
                                              const GArray *runs)
{
    struct observation *observations = g_new(struct observation, input->count);
    for (size_t s = 0; s < input->count; s++) {
        observations[s] = (struct observation){
            input->entries[s].futile ? OBSERVATION_MISSING : OBSERVATION_CENSORED, 0};
        for (size_t i = 0; i < runs->len; i++) {
            struct run run = run_unhindered(g_array_index(runs, struct run, i));
            if (run.solver == input->entries[s].id.name)
                observation_merge(&observations[s], observation_of_run(&run, VERDICT_UNKNOWN));
        }
    }
    return observations;
}

double *audit_limits(const struct audit_order *order, const struct race_summary *race,
                     const struct selector_input *input, const GArray *runs,
                     struct selector *const *selectors, size_t selector_count)
{
    g_autofree struct observation *observations = known_observations(input, runs);
    g_autofree double *used_s = g_new(double, input->count);
    double *limits_s = g_new0(double, input->count);
    for (size_t m = 0; m < selector_count; m++) {
        g_autoptr(plan_t) plan = policy_plan(selectors[m], input, race->lanes, race->limit_s);
        replay_plan(plan, race->lanes, observations, input->count, race->limit_s,
                    &(struct replay_details){.used_s = used_s});
        for (size_t s = 0; s < input->count; s++)
            limits_s[s] = fmax(limits_s[s], used_s[s]);
    }
    for (size_t s = 0; s < input->count; s++) {
        limits_s[s] = fmax(limits_s[s], order->least_s);
        if (observations[s].state != OBSERVATION_CENSORED ||
            observations[s].time_s >= NEAR_ENOUGH * limits_s[s])
            limits_s[s] = 0;
    }
    return limits_s;
}
