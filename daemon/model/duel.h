/* Compares two ways of serving on audited requests, each standing for 1 / its probability. */
#pragma once

#include "model/dataset.h"

/* Of a rival against the incumbent. Totals are estimates for all the requests of the window; the
 * gain is a part of the incumbent's PAR-2, and planning_s is the rival's median. */
#define DUEL_FIGURES(X)                                                                            \
    X(instances)                                                                                   \
    X(groups)                                                                                      \
    X(par2)                                                                                        \
    X(rival_par2)                                                                                  \
    X(fixed_par2)                                                                                  \
    X(gain_low)                                                                                    \
    X(gain_high)                                                                                   \
    X(unsolved)                                                                                    \
    X(rival_unsolved)                                                                              \
    X(wrong)                                                                                       \
    X(rival_wrong)                                                                                 \
    X(planning_s)

struct duel {
#define X(name) double name;
    DUEL_FIGURES(X)
#undef X
};

/* One request. */
struct bout {
    uint64_t group;
    double weight, limit_s, planning_s;
    struct cell incumbent, rival, fixed;
};

/* Each bound on the gain holds with 95%, by a bootstrap over the groups. Reorders the bouts. */
struct duel duel_judge(struct bout *bouts, size_t count, uint32_t seed);

static inline double duel_gain(const struct duel *duel)
{
    return duel->par2 > 0 ? 1 - duel->rival_par2 / duel->par2 : 0;
}

/* What vsel saves against the best single solver. */
struct savings {
    uint32_t audits;
    const char *solver;      /* NULL if there are too few audits to tell */
    double saved, low, high; /* a part of that solver's PAR-2, with a 95% interval */
};

/* The instances are uniform audits. */
struct savings savings_estimate(const struct dataset *audits);
