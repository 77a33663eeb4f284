/* Evaluates methods on instances that they were not trained on. */
#pragma once

#include "train/confusion.h"
#include "train/folds.h"
#include "train/method.h"

enum { EVALUATION_FOLDS = 5 };

struct evaluation {
    const struct method *methods; /* the first is the single best, from which gaps are measured */
    size_t method_count;
    enum split split;
    unsigned folds;
    unsigned cores;
    bool overhead; /* charge the time for features and planning to the methods that need them */
    uint32_t seed;
    double fraction; /* of the progress bar */
};

/* How a method does on one instance. For a random pick, these are means over the solvers. */
struct result {
    float time_s; /* until its verdict; meaningless if `solved` is 0 */
    float solved, wrong;
    float optimal; /* the solver that answers is as good as any */
    float overhead_s;
    float bare_par2; /* without that, if there is any */
};

struct trial {
    const struct method *method; /* NULL for the virtual best */
    struct result *results;      /* for each tested instance */
    struct confusion confusion;
    double training_s; /* of all folds together */
};

struct comparison {
    const struct dataset *dataset;
    struct evaluation how;
    GPtrArray *tested;    /* of instances; empty under SPLIT_ROWS, which only classifies */
    struct trial *trials; /* one for each method, and then the virtual best */
    bool untimed;         /* most instances are */
};

/* Only complete instances count: a race does not tell what its losers would have done. Call
 * comparison_done on success. */
int evaluate(const struct dataset *dataset, const GPtrArray *instances,
             const struct evaluation *how, struct comparison *out, struct error *error);
void comparison_done(struct comparison *comparison);

/* The complete ones, in an array that borrows them. */
GPtrArray *complete_instances(const GPtrArray *instances);

/* With an instance that is not solved costing `penalty` times its limit. */
static inline double result_cost(struct result result, const struct instance *instance,
                                 double penalty)
{
    return result.solved * result.time_s + (1 - result.solved) * penalty * instance->limit_s;
}

/* The shape that a trial's plans had. */
static inline Stored__Shape comparison_shape(const struct comparison *comparison,
                                             const struct trial *trial)
{
    Stored__Shape shape =
        trial->method && !comparison->untimed ? trial->method->shape : STORED__SHAPE__SELECT;
    return shape == STORED__SHAPE__TOP && comparison->how.cores == 1 ? STORED__SHAPE__SELECT
                                                                     : shape;
}
