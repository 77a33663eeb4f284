/* Arithmetic on short arrays, with the widest instructions that the machine has. */
#pragma once

#include "base/vectorised.h"

#include "selector/selector.pb-c.h"

#include <stdbool.h>

float vector_dot(const float *a, const float *b, size_t count);
float vector_squared_distance(const float *a, const float *b, size_t count);

/* Each of these works in place. */
void vector_exp(float *values, size_t count);
void vector_activate(float *values, size_t count, Stored__Activation activation);
void vector_softmax(float *values, size_t count);

/* The place of the first of the largest values. */
size_t vector_argmax(const float *values, size_t count);

bool vector_is_within(const float *values, size_t count, float low, float high);
bool indices_are_below(const uint32_t *indices, size_t count, size_t bound);
