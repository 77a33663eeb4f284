/* What the features need to know of a C type, as bits. */
#pragma once

#include <clang-c/Index.h>
#include <glib.h>

enum type_bit {
    TYPE_INTEGER = 1 << 0,
    TYPE_FLOAT = 1 << 1,
    TYPE_POINTER = 1 << 2,
    TYPE_ARRAY = 1 << 3,
    TYPE_VARIABLE_ARRAY = 1 << 4,
    TYPE_UNION = 1 << 5,
    TYPE_VOID = 1 << 6,
    /* It is or points to a struct that is laid out otherwise if 8-byte members are 8-aligned. */
    TYPE_MISALIGNED = 1 << 7,

    /* What a pointer points to; a function counts as a pointer to itself: */
    TYPE_TO_FUNCTION = 1 << 8,
    TYPE_TO_SCALAR = 1 << 9,
    TYPE_TO_UNION = 1 << 10,
    TYPE_TO_STRUCT = 1 << 11,
    TYPE_TO_POINTER_FIELD = 1 << 12,
    TYPE_TO_RECURSIVE = 1 << 13,
    TYPE_TO_COMPLEX = 1 << 14,

    TYPE_UNSIGNED = 1 << 15,
    TYPE_WIDE = 1 << 16, /* a number of 8 bytes or more */
};

/* A table whose keys are cursors, each in memory of its own. */
GHashTable *cursor_table_new(void);

/* `records` is a cursor table that caches the results for structs. With `decayed`, an array is
 * taken as a pointer to its element, as a parameter is. */
unsigned type_bits(CXType type, gboolean decayed, GHashTable *records);
