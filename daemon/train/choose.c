#include "train/choose.h"

#include "train/learners/work.h"
#include "train/score.h"

enum { FIRST_CANDIDATE = 1, USUAL_CANDIDATE = 2, LEAST_INSTANCES = 20, MAX_RUNS = 50000 };

/* The single best only sets the scale. Like a static schedule it needs no features, but it has no
 * answer to a query on which it hangs. */
static const char *const names[CANDIDATE_COUNT] = {METHOD_SINGLE_BEST, METHOD_FIXED_SCHEDULE,
                                                   METHOD_SCHEDULE, "machsmt:plan=schedule",
                                                   "pairwise:plan=schedule"};

static GPtrArray *draw_sample(const struct dataset *dataset, uint32_t seed)
{
    g_autoptr(GPtrArray) complete = complete_instances(dataset->instances);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree uint32_t *order = indices_new(complete->len, random);
    GPtrArray *sample = g_ptr_array_new();
    for (size_t runs = 0; sample->len < complete->len && runs < MAX_RUNS;) {
        struct instance *instance = complete->pdata[order[sample->len]];
        for (size_t s = 0; s < dataset->solvers->len; s++)
            runs += instance->observations[s].state != OBSERVATION_MISSING;
        g_ptr_array_add(sample, instance);
    }
    return sample;
}

void choose_method(const struct dataset *dataset, struct evaluation how, struct choice *out)
{
    *out = (struct choice){.chosen = USUAL_CANDIDATE};
    for (size_t m = 0; m < CANDIDATE_COUNT; m++)
        out->methods[m] = method_named(names[m]);
    how.methods = out->methods;
    how.method_count = CANDIDATE_COUNT;
    g_autoptr(GPtrArray) sample = draw_sample(dataset, how.seed);
    out->compared = sample->len >= LEAST_INSTANCES &&
                    evaluate(dataset, sample, &how, &out->comparison, &(struct error){""}) == 0;
    if (!out->compared) {
        work_advance(how.fraction);
        return;
    }

    g_autofree struct score *scores = scores_make(&out->comparison);
    for (size_t m = CANDIDATE_COUNT; m-- > FIRST_CANDIDATE;)
        out->chosen = scores[m].lag <= scores[m].standard_error ? m : out->chosen;
}

void choice_done(struct choice *choice)
{
    if (choice->compared)
        comparison_done(&choice->comparison);
}
