/* An A/B test: compares two selectors on the same audited requests. Each request is weighted by the
 * inverse of its probability of being audited. */
#pragma once

#include "schedule/dataset.h"

/* The figures of a rival against the incumbent. Totals are estimates for all requests of the
 * window. The gain is a fraction of the incumbent's PAR-2, and planning_s is the rival's median. */
#define AB_TEST_FIGURES(X)                                                                         \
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

struct ab_test {
#define X(name) double name;
    AB_TEST_FIGURES(X)
#undef X
};

/* One request. */
struct paired_sample {
    uint64_t group;
    double weight, limit_s, planning_s;
    struct observation incumbent, rival, fixed;
};

/* Each bound on the gain has 95% confidence, by a bootstrap over the groups. Reorders the
 * samples. */
struct ab_test ab_test_evaluate(struct paired_sample *samples, size_t count, uint32_t seed);

static inline double ab_test_gain(const struct ab_test *ab_test)
{
    return ab_test->par2 > 0 ? 1 - ab_test->rival_par2 / ab_test->par2 : 0;
}

/* The time that vsel saves, compared with the best single solver. */
struct savings {
    uint32_t audits;
    const char *solver;      /* NULL if there are too few audits to tell */
    double saved, low, high; /* a fraction of that solver's PAR-2, with a 95% interval */
};

/* The instances are uniform audits. */
struct savings savings_estimate(const struct dataset *audits);
