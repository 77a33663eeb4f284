#include "selector/encoding.h"

#include <math.h>

#define MISSING_LOG (-0.1F)
#define LARGEST_VALUE 1e15F /* whose square is still a float */

size_t rule_classes(Stored__Rule rule)
{
    return rule == STORED__RULE__CAO ? CAO_CLASSES : rule == STORED__RULE__LI ? LI_CLASSES : 0;
}

uint32_t class_of_observation(Stored__Rule rule, const struct instance *instance,
                              struct observation observation)
{
    bool solved = observation_solves(observation, instance->limit_s);
    if (rule == STORED__RULE__CAO)
        return solved                                   ? CAO_RIGHT
               : observation.state == OBSERVATION_WRONG ? CAO_WRONG
                                                        : CAO_UNKNOWN;
    if (solved && (instance->untimed || observation.time_s <= 1))
        return LI_QUICK;
    if (solved)
        return observation.time_s <= 60 ? LI_MEDIUM : LI_SLOW;
    return observation.state == OBSERVATION_WRONG    ? LI_WRONG
           : observation.state == OBSERVATION_BROKEN ? LI_ERROR
           : observation.state == OBSERVATION_FAILED ? LI_UNKNOWN
                                                     : LI_TIMEOUT;
}

const char *class_name(Stored__Rule rule, uint32_t class, bool untimed)
{
    static const char *const cao[CAO_CLASSES] = {"right", "unknown", "wrong"};
    static const char *const li[LI_CLASSES] = {"within 1 s", "within 60 s", "slower", "timeout",
                                               "unknown",    "error",       "wrong"};
    if (rule == STORED__RULE__CAO)
        return cao[class];
    return untimed && class == LI_QUICK ? "solved" : li[class];
}

float feature_log(float value)
{
    if (isnan(value))
        return MISSING_LOG;
    return value == 0 ? 0 : copysignf(log1pf(fminf(fabsf(value), G_MAXFLOAT)), value);
}

size_t encoding_width(const Stored__Encoding *encoding, size_t solvers)
{
    size_t width = encoding->n_codes / solvers;
    for (size_t i = 0; i < encoding->n_levels; i++)
        width += MAX(encoding->levels[i], 1);
    return width;
}

float *encode_input(const Stored__Encoding *encoding, const float *features, float *row)
{
    for (size_t i = 0; i < encoding->n_features; i++) {
        float value = features[encoding->features[i]];
        for (uint32_t level = 0; level < encoding->levels[i]; level++)
            *row++ = value == (float)level ? 1 : 0.0F;
        if (!encoding->levels[i])
            *row++ = encoding->logarithmic || isnan(value)
                         ? feature_log(value)
                         : CLAMP(value, -LARGEST_VALUE, LARGEST_VALUE);
    }
    return row;
}

void encode_solver(const Stored__Encoding *encoding, size_t solvers, size_t solver, float *code)
{
    size_t width = encoding->n_codes / solvers;
    for (size_t i = 0; i < width; i++)
        code[i] = encoding->codes[solver * width + i];
}
