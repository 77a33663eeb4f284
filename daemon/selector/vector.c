#include "selector/vector.h"

#include <math.h>

/* glibc has vector versions of these, but declares them only under -ffast-math. */
#if defined(__x86_64__) && !defined(__clang__)
__attribute__((simd("notinbranch"))) float expf(float);
__attribute__((simd("notinbranch"))) float tanhf(float);
#endif

#define LEAST_EXPONENT (-80.0F) /* below it, exp is slow and as good as 0 */

VECTORISED float vector_dot(const float *a, const float *b, size_t count)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

VECTORISED float vector_squared_distance(const float *a, const float *b, size_t count)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
}

VECTORISED void vector_exp(float *values, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        values[i] = values[i] > LEAST_EXPONENT ? values[i] : LEAST_EXPONENT;
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        values[i] = expf(values[i]);
}

VECTORISED void vector_activate(float *values, size_t count, Stored__Activation activation)
{
    if (activation == STORED__ACTIVATION__RELU) {
        for (size_t i = 0; i < count; i++)
            values[i] = values[i] > 0 ? values[i] : 0;
    } else if (activation != STORED__ACTIVATION__LINEAR) {
        /* The sigmoid is tanh at half the scale, moved up by a half. */
        float scale = activation == STORED__ACTIVATION__SIGMOID ? 0.5F : 1;
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            values[i] = (1 - scale) + scale * tanhf(scale * values[i]);
    }
}

void vector_softmax(float *values, size_t count)
{
    float largest = values[vector_argmax(values, count)], sum = 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = values[i] - largest > LEAST_EXPONENT / 2 ? expf(values[i] - largest) : 0;
        sum += values[i];
    }
    for (size_t i = 0; i < count; i++)
        values[i] /= sum;
}

size_t vector_argmax(const float *values, size_t count)
{
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        best = values[i] > values[best] ? i : best;
    return best;
}

bool vector_is_within(const float *values, size_t count, float low, float high)
{
    for (size_t i = 0; i < count; i++)
        if (!(values[i] >= low && values[i] <= high))
            return false;
    return true;
}

bool indices_are_below(const uint32_t *indices, size_t count, size_t bound)
{
    for (size_t i = 0; i < count; i++)
        if (indices[i] >= bound)
            return false;
    return true;
}
