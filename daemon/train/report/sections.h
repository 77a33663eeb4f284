/* The sections of a report. Each function adds a heading and its content. */
#pragma once

#include "train/score.h"

/* Some instances, and how vsel did on each. */
struct showing {
    GString *out;
    const struct dataset *dataset;
    const GPtrArray *labels; /* of the solvers */
    const GPtrArray *instances;
    const struct result *ours;
    bool raced; /* the solvers were stopped when one had answered */
};

/* `comparison` may be NULL. */
void section_cactus(const struct showing *showing, const struct comparison *comparison);
void section_scatter(const struct showing *showing);
void section_solvers(const struct showing *showing);
void section_features(const struct showing *showing, uint32_t seed);

void section_methods(GString *out, const struct comparison *comparison, const struct score *scores,
                     size_t shown);
void section_confusion(GString *out, const struct comparison *comparison,
                       const struct score *scores);
