/* The selection methods, by name. A name may carry settings, as in li-knn:k=3|9,balanced=yes.
 * Several values for a setting make a grid to search. */
#pragma once

#include "base/error.h"
#include "train/learners/learner.h"

#define METHOD_SCHEDULE "schedule"
#define METHOD_FIXED_SCHEDULE "fixed-schedule"
#define METHOD_SINGLE_BEST "single-best"
#define METHOD_VIRTUAL_BEST "virtual-best" /* it cannot be trained */

enum { METHOD_MAX_NAME = 200, METHOD_MAX_VALUES = 8 };

struct method {
    char name[METHOD_MAX_NAME];
    Stored__Rule rule;
    enum learner learner;
    Stored__Shape shape;
    struct {
        size_t count;
        double values[METHOD_MAX_VALUES];
    } choices[SETTING_COUNT];
};

/* `plan` names the shape for a method whose text does not, or is empty for the method's own. */
int method_parse(const char *text, const char *plan, struct method *out, struct error *error);

/* For a name in the code. */
struct method method_named(const char *text);

/* The name of each method in turn, and then NULL. */
const char *method_name_at(size_t index);
const char *shape_name(Stored__Shape shape);

/* Of a setting with one value; 0 if the method does not have it. */
static inline size_t method_setting(const struct method *method, enum setting setting)
{
    return (size_t)method->choices[setting].values[0];
}

size_t method_grid_size(const struct method *method);
struct hyperparameters method_hyperparameters(const struct method *method, size_t point,
                                              uint32_t seed, double fraction);

/* The settings that vary in the grid, at one point. To be freed. */
char *method_describe_point(const struct method *method, size_t point);
