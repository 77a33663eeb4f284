#include "train/confusion.h"

void confusion_add(struct confusion *sum, const struct confusion *more)
{
    for (size_t truth = 0; truth < MAX_CLASSES; truth++)
        for (size_t guess = 0; guess < MAX_CLASSES; guess++)
            sum->counts[truth][guess] += more->counts[truth][guess];
}

bool confusion_has_class(const struct confusion *confusion, size_t class)
{
    for (size_t other = 0; other < MAX_CLASSES; other++)
        if (confusion->counts[class][other] || confusion->counts[other][class])
            return true;
    return false;
}

struct quality confusion_quality(const struct confusion *confusion)
{
    struct quality sum = {0};
    double classes = 0;
    for (size_t k = 0; k < MAX_CLASSES; k++) {
        uint32_t occurs = 0, predicted = 0;
        double hits = confusion->counts[k][k];
        for (size_t other = 0; other < MAX_CLASSES; other++) {
            occurs += confusion->counts[k][other];
            predicted += confusion->counts[other][k];
        }
        classes += occurs || predicted;
        sum.pairs += occurs;
        sum.accuracy += hits;
        sum.precision += hits / MAX(predicted, 1);
        sum.recall += hits / MAX(occurs, 1);
        sum.f1 += 2 * hits / MAX(occurs + predicted, 1);
    }
    if (!sum.pairs)
        return sum;
    return (struct quality){sum.pairs, sum.accuracy / sum.pairs, sum.precision / classes,
                            sum.recall / classes, sum.f1 / classes};
}
