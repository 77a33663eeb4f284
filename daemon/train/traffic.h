/* Makes a log of races fit to train on. */
#pragma once

#include "schedule/dataset.h"

/* Gives recent instances more weight, and lets each run that was stopped early or never started end
 * as an audited one on a very like input did; where there is none, it stays unsolved. It does
 * nothing to a data set without races. */
void traffic_prepare(struct dataset *dataset, uint32_t seed);
