/* MedleySolver (Pimpalkhare, Mora, Polgreen and Seshia, 2021) learns online. The rows come one by
 * one, it tries solvers in its own order and slices, and it sees only how those tries end. */
#include "selector/ranking.h"
#include "train/draft.h"
#include "train/learners/work.h"

#include <math.h>

#define EXPLORATION 0.9 /* at the nth input, the order is random with this chance to the n */

/* Returns the column that solves the row, or -1. */
static int try_in_turn(const struct draft *draft, const struct instance *row, const size_t *order)
{
    const Stored__Part *part = draft->part;
    size_t count = part->n_solvers;
    while (count > 1 &&
           row->observations[part->solvers[order[count - 1]]].state == OBSERVATION_MISSING)
        count--;
    double left_s = row->limit_s;
    for (size_t i = 0; i < count && left_s > 0; i++) {
        struct observation observation = row->observations[part->solvers[order[i]]];
        Stored__Arm *arm = part->arms[order[i]];
        double slice_s = i + 1 < count ? fmin(arm_slice_s(arm, row->limit_s), left_s) : left_s;
        if (observation_solves(observation, slice_s)) {
            arm->successes++;
            arm->solving_s += observation.time_s;
            return (int)order[i];
        }
        arm->failures += observation.state != OBSERVATION_MISSING;
        left_s -=
            observation.state == OBSERVATION_CENSORED ? slice_s : fmin(slice_s, observation.time_s);
    }
    return -1;
}

/* They start empty. Returns the rows as they would store them, to be freed. */
static float *add_neighbours(const struct draft *draft,
                             const struct hyperparameters *hyperparameters)
{
    Stored__Part *part = draft->part;
    struct training_set training_set;
    float *values = draft_encode_rows(draft, hyperparameters, &training_set);
    Stored__Predictor *predictor = predictor_new(training_set.inputs, part->n_solvers);
    predictor_standardise(predictor, &training_set);
    predictor->neighbours = STORED_NEW(Neighbours, neighbours);
    predictor->neighbours->count = (uint32_t)grid_size(hyperparameters, SETTING_K);
    predictor->neighbours->rows = g_new(float, training_set.rows *training_set.inputs);
    predictor->neighbours->outputs = g_new(uint32_t, training_set.rows);
    predictor->neighbours->votes = g_new(float, training_set.rows);
    part->predictors = g_memdup2(&predictor, sizeof predictor);
    part->n_predictors = 1;
    float *standard = predictor_standard_values(predictor, &training_set);
    g_free(values);
    return standard;
}

static void remember(const Stored__Predictor *predictor, const float *rows, size_t row, int winner)
{
    Stored__Neighbours *neighbours = predictor->neighbours;
    memcpy(neighbours->rows + neighbours->n_rows, rows + row * predictor->inputs,
           predictor->inputs * sizeof *rows);
    neighbours->n_rows += predictor->inputs;
    neighbours->outputs[neighbours->n_outputs++] = (uint32_t)winner;
    neighbours->votes[neighbours->n_votes++] = 1;
}

void draft_add_medley(const struct draft *draft, double fraction)
{
    Stored__Part *part = draft->part;
    struct hyperparameters hyperparameters =
        method_hyperparameters(draft->method, 0, draft->seed, fraction);
    g_autofree float *rows =
        draft->method->learner ? add_neighbours(draft, &hyperparameters) : NULL;
    part->arms = g_new(Stored__Arm *, part->n_solvers);
    while (part->n_arms < part->n_solvers)
        part->arms[part->n_arms++] = STORED_NEW(Arm, arm);

    /* The mean costs would break ties with what it has not seen. */
    memset(part->mean_costs, 0, part->n_mean_costs * sizeof *part->mean_costs);
    g_autoptr(GRand) random = random_for(draft->seed, 0);
    g_autofree size_t *order = g_new0(size_t, part->n_solvers);
    for (size_t row = 0; row < draft->row_count; row++) {
        struct ranking ranking;
        ranking_make(draft->selector, part,
                     (struct evidence){.features = draft->rows[row]->features}, &ranking);
        bool explores = rows && g_rand_double(random) < pow(EXPLORATION, (double)row + 1);
        for (size_t c = 0; c < part->n_solvers; c++)
            ranking.costs[c] += g_rand_double(random) * (explores ? 1e9 : 1e-9);
        costs_order(ranking.costs, part->n_solvers, order);
        ranking_done(&ranking);
        int winner = try_in_turn(draft, draft->rows[row], order);
        if (rows && winner >= 0)
            remember(part->predictors[0], rows, row, winner);
        work_advance(fraction / (double)draft->row_count);
    }
}
