/* Encodes inputs as rows of numbers, and outcomes as classes, for the learners. */
#pragma once

#include "schedule/dataset.h"
#include "selector/selector.pb-c.h"

enum { CAO_RIGHT, CAO_UNKNOWN, CAO_WRONG, CAO_CLASSES };

/* From best to worst. Where there are no times, all that is solved is LI_QUICK. */
enum { LI_QUICK, LI_MEDIUM, LI_SLOW, LI_TIMEOUT, LI_UNKNOWN, LI_ERROR, LI_WRONG, LI_CLASSES };

enum { MAX_CLASSES = LI_CLASSES };

static inline bool rule_reads_graphs(Stored__Rule rule)
{
    return rule == STORED__RULE__SIBYL || rule == STORED__RULE__POOLED;
}

/* 0 for a rule that does not classify pairs of an input and a solver. */
size_t rule_classes(Stored__Rule rule);
uint32_t class_of_observation(Stored__Rule rule, const struct instance *instance,
                              struct observation observation);
const char *class_name(Stored__Rule rule, uint32_t class, bool untimed);

/* log(1 + x), mirrored for a negative x. A missing value is like a small negative one. */
float feature_log(float value);

/* The length of a row, in a selector of that many solvers. */
size_t encoding_width(const Stored__Encoding *encoding, size_t solvers);

/* Writes a row's features, from those of the selector. Returns where the solver's code belongs. */
float *encode_input(const Stored__Encoding *encoding, const float *features, float *row);
void encode_solver(const Stored__Encoding *encoding, size_t solvers, size_t solver, float *code);
