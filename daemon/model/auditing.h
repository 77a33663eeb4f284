/* Which requests are run again, for how long, and what may be spent on it. docs/unattended.md gives
 * the reasons. */
#pragma once

#include "model/dataset.h"
#include "model/policy.h"

/* Each includes the runs of those before it. */
enum audit_aim {
    AUDIT_NONE,
    AUDIT_TRIAL,   /* what the plans of the models on trial would have run */
    AUDIT_AIMED,   /* every solver, for a few times as long as the race took */
    AUDIT_UNIFORM, /* every solver to the limit, whatever the race showed */
};

/* The CPU time that background work may still use. */
struct purse {
    double credit_s;
    double
        uniform_credit_s; /* apart, since one such audit can cost more than thousands of others */
    double mean_served_s; /* of recent requests */
    uint64_t requests;
    uint64_t audits; /* since the solvers last changed */
};

/* How a race went. */
struct served {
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

const char *audit_aim_name(enum audit_aim aim);

/* `share` is the setting audit_cpu. */
void purse_open(struct purse *purse, double share, uint64_t audits);
void purse_earn(struct purse *purse, double share, double cpu_s, double horizon_s);

/* `cores` is the most that the race could have had. */
struct served served_from(const struct check *check, size_t solvers, size_t cores, double limit_s);

/* Decides on one request, before it has earned anything, and reserves the likely cost. An order
 * of AUDIT_TRIAL is to be dropped if no model is on trial when its turn comes. */
struct audit_order audit_draw(struct purse *purse, const struct served *served, GRand *random);

/* Every order with an aim must be settled once. */
void purse_settle(struct purse *purse, const struct audit_order *order, double cpu_s);

/* For each entry, how long the audit runs it: 0 if the race's `runs` tell enough. A model that is
 * NULL is the fixed schedule. The caller frees the result. */
double *audit_limits(const struct audit_order *order, const struct served *served,
                     const struct occasion *occasion, const GArray *runs,
                     struct model *const *models, size_t model_count);
