/* Prepares the log of live races for training. A race stops its losers early, so their times must
 * be estimated. */
#pragma once

#include "schedule/dataset.h"

/* Gives recent instances more weight. A run that was stopped early or never started gets the
 * outcome of an audited run on a very similar input, or stays unsolved if there is none. A data set
 * without races is left alone. */
void traffic_prepare(struct dataset *dataset, uint32_t seed);
