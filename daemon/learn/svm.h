/* Support vector machines with a radial kernel, each class against the rest. */
#pragma once

#include "learn/lesson.h"

/* `scores` gets the machines' outputs on the lesson's own rows, row after row. */
Stored__Kernel *svm_fit(const struct lesson *lesson, const struct recipe *recipe, float *scores);
