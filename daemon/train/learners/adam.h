/* Kingma and Ba's optimiser (2015). */
#pragma once

#include <stddef.h>

struct adam {
    size_t count, steps;
    float *moments; /* the first of each parameter, then the second; zero at the start */
};

/* `decay` times each parameter is added to its gradient. */
void adam_step(struct adam *adam, float *parameters, const float *gradient, double rate,
               float decay);
