#include "selector/ranking.h"

#include "selector/encoding.h"
#include "selector/forest.h"
#include "selector/gnn.h"
#include "selector/predictor.h"

#include <math.h>

/* SV-COMP's mean reward and penalty. */
#define RIGHT_POINTS 1.5
#define WRONG_POINTS 24

#define TIE_BREAK 1e-6 /* how much the mean cost in training counts beside any rule */

struct query {
    const Stored__Selector *selector;
    const Stored__Part *part, *judge;
    float *row, *code;
    struct ranking *ranking;
};

bool rule_reads_features(Stored__Rule rule)
{
    return rule != STORED__RULE__EVEN && rule != STORED__RULE__MEAN_COST &&
           rule != STORED__RULE__MOST_WINS && rule != STORED__RULE__RANDOM &&
           rule != STORED__RULE__THOMPSON;
}

const Stored__Part *ranking_evaluate(const Stored__Selector *selector, const Stored__Part *part)
{
    for (size_t i = 0; !part->n_predictors && rule_classes(selector->rule) && i < selector->n_parts;
         i++)
        if (!*selector->parts[i]->logic)
            return selector->parts[i];
    return part;
}

static void rank_by_rows(const Stored__Part *part, const float *weights, double *costs)
{
    for (size_t row = 0, rows = part_rows(part); row < rows; row++) {
        for (size_t c = 0; weights[row] > 0 && c < part->n_solvers; c++) {
            float time_s = part->times_s[row * part->n_solvers + c];
            double cost = time_s < 0 ? 1 + WRONG_COST : fmin(time_s / (2 * part->limit_s), 1);
            costs[c] += weights[row] * cost;
        }
    }
}

static void rank_by_scores(const Stored__Part *part, const float *view, double *costs)
{
    const float *scores = view + gnn_layout_of(part->gnn).pooled;
    for (size_t c = 0; c < part->n_solvers; c++)
        costs[c] = -scores[c];
}

static void rank_by_class(const struct query *q)
{
    size_t classes = rule_classes(q->selector->rule);
    for (size_t c = 0; c < q->part->n_solvers; c++) {
        float chances[MAX_CLASSES];
        encode_solver(q->judge->encoding, q->selector->n_solvers, q->part->solvers[c], q->code);
        uint32_t class = predictor_classify(q->judge->predictors[0], q->row, chances, classes);
        q->ranking->classes[c] = (int)class;
        double *cost = &q->ranking->costs[c];
        if (q->selector->rule == STORED__RULE__CAO) {
            *cost = WRONG_POINTS * chances[CAO_WRONG] - RIGHT_POINTS * chances[CAO_RIGHT];
            continue;
        }
        *cost = class;
        for (size_t k = 0; k < classes; k++) /* the expected class breaks ties */
            *cost += (double)k * chances[k] / (double)classes;
    }
}

static void rank_by_hardness(const struct query *q)
{
    for (size_t c = 0; c < q->part->n_solvers; c++) {
        float hardness;
        predictor_score(q->part->predictors[c], q->row, &hardness);
        q->ranking->costs[c] = hardness;
    }
}

static void rank_by_pairs(const struct query *q)
{
    Stored__Predictor *const *next = q->part->predictors;
    for (size_t second = 1; second < q->part->n_solvers; second++) {
        for (size_t first = 0; first < second; first++) {
            float chances[2];
            uint32_t winner = predictor_classify(*next++, q->row, chances, 2);
            q->ranking->costs[winner ? second : first]--;
        }
    }
}

static void rank_by_nearest(const struct query *q)
{
    g_autofree float *shares = g_new(float, q->part->n_solvers);
    predictor_classify(q->part->predictors[0], q->row, shares, q->part->n_solvers);
    for (size_t c = 0; c < q->part->n_solvers; c++)
        q->ranking->costs[c] = -shares[c];
}

static void rank_by_predictors(struct query *q, const float *features)
{
    g_autofree float *row = g_new(float, q->judge->predictors[0]->inputs);
    q->row = row;
    q->code = encode_input(q->judge->encoding, features, row);
    if (rule_classes(q->selector->rule))
        rank_by_class(q);
    else if (q->selector->rule == STORED__RULE__HARDNESS)
        rank_by_hardness(q);
    else if (q->selector->rule == STORED__RULE__PAIRWISE)
        rank_by_pairs(q);
    else
        rank_by_nearest(q);
}

/* Marsaglia and Tsang, "A Simple Method for Generating Gamma Variables" (2000); shape >= 1. */
static double draw_gamma(GRand *random, double shape)
{
    double d = shape - 1.0 / 3;
    for (;;) {
        double radius = sqrt(-2 * log1p(-g_rand_double(random)));
        double normal = radius * cos(2 * G_PI * g_rand_double(random));
        double v = pow(1 + normal / sqrt(9 * d), 3);
        if (v > 0 && log1p(-g_rand_double(random)) < normal * normal / 2 + d * (1 - v + log(v)))
            return d * v;
    }
}

/* The draws depend on the query alone, so that a plan can be repeated. */
static void rank_by_chance(const struct query *q, const float *features)
{
    guint32 seed = 0;
    for (size_t i = 0; i < q->selector->n_features * sizeof *features; i++)
        seed = seed * 31 + ((const uint8_t *)features)[i];
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (size_t c = 0; c < q->part->n_solvers; c++) {
        const Stored__Arm *arm = q->part->n_arms ? q->part->arms[c] : NULL;
        double good = draw_gamma(random, 1.0 + (arm ? arm->successes : 0));
        double bad = draw_gamma(random, 1.0 + (arm ? arm->failures : 0));
        q->ranking->costs[c] = bad / (good + bad);
    }
}

/* Where a rule has nothing to go on, the mean costs decide. */
void ranking_make(const Stored__Selector *selector, const Stored__Part *part,
                  struct evidence evidence, struct ranking *ranking)
{
    const float *features = evidence.features;
    *ranking = (struct ranking){g_new0(double, part->n_solvers), g_new(int, part->n_solvers)};
    memset(ranking->classes, -1, part->n_solvers * sizeof *ranking->classes);
    struct query q = {selector, part, ranking_evaluate(selector, part), .ranking = ranking};
    Stored__Rule rule = selector->rule;
    if (rule == STORED__RULE__SIBYL && evidence.view)
        rank_by_scores(part, evidence.view, ranking->costs);
    else if (rule == STORED__RULE__SIMILAR || rule == STORED__RULE__EVEN || rule_reads_graphs(rule))
        rank_by_rows(part, evidence.weights, ranking->costs);
    else if (features && (rule == STORED__RULE__RANDOM || rule == STORED__RULE__THOMPSON))
        rank_by_chance(&q, features);
    else if (features && q.judge->n_predictors)
        rank_by_predictors(&q, features);
    for (size_t c = 0; c < part->n_solvers; c++) {
        double *cost = &ranking->costs[c];
        *cost -= rule == STORED__RULE__MOST_WINS ? part->wins[c] : 0;
        *cost = (isfinite(*cost) ? *cost : 0) + TIE_BREAK * part->mean_costs[c];
    }
}

void ranking_done(struct ranking *ranking)
{
    g_free(ranking->costs);
    g_free(ranking->classes);
}

static int by_cost(const void *one, const void *other, void *costs)
{
    size_t a = *(const size_t *)one, b = *(const size_t *)other;
    const double *cost = costs;
    if (cost[a] != cost[b])
        return cost[a] < cost[b] ? -1 : 1;
    return (a > b) - (a < b);
}

void costs_order(const double *costs, size_t count, size_t *order)
{
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, by_cost, (void *)costs);
}

double arm_slice_s(const Stored__Arm *arm, double limit_s)
{
    double mean_s = arm && arm->successes ? (double)arm->solving_s / arm->successes : 1;
    mean_s = fmin(fmax(mean_s, limit_s * 1e-6), limit_s);
    return -log(0.05 + exp(-limit_s / mean_s)) * mean_s;
}
