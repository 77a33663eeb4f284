#include "train/learners/adam.h"

#include "selector/vector.h"

#include <math.h>

#define FIRST_DECAY 0.9F
#define SECOND_DECAY 0.999F
#define EPSILON 1e-8F
#define NUDGE 1e-15F /* keeps the moments of dead units from becoming denormal, which is slow */

VECTORISED void adam_step(struct adam *adam, float *parameters, const float *gradient, double rate,
                          float decay)
{
    size_t count = adam->count;
    float *first = adam->moments, *second = first + count;
    double steps = (double)++adam->steps;
    float step = (float)(rate * sqrt(1 - pow(SECOND_DECAY, steps)) / (1 - pow(FIRST_DECAY, steps)));
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        float slope = gradient[i] + decay * parameters[i];
        slope = fabsf(slope) > NUDGE ? slope : copysignf(NUDGE, slope);
        first[i] = FIRST_DECAY * first[i] + (1 - FIRST_DECAY) * slope;
        second[i] = SECOND_DECAY * second[i] + (1 - SECOND_DECAY) * slope * slope;
        parameters[i] -= step * first[i] / (sqrtf(second[i]) + EPSILON);
    }
}
