/* Decides which requests are audited, for how long, and how much CPU time that may take.
 * docs/reference/self-learning.md gives the reasons. */
#pragma once

#include "schedule/dataset.h"
#include "selector/policy.h"
#include "store/audits.h"

/* What an audit runs. Each aim includes the runs of those before it. */
enum audit_aim {
    AUDIT_NONE,
    AUDIT_TRIAL,   /* what the plans of the selectors on trial would have run */
    AUDIT_AIMED,   /* every solver, for a few times as long as the race took */
    AUDIT_UNIFORM, /* every solver to the limit, whatever the race showed */
};

/* The CPU time that background work may still use. */
struct audit_budget {
    double credit_s;
    double uniform_credit_s; /* separate, since one such audit can cost more than thousands of
                                others */
    double mean_served_s;    /* of recent requests */
    uint64_t requests;
    uint64_t audits; /* since the solvers last changed */
};

/* How the live race went. */
struct race_summary {
    bool solved;
    double wall_s, limit_s;
    size_t solvers, lanes;
};

struct audit_order {
    enum audit_aim aim;
    double probability, uniform_probability; /* of any audit, and of a uniform one */
    double launch_probability;               /* of one with this aim or a wider one */
    double least_s;                          /* that every solver gets */
    double reserved_s;
};

/* The audit as the run log keeps it, without its request, trial and runs. The caller frees its
 * `eligible`. */
struct audit audit_describe(const struct audit_order *order, const struct race_summary *race,
                            const struct selector_input *input);

/* `share` is the setting audit_cpu. */
void audit_budget_open(struct audit_budget *budget, double cpu_fraction, uint64_t audits);
void audit_budget_earn(struct audit_budget *budget, double cpu_fraction, double cpu_s,
                       double horizon_s);

/* `cores` is the most that the race could have had. */
struct race_summary race_summarise(const struct check_result *check, size_t solvers, size_t cores,
                                   double limit_s);

/* Decides whether to audit one request, and reserves the likely cost. Call before the request has
 * added to the budget. Drop an order of AUDIT_TRIAL if no selector is on trial when its turn
 * comes. */
struct audit_order audit_draw(struct audit_budget *budget, const struct race_summary *race,
                              GRand *random);

/* Every order with an aim must be settled once. */
void audit_budget_settle(struct audit_budget *budget, const struct audit_order *order,
                         double cpu_s);

/* For each candidate, how long the audit runs it, or 0 if the race's `runs` tell enough. A NULL
 * selector is the default plans. The caller frees the result. */
double *audit_limits(const struct audit_order *order, const struct race_summary *race,
                     const struct selector_input *input, const GArray *runs,
                     struct selector *const *selectors, size_t selector_count);

/* Takes a part of what that much serving has earned out of the budget, for tuning, and returns it.
 */
double audit_budget_divert(struct audit_budget *budget, double cpu_fraction, double cpu_s);
