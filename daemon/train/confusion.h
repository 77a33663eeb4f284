/* The confusion matrix of a classifier, and the figures that follow from it. */
#pragma once

#include "selector/encoding.h"

struct confusion {
    uint32_t counts[MAX_CLASSES][MAX_CLASSES]; /* [true][predicted] */
};

/* All but the accuracy are means over the classes that occur or are predicted. */
struct quality {
    uint32_t pairs;
    double accuracy, precision, recall, f1;
};

void confusion_add(struct confusion *sum, const struct confusion *more);
bool confusion_has_class(const struct confusion *confusion, size_t class);
struct quality confusion_quality(const struct confusion *confusion);
